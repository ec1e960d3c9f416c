"""A fingerprint of what a camera sees, so that many frames of one scene count as one piece of evidence."""

from collections.abc import Sequence

import numpy as np
from PIL import Image

from paddyrules.sightings import SAME_SCENE_BITS

_SIDE = 32
# The eight lowest cosine waves across the picture: its layout, without the detail that wind changes.
_WAVES = np.cos(np.pi * np.outer(np.arange(8), np.arange(_SIDE) + 0.5) / _SIDE)


def scene_numbers(fingerprints: Sequence[str]) -> list[int]:
    """One number for photos that are alike, or are joined by a chain of likenesses."""
    bits = np.array([int(each, 16) for each in fingerprints], np.uint64)
    numbers = np.arange(len(bits))
    for each in bits:
        alike = numbers[np.bitwise_count(bits ^ each) <= SAME_SCENE_BITS]
        numbers[np.isin(numbers, alike)] = alike.min()
    return numbers.tolist()


def fingerprint(image: Image.Image) -> str:
    """Return 64 bits as 16 hex digits. Frames of one scene differ in few bits, unrelated ones in about 32."""
    # Sampling first makes the cost independent of the picture's size.
    grey = image.resize((_SIDE * 8, _SIDE * 8), Image.Resampling.NEAREST).convert("L").reduce(8)
    strengths = _WAVES @ np.asarray(grey, dtype=np.float64) @ _WAVES.T
    return np.packbits(strengths > np.median(strengths)).tobytes().hex()
