"""What the read API answers. No farmer's name, number or address is in any of it."""

from collections.abc import Iterable
from typing import Any

from rest_framework import serializers
from rest_framework.fields import (
    BooleanField,
    CharField,
    DateField,
    DateTimeField,
    DictField,
    FloatField,
    IntegerField,
    JSONField,
    ListField,
    UUIDField,
)

from alerts.channels import CHANNELS
from alerts.models import messages
from alerts.models.outbreaks import Outbreak, Visit
from alerts.overview.responses import response
from alerts.overview.states import State
from detection.models import Photo
from devices import fleet
from paddyrules.catalogue import CATALOGUE
from paddyrules.verdicts import Verdict

Serializer = serializers.Serializer[Any]
PROBLEM_KEY = "A key from `problems`, or `other`."


def one_of(values: Iterable[str], **options: Any) -> CharField:
    return CharField(help_text=f"One of: {', '.join(values)}.", **options)


class PlotSerializer(Serializer):
    id = IntegerField()
    code = CharField()
    field = CharField(source="field.name")
    field_id = IntegerField()
    hamlet_id = IntegerField(allow_null=True)
    state = one_of(State.values)
    hectares = FloatField()
    longitude = FloatField()
    latitude = FloatField()
    boundary = JSONField(help_text="A GeoJSON Polygon or MultiPolygon.")
    archived_at = DateTimeField(allow_null=True)


class ShowingField(IntegerField):
    """The number of photos that show the condition after which the field is named."""

    def to_representation(self, conditions: Any) -> int:
        return conditions.get(self.field_name, 0)


class CountsSerializer(Serializer):
    """Numbers of photos."""

    photos = IntegerField()
    usable = IntegerField()
    suspected = IntegerField()
    other = IntegerField()

    def get_fields(self) -> dict[str, Any]:
        return super().get_fields() | {name: ShowingField(source="conditions") for name in CATALOGUE}


class OnPlotSerializer(Serializer):
    plot = CharField(source="plot.code", allow_null=True)
    plot_id = IntegerField(allow_null=True)


class DailyTotalSerializer(OnPlotSerializer, CountsSerializer):
    day = DateField()


class FindingSerializer(OnPlotSerializer):
    """A counted photo, with any review applied."""

    uuid = UUIDField()
    node_id = IntegerField(allow_null=True)
    origin = one_of(Photo.Source.values, source="source")
    taken_at = DateTimeField()
    verdict = one_of(Verdict)
    conditions = ListField(child=one_of(CATALOGUE))
    reviewed_at = DateTimeField(allow_null=True)
    is_drawing = BooleanField(help_text="A demo's picture, drawn by code.")


class OutbreakSerializer(OnPlotSerializer):
    id = IntegerField()
    hectares = FloatField(source="plot.hectares")
    condition = CharField(help_text=PROBLEM_KEY)
    problem = CharField(allow_blank=True, help_text="A person's name for `other`.")
    status = one_of(Outbreak.Status.values)
    worsening = BooleanField()
    opened_at = DateTimeField()
    confirmed_at = DateTimeField(allow_null=True)
    closed_at = DateTimeField(allow_null=True)
    hours_to_text = FloatField(allow_null=True)
    hours_to_check = FloatField(allow_null=True)
    days_to_visit = IntegerField(allow_null=True)

    def to_representation(self, outbreak: Any) -> dict[str, Any]:
        return super().to_representation(outbreak) | response(outbreak)._asdict()


class VisitSerializer(OnPlotSerializer):
    id = IntegerField()
    outbreak_id = IntegerField(allow_null=True)
    kind = one_of(Visit.Kind.values)
    day = DateField(source="on")
    finding = one_of(Visit.Finding.values, allow_blank=True)
    condition = CharField(help_text=PROBLEM_KEY, allow_blank=True)
    problem = CharField(allow_blank=True)
    note = CharField(allow_blank=True)


class MessageSerializer(Serializer):
    id = IntegerField()
    outbreak_id = IntegerField(allow_null=True)
    kind = one_of(messages.Kind.values)
    purpose = one_of(messages.Purpose.values)
    state = one_of(messages.State.values)
    route = one_of(list(CHANNELS), allow_blank=True)
    segments = IntegerField()
    created_at = DateTimeField()
    sent_at = DateTimeField(allow_null=True)


class NodeUptimeSerializer(Serializer):
    id = IntegerField()
    name = CharField()
    plot = CharField(source="plot_code", allow_null=True)
    plot_id = IntegerField(allow_null=True)
    state = one_of(fleet.State.values)
    last_contact_at = DateTimeField(allow_null=True)
    uptime = FloatField(
        allow_null=True, help_text="From 0 to 1. Null if it was not in service in the period."
    )


class HarmSerializer(Serializer):
    outbreaks = IntegerField()
    plots = IntegerField()
    hectares = FloatField()
    confirmed_hectares = FloatField()


class WaitSerializer(Serializer):
    median = FloatField(allow_null=True)
    answered = IntegerField()
    of = IntegerField()


class SummarySerializer(Serializer):
    cooperative = CharField(source="cooperative.name")
    start = DateField()
    end = DateField()
    hectares = FloatField()
    hectares_seen = FloatField(help_text="Of plots with a usable photo.")
    affected = HarmSerializer(source="harm")
    affected_by_condition = DictField(child=HarmSerializer(), source="harm_by_condition")
    outbreaks_opened = IntegerField(source="opened_count")
    outbreaks_dismissed = IntegerField(source="dismissed")
    response_times = DictField(child=WaitSerializer(), source="waits")
    photos = CountsSerializer()
    texts_to_farmers = DictField(child=IntegerField(), source="farmer_texts")
    node_uptime = FloatField(source="mean_uptime", allow_null=True)
