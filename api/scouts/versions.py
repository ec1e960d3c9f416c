"""The cooperative's active model, as a phone needs it."""

import json
from typing import Any

from django.core.cache import cache
from django.http import FileResponse
from django.urls import reverse
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from api.scouts.access import REFUSALS, ScoutView
from api.scouts.serializers import ScoutModelSerializer
from detection.registry.versions import ActiveModel, active_model, model_for
from farm.accounts.digests import digest
from paddyvision.detector import Detector
from paddyvision.modelfile import OURS

_BINARY = "application/octet-stream"
_answers_a_file = extend_schema(responses={(200, _BINARY): bytes, **REFUSALS})


def _described(model: ActiveModel, url: str) -> dict[str, Any]:
    def read_spec() -> dict[str, Any]:
        with model.open() as file:  # not `model.detector()`, which would stay in the web server's memory
            return Detector(file.read(), class_map=model.class_map).spec

    key = "model-spec:" + digest(json.dumps([model.sha256, model.class_map]))
    spec = cache.get_or_set(key, read_spec, timeout=None)
    return {"url": url, "sha256": model.sha256, "size": model.size, "spec": spec}


class ModelView(ScoutView):
    @extend_schema(responses={200: ScoutModelSerializer, **REFUSALS})
    def get(self, request: Request, coop: str) -> Response:
        """The cooperative's active model."""
        model = _described(
            active_model(self.member.cooperative), reverse("api-scouts:model-file", args=[coop])
        )
        gate = None
        if model["spec"]["kind"] != OURS:
            gate = _described(model_for(None), reverse("api-scouts:gate-file", args=[coop]))
        return Response(model | {"gate": gate})


class ModelFileView(ScoutView):
    @_answers_a_file
    def get(self, request: Request, coop: str) -> FileResponse:
        """The active model's ONNX file."""
        return FileResponse(active_model(self.member.cooperative).open(), content_type=_BINARY)


class GateFileView(ScoutView):
    @_answers_a_file
    def get(self, request: Request, coop: str) -> FileResponse:
        """The shipped model's ONNX file."""
        return FileResponse(model_for(None).open(), content_type=_BINARY)
