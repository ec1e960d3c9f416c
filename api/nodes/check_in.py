"""The heartbeat: a node says how it is, and is told everything that it needs until the next one."""

from dataclasses import asdict
from typing import Any
from uuid import UUID

import phonenumbers
from django.db import transaction
from django.http import FileResponse, Http404
from django.utils import timezone
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from alerts.fallback import duty
from alerts.fallback.briefing import export_watch, manager_recipients, offline_recipients
from alerts.fallback.signals import signal_text, wait_for_server_until
from alerts.models.policy import AlertPolicy
from api.nodes.base import NOT_FOUND, REFUSALS, Digest, JsonNodeView, read
from detection.models import Photo
from detection.registry.versions import active_model
from devices.activity import note_vitals
from devices.fleet import IDLE, with_state
from devices.models.nodes import Node
from farm.accounts.phone_numbers import as_dialled
from farm.models.land import Plot
from paddyrules.protocol.settings import Settings


def _count(**options: Any) -> serializers.IntegerField:
    return serializers.IntegerField(min_value=0, max_value=2**31 - 1, **options)


class VitalsSerializer(serializers.Serializer[Any]):
    software_version = serializers.CharField(max_length=40)
    model_sha256 = Digest()
    clock_skew_seconds = serializers.IntegerField(min_value=-(10**12), max_value=10**12)
    temperature = serializers.FloatField(min_value=-300, max_value=1000, allow_null=True, default=None)
    disk_free_megabytes = _count()
    backlog = _count()
    dropped = _count(default=0)
    refused = _count(default=0)
    problems = serializers.ListField(child=serializers.CharField(max_length=500), max_length=10, default=list)
    has_modem = serializers.BooleanField(default=False)
    modem_problem = serializers.CharField(max_length=1000, allow_blank=True, default="")
    signal_dbm = serializers.IntegerField(min_value=-200, max_value=0, allow_null=True, default=None)
    self_test_at = serializers.DateTimeField(required=False)
    self_test_passed = serializers.BooleanField(required=False)
    holding = _count(
        allow_null=True, default=None, help_text="The plot whose farmers' list the node has now."
    )


class SettingsSerializer(serializers.Serializer[Any]):
    time = serializers.DateTimeField()
    settings = serializers.DictField()


class OrdersSerializer(SettingsSerializer):
    model = serializers.DictField(help_text="The sha256 and class_map of the cooperative's active model.")
    test_shot = serializers.UUIDField(allow_null=True, help_text="Take a test shot and give it this UUID.")
    duty = serializers.DictField(
        allow_null=True, help_text="For the one node that may text the plot offline."
    )


class SettingsView(JsonNodeView):
    @extend_schema(responses={200: SettingsSerializer, **REFUSALS})
    def get(self, request: Request) -> Response:
        """The time and the node's settings."""
        return Response({"settings": asdict(_settings(self.node)), "time": timezone.now()})


class HeartbeatView(JsonNodeView):
    @extend_schema(request=VitalsSerializer, responses={200: OrdersSerializer, **REFUSALS})
    def post(self, request: Request) -> Response:
        """Report the node's health and get its orders."""
        node, vitals = self.node, read(request, VitalsSerializer)
        holding = vitals.pop("holding")
        settings, model = _settings(node), active_model(node.cooperative)
        plot = node.plot if settings.active and vitals["has_modem"] else None
        with transaction.atomic():
            note_vitals(node, vitals, idle=not settings.active)
            until = duty.renew(node, plot, holding=holding)
        orders = {
            "settings": asdict(settings),
            "model": {"sha256": model.sha256, "class_map": model.class_map},
            "test_shot": _test_shot(node),
            "duty": {"until": until, **_briefing(node, plot)} if plot and until else None,
        }
        # Read last, since the node sets its clock by it.
        return Response(orders | {"time": timezone.now()})


class ModelView(JsonNodeView):
    @extend_schema(
        responses={(200, "application/octet-stream"): OpenApiTypes.BINARY, **REFUSALS, **NOT_FOUND}
    )
    def get(self, request: Request, sha256: str) -> FileResponse:
        """The cooperative's active model, by its checksum."""
        model = active_model(self.node.cooperative)
        if model.sha256 != sha256:
            raise Http404
        return FileResponse(model.open(), content_type="application/octet-stream")


def _settings(node: Node) -> Settings:
    cooperative, here = node.cooperative, with_state(Node.objects.all()).get(pk=node.pk)
    policy = AlertPolicy.of(cooperative)
    return Settings(
        name=node.name,
        node=node.pk,
        plot=here.plot_id,
        active=here.state not in IDLE,
        latitude=here.latitude,
        longitude=here.longitude,
        time_zone=cooperative.time_zone,
        sim_number=node.sim_number,
        calling_code=str(phonenumbers.country_code_for_region(cooperative.phone_region)),
        sender=policy.sender_name or cooperative.name,
        plot_code=here.plot_code or "",
        help_phone=policy.help_phone and as_dialled(policy.help_phone, cooperative.phone_region),
        capture_minutes=node.capture_minutes,
        data_saver=node.data_saver,
        spool_megabytes=node.spool_megabytes,
        heartbeat_seconds=node.heartbeat_seconds,
        fallback_minutes=node.fallback_minutes,
    )


def _test_shot(node: Node) -> UUID | None:
    return (
        node.test_shot if node.test_shot and not Photo.objects.filter(uuid=node.test_shot).exists() else None
    )


def _briefing(node: Node, plot: Plot) -> dict[str, Any]:
    """Only the numbers that the node may need go to a card that stands in a field."""
    watch = export_watch(plot)
    review_first = watch["policy"]["review_first"]
    return {
        "watch": watch,
        "wait_until": wait_for_server_until(node),
        "signals": {
            condition: signal_text(plot.pk, condition, standing["episode"])
            for condition, standing in watch["standings"].items()
        },
        "farmers": [] if review_first else [asdict(person) for person in offline_recipients(plot)],
        "managers": [asdict(person) for person in manager_recipients(plot.cooperative)]
        if review_first
        else [],
    }
