"""What the API's upload views share."""

import ntpath
from typing import Any

from django.core.files.base import ContentFile
from django.http import HttpRequest, HttpResponse
from django.utils.datastructures import MultiValueDict
from drf_spectacular.utils import OpenApiResponse
from multipart import MultipartError, MultipartSegment, PushMultipartParser
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.serializers import Serializer, ValidationError, as_serializer_error

from api.authentication import TenantView, as_json
from api.photos.serializers import PhotoSerializer, RefusalSerializer
from detection.intake.guards import Refusal, read_body
from detection.models import Photo

MOST_PARTS = 100
_SHOWN = PhotoSerializer()
UPLOAD_RESPONSES = {
    201: OpenApiResponse(PhotoSerializer, "Stored and synced."),
    200: OpenApiResponse(PhotoSerializer, "Already stored. Nothing changed."),
    **{
        status: OpenApiResponse(RefusalSerializer, meaning)
        for status, meaning in {
            400: "A field is missing or wrong, or the file is empty or truncated.",
            401: "No valid credentials.",
            408: "The body stopped half way. Retry.",
            409: "The UUID names another photo.",
            411: "No Content-Length.",
            413: "Too many bytes or pixels.",
            415: "Not a JPEG, PNG, WebP or HEIC image.",
            429: "Too many uploads. Retry.",
            503: "Too many slow uploads at once. Retry.",
            507: "The disk is nearly full. Retry.",
        }.items()
    },
}


class UploadView(TenantView):
    """Answers a Refusal as {"code", "detail"}."""

    parser_classes = [MultiPartParser]  # for the schema; `read_form` does the parsing

    def handle_exception(self, exc: Exception) -> Any:
        return exc.response() if isinstance(exc, Refusal) else super().handle_exception(exc)


def read_form(request: Request, serializer: Serializer[Any], *, sender: str) -> dict[str, Any]:
    """`serializer` is left unchanged, so requests may share one."""
    body = read_body(request._request, sender)
    try:
        return serializer.run_validation(_parts(body, request._request))
    except MultipartError as error:
        raise Refusal(400, "invalid", "Send a multipart/form-data body with one image.") from error
    except ValidationError as error:
        detail = " ".join(f"{name}: {problems[0]}" for name, problems in as_serializer_error(error).items())
        raise Refusal(400, "invalid", detail) from error


def _parts(body: bytes, request: HttpRequest) -> MultiValueDict[str, Any]:
    """Django's own parser copies a photo several times over, and takes ten times as long."""
    parts: MultiValueDict[str, Any] = MultiValueDict()
    boundary = (request.content_params or {}).get("boundary", "")
    with PushMultipartParser(boundary, max_segment_count=MOST_PARTS) as parser:
        for event in parser.parse(body):
            if isinstance(event, MultipartSegment):
                part, chunks = event, []
            elif event:
                chunks.append(event)
            elif part.filename:
                parts[part.name or ""] = ContentFile(b"".join(chunks), ntpath.basename(part.filename))
            else:
                parts[part.name or ""] = b"".join(chunks).decode(errors="replace")
    return parts


def stored(photo: Photo, created: bool) -> HttpResponse:
    return as_json(_SHOWN.to_representation(photo), status=201 if created else 200)
