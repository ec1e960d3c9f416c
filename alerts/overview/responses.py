"""How soon each outbreak was answered."""

from datetime import date, datetime, timedelta
from typing import Any, NamedTuple

from django.db.models import Exists, F, OuterRef, QuerySet, Subquery, Value
from django.db.models.functions import Coalesce, TruncDate
from django.utils import timezone

from alerts.models.messages import WENT, Kind, Purpose
from alerts.models.outbreaks import Event, Outbreak, Visit
from alerts.models.sendings import Addressee
from surveys.models import Survey

HOUR = timedelta(hours=1)
# All that `response` reads.
RESPONSE_COLUMNS = (
    "opened_at",
    "acknowledged_at",
    "first_text_at",
    "first_visit_on",
    "first_survey_on",
    "reported",
)


class Response(NamedTuple):
    """From the opening of an outbreak. None where the step has not been taken."""

    hours_to_text: float | None
    hours_to_check: float | None
    days_to_visit: int | None


def with_responses(outbreaks: QuerySet[Outbreak]) -> QuerySet[Any]:
    warnings = (
        Addressee.objects.filter(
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
    visits = Visit.objects.filter(outbreak=OuterRef("pk")).order_by("on")
    surveys = Survey.objects.filter(
        plot=OuterRef("plot"),
        condition=OuterRef("condition"),
        day__range=(OuterRef("first_day"), OuterRef("last_day")),
        withdrawn_at=None,
    )
    days = {
        "first_day": TruncDate("opened_at"),
        "last_day": TruncDate(Coalesce("closed_at", Value(timezone.now()))),
    }
    return (
        outbreaks.defer("seen")
        .alias(**days)
        .annotate(
            first_survey_on=Subquery(surveys.order_by("day").values("day")[:1]),
            first_text_at=Subquery(warnings[:1]),
            first_visit_on=Subquery(visits.values("on")[:1]),
            reported=Exists(Event.objects.filter(outbreak=OuterRef("pk"), kind=Event.Kind.REPORTED)),
        )
    )


def response(outbreak: Any) -> Response:
    """For a row of `with_responses`."""
    to_text = _hours(outbreak.opened_at, outbreak.first_text_at)
    if outbreak.reported:
        # A visit opened it. Counting that as an instant answer would flatter the figures.
        return Response(to_text, None, None)
    visited: date | None = min(
        filter(None, (outbreak.first_visit_on, outbreak.first_survey_on)), default=None
    )
    to_visit = max(0, (visited - timezone.localdate(outbreak.opened_at)).days) if visited else None
    return Response(to_text, _hours(outbreak.opened_at, outbreak.acknowledged_at), to_visit)


def _hours(since: datetime, until: datetime | None) -> float | None:
    return round(max(0.0, (until - since) / HOUR), 2) if until else None
