"""Pictures of nothing, made by code: pages, screens, patterns and noise, which everyday photos lack."""

import string

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

_LETTERS = list(string.ascii_letters + string.digits + " " * 12)


def clutter(side: int, chance: Generator) -> NDArray:
    return (_page, _shapes, _noise)[chance.integers(3)](side, chance)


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
