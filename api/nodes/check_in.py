"""The heartbeat: a node says how it is, and is told everything that it needs until the next one."""

from contextlib import nullcontext
from uuid import UUID

import phonenumbers
from django.db import transaction
from django.http import FileResponse, Http404, HttpResponse
from django.utils import timezone
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request

from alerts.fallback import duty, signals_back
from alerts.fallback.briefing import brief
from alerts.models.policy import AlertPolicy
from api.authentication import as_json
from api.nodes.base import NOT_FOUND, REFUSALS, JsonNodeView, read
from detection.models import ModelVersion, Photo
from detection.registry.versions import active_model
from devices.activity import note_vitals
from devices.fleet import Post, post_of
from devices.models.nodes import Node
from farm.accounts.phone_numbers import as_dialled
from paddyrules.protocol.bodies import Greeting, Model, Orders, Vitals
from paddyrules.protocol.settings import Settings


class SettingsView(JsonNodeView):
    @extend_schema(responses={200: Greeting, **REFUSALS})
    def get(self, request: Request) -> HttpResponse:
        """The time and the node's settings."""
        settings = _settings(self.node, post_of(self.node))
        return as_json(Greeting(timezone.now(), settings))


class HeartbeatView(JsonNodeView):
    @extend_schema(request=Vitals, responses={200: Orders, **REFUSALS})
    def post(self, request: Request) -> HttpResponse:
        """Report the node's health and get its orders."""
        node, vitals = self.node, read(request, Vitals)
        post, active = post_of(node), active_model(node.cooperative)
        settings = _settings(node, post)
        can_run = active.format <= vitals.model_format
        # Most of a fleet has no modem, and so has never had a duty to renew or give up.
        has_modem = node.has_modem or vitals.has_modem or vitals.holding
        plot = post.plot if settings.active else None
        with transaction.atomic() if has_modem else nullcontext():
            note_vitals(node, vitals, idle=not settings.active, needs_upgrade=not can_run)
            until = duty.renew(node, plot, holding=vitals.holding) if has_modem else None
        if has_modem:
            signals_back.settle(node)
        model = Model(active.sha256, active.class_map) if can_run else _own_model(vitals)
        briefing = brief(node, plot, until, protocol=vitals.protocol) if plot and until else None
        test_shot = _test_shot(node)
        # The time is read last, since the node sets its clock by it.
        return as_json(Orders(timezone.now(), settings, model, test_shot, briefing))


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


def _own_model(vitals: Vitals) -> Model:
    """Told of a file that it cannot read, a node would fetch it again every day over a metered link."""
    version = ModelVersion.objects.filter(sha256=vitals.model_sha256).first()
    return Model(vitals.model_sha256, version.class_map if version else None)


def _settings(node: Node, post: Post) -> Settings:
    cooperative, plot = node.cooperative, post.plot
    policy = AlertPolicy.of(cooperative)
    return Settings(
        name=node.name,
        node=node.pk,
        plot=plot.pk if plot else None,
        active=not (node.paused or post.resting),
        latitude=plot.latitude if plot else None,
        longitude=plot.longitude if plot else None,
        time_zone=cooperative.time_zone,
        sim_number=node.sim_number,
        calling_code=str(phonenumbers.country_code_for_region(cooperative.phone_region)),
        sender=policy.sender_name or cooperative.name,
        plot_code=plot.code if plot else "",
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
