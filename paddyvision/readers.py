"""Run each kind of model over a picture, and give its answer in one form."""

import math
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
import pic_scale
from numpy.typing import NDArray
from PIL import Image

from paddyvision.boxes import candidates
from paddyvision.labels import CONDITIONS, FINDINGS, HEALTHY, NOT_CROP, label_for
from paddyvision.modelfile import METADATA_KEY, SHIPPED_MODEL, ModelError, ModelFile, Settings
from paddyvision.results import REASONS

TILED_LENGTH = 1920
_TILE_OVERLAP = 64  # wider than any lesion that a tile reports, so each lies whole in some tile
_LARGE = 640
_YOLO_THRESHOLD = 0.25  # Ultralytics' default; its files carry no calibration


class Reading(NamedTuple):
    scores: NDArray  # one for each of FINDINGS
    rows: NDArray  # candidates: x0, y0, x1, y1 as shares of the picture, confidence, index into FINDINGS
    reason: str | None


def suggested_map(class_names: tuple[str, ...]) -> dict[str, str | None]:
    labels = {name: label_for(name) for name in class_names}
    return {name: None if label in (HEALTHY, NOT_CROP) else label for name, label in labels.items()}


def view_size(size: tuple[int, int], scale: float) -> tuple[int, int]:
    """Stretching to the nearest multiple of 32 spares the padding, which would pass for part of the photo."""
    width, height = (max(1, math.floor(side * scale / 32 + 0.5)) * 32 for side in size)
    return width, height


def overview_size(size: tuple[int, int], overview: int) -> tuple[int, int]:
    """The same area whatever the shape, so a strip of one leaf keeps its detail; at most twice as long."""
    return view_size(size, min(overview / math.sqrt(size[0] * size[1]), 2 * overview / max(size)))


def _tiles(image: Image.Image, side: int) -> Iterator[tuple[int, int, int, int]]:
    spans = []
    for length in image.size:
        count = math.ceil(max(length - _TILE_OVERLAP, 1) / max(side - _TILE_OVERLAP, 32))
        starts = np.linspace(0, max(length - side, 0), count).astype(int).tolist()
        spans.append([(start, min(start + side, length)) for start in starts])
    return ((x0, y0, x1, y1) for x0, x1 in spans[0] for y0, y1 in spans[1])


def _resized(image: Image.Image, size: tuple[int, int]) -> Image.Image:
    if max(image.size) < _LARGE:
        return image.resize(size, Image.Resampling.BILINEAR)
    # Nearly the same pixels in well under half the time. Pillow took a sixth of a large photo's.
    return pic_scale.resize(image, size, pic_scale.Resampling.BILINEAR)


def _checked(output: NDArray, *shape: int | None) -> NDArray:
    """The answer for the one photo, once it is known to have this shape and to hold numbers."""
    if not isinstance(output, np.ndarray) or output.dtype.kind != "f" or output.ndim != len(shape) + 1:
        raise ModelError("The model's output is not that of a detector.")
    if not output.size or any(
        want not in (None, got) for want, got in zip(shape, output.shape[1:], strict=True)
    ):
        raise ModelError(f"The model's output has the shape {output.shape}, which does not fit its classes.")
    if not np.isfinite(output).all():
        raise ModelError("The model's output holds values that are not numbers.")
    return output[0].astype(np.float32, copy=False)


class PaddyReader:
    def __init__(self, file: ModelFile) -> None:
        self.file = file
        self.settings = Settings.parse(file.metadata[METADATA_KEY])
        self.spec: dict[str, Any] = {"classes": list(CONDITIONS)}

    def read(self, image: Image.Image, floor: float, tiled: bool) -> Reading:
        detail = self.settings.detail
        views: list[tuple[Image.Image, tuple[int, int], tuple[int, int]]] = []
        if tiled and max(image.size) > detail:
            large = _resized(image, view_size(image.size, min(TILED_LENGTH / max(image.size), 1)))
            views += [(large.crop(tile), tile[:2], large.size) for tile in _tiles(large, detail)]
        size = overview_size(image.size, self.settings.overview)
        if max(image.size) >= detail:
            image = _resized(image, view_size(image.size, detail / max(image.size)))
            views.append((image, (0, 0), image.size))

        boxes, scores, faults = self._run(["boxes", "scores", "faults"], _resized(image, size))
        scores = _checked(scores, len(FINDINGS))
        rows = [candidates(_checked(boxes, 4 + len(CONDITIONS), None), floor, 1 / np.array(size))]
        for view, corner, whole in views:
            boxes, fine = self._run(["fine_boxes", "fine_scores"], view)
            scores = np.maximum(scores, _checked(fine, len(FINDINGS)))
            rows.append(
                candidates(_checked(boxes, 4 + len(CONDITIONS), None), floor, 1 / np.array(whole), corner)
            )
        return Reading(scores, np.concatenate(rows), _reason(faults))

    def reason(self, image: Image.Image) -> str | None:
        view = _resized(image, overview_size(image.size, self.settings.overview))
        return _reason(*self._run(["faults"], view))

    def _run(self, outputs: list[str], view: Image.Image) -> list[NDArray]:
        return self.file.run(outputs, np.asarray(view)[None])


