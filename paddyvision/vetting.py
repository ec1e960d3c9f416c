"""Check a model file from outside before anything depends on it."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from paddyrules.protocol.faults import gettext_noop
from paddyvision.bounded import TooHeavy, bounded
from paddyvision.decoding import Picture
from paddyvision.detector import Detector
from paddyvision.labels import OTHER
from paddyvision.modelfile import MAX_MODEL_BYTES, ModelError, read_model
from paddyvision.readers import suggested_map
from paddyvision.sketches import sketch

TRIAL_MEGABYTES = 380
SMALL_MEGABYTES = 32


@dataclass(frozen=True)
class ModelInfo:
    kind: str  # "paddywatch" or "yolov8"
    class_names: tuple[str, ...]
    checksum: str
    size: int
    format: int
    opinion: str  # the checksum of the second opinion that it is fused with, if any

    @property
    def suggested_map(self) -> dict[str, str | None]:
        return suggested_map(self.class_names)


def describe(detector: Detector, size: int) -> ModelInfo:
    opinion = detector.fusion.opinion if detector.fusion else ""
    return ModelInfo(detector.kind, detector.class_names, detector.checksum, size, detector.format, opinion)


def vet(model: Path | bytes) -> ModelInfo:
    """Describe a model that is fit to use, or raise ModelError with the cause."""
    size = model.stat().st_size if isinstance(model, Path) else len(model)
    # Real weights are held several times over while they load.
    megabytes = TRIAL_MEGABYTES + 6 * max(min(size, MAX_MODEL_BYTES) // 2**20 - SMALL_MEGABYTES, 0)
    try:
        bounded(_check_structure, model, seconds=5)
        return bounded(_trial, model, megabytes=megabytes, seconds=12)
    except TooHeavy as error:
        raise ModelError(gettext_noop("The model crashed, or needs too much memory or time.")) from error


def _check_structure(source: Path | bytes) -> None:
    import onnx  # large, and of no use to the process that asks
    from google.protobuf.message import DecodeError

    try:
        model = onnx.load_model_from_string(read_model(source))
    except DecodeError as error:
        raise ModelError(gettext_noop("The file is not an ONNX model, or it is damaged.")) from error
    if not model.graph.node:
        raise ModelError(gettext_noop("The file is not an ONNX model, or it is damaged."))
    if any(tensor.external_data or tensor.data_location for tensor in _tensors(model)):
        raise ModelError(gettext_noop("The model keeps its weights in other files. Export it as one file."))


def _tensors(message: Any) -> Iterator[Any]:
    """Every tensor, wherever it hides: weights, constants, subgraphs and functions."""
    if message.DESCRIPTOR.name == "TensorProto":
        yield message
        return
    for field, value in message.ListFields():
        if field.message_type:
            for child in [value] if hasattr(value, "ListFields") else value:
                yield from _tensors(child)


def _trial(source: Path | bytes) -> ModelInfo:
    data = read_model(source)
    detector = Detector(data)
    for size, each in (((300, 400), detector), ((1280, 720), detector.with_second_opinion())):
        each.detect(Picture(sketch(OTHER, 0).resize(size), size))
    return describe(detector, len(data))
