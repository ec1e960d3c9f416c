"""What the node API's views share: bodies are the protocol's own types, in requests and in the schema."""

import re
from datetime import datetime
from typing import Any, TypeVar

import msgspec
from drf_spectacular.extensions import OpenApiSerializerExtension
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
DONE = {
    204: OpenApiResponse(description="Acted on, or held for a manager. Saying it again changes nothing."),
    **REFUSALS,
}
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")

Body = TypeVar("Body", bound=msgspec.Struct)


class JsonNodeView(NodeView):
    parser_classes = [JSONParser]


def read(request: Request, body: type[Body]) -> Body:
    try:
        found: Body = _storable(msgspec.convert(request.data, body, strict=False))
    except (msgspec.ValidationError, UnicodeError) as error:
        raise serializers.ValidationError({"detail": str(error)}) from error
    return found


def _storable(value: Any) -> Any:
    """Gives times a zone, and refuses the letters that a database would."""
    if isinstance(value, msgspec.Struct):
        return type(value)(*map(_storable, msgspec.structs.astuple(value)))
    if isinstance(value, list):
        return [_storable(item) for item in value]
    if isinstance(value, datetime):
        return serializers.DateTimeField().enforce_timezone(value)
    if isinstance(value, str) and _UNSTORABLE.search(value):
        raise msgspec.ValidationError("A text holds a null or half a character.")
    return value


class BodySchema(OpenApiSerializerExtension):
    target_class = msgspec.Struct
    match_subclasses = True

    def get_name(self, auto_schema: Any, direction: Any) -> str:
        return f"Node{self.target.__name__}"

    def map_serializer(self, auto_schema: Any, direction: Any) -> dict[str, Any]:
        (root,), parts = msgspec.json.schema_components([self.target], ref_template="{name}")
        return dict(_as_openapi(root, parts))


def _as_openapi(schema: Any, parts: dict[str, Any]) -> Any:
    """OpenAPI 3.0 has `nullable` in place of JSON Schema's null type."""
    if not isinstance(schema, dict):
        return schema
    if "$ref" in schema:
        schema = parts[schema["$ref"]]
    if "anyOf" in schema:
        (other,) = (each for each in schema["anyOf"] if each != {"type": "null"})
        return _as_openapi(other, parts) | {"nullable": True}
    # Nor may its list of required names be empty.
    return {
        name: _as_openapi(each, parts) for name, each in schema.items() if (name, each) != ("required", [])
    }
