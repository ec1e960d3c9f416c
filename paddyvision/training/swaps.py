"""Real photos in other light, on other backgrounds or side by side, for calibrating and measuring."""

from collections.abc import Iterator, Sequence

import cv2
import numpy as np
from PIL import Image, ImageOps

from paddyvision.datasets import Example
from paddyvision.decoding import decode
from paddyvision.training import damage
from paddyvision.training.cutouts import cut_out

_SIDE = 256


def _square(example: Example) -> Image.Image:
    return decode(example.path, _SIDE).image.resize((_SIDE, _SIDE), Image.Resampling.BILINEAR)


def on_backgrounds(
    leaves: Sequence[Example], backgrounds: Sequence[Example], blur: float
) -> Iterator[tuple[Example, Image.Image]]:
    """Each leaf that can be cut from its paper, unchanged, on the backgrounds in turn."""
    for number, example in enumerate(leaves):
        leaf = _square(example)
        if cutout := cut_out(np.asarray(leaf)):
            ground = np.asarray(_square(backgrounds[number % len(backgrounds)]))
            ground = cv2.GaussianBlur(ground, (0, 0), blur) if blur else ground
            yield example, Image.composite(leaf, Image.fromarray(ground), Image.fromarray(cutout.mask))


def retaken(image: Image.Image, chance: np.random.Generator) -> Image.Image:
    """The same plant as a second shot might show it: mirrored or not, framed and lit a little otherwise."""
    cut = chance.uniform(0, 0.06, 4) * (*image.size, *image.size)
    image = image.resize(image.size, box=(cut[0], cut[1], image.width - cut[2], image.height - cut[3]))
    pixels = np.asarray(ImageOps.mirror(image) if chance.random() < 0.5 else image)
    return Image.fromarray(damage.relight(damage.shift_colour(pixels, chance, 0.005, 0.15, 0.2), chance))


def wide_view(examples: Sequence[Example], size: tuple[int, int], chance: np.random.Generator) -> Image.Image:
    """Small photos side by side at their own scale: a stand-in for a large photo that is sharp all over."""
    view = Image.new("RGB", size)
    for x in range(0, size[0], _SIDE):
        for y in range(0, size[1], _SIDE):
            view.paste(_square(examples[int(chance.integers(len(examples)))]), (x, y))
    return view
