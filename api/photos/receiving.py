"""What the API's upload views share."""

from typing import Any

from drf_spectacular.utils import OpenApiResponse
from rest_framework.exceptions import ParseError, UnsupportedMediaType
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import Serializer

from api.authentication import TenantView
from api.photos.serializers import PhotoSerializer, RefusalSerializer
from detection.models import Photo
from detection.receiving import Refusal, admitted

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
            415: "Not a JPEG, PNG, WebP or HEIC image in a multipart form.",
            429: "Too many uploads. Retry.",
            503: "Too many slow uploads at once. Retry.",
            507: "The disk is nearly full. Retry.",
        }.items()
    },
}


class UploadView(TenantView):
    """Answers a Refusal as {"code", "detail"}."""

    parser_classes = [MultiPartParser]

    def handle_exception(self, exc: Exception) -> Any:
        return exc.response() if isinstance(exc, Refusal) else super().handle_exception(exc)


def read_form(request: Request, serializer: type[Serializer[Any]], *, sender: str) -> dict[str, Any]:
    try:
        with admitted(request._request, sender):
            form = serializer(data=request.data)
    except (ParseError, UnsupportedMediaType) as error:
        raise Refusal(error.status_code, "not_multipart", "Send a multipart/form-data body.") from error
    if not form.is_valid():
        detail = " ".join(f"{field}: {problems[0]}" for field, problems in form.errors.items())
        raise Refusal(400, "invalid", detail)
    return form.validated_data


def stored(photo: Photo, created: bool) -> Response:
    return Response(PhotoSerializer(photo).data, status=201 if created else 200)
