"""Texts through a node's modem: those the server lends it, those it receives, and those it sent offline."""

from dataclasses import asdict
from typing import Any
from uuid import UUID

from django.db import transaction
from django.http import Http404
from drf_spectacular.utils import OpenApiResponse, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from alerts.channels.modem.lending import lease_text, report_outcome
from alerts.fallback.reports import adopt, record_offline_text
from alerts.farmers.inbound import receive_from_modem
from alerts.models.messages import Message
from api.nodes.base import DONE, NOT_FOUND, REFUSALS, JsonNodeView, read
from devices.activity import note_contact
from farm.models.land import Plot
from paddyrules.catalogue import CATALOGUE
from paddyrules.keys import Topic, outbreak_key

OUTCOMES = ["sent", "failed", "unknown"]


class LeaseSerializer(serializers.Serializer[Any]):
    id = serializers.UUIDField()
    phone = serializers.CharField()
    body = serializers.CharField()
    expires_at = serializers.DateTimeField(help_text="The send must not start after this.")
    key = serializers.CharField(help_text="Names the news, so that the node does not repeat it offline.")


class OutcomeSerializer(serializers.Serializer[Any]):
    outcome = serializers.ChoiceField(OUTCOMES)
    permanent = serializers.BooleanField(default=False)
    detail = serializers.CharField(max_length=1000, allow_blank=True, default="")


class IncomingSerializer(serializers.Serializer[Any]):
    sender = serializers.CharField(max_length=32)
    body = serializers.CharField(allow_blank=True)
    received_at = serializers.DateTimeField()
    answered = serializers.BooleanField(default=False, help_text="The node has already replied.")


class OfflineTextSerializer(serializers.Serializer[Any]):
    id = serializers.UUIDField()
    plot = serializers.IntegerField()
    condition = serializers.RegexField(f"^({'|'.join(CATALOGUE)})$")
    episode = serializers.IntegerField(min_value=1, max_value=10_000)
    to_farmers = serializers.BooleanField()
    phone = serializers.RegexField(r"^\+[0-9]{7,15}$")
    body = serializers.CharField(max_length=1600, trim_whitespace=False)
    sent_at = serializers.DateTimeField()
    outcome = serializers.ChoiceField(OUTCOMES)


class AnnouncementsSerializer(serializers.Serializer[Any]):
    texts = serializers.ListField(child=OfflineTextSerializer(), max_length=2000)


class LeaseView(JsonNodeView):
    @extend_schema(
        request=None,
        responses={200: LeaseSerializer, 204: OpenApiResponse(description="Nothing to send."), **REFUSALS},
    )
    def post(self, request: Request) -> Response:
        """The next text for this node's modem. It is the same one until its outcome is reported."""
        note_contact(self.node)
        lease = lease_text(self.node) if self.node.has_modem and not self.node.paused else None
        if lease is None:
            return Response(status=204)
        return Response(asdict(lease) | {"key": Message.objects.get(history__uuid=lease.id).key})


class OutcomeView(JsonNodeView):
    @extend_schema(request=OutcomeSerializer, responses=DONE | NOT_FOUND)
    def put(self, request: Request, lease_uuid: UUID) -> Response:
        """What became of a leased text. A late report counts."""
        if not report_outcome(self.node, lease_uuid, **read(request, OutcomeSerializer)):
            raise Http404
        return Response(status=204)


class InboxView(JsonNodeView):
    @extend_schema(request=IncomingSerializer, responses=DONE)
    def put(self, request: Request, text_uuid: UUID) -> Response:
        """A text that came to the node's SIM."""
        receive_from_modem(self.node, text_id=text_uuid, **read(request, IncomingSerializer))
        return Response(status=204)


class AnnouncementsView(JsonNodeView):
    @extend_schema(request=AnnouncementsSerializer, responses=DONE)
    def post(self, request: Request) -> Response:
        """Every warning that the node sent while offline, in one report, before any of its photos."""
        texts = read(request, AnnouncementsSerializer)["texts"]
        # Any plot where it has stood, since it may have been moved while it was offline.
        plots = {plot.pk: plot for plot in Plot.objects.filter(placements__node=self.node)}
        if any(text["plot"] not in plots for text in texts):
            raise serializers.ValidationError(
                {"texts": "A node can report only on a plot where it has stood."}
            )
        # One transaction, or the server could warn farmers whose texts are not yet recorded.
        with transaction.atomic():
            for text in texts:
                self._record(plots[text.pop("plot")], **text)
        return Response(status=204)

    def _record(
        self, plot: Plot, id: UUID, condition: str, episode: int, to_farmers: bool, **text: Any
    ) -> None:
        outbreak = adopt(plot, condition, episode, text["sent_at"], to_farmers)
        key = outbreak_key(plot.pk, condition, outbreak.episode, Topic.ALERT if to_farmers else Topic.REVIEW)
        record_offline_text(self.node, text_id=id, key=key, outbreak=outbreak, **text)
