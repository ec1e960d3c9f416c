"""What light, lenses and compression do to a photo, applied to healthy and diseased ones alike."""

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

_LEVELS = np.arange(256, dtype=np.float32)


def _table(*channels: NDArray) -> NDArray:
    return np.stack(channels, -1).clip(0, 255).astype(np.uint8)[None]


def shift_colour(pixels: NDArray, chance: Generator, hue: float, saturation: float, value: float) -> NDArray:
    """Random changes of up to the given shares of the hue circle, the saturation and the brightness."""
    turn, richer, brighter = chance.uniform(-1, 1, 3) * (hue * 180, saturation, value)
    table = _table(np.rint(_LEVELS + turn) % 180, _LEVELS * (1 + richer), _LEVELS * (1 + brighter))
    return cv2.cvtColor(cv2.LUT(cv2.cvtColor(pixels, cv2.COLOR_RGB2HSV), table), cv2.COLOR_HSV2RGB)


def ripen(pixels: NDArray, chance: Generator) -> NDArray:
    """Turn every green towards gold, so that a field which is yellow all over carries no label."""
    hues = _LEVELS - np.interp(_LEVELS, (18, 45, 75, 100), (0, 20, 40, 0)) * chance.uniform(0.4, 1)
    table = _table(hues, _LEVELS, _LEVELS)
    return cv2.cvtColor(cv2.LUT(cv2.cvtColor(pixels, cv2.COLOR_RGB2HSV), table), cv2.COLOR_HSV2RGB)


def relight(pixels: NDArray, chance: Generator) -> NDArray:
    """Another exposure curve and white balance."""
    haze = chance.uniform(0, 0.15) * (chance.random() < 0.3)
    curve = 255 * (haze + (1 - haze) * (_LEVELS / 255) ** np.exp(chance.uniform(-0.35, 0.3)))
    return cv2.LUT(pixels, _table(*(curve * gain for gain in chance.uniform(0.92, 1.08, 3))))


def weather(pixels: NDArray, chance: Generator) -> NDArray:
    """Now and then: glare or shade, blur or sharpening, and JPEG blocks."""
    height, width = pixels.shape[:2]
    if chance.random() < 0.2:
        patches = (chance.random((5, 5)) ** 4 * chance.uniform(0.2, 0.55)).astype(np.float32)
        share = cv2.resize(patches, (width, height))
        pixels = cv2.blendLinear(np.full_like(pixels, chance.choice((0, 255))), pixels, share, 1 - share)
    lens = chance.random()
    if lens < 0.12:
        pixels = cv2.GaussianBlur(pixels, (0, 0), chance.uniform(0.4, 1.2))
    elif lens < 0.35:
        amount = chance.uniform(0.3, 1.2)
        pixels = cv2.addWeighted(pixels, 1 + amount, cv2.GaussianBlur(pixels, (0, 0), 1), -amount, 0)
    if chance.random() < 0.2:
        quality = [cv2.IMWRITE_JPEG_QUALITY, int(chance.integers(35, 90))]
        packed = cv2.imencode(".jpg", pixels[..., ::-1], quality)[1]
        pixels = np.ascontiguousarray(np.asarray(cv2.imdecode(packed, cv2.IMREAD_COLOR))[..., ::-1])
    return pixels


def paint_out(pixels: NDArray, boxes: NDArray, chance: Generator) -> NDArray:
    """Fill an oval over each box from its surroundings."""
    height, width = pixels.shape[:2]
    mask = np.zeros((height, width), np.uint8)
    for x0, y0, x1, y1 in boxes.tolist():
        cv2.ellipse(mask, (((x0 + x1) / 2, (y0 + y1) / 2), (1.2 * (x1 - x0), 1.2 * (y1 - y0)), 0), (255,), -1)
    # At half size, which is four times as fast and leaves fewer streaks.
    half = (max(width // 2, 1), max(height // 2, 1))
    filled = cv2.inpaint(cv2.resize(pixels, half), cv2.resize(mask, half), 3, cv2.INPAINT_NS)
    grain = chance.standard_normal((height, width, 1), np.float32) * chance.uniform(0, 3)
    filled = (cv2.resize(filled, (width, height)) + grain).clip(0, 255).astype(np.uint8)
    share = cv2.blur(mask, (3, 3)).astype(np.float32) / 255
    return cv2.blendLinear(filled, pixels, share, 1 - share)
