"""A scout's day: the tasks that go to the field, and the surveys and visits that come back."""

from datetime import date
from typing import Any
from uuid import UUID

from django.core.exceptions import ValidationError
from django.db import transaction
from django.http import HttpResponseBase, JsonResponse
from django.utils import translation
from django.utils.decorators import method_decorator
from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.exceptions import ParseError, UnsupportedMediaType
from rest_framework.parsers import JSONParser
from rest_framework.request import Request
from rest_framework.response import Response

from alerts.models.outbreaks import Visit
from alerts.outbreaks.visits import log_visit
from api.photos.serializers import CaptureTimeField, RefusalSerializer
from api.scouts.access import REFUSALS, ScoutView
from api.scouts.kit import KEPT_BY_PHONE
from api.scouts.serializers import PlacementSerializer
from detection.intake.guards import Refusal
from detection.intake.ingest import is_possible
from farm.models.land import Season
from paddyrules.languages import LANGUAGES
from surveys import tasks
from surveys.crops import Seasons, stage_on
from surveys.models import Stage, Task
from surveys.problems import Problems
from surveys.recording import record_survey
from surveys.sums import MOST_POINTS

# A look with no count does not answer these.
NEED_A_COUNT = (Task.Reason.ROTA, Task.Reason.RECOUNT)


class WorkSerializer(serializers.Serializer[Any]):
    time_zone = serializers.CharField(help_text="The cooperative's, in which days are counted.")
    stages = serializers.DictField(child=serializers.CharField(), help_text="Estimated, by plot id.")
    need_a_count = serializers.ListField(child=serializers.CharField(), help_text="Reasons of tasks.")
    problems = serializers.DictField(help_text="By language: what can be counted, how, and its thresholds.")
    tasks = serializers.DictField(help_text="By language: the user's and anybody's, up to a week ahead.")


@method_decorator(KEPT_BY_PHONE, name="dispatch")
class WorkView(ScoutView):
    @extend_schema(responses={200: WorkSerializer, 304: None, **REFUSALS})
    def get(self, request: Request, coop: str) -> HttpResponseBase:
        """What is to be counted, where and how, in every language. Honours If-None-Match."""
        cooperative, problems = self.member.cooperative, Problems.current()
        today = cooperative.today()
        seasons = Seasons.shared(Season.objects.exclude(harvested_on__lt=today))
        work: dict[str, Any] = {
            "time_zone": cooperative.time_zone,
            "stages": {plot: stage_on(seasons.on(plot, today), today) for plot in sorted(seasons.of_plot)},
            "need_a_count": NEED_A_COUNT,
            "problems": {},
            "tasks": {},
        }
        for language in LANGUAGES:
            with translation.override(language):
                work["problems"][language] = problems.to_json()
                work["tasks"][language] = tasks.tasks_json(self.member)
        return JsonResponse(work)


class RecordSerializer(PlacementSerializer):
    user = serializers.IntegerField(help_text="Who was in the field. Nobody else may send it.")
    taken_at = CaptureTimeField(help_text="An impossible time is read as the time of arrival.")
    task = serializers.IntegerField(min_value=1, max_value=2**63 - 1, allow_null=True, default=None)
    note = serializers.CharField(max_length=2000, allow_blank=True, default="")


class ScoutSurveySerializer(RecordSerializer):
    condition = serializers.CharField(max_length=40)
    stage = serializers.ChoiceField(Stage.values, allow_blank=True, default="")
    points = serializers.ListField(
        child=serializers.DictField(child=serializers.FloatField()),
        max_length=MOST_POINTS,
        help_text="Each has `examined` with `affected` or `grade1` to `grade9`; or `count` and `area_m2`.",
    )
    hills_per_m2 = serializers.FloatField(min_value=1, max_value=500, allow_null=True, default=None)
    lost = serializers.BooleanField(default=False)
    photos = serializers.ListField(child=serializers.UUIDField(), max_length=MOST_POINTS, default=list)


