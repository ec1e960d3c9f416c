"""What the node API's views share."""

from typing import Any

from drf_spectacular.utils import OpenApiResponse
from rest_framework import serializers
from rest_framework.parsers import JSONParser
from rest_framework.request import Request

from api.authentication import NodeView

REFUSALS = {
    400: OpenApiResponse(description="A field is missing or wrong."),
    401: OpenApiResponse(description="The token is unknown or has been revoked."),
}
NOT_FOUND = {404: OpenApiResponse(description="This node has no such thing.")}
DONE = {204: OpenApiResponse(description="Recorded. Saying it again changes nothing."), **REFUSALS}


class JsonNodeView(NodeView):
    parser_classes = [JSONParser]


class Digest(serializers.RegexField):
    def __init__(self, **options: Any) -> None:
        super().__init__(r"^[0-9a-f]{64}$", **options)


def read(request: Request, serializer: type[serializers.Serializer[Any]]) -> dict[str, Any]:
    form = serializer(data=request.data)
    form.is_valid(raise_exception=True)
    return dict(form.validated_data)
