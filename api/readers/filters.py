"""The query parameters of the read API. `start` and `end` are local days, both included."""

from datetime import date, datetime, time, timedelta
from typing import Any

from django import forms
from django.db.models import F, Max, Min, Q, QuerySet
from django.utils import timezone
from django_filters import rest_framework as filters

from alerts.models import messages
from alerts.models.outbreaks import OTHER, Outbreak, Visit
from alerts.overview.periods import DayField
from detection.models import Photo
from paddyrules.catalogue import CATALOGUE
from paddyrules.verdicts import Verdict
from surveys.problems import Problems

DAY = timedelta(days=1)


def choices(*values: str) -> list[tuple[str, str]]:
    return [(str(value), str(value)) for value in values]


def _midnight(day: date) -> datetime:
    return timezone.make_aware(datetime.combine(day, time.min))


def _is_a_problem(key: str) -> None:
    if key != OTHER and key not in Problems.current():
        raise forms.ValidationError("Give a key from `problems`, or `other`.")


class IdFilter(filters.NumberFilter):
    field_class = forms.IntegerField

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs | {"min_value": 1, "max_value": 2**63 - 1})


class DayFilter(filters.DateFilter):
    field_class = DayField


class PlotFilters(filters.FilterSet):
    code = filters.CharFilter()
    field = IdFilter()
    hamlet = IdFilter()
    archived = filters.BooleanFilter("archived_at", "isnull", exclude=True)


class PlaceFilters(filters.FilterSet):
    plot = IdFilter()
    field = IdFilter("plot__field")
    hamlet = IdFilter("plot__hamlet")


class TotalFilters(PlaceFilters):
    start = DayFilter("day", "gte")
    end = DayFilter("day", "lte")


class PhotoFilters(TotalFilters):
    node = IdFilter()
    verdict = filters.ChoiceFilter(choices=choices(*Verdict))
    condition = filters.ChoiceFilter(choices=choices(*CATALOGUE), method="showing")

    def showing(self, photos: Any, name: str, condition: str) -> QuerySet[Any]:
        return photos.showing(condition)

    def filter_queryset(self, queryset: QuerySet[Any]) -> QuerySet[Any]:
        """Pages go by id. Without the period's ids, the first and last would read all photos outside it."""
        photos: QuerySet[Any] = super().filter_queryset(queryset)
        asked = self.form.cleaned_data
        if not (asked["start"] or asked["end"]) or asked["plot"] or asked["node"]:
            return photos
        near = Photo.objects.around(asked["start"], asked["end"])
        # Plus nothing, or the database would look for them in the order of ids too.
        ids = near.aggregate(first=Min(F("pk") + 0, default=0), last=Max(F("pk") + 0, default=0))
        return photos.filter(pk__range=(ids["first"], ids["last"]))


class ProblemFilters(TotalFilters):
    condition = filters.CharFilter(validators=[_is_a_problem])


class VisitFilters(PlaceFilters):
    start = DayFilter("on", "gte")
    end = DayFilter("on", "lte")
    outbreak = IdFilter()
    kind = filters.ChoiceFilter(choices=choices(*Visit.Kind))


class OutbreakFilters(PlaceFilters):
    start = DayFilter(method="open_from", help_text="Open at any time from this day.")
    end = DayFilter(method="open_until", help_text="Open at any time up to this day.")
    condition = filters.CharFilter(validators=[_is_a_problem])
    status = filters.ChoiceFilter(choices=choices(*Outbreak.Status))
    open = filters.BooleanFilter("closed_at", "isnull")

    def open_from(self, outbreaks: QuerySet[Any], name: str, day: date) -> QuerySet[Any]:
        return outbreaks.filter(Q(closed_at=None) | Q(closed_at__gte=_midnight(day)))

    def open_until(self, outbreaks: QuerySet[Any], name: str, day: date) -> QuerySet[Any]:
        return outbreaks.filter(opened_at__lt=_midnight(day + DAY))


class MessageFilters(filters.FilterSet):
    start = DayFilter(method="made_from")
    end = DayFilter(method="made_until")
    outbreak = IdFilter()
    kind = filters.ChoiceFilter(choices=choices(*messages.Kind))
    state = filters.ChoiceFilter(choices=choices(*messages.State))

    def made_from(self, rows: QuerySet[Any], name: str, day: date) -> QuerySet[Any]:
        return rows.filter(created_at__gte=_midnight(day))

    def made_until(self, rows: QuerySet[Any], name: str, day: date) -> QuerySet[Any]:
        return rows.filter(created_at__lt=_midnight(day + DAY))
