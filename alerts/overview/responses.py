"""How soon each outbreak was answered."""

from datetime import date, datetime, timedelta
from typing import Any, NamedTuple

from django.db.models import Exists, OuterRef, QuerySet, Subquery
from django.utils import timezone

from alerts.models.messages import WENT, Kind, Message
from alerts.models.outbreaks import Event, Outbreak, Visit
from alerts.overview.states import belonging_to
from paddyrules.keys import Topic

HOUR = timedelta(hours=1)


class Response(NamedTuple):
    """From the opening of an outbreak. None where the step has not been taken."""

    hours_to_text: float | None
    hours_to_check: float | None
    days_to_visit: int | None


def with_responses(outbreaks: QuerySet[Outbreak]) -> QuerySet[Any]:
    texts = belonging_to(
        Message, outbreak=OuterRef("pk"), kind=Kind.SMS, state__in=WENT, sent_at__isnull=False
    )
    warnings = texts.filter(key__endswith=f":{Topic.ALERT}").order_by("sent_at")
    visits = belonging_to(Visit, outbreak=OuterRef("pk")).order_by("on")
    return outbreaks.defer("seen").annotate(
        first_text_at=Subquery(warnings.values("sent_at")[:1]),
        first_visit_on=Subquery(visits.values("on")[:1]),
        reported=Exists(belonging_to(Event, outbreak=OuterRef("pk"), kind=Event.Kind.REPORTED)),
    )


def response(outbreak: Any) -> Response:
    """For a row of `with_responses`."""
    to_text = _hours(outbreak.opened_at, outbreak.first_text_at)
    if outbreak.reported:
        # A visit opened it. Counting that as an instant answer would flatter the figures.
        return Response(to_text, None, None)
    visited: date | None = outbreak.first_visit_on
    to_visit = max(0, (visited - timezone.localdate(outbreak.opened_at)).days) if visited else None
    return Response(to_text, _hours(outbreak.opened_at, outbreak.acknowledged_at), to_visit)


def _hours(since: datetime, until: datetime | None) -> float | None:
    return round(max(0.0, (until - since) / HOUR), 2) if until else None
