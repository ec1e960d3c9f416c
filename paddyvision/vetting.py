"""Check a model file from outside before anything depends on it."""

import json
import os
import resource
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import onnx
from google.protobuf.message import DecodeError, Message

from paddyvision.decoding import Picture
from paddyvision.detector import Detector
from paddyvision.modelfile import ModelError, read_model
from paddyvision.readers import suggested_map
from paddyvision.sketches import sketch

TRIAL_SECONDS = 60
TRIAL_BYTES = 2 * 1024**3


@dataclass(frozen=True)
class ModelInfo:
    kind: str  # "paddywatch" or "yolov8"
    class_names: tuple[str, ...]
    checksum: str
    size: int

    @property
    def suggested_map(self) -> dict[str, str | None]:
        return suggested_map(self.class_names)


def vet(data: bytes) -> ModelInfo:
    """Describe a model that is fit to use, or raise ModelError with the cause."""
    try:
        model = onnx.load_model_from_string(read_model(data))
    except DecodeError as error:
        raise ModelError("The file is not an ONNX model, or it is damaged.") from error
    if not model.graph.node:
        raise ModelError("The file is not an ONNX model, or it is damaged.")
    if any(tensor.external_data or tensor.data_location for tensor in _tensors(model)):
        raise ModelError("The model keeps its weights in other files. Export it as one file.")
    # In a process of its own, so that a model which hangs, crashes or eats memory takes nothing with it.
    try:
        trial = subprocess.run(
            [sys.executable, "-m", __name__],
            input=data,
            capture_output=True,
            timeout=TRIAL_SECONDS,
            cwd=Path(__file__).parent.parent,
            env={**os.environ, "OPENBLAS_NUM_THREADS": "1"},  # each of its threads counts against the limit
        )
    except subprocess.TimeoutExpired as error:
        raise ModelError(f"The model did not finish two photos in {TRIAL_SECONDS} seconds.") from error
    if trial.returncode:
        raise ModelError("The model crashed or ran out of memory on a trial photo.")
    answer = json.loads(trial.stdout)
    if "error" in answer:
        raise ModelError(answer["error"])
    return ModelInfo(answer["kind"], tuple(answer["class_names"]), answer["checksum"], len(data))


def _tensors(message: Message) -> Iterator[Any]:
    """Every tensor, wherever it hides: weights, constants, subgraphs and functions."""
    if isinstance(message, onnx.TensorProto):
        yield message
        return
    for field, value in message.ListFields():
        if field.message_type:
            for child in [value] if isinstance(value, Message) else value:
                yield from _tensors(child)


def _trial(data: bytes) -> dict[str, Any]:
    if sys.platform == "linux":
        resource.setrlimit(resource.RLIMIT_DATA, (TRIAL_BYTES, TRIAL_BYTES))
    try:
        detector = Detector(data)
        for size in ((300, 400), (1280, 720)):
            detector.detect(Picture(sketch("leaf_blast", 0).resize(size), size))
    except ModelError as error:
        return {"error": str(error)}
    return {"kind": detector.kind, "class_names": detector.class_names, "checksum": detector.checksum}


if __name__ == "__main__":
    print(json.dumps(_trial(sys.stdin.buffer.read())))
