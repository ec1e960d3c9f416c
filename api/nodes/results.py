from typing import Any
from uuid import UUID

from drf_spectacular.utils import OpenApiResponse, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from api.nodes.base import REFUSALS, Digest, JsonNodeView, read
from api.photos.receiving import stored
from api.photos.serializers import PhotoSerializer
from detection.analysis.recording import store_result
from detection.intake.ingest import Conflict
from devices.activity import note_contact


class NodeResultSerializer(serializers.Serializer[Any]):
    taken_at = serializers.DateTimeField()
    sha256 = Digest(help_text="Of the photo's bytes.")
    model_sha256 = Digest()
    result = serializers.DictField(help_text="The detector's answer, with its scores, thresholds and scene.")


class ResultView(JsonNodeView):
    @extend_schema(
        request=NodeResultSerializer,
        responses={
            200: PhotoSerializer,
            201: PhotoSerializer,
            409: OpenApiResponse(description="The UUID names another photo."),
            **REFUSALS,
        },
    )
    def put(self, request: Request, photo_uuid: UUID) -> Response:
        """Store what the node's own model saw in a photo, without the picture. Safe to repeat."""
        try:
            photo, created = store_result(self.node, photo_uuid, **read(request, NodeResultSerializer))
        except Conflict:
            return Response({"detail": "This UUID names another photo."}, status=409)
        except ValueError as error:
            raise serializers.ValidationError({"result": str(error)}) from error
        note_contact(self.node)
        return stored(photo, created)
