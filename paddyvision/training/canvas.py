"""A training picture, put together from parts that each keep their own labels."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from paddyvision.labels import FAR, FINDINGS, NOT_CROP

PRESENT, ABSENT, UNKNOWN = 1, 0, -1
CROP = len(FINDINGS)  # the label after the findings: whether there is rice at all
NEAR = CROP + 1  # and whether any of it is near enough to show a lesion
MAX_REGIONS = 5
_IN_VIEW = 0.5  # of the teacher's strongest hint, or a photo's label may have been cut off
Window = tuple[int, int, int, int]


@dataclass(frozen=True)
class Source:
    """A decoded photo."""

    pixels: NDArray
    labels: frozenset[str]
    boxes: NDArray | None  # rows of class, x0, y0, x1, y1 in pixels
    hints: NDArray | None = None  # where a teacher sees the labelled damage: a coarse map that peaks at 1

    @property
    def size(self) -> NDArray:
        return np.array(self.pixels.shape[1::-1], dtype=float)

    def label_row(self) -> NDArray:
        view = (ABSENT, UNKNOWN) if NOT_CROP in self.labels else (PRESENT, FAR not in self.labels)
        return np.array([*(name in self.labels for name in FINDINGS), *view], np.int8)


def rotation(angle: float) -> NDArray:
    return np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])


def affine(linear: NDArray, origin: NDArray, target: NDArray) -> NDArray:
    """The map that applies `linear` and takes the point `origin` to `target`."""
    return np.column_stack([linear, target - linear @ origin])


def move_boxes(boxes: NDArray, matrix: NDArray, window: Window) -> tuple[NDArray, NDArray]:
    """The boxes after a map, cut to a window, and the share of each that is left."""
    linear = matrix[:, :2]
    middles = (boxes[:, 1:3] + boxes[:, 3:]) / 2 @ linear.T + matrix[:, 2]
    # A lesion fills its box like an ellipse; turning the corners instead would loosen the box.
    reach = np.sqrt(((boxes[:, 3:] - boxes[:, 1:3]) / 2) ** 2 @ (linear**2).T)
    low, high = (np.clip(corner, window[:2], window[2:]) for corner in (middles - reach, middles + reach))
    return np.column_stack([boxes[:, 0], low, high]), (high - low).prod(1) / (4 * reach.prod(1) + 1e-9)


def warp(pixels: NDArray, matrix: NDArray, size: tuple[int, int], outside: int | None) -> NDArray:
    """Resample, filling what lies outside the photo with a grey level, or with its mirror image for None."""
    matrix = matrix.copy()
    matrix[:, 2] += matrix[:, :2].sum(1) / 2 - 0.5  # OpenCV counts from pixel centres, boxes from corners
    border = cv2.BORDER_REFLECT if outside is None else cv2.BORDER_CONSTANT
    return cv2.warpAffine(pixels, matrix, size, borderMode=border, borderValue=(outside or 0,) * 3)


def moved_hints(source: Source, matrix: NDArray, size: tuple[int, int]) -> NDArray:
    if source.hints is None:
        return np.full(size[::-1], UNKNOWN, np.float32)
    cell = source.size / source.hints.shape[::-1]
    return warp(source.hints, matrix * (*cell, 1), size, None)


class Canvas:
    def __init__(self, side: int) -> None:
        self.side = side
        self.pixels: NDArray = np.zeros((side, side, 3), np.uint8)
        self.regions = np.zeros((side, side), np.uint8)
        self.labels = np.zeros((MAX_REGIONS, NEAR + 1), np.int8)
        self.hints = np.full((side, side), UNKNOWN, np.float32)
        self.boxed = np.zeros(MAX_REGIONS, bool)
        self.boxes = np.zeros((0, 5))
        self._used = 0

    @property
    def whole(self) -> Window:
        return (0, 0, self.side, self.side)

    def place(self, source: Source, matrix: NDArray, window: Window) -> None:
        """Fill a window with a photo. A boxed photo keeps only the labels whose lesions are in view."""
        x0, y0, x1, y1 = window
        shifted = matrix - [[0, 0, x0], [0, 0, y0]]
        outside = None if source.boxes is None else 114  # a mirrored lesion would have no box
        self.pixels[y0:y1, x0:x1] = warp(source.pixels, shifted, (x1 - x0, y1 - y0), outside)
        labels = source.label_row()
        self.hints[y0:y1, x0:x1] = hints = moved_hints(source, shifted, (x1 - x0, y1 - y0))
        if 0 <= hints.max() < _IN_VIEW:
            labels[:CROP][labels[:CROP] == PRESENT] = UNKNOWN
        if source.boxes is not None:
            boxes, left = move_boxes(source.boxes, matrix, window)
            kept = (left > 0.25) & ((boxes[:, 3:] - boxes[:, 1:3]).min(1) > 2)
            self.boxes = np.concatenate([self.boxes, boxes[kept]])
            for kind in {int(kind) for kind in source.boxes[:, 0] if kind < CROP}:
                same = source.boxes[:, 0] == kind
                labels[kind] = PRESENT if kept[same].any() else UNKNOWN if left[same].any() else ABSENT
        self.regions[y0:y1, x0:x1] = self._region(labels, source.boxes is not None)

    def paste(self, pixels: NDArray, opacity: NDArray, labels: NDArray, hints: NDArray) -> None:
        """Lay a cut-out over what is there. `opacity` runs from 0 to 255."""
        share = opacity.astype(np.float32) / 255
        self.pixels = cv2.blendLinear(pixels, self.pixels, share, 1 - share)
        self.regions[opacity > 127] = self._region(labels, False)
        np.copyto(self.hints, hints, where=opacity > 127)

    def cell_hints(self) -> NDArray:
        """The teacher's strongest hint in each cell of 16 by 16 pixels, or UNKNOWN."""
        return cv2.dilate(self.hints[4::8, 4::8], np.ones((2, 2), np.uint8))[1::2, 1::2]

    def coverage(self) -> NDArray:
        """For each region, the share that it covers of each cell of 8 by 8 pixels."""
        cells = self.side // 8
        shares = np.zeros((MAX_REGIONS, cells, cells), np.float32)
        for region in range(self._used):
            inside = (self.regions == region).astype(np.float32)
            shares[region] = cv2.resize(inside, (cells, cells), interpolation=cv2.INTER_AREA)
        return shares

    def _region(self, labels: NDArray, boxed: bool) -> int:
        self.labels[self._used], self.boxed[self._used] = labels, boxed
        self._used += 1
        return self._used - 1