def _reason(faults: NDArray) -> str | None:
    flags = _checked(faults, len(REASONS))
    return next((reason for reason, flag in zip(REASONS, flags, strict=True) if flag >= 0.5), None)


class YoloReader:
    """An Ultralytics export knows only boxes, so the shipped model judges whether a photo is usable."""

    def __init__(self, file: ModelFile, class_map: Mapping[str, str | None] | None, threads: int) -> None:
        self.file = file
        names = file.class_names
        if (task := file.metadata.get("task", "detect")) not in ("detect", "segment"):
            raise ModelError(f"The model's task is {task[:20]!r}; only detection models can be used.")
        class_map = suggested_map(names) if class_map is None else class_map
        if unknown := set(class_map.values()) - {*FINDINGS, None}:
            raise ModelError(f"A class cannot be mapped to {min(map(str, unknown))!r}.")
        findings = [class_map.get(name) for name in names]
        self._findings = np.array([FINDINGS.index(name) if name else -1 for name in findings])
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
        self.settings = Settings(
            overview=max(self._size),
            detail=max(self._size),
            thresholds=dict.fromkeys(FINDINGS, _YOLO_THRESHOLD),
            box_thresholds=dict.fromkeys(CONDITIONS, _YOLO_THRESHOLD),
            overlap=0.45,
        )

    def read(self, image: Image.Image, floor: float, tiled: bool) -> Reading:
        windows = [(0, 0, *image.size)]
        if tiled and max(image.size) > max(self._size):
            image = _resized(image, view_size(image.size, min(TILED_LENGTH / max(image.size), 1)))
            windows = [(0, 0, *image.size), *_tiles(image, max(self._size))]
        rows = np.concatenate([self._window(image, window, floor) for window in windows])
        rows[:, 5] = self._findings[rows[:, 5].astype(int)]
        scores = [rows[rows[:, 5] == kind, 4].max(initial=0) for kind in range(len(FINDINGS))]
        return Reading(np.array(scores), rows[rows[:, 5] >= 0], self._gate.reason(image))

    def _input_shape(self) -> tuple[int, tuple[int, int]]:
        shape, stored = self.file.input.shape, self.file.literal("imgsz")
        if len(shape) != 4:
            raise ModelError("The model's input is not a picture.")
        sides = shape[2:] if isinstance(shape[2], int) else stored if isinstance(stored, list) else [640, 640]
        batch = shape[0] if isinstance(shape[0], int) else 1
        if len(sides) != 2 or not all(isinstance(side, int) and 32 <= side <= 2048 for side in sides):
            raise ModelError("The model's input must be from 32 to 2,048 pixels a side.")
        if not 1 <= batch <= 16:
            raise ModelError("Export the model with a batch size of 1.")
        return batch, (sides[1], sides[0])

    def _window(self, image: Image.Image, window: tuple[int, int, int, int], floor: float) -> NDArray:
        part = image.crop(window)
        scale = min(self._size[0] / part.width, self._size[1] / part.height)
        width, height = (max(1, round(side * scale)) for side in part.size)
        left, top = (self._size[0] - width) // 2, (self._size[1] - height) // 2
        padded = Image.new("RGB", self._size, (114, 114, 114))
        padded.paste(_resized(part, (width, height)), (left, top))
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
            raise ModelError("The model's class scores do not run from 0 to 1.")
        return columns
