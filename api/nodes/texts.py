"""Texts through a node's modem: those the server lends it, those it receives, and those it sent by itself."""

from uuid import UUID

from django.http import Http404, HttpResponse
from drf_spectacular.utils import OpenApiResponse, extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from alerts.channels.modem.lending import lease_text
from alerts.fallback import gate
from api.authentication import as_json
from api.nodes.base import DONE, NOT_FOUND, REFUSALS, JsonNodeView, read
from devices.activity import note_contact
from paddyrules.protocol.bodies import FallbackReport, Incoming, Lease, LeaseOutcome


class LeaseView(JsonNodeView):
    @extend_schema(
        request=None,
        responses={200: Lease, 204: OpenApiResponse(description="Nothing to send."), **REFUSALS},
    )
    def post(self, request: Request) -> HttpResponse:
        """The next text for this node's modem. It is the same one until its outcome is reported."""
        note_contact(self.node)
        lease = lease_text(self.node) if self.node.has_modem and not self.node.paused else None
        return as_json(lease) if lease else Response(status=204)


class OutcomeView(JsonNodeView):
    @extend_schema(request=LeaseOutcome, responses=DONE | NOT_FOUND)
    def put(self, request: Request, lease_uuid: UUID) -> Response:
        """What became of a leased text. A late report counts."""
        if not gate.take_outcome(self.node, lease_uuid, read(request, LeaseOutcome)):
            raise Http404
        return Response(status=204)


class InboxView(JsonNodeView):
    @extend_schema(request=Incoming, responses=DONE)
    def put(self, request: Request, text_uuid: UUID) -> Response:
        """A text that came to the node's SIM."""
        gate.take_incoming(self.node, text_uuid, read(request, Incoming))
        return Response(status=204)


class FallbackView(JsonNodeView):
    @extend_schema(request=FallbackReport, responses=DONE)
    def post(self, request: Request) -> HttpResponse:
        """Every text that the node sent by itself while offline, in one report, before any of its photos."""
        gate.take_fallback(self.node, read(request, FallbackReport).texts)
        return Response(status=204)