class ScoutVisitSerializer(RecordSerializer):
    finding = serializers.ChoiceField(Visit.Finding.values, allow_blank=True, default="")
    condition = serializers.CharField(max_length=40, allow_blank=True, default="")

    def validate(self, form: dict[str, Any]) -> dict[str, Any]:
        if form["condition"] and form["condition"] not in Problems.current():
            message = _("“%(name)s” is not a known problem.") % {"name": form["condition"]}
            raise serializers.ValidationError({"condition": message})
        if form["finding"] == Visit.Finding.PRESENT and not form["condition"]:
            raise serializers.ValidationError({"condition": _("Choose what you found.")})
        if not (form["finding"] or form["note"]):
            raise serializers.ValidationError({"note": _("Say what you found, or write a note.")})
        return form


class StoredSerializer(serializers.Serializer[Any]):
    uuid = serializers.UUIDField()
    day = serializers.DateField()


class StoredSurveySerializer(StoredSerializer):
    value = serializers.FloatField()
    level = serializers.CharField(allow_blank=True, help_text="Empty where there is no threshold.")


def _responses(serializer: type[StoredSerializer]) -> dict[int, Any]:
    return {200: serializer, 400: RefusalSerializer, **REFUSALS}


class RecordView(ScoutView):
    parser_classes = [JSONParser]

    def read(self, serializer: type[RecordSerializer]) -> dict[str, Any]:
        try:
            form = serializer(data=self.request.data)
        except (ParseError, UnsupportedMediaType) as error:
            raise Refusal(400, "invalid", str(error)) from error
        if not form.is_valid():
            raise Refusal(400, "invalid", " ".join(_sentences(form.errors)))
        if form.validated_data.pop("user") != self.member.user_id:
            raise Refusal(403, "wrong_user", _("Another user recorded this."))
        return form.validated_data

    def day_of(self, form: dict[str, Any]) -> date:
        """A flat battery resets some phones' clocks, which must not cost the scout a day's counts."""
        taken_at, cooperative = form.pop("taken_at"), self.member.cooperative
        today = cooperative.today()
        return min(cooperative.day_of(taken_at), today) if is_possible(taken_at) else today


def _sentences(errors: dict[Any, Any]) -> list[str]:
    return [
        f"{field}: {' '.join(_sentences(found) if isinstance(found, dict) else found)}"
        for field, found in errors.items()
    ]


class SurveyView(RecordView):
    @extend_schema(request=ScoutSurveySerializer, responses=_responses(StoredSurveySerializer))
    def put(self, request: Request, coop: str, record_uuid: UUID) -> Response:
        """Store a survey of one problem under a UUID of the phone's choosing. Safe to repeat."""
        form = self.read(ScoutSurveySerializer)
        day, task = self.day_of(form), form.pop("task")
        try:
            survey, _new = record_survey(self.member, day=day, uuid=record_uuid, task_id=task, **form)
        except ValidationError as error:
            raise Refusal(400, "invalid", " ".join(error.messages)) from error
        return Response(StoredSurveySerializer(survey).data)


class VisitView(RecordView):
    @extend_schema(request=ScoutVisitSerializer, responses=_responses(StoredSerializer))
    def put(self, request: Request, coop: str, record_uuid: UUID) -> Response:
        """Store a visit or a note under a UUID of the phone's choosing. Safe to repeat."""
        form = self.read(ScoutVisitSerializer)
        day, task = self.day_of(form), form.pop("task")
        if not (visit := Visit.objects.filter(uuid=record_uuid).first()):
            problem = Problems.current().own_name(form["condition"])
            with transaction.atomic():
                visit = log_visit(self.member, Visit(uuid=record_uuid, on=day, problem=problem, **form))
                if visit.finding:
                    asked = Task.objects.filter(pk=task, plot=visit.plot).exclude(reason__in=NEED_A_COUNT)
                    tasks.close(asked, user=self.member.user)
        return Response(StoredSerializer({"uuid": record_uuid, "day": visit.on}).data)
