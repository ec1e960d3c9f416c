"""The sizes at which a photo is shown to a model."""

import math
from collections.abc import Iterator

import numpy as np
from PIL import Image

TILED_LENGTH = 1920
_TILE_OVERLAP = 64  # wider than any lesion that needs a tile, so each lies whole in some tile
Window = tuple[int, int, int, int]


def view_size(size: tuple[int, int], scale: float) -> tuple[int, int]:
    """Stretching to the nearest multiple of 32 spares the padding, which would pass for part of the photo."""
    width, height = (max(1, math.floor(side * scale / 32 + 0.5)) * 32 for side in size)
    return width, height


def overview_size(size: tuple[int, int], overview: int) -> tuple[int, int]:
    """The same area whatever the shape, so a strip of one leaf keeps its detail; at most twice as long."""
    return view_size(size, min(overview / math.sqrt(size[0] * size[1]), 2 * overview / max(size)))


def resized(image: Image.Image, size: tuple[int, int]) -> Image.Image:
    return image.resize(size, Image.Resampling.BILINEAR)


def for_tiles(image: Image.Image) -> Image.Image:
    return resized(image, view_size(image.size, min(TILED_LENGTH / max(image.size), 1)))


def tiles(image: Image.Image, side: int) -> Iterator[Window]:
    spans = []
    for length in image.size:
        count = math.ceil(max(length - _TILE_OVERLAP, 1) / max(side - _TILE_OVERLAP, 32))
        starts = np.linspace(0, max(length - side, 0), count).astype(int).tolist()
        spans.append([(start, min(start + side, length)) for start in starts])
    return ((x0, y0, x1, y1) for x0, x1 in spans[0] for y0, y1 in spans[1])
