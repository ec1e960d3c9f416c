"""How soon each outbreak was answered."""

from datetime import date, datetime, timedelta
from typing import Any, NamedTuple

from django.db.models import Exists, F, OuterRef, QuerySet, Subquery
from django.utils import timezone

from alerts.models.messages import WENT, Kind, Purpose
from alerts.models.outbreaks import Event, Outbreak, Visit
from alerts.models.sendings import Addressee
from alerts.overview.states import belonging_to

HOUR = timedelta(hours=1)


class Response(NamedTuple):
    """From the opening of an outbreak. None where the step has not been taken."""

    hours_to_text: float | None
    hours_to_check: float | None
    days_to_visit: int | None


def with_responses(outbreaks: QuerySet[Outbreak]) -> QuerySet[Any]:
    warnings = (
        belonging_to(
            Addressee,
            outbreak=OuterRef("pk"),
            nearby=False,
            farmer__messages__sending=F("sending"),
            farmer__messages__purpose=Purpose.ALERT,
            farmer__messages__kind=Kind.SMS,
            farmer__messages__state__in=WENT,
            farmer__messages__sent_at__isnull=False,
        )
        .values(sent_at=F("farmer__messages__sent_at"))
        .order_by("sent_at")
    )
    visits = belonging_to(Visit, outbreak=OuterRef("pk")).order_by("on")
    return outbreaks.defer("seen").annotate(
        first_text_at=Subquery(warnings[:1]),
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
