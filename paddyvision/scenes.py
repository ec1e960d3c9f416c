"""What a camera sees, in a few digits, so that many frames of one scene count as one piece of evidence.

The fingerprint survives a change of light, and the texture a change of where the leaves stand.
"""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from PIL import Image

from paddyrules.sightings import SAME_SCENE_BITS, same_texture
from paddyvision.decoding import decode

_SIDE = 32
# The eight lowest cosine waves across the picture: its layout, without its detail.
_WAVES = np.cos(np.pi * np.outer(np.arange(8), np.arange(_SIDE) + 0.5) / _SIDE)
# How far each measure of a texture moves between frames of one view in wind, on validation photos.
_SWAY = np.array([51, 16, 71, 30, 34, 103, 44, 39, 29, 41, 41, 24, 45, 47, 23, 24, 30, 115]) / 1000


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


def texture(image: Image.Image) -> str:
    """What a view is made of, wherever in it each leaf stands: 18 measures as two hex digits each."""
    sample = image.resize((_SIDE * 8, _SIDE * 8), Image.Resampling.NEAREST).convert("RGB").reduce(4)
    red, green, blue = np.asarray(sample, dtype=np.float32).transpose(2, 0, 1)
    grey = (red + green + blue) / 3
    light, spread = grey.mean() + 8, grey.std()
    colours = [m / light for hue in (green - red, green - blue) for m in (hue.mean(), hue.std())]
    shades = [spread / light, ((grey - grey.mean()) ** 3).mean() / (spread + 4) ** 3]
    edges, contrasts = [], []
    for _ in range(3):  # fine to coarse: which way the edges run, and how few of them hold the contrast
        down, up = grey[1:, 1:] - grey[:-1, :-1], grey[1:, :-1] - grey[:-1, 1:]
        steepness = np.hypot(down, up) + 0.1
        mean = steepness.mean()
        edges += [(way / steepness).mean() / mean for way in (down**2 - up**2, 2 * down * up)]
        edges.append(np.log(np.sqrt((steepness**2).mean()) / mean))
        contrasts.append(np.log(mean))
        grey = (grey[::2, ::2] + grey[1::2, ::2] + grey[::2, 1::2] + grey[1::2, 1::2]) / 4
    fine, middle, coarse = contrasts
    measures = np.array([*colours, *shades, *edges, fine - middle, middle - coarse, fine - np.log(light)])
    return (128 + 2 * measures / _SWAY).round().clip(0, 255).astype(np.uint8).tobytes().hex()


def unalike(pictures: Iterable[bytes]) -> Iterator[bytes]:
    """Leaves out each picture that could be taken for the scene of an earlier one."""
    kept: list[str] = []
    for picture in pictures:
        own = texture(decode(picture, _SIDE * 16).image)
        if not any(same_texture(own, other, slack=1.2) for other in kept):
            kept.append(own)
            yield picture
