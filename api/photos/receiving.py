"""What the API's upload views share."""

from io import BytesIO
from typing import Any

from django.core.exceptions import SuspiciousOperation
from django.core.files.uploadhandler import MemoryFileUploadHandler
from django.http import multipartparser
from drf_spectacular.utils import OpenApiResponse
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import Serializer

from api.authentication import TenantView
from api.photos.serializers import PhotoSerializer, RefusalSerializer
from detection.intake.guards import Refusal, read_body
from detection.models import Photo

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


class _InMemory(MemoryFileUploadHandler):
    """Django would copy a large file to a temporary one, only for us to read it back."""

    def handle_raw_input(self, *args: Any, **kwargs: Any) -> None:
        self.activated = True


def read_form(request: Request, serializer: type[Serializer[Any]], *, sender: str) -> dict[str, Any]:
    body = read_body(request, sender)
    try:
        fields, files = multipartparser.MultiPartParser(request.META, BytesIO(body), [_InMemory()]).parse()
    except (multipartparser.MultiPartParserError, SuspiciousOperation) as error:
        raise Refusal(400, "invalid", "Send a multipart/form-data body with one image.") from error
    data = fields.copy()
    data.update(files)
    form = serializer(data=data)
    if not form.is_valid():
        detail = " ".join(f"{field}: {problems[0]}" for field, problems in form.errors.items())
        raise Refusal(400, "invalid", detail)
    return form.validated_data


def stored(photo: Photo, created: bool) -> Response:
    return Response(PhotoSerializer(photo).data, status=201 if created else 200)
