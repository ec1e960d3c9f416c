"""Run each kind of model over a picture, and give its answer in one form."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from paddyrules.catalogue import CATALOGUE, find_condition
from paddyrules.protocol.faults import gettext_noop
from paddyvision.boxes import candidates
from paddyvision.labels import CONDITIONS, HEALTHY, NOT_CROP, OTHER, label_for
from paddyvision.modelfile import (
    FIRST_CLASSES,
    FORMAT,
    METADATA_KEY,
    SHIPPED_MODEL,
    ModelError,
    ModelFile,
    Settings,
)
from paddyvision.views import Window, for_tiles, overview_size, resized, tiles, view_size

YOLO_THRESHOLD = 0.25  # Ultralytics' default; its files carry no calibration


class Reading(NamedTuple):
    scores: NDArray  # one for each of the model's classes, and then "other"
    rows: NDArray  # candidates: x0, y0, x1, y1 as shares of the picture, confidence, index into `scores`
    faults: NDArray  # one for each of the model's reasons
    features: NDArray = np.zeros(0)  # what a scorer reads; only format 2 has them
    tiled: NDArray | float = 0  # the scores that tiles alone would give


def suggested_map(class_names: tuple[str, ...]) -> dict[str, str | None]:
    labels = {name: find_condition(name) or label_for(name) for name in class_names}
    return {name: None if label in (HEALTHY, NOT_CROP) else label for name, label in labels.items()}


def format_of_map(class_map: Mapping[str, str | None]) -> int:
    """The oldest format whose runtimes know all that the classes are mapped to."""
    return 1 if set(class_map.values()) <= {*FIRST_CLASSES, OTHER, None} else FORMAT


def _checked(output: NDArray, *shape: int | None) -> NDArray:
    """The answer for the one photo, once it is known to have this shape and to hold numbers."""
    if not isinstance(output, np.ndarray) or output.dtype.kind != "f" or output.ndim != len(shape) + 1:
        raise ModelError(gettext_noop("The model's output is not that of a detector."))
    if not output.size or any(
        want not in (None, got) for want, got in zip(shape, output.shape[1:], strict=True)
    ):
        raise ModelError(
            gettext_noop("The model's output has the shape %(shape)s, which does not fit its classes."),
            {"shape": output.shape},
        )
    if not np.isfinite(output).all():
        raise ModelError(gettext_noop("The model's output holds values that are not numbers."))
    return output[0].astype(np.float32, copy=False)


class PaddyReader:
    def __init__(self, file: ModelFile) -> None:
        self.file = file
        self.settings = Settings.parse(file.metadata[METADATA_KEY])
        self.spec: dict[str, Any] = {}
        # The overview of a photo of 16:9 is this long.
        self.length = self.settings.detail if self.settings.format == 1 else self.settings.overview * 4 // 3

    def read(self, image: Image.Image, floor: float, tiled: bool) -> Reading:
        detail, first_format = self.settings.detail, self.settings.format == 1
        views: list[tuple[Image.Image, tuple[int, int], tuple[int, int]]] = []
        if tiled and max(image.size) > detail:
            large = for_tiles(image)
            views += [(large.crop(tile), tile[:2], large.size) for tile in tiles(large, detail)]
        size = overview_size(image.size, self.settings.overview)
        if first_format and max(image.size) >= detail:
            image = resized(image, view_size(image.size, detail / max(image.size)))
            views.append((image, (0, 0), image.size))

        names = ["boxes", "scores", "faults", *(() if first_format else ("features",))]
        boxes, scores, faults, *features = self._run(names, resized(image, size))
        rows, closer = [candidates(boxes, floor, 1 / np.array(size))], np.zeros_like(scores)
        for view, corner, whole in views:
            boxes, fine = self._run(["fine_boxes", "fine_scores"] if first_format else names[:2], view)
            if (
                not first_format
            ):  # each look is one more chance of a false alarm, so each gets a share of the odds
                fine = fine / (fine + len(views) * (1 - fine))
            closer = np.maximum(closer, fine)
            rows.append(candidates(boxes, floor, 1 / np.array(whole), corner))
        return Reading(scores, np.concatenate(rows), faults, np.ravel(features), closer)

    def faults(self, image: Image.Image) -> NDArray:
        return self._run(["faults"], resized(image, overview_size(image.size, self.settings.overview)))[0]

    def _run(self, names: list[str], view: Image.Image) -> list[NDArray]:
        classes = len(self.settings.classes)
        shapes: dict[str, tuple[int | None, ...]] = {
            "boxes": (4 + classes, None),
            "scores": (classes + 1,),
            "faults": (len(self.settings.reasons),),
            "features": (None,),
        }
        outputs = zip(names, self.file.run(names, np.asarray(view)[None]), strict=True)
        return [_checked(output, *shapes[name.removeprefix("fine_")]) for name, output in outputs]


class YoloReader:
    """An Ultralytics export knows only boxes, so the shipped model judges whether a photo is usable."""

    def __init__(self, file: ModelFile, class_map: Mapping[str, str | None] | None, threads: int) -> None:
        self.file = file
        names = file.class_names
        if (task := file.metadata.get("task", "detect")) not in ("detect", "segment"):
            raise ModelError(
                gettext_noop("The model's task is %(task)s; only detection models can be used."),
                {"task": repr(task[:20])},
            )
        class_map = suggested_map(names) if class_map is None else class_map
        if unknown := set(class_map.values()) - {*CATALOGUE, OTHER, None}:
            raise ModelError(
                gettext_noop("A class cannot be mapped to %(name)s."), {"name": repr(min(map(str, unknown)))}
            )
        findings = [class_map.get(name) for name in names]
        classes = tuple(name for name in CATALOGUE if name in CONDITIONS or name in findings)
        self._findings = np.array([(*classes, OTHER).index(name) if name else -1 for name in findings])
        self._batch, self._size = self._input_shape()
        self._masks = 32 if task == "segment" else 0
        arguments = file.literal("args")
        self._suppressed = bool(
            file.literal("end2end") or (isinstance(arguments, dict) and arguments.get("nms"))
        )
        self.spec: dict[str, Any] = {
            "classes": findings,
            "input": list(self._size),
            "plain": self._batch == 1 and not self._suppressed and file.input.type == "tensor(float)",
        }
        self._gate = PaddyReader(ModelFile(SHIPPED_MODEL, threads))
        self.length = max(self._size)
        self.settings = Settings(
            format=format_of_map(class_map),
            classes=classes,
            reasons=self._gate.settings.reasons,
            overview=self.length,
            detail=self.length,
            thresholds=dict.fromkeys((*classes, OTHER), YOLO_THRESHOLD),
            box_thresholds=dict.fromkeys(classes, YOLO_THRESHOLD),
            overlap=0.45,
        )

    def read(self, image: Image.Image, floor: float, tiled: bool) -> Reading:
        windows = [(0, 0, *image.size)]
        if tiled and max(image.size) > self.length:
            image = for_tiles(image)
            windows = [(0, 0, *image.size), *tiles(image, self.length)]
        rows = np.concatenate([self._window(image, window, floor) for window in windows])
        rows[:, 5] = self._findings[rows[:, 5].astype(int)]
        scores = [rows[rows[:, 5] == kind, 4].max(initial=0) for kind in range(len(self.settings.thresholds))]
        return Reading(np.array(scores), rows[rows[:, 5] >= 0], self._gate.faults(image))

    def _input_shape(self) -> tuple[int, tuple[int, int]]:
        shape, stored = self.file.input.shape, self.file.literal("imgsz")
        if len(shape) != 4:
            raise ModelError(gettext_noop("The model's input is not a picture."))
        sides = shape[2:] if isinstance(shape[2], int) else stored if isinstance(stored, list) else [640, 640]
        batch = shape[0] if isinstance(shape[0], int) else 1
        if len(sides) != 2 or not all(isinstance(side, int) and 32 <= side <= 2048 for side in sides):
            raise ModelError(gettext_noop("The model's input must be from 32 to 2,048 pixels a side."))
        if not 1 <= batch <= 16:
            raise ModelError(gettext_noop("Export the model with a batch size of 1."))
        return batch, (sides[1], sides[0])

    def _window(self, image: Image.Image, window: Window, floor: float) -> NDArray:
        part = image.crop(window)
        scale = min(self._size[0] / part.width, self._size[1] / part.height)
        width, height = (max(1, round(side * scale)) for side in part.size)
        left, top = (self._size[0] - width) // 2, (self._size[1] - height) // 2
        padded = Image.new("RGB", self._size, (114, 114, 114))
        padded.paste(resized(part, (width, height)), (left, top))
        precision = np.float16 if self.file.input.type == "tensor(float16)" else np.float32
        pixels = np.asarray(padded).transpose(2, 0, 1)[None].repeat(self._batch, 0) / np.float32(255)
        output = self._columns(self.file.run(None, pixels.astype(precision, copy=False))[0])
        corner = (window[0] * scale - left, window[1] * scale - top)
        return candidates(output, floor, 1 / (np.array(image.size) * scale), corner)

    def _columns(self, output: NDArray) -> NDArray:
        classes = len(self._findings)
        if self._suppressed:  # exported with nms=True: rows of corners, confidence and class
            rows = _checked(output, None, 6 + self._masks).T
            scores = rows[4] * (rows[5] == np.arange(classes)[:, None])
            columns = np.concatenate([(rows[:2] + rows[2:4]) / 2, rows[2:4] - rows[:2], scores])
        else:
            columns = _checked(output, 4 + classes + self._masks, None)[: 4 + classes]
        if columns[4:].min() < -0.01 or columns[4:].max() > 1.01:
            raise ModelError(gettext_noop("The model's class scores do not run from 0 to 1."))
        return columns
