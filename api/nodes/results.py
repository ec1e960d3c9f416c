from uuid import UUID

from django.http import HttpResponse
from drf_spectacular.utils import OpenApiResponse, extend_schema
from msgspec.structs import asdict
from rest_framework import serializers
from rest_framework.exceptions import Throttled
from rest_framework.request import Request
from rest_framework.response import Response

from api.nodes.base import REFUSALS, JsonNodeView, read
from api.photos.receiving import stored
from api.photos.serializers import PhotoSerializer
from detection.analysis.recording import store_result
from detection.intake.guards import Refusal, count_upload
from detection.intake.ingest import Conflict
from devices.activity import note_upload
from paddyrules.protocol.bodies import PhotoResult


class ResultView(JsonNodeView):
    @extend_schema(
        request=PhotoResult,
        responses={
            200: PhotoSerializer,
            201: PhotoSerializer,
            409: OpenApiResponse(description="The UUID names another photo."),
            429: OpenApiResponse(description="Too many uploads. Retry."),
            **REFUSALS,
        },
    )
    def put(self, request: Request, photo_uuid: UUID) -> HttpResponse:
        """Store what the node's own model saw in a photo, without the picture. Safe to repeat."""
        try:
            count_upload(f"node:{self.node.pk}")
            photo, created = store_result(self.node, photo_uuid, **asdict(read(request, PhotoResult)))
        except Refusal as refusal:
            raise Throttled(refusal.retry_after) from refusal
        except Conflict:
            return Response({"detail": "This UUID names another photo."}, status=409)
        except ValueError as error:
            raise serializers.ValidationError({"result": str(error)}) from error
        note_upload(self.node, with_picture=False)
        return stored(photo, created)
