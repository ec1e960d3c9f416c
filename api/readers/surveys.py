"""Surveys, tasks, treatments and what rests on them, for the read API."""

from datetime import date
from typing import Any

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.utils import timezone
from django_filters import rest_framework as filters
from drf_spectacular.utils import extend_schema
from rest_framework.exceptions import ValidationError
from rest_framework.fields import (
    BooleanField,
    CharField,
    DateField,
    DateTimeField,
    DictField,
    FloatField,
    IntegerField,
    ListField,
    UUIDField,
)
from rest_framework.request import Request
from rest_framework.response import Response

from api.readers.filters import DayFilter, PlaceFilters, ProblemFilters, choices
from api.readers.serializers import PROBLEM_KEY, OnPlotSerializer, Serializer, one_of
from api.readers.views import ReaderList, ReaderView, with_plot
from farm.models.land import Hamlet
from paddyrules.catalogue.entries import Unit
from surveys.infection import CLASSES, Week
from surveys.models import Level, Stage, Survey, Task, Treatment
from surveys.problems import Problems
from surveys.results import standing_surveys, standing_treatments
from surveys.treatments import outcomes


class AboutProblemSerializer(OnPlotSerializer):
    id = IntegerField()
    condition = CharField(allow_blank=True, help_text=PROBLEM_KEY)
    problem = CharField(allow_blank=True, help_text="The name, where the catalogue has none.")
    note = CharField(allow_blank=True)


class SurveySerializer(AboutProblemSerializer):
    uuid = UUIDField()
    day = DateField()
    stage = one_of(Stage.values, allow_blank=True)
    unit = one_of(Unit)
    value = FloatField()
    low = FloatField(help_text="Of the 95% interval.")
    high = FloatField(help_text="Of the 95% interval.")
    index = FloatField(allow_null=True)
    scale = CharField(allow_blank=True, help_text="That the grades are on.")
    threshold = FloatField(allow_null=True)
    level = one_of(Level.values, allow_blank=True)
    lost = BooleanField()
    is_sample = BooleanField()
    points = ListField(child=DictField(child=FloatField()))
    hills_per_m2 = FloatField(allow_null=True)
    photos = ListField(child=CharField(), help_text="The `uuid` of each, as in `findings`.")
    origin = one_of(Survey.Origin.values)


class TaskSerializer(AboutProblemSerializer):
    reason = one_of(Task.Reason.values)
    state = one_of(Task.State.values)
    due_on = DateField()
    assignee = CharField(allow_null=True)
    closed_at = DateTimeField(allow_null=True)
    survey_id = IntegerField(allow_null=True, help_text="The survey that answered it.")


class TreatmentSerializer(AboutProblemSerializer):
    """One plot's part of a treatment. The operator is left out, who is often a farmer."""

    batch = UUIDField(help_text="The same for plots that were treated together.")
    day = DateField()
    product = CharField()
    ingredient = CharField(allow_blank=True)
    dose = CharField(allow_blank=True)
    hectares = FloatField()
    interval_days = IntegerField(allow_null=True)
    earliest_harvest = DateField(allow_null=True)
    clash = BooleanField(source="outcome.clash", help_text="The harvest falls before `earliest_harvest`.")
    before_id = IntegerField(
        source="outcome.before.pk", allow_null=True, help_text="The survey that prompted it."
    )
    after_id = IntegerField(source="outcome.after.pk", allow_null=True, help_text="Its recount.")


class HamletSerializer(Serializer):
    id = IntegerField()
    name = CharField()


class WayOfCountingSerializer(Serializer):
    unit = one_of(Unit)
    what = CharField(allow_blank=True)
    how = CharField(allow_blank=True)
    thresholds = DictField(child=FloatField(), help_text="By crop stage.")
    checked = BooleanField(help_text="False for an unverified default.")
    threshold_source = CharField(source="source", allow_blank=True)


class ProblemSerializer(Serializer):
    key = CharField()
    name = CharField()
    counts = WayOfCountingSerializer(many=True)


