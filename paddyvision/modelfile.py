"""Open an ONNX file, and say which kind of model it holds. docs/model-format.md has the contract."""

import ast
import hashlib
import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import onnxruntime
from numpy.typing import NDArray

from paddyrules.catalogue import CATALOGUE
from paddyrules.protocol.faults import gettext_noop
from paddyvision.labels import CONDITIONS, OTHER
from paddyvision.results import REASONS
from paddyvision.scoring import Scorer

SHIPPED_MODEL = Path(__file__).with_name("paddynet.onnx")
MAX_MODEL_BYTES = 100 * 1024 * 1024
METADATA_KEY = "paddywatch"
FORMAT = 2
FIRST_CLASSES = CONDITIONS[:4]  # of a file in format 1 that lists none
OURS, YOLO = "paddywatch", "yolov8"


class ModelError(Exception):
    """A file that cannot serve as the detector. The message is for people, and the site translates it."""

    def __init__(self, sentence: str, values: dict[str, object] | None = None) -> None:
        super().__init__(sentence, values)
        self.sentence, self.values = sentence, values

    def __str__(self) -> str:
        return self.said(str)

    def said(self, translate: Callable[[str], str]) -> str:
        return translate(self.sentence) % self.values if self.values else translate(self.sentence)


@dataclass(frozen=True)
class Settings:
    """How a PaddyWatch model asks to be run, as stored in its metadata."""

    format: int
    classes: tuple[str, ...]  # the conditions that it names, in the order of its outputs
    reasons: tuple[str, ...]  # likewise, why it can find a photo unusable
    overview: int  # the whole photo is read at about this many pixels squared
    detail: int  # the side of a tile
    thresholds: dict[str, float]
    box_thresholds: dict[str, float]
    overlap: float  # boxes of one condition that overlap by more than this are one lesion

    @classmethod
    def parse(cls, text: str) -> "Settings":
        with _damage_named():
            stored = json.loads(text)
            if stored["format"] not in range(1, FORMAT + 1):
                raise ModelError(
                    gettext_noop("The model is in format %(found)s; this version reads up to %(known)s."),
                    {"found": stored["format"], "known": FORMAT},
                )
            first = stored["format"] == 1
            classes = tuple(stored.get("conditions", FIRST_CLASSES) if first else stored["conditions"])
            if unknown := [name for name in classes if name not in CATALOGUE]:
                raise ModelError(
                    gettext_noop("The model names %(name)s, which is not a known condition."),
                    {"name": repr(str(unknown[0])[:40])},
                )
            settings = cls(
                int(stored["format"]),
                classes,
                REASONS[:-1] if first else REASONS,
                int(stored["overview"]),
                int(stored["detail"]),
                {name: float(stored["thresholds"][name]) for name in (*classes, OTHER)},
                {name: float(stored["box_thresholds"][name]) for name in classes},
                float(stored["overlap"]),
            )
        if not classes or len(set(classes)) < len(classes):
            raise ModelError(gettext_noop("The model must name at least one condition, and each only once."))
        shares = (*settings.thresholds.values(), *settings.box_thresholds.values(), settings.overlap)
        if not (32 <= settings.overview <= settings.detail <= 2048 and all(0 < s < 1 for s in shares)):
            raise ModelError(gettext_noop("The model's PaddyWatch settings are out of range."))
        return settings


class Fusion(NamedTuple):
    """How a model's features and the second opinion's make one answer."""

    opinion: str  # the checksum of the second opinion that it was fitted to
    scorer: Scorer

    def as_json(self) -> dict[str, Any]:
        return {"opinion": self.opinion, **self.scorer.as_json()}

    @classmethod
    def parse(cls, text: str) -> "Fusion | None":
        with _damage_named():
            stored = json.loads(text).get("fusion")
            return cls(str(stored["opinion"]), Scorer.from_json(stored)) if stored else None


@contextmanager
def _damage_named() -> Iterator[None]:
    try:
        yield
    except (KeyError, TypeError, ValueError, OverflowError, RecursionError) as error:
        raise ModelError(gettext_noop("The model's PaddyWatch settings are damaged.")) from error


def read_model(model: Path | bytes) -> bytes:
    if isinstance(model, Path):
        try:
            with model.open("rb") as file:
                model = file.read(min(model.stat().st_size, MAX_MODEL_BYTES + 1))
        except OSError as error:
            raise ModelError(
                gettext_noop("The model file cannot be read: %(cause)s."), {"cause": error.strerror}
            ) from error
    if len(model) > MAX_MODEL_BYTES:
        raise ModelError(
            gettext_noop("The model is larger than %(limit)s MB."), {"limit": MAX_MODEL_BYTES // 2**20}
        )
    return model


class ModelFile:
    def __init__(self, model: Path | bytes, threads: int = 1) -> None:
        data = read_model(model)
        self.checksum = hashlib.sha256(data).hexdigest()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.log_severity_level = 4  # failures are raised, so logging them too would say it twice
        # Idle threads would spin on cores that the site and the other workers need.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        try:
            self.session = onnxruntime.InferenceSession(data, options, providers=["CPUExecutionProvider"])
            self.metadata: dict[str, str] = self.session.get_modelmeta().custom_metadata_map
        except Exception as error:  # onnxruntime's errors share no base class
            raise ModelError(
                gettext_noop("The file is not an ONNX model that can be loaded, or it is damaged.")
            ) from error
        if len(self.session.get_inputs()) != 1:
            raise ModelError(gettext_noop("The model must take one input, the photo."))
        self.input = self.session.get_inputs()[0]
        self.kind = OURS if METADATA_KEY in self.metadata else YOLO

    @property
    def class_names(self) -> tuple[str, ...]:
        if self.kind == OURS:
            return Settings.parse(self.metadata[METADATA_KEY]).classes
        names = self.literal("names")
        if not isinstance(names, dict) or not names or set(names) != set(range(len(names))):
            raise ModelError(
                gettext_noop(
                    "The model names no classes: it is neither ours nor an Ultralytics YOLOv8 export."
                )
            )
        return tuple(str(names[number]) for number in range(len(names)))

    def literal(self, key: str) -> Any:
        """A value that Ultralytics stored as Python text, or None."""
        try:
            return ast.literal_eval(self.metadata.get(key, "")[:100_000])
        except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
            return None

    def run(self, outputs: list[str] | None, pixels: NDArray) -> list[NDArray]:
        try:
            return self.session.run(outputs, {self.input.name: pixels})
        except Exception as error:
            raise ModelError(
                gettext_noop("The model failed on a photo: %(cause)s"), {"cause": str(error)[:200]}
            ) from error
