"""Pictures that no data set has, made by code: pages, screens, patterns, noise and distant fields."""

import string

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

_LETTERS = list(string.ascii_letters + string.digits + " " * 12)


def clutter(side: int, chance: Generator) -> NDArray:
    return (_page, _shapes, _noise)[chance.integers(3)](side, chance)


def distant_field(canopy: NDArray, side: int, chance: Generator) -> NDArray:
    """One canopy photo, shrunk and scattered in overlapping tufts, smaller still towards any horizon."""
    horizon = int(side * chance.uniform(0.05, 0.45)) * (chance.random() < 0.5)
    nearest = side / chance.uniform(5, 11)
    pixels = np.tile(canopy.mean((0, 1)).astype(np.float32), (2 * side, 2 * side, 1))
    top = 0
    while top < side:
        share = np.interp(top, (horizon, side), (0.4, 1)) if horizon else 1
        size = max(int(nearest * share), 8)
        tuft = cv2.resize(canopy, (size * 3 // 2,) * 2, interpolation=cv2.INTER_AREA)
        fade = np.outer(*[np.minimum(np.hanning(size) * 3, 1)] * 2)[..., None].astype(np.float32)
        for left in range(0, side + size, size // 2):
            x, y, down = chance.integers(size // 2, size=3)
            part = pixels[top + down : top + down + size, left : left + size]
            part += fade * (tuft[y : y + size, x : x + size][:, :: chance.choice((-1, 1))] - part)
        top += size // 2
    margin = int(nearest / 2)
    field = pixels[margin:side, margin:side].astype(np.uint8)
    if horizon:
        field[:horizon] = chance.uniform(170, 235) + np.array([-1, 0, 1]) * chance.uniform(0, 20)
        trees = horizon - cv2.resize(chance.random((1, 24)), (field.shape[1], 1)) * chance.uniform(0, 25)
        field[:horizon][np.arange(horizon)[:, None] > trees] = canopy.mean((0, 1)) * chance.uniform(0.3, 0.6)
    return field


def _page(side: int, chance: Generator) -> NDArray:
    pixels = np.full((side, side, 3), chance.integers(190, 256) - chance.integers(0, 25, 3), np.uint8)
    line, ink = int(chance.integers(7, 36)), chance.integers(0, 110, 3).tolist()
    for baseline in range(line, int(side * chance.uniform(0.4, 1.1)), line):
        words = "".join(chance.choice(_LETTERS, chance.integers(8, 60)))
        cv2.putText(pixels, words, (line, baseline), cv2.FONT_HERSHEY_SIMPLEX, line / 42, ink, 1, cv2.LINE_AA)
    return 255 - pixels if chance.random() < 0.25 else pixels


def _shapes(side: int, chance: Generator) -> NDArray:
    pixels = cv2.resize(chance.integers(0, 256, (2, 2, 3), np.uint8), (side, side))
    for _ in range(chance.integers(14)):
        x0, y0, x1, y1 = chance.integers(0, side, 4).tolist()
        colour, thickness = chance.integers(0, 256, 3).tolist(), int(chance.choice((cv2.FILLED, 2)))
        if chance.random() < 0.7:
            cv2.rectangle(pixels, (x0, y0), (x1, y1), colour, thickness)
        else:
            cv2.circle(pixels, (x0, y0), x1 // 3, colour, thickness)
    return pixels


def _noise(side: int, chance: Generator) -> NDArray:
    cells = side // int(chance.choice((1, 1, 2, 4, 8, 16)))
    grain = chance.standard_normal((cells, cells, chance.choice((1, 3)))) * chance.uniform(8, 70)
    pixels = (chance.uniform(50, 200) + chance.normal(0, 30, 3) + grain).clip(0, 255).astype(np.uint8)
    return cv2.resize(
        pixels, (side, side), interpolation=int(chance.choice((cv2.INTER_NEAREST, cv2.INTER_CUBIC)))
    )