class InfectionSerializer(Serializer):
    condition = CharField(help_text=PROBLEM_KEY)
    unit = one_of(Unit)
    common = FloatField(source="found.common", allow_null=True)
    high = FloatField(source="found.high", allow_null=True)
    infected = FloatField(source="found.infected", allow_null=True)
    hectares = DictField(source="found.hectares", child=FloatField(), help_text=f"By: {', '.join(CLASSES)}.")


class WeekSerializer(Serializer):
    start = DateField()
    end = DateField()
    hectares = FloatField()
    by_stage = DictField(child=FloatField())
    treated = DictField(child=FloatField(), help_text="Hectares, by condition.")
    problems = InfectionSerializer(many=True)


class SurveyFilters(ProblemFilters):
    level = filters.ChoiceFilter(choices=choices(*Level))


class TaskFilters(PlaceFilters):
    start = DayFilter("due_on", "gte")
    end = DayFilter("due_on", "lte")
    state = filters.ChoiceFilter(choices=choices(*Task.State))
    reason = filters.ChoiceFilter(choices=choices(*Task.Reason))


class Surveys(ReaderList):
    """Each count of one problem on one plot, but for those that were withdrawn."""

    queryset = Survey.objects.none()
    serializer_class = SurveySerializer
    filterset_class = SurveyFilters

    def rows(self) -> QuerySet[Any]:
        return with_plot(standing_surveys())


class Tasks(ReaderList):
    """What scouts were asked to look at."""

    queryset = Task.objects.none()
    serializer_class = TaskSerializer
    filterset_class = TaskFilters

    def rows(self) -> QuerySet[Any]:
        return with_plot(Task.objects.select_related("assignee__user"))


class Treatments(ReaderList):
    """What was applied to each plot, with the counts before and after."""

    queryset = Treatment.objects.none()
    serializer_class = TreatmentSerializer
    filterset_class = ProblemFilters

    def rows(self) -> QuerySet[Any]:
        return with_plot(standing_treatments())

    def paginate_queryset(self, queryset: Any) -> Any:
        rows = super().paginate_queryset(queryset) or []
        for row, outcome in zip(rows, outcomes(rows), strict=True):
            row.outcome = outcome
        return rows


class Hamlets(ReaderList):
    """Groups of plots and farmers."""

    queryset = Hamlet.objects.none()
    serializer_class = HamletSerializer

    def rows(self) -> QuerySet[Any]:
        return Hamlet.objects.all()


class ProblemList(ReaderView):
    """The catalogue and the cooperative's own problems, with the thresholds in force."""

    @extend_schema(responses=ProblemSerializer(many=True))
    def get(self, request: Request) -> Response:
        return Response(ProblemSerializer(Problems.current().to_json(), many=True).data)


class WeekParameters(Serializer):
    end = DateField(required=False, help_text="By default, today.")
    hamlet = IntegerField(required=False, min_value=1, max_value=2**63 - 1)

    def validate_end(self, end: date) -> date:
        if not date(2000, 1, 1) <= end <= timezone.localdate():
            raise ValidationError("Give a day from 2000 to today.")
        return end


class InfectedArea(ReaderView):
    """The 7-day report's figures."""

    @extend_schema(parameters=[WeekParameters], responses=WeekSerializer)
    def get(self, request: Request) -> Response:
        asked = WeekParameters(data=request.query_params)
        asked.is_valid(raise_exception=True)
        hamlet = asked.validated_data.get("hamlet") and get_object_or_404(
            Hamlet, pk=asked.validated_data["hamlet"]
        )
        week = Week(asked.validated_data.get("end") or self.token.cooperative.today(), hamlet)
        problems = [
            {"condition": key, "unit": unit, "found": week.infection(key, unit)}
            for key, unit in sorted(week.counted)
        ]
        figures = {
            "by_stage": week.by_stage(week.crops.values()),
            "treated": week.treated(),
            "problems": problems,
        }
        return Response(WeekSerializer(vars(week) | figures).data)
