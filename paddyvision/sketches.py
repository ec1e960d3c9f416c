"""Rice leaves drawn by code, for demos and tests that have no photos. They are not evidence of accuracy."""

import io
import math
import random
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFilter

from paddyvision.labels import OTHER

WIDTH, HEIGHT = 480, 360
Colour = tuple[float, float, float]
Corners = tuple[int, int, int, int]


class _Leaf:
    """A blade across the picture. `along` and `across` give each pixel's place on it, in pixels."""

    def __init__(self, chance: random.Random) -> None:
        self.chance = chance
        self.lesions: list[Corners] = []
        self.pixels = np.asarray(_field(chance), dtype=np.float32).copy()
        y, x = np.mgrid[:HEIGHT, :WIDTH].astype(np.float32)
        x -= WIDTH * chance.uniform(0.38, 0.62)
        y -= HEIGHT * chance.uniform(0.44, 0.56)
        angle = chance.uniform(0, math.tau)
        self.along = x * math.cos(angle) + y * math.sin(angle)
        self.across = y * math.cos(angle) - x * math.sin(angle) + chance.uniform(-4e-4, 4e-4) * self.along**2
        self.half = chance.uniform(42, 62)
        self.edge = self.half * (1 - np.clip((self.along + 60) / 520, 0, 1) ** 2)
        self.blade = np.clip(self.edge - np.abs(self.across), 0, 1)
        green = np.array([chance.uniform(65, 115), chance.uniform(135, 170), chance.uniform(35, 70)], "f")
        self.pixels += self.blade[..., None] * (green - self.pixels)

    def stain(self, depth: NDArray, colour: Colour) -> None:
        """Colour the blade where `depth` is positive, fading in up to a depth of 1."""
        cover = np.clip(depth, 0, 1) * self.blade
        where = cover > 0
        self.pixels[where] += cover[where][:, None] * (np.array(colour, "f") - self.pixels[where])

    def mark(self, lesion: NDArray) -> None:
        rows, columns = np.nonzero(lesion & (self.blade > 0))
        if len(rows):
            self.lesions.append((int(columns.min()), int(rows.min()), int(columns.max()), int(rows.max())))

    def distance(self, along: float, length: float, width: float, power: float) -> NDArray:
        """0 at a lesion's centre and 1 on its rim: an ellipse at power 2, a spindle near 1."""
        across = self.chance.uniform(-0.5, 0.5) * self.half
        return (
            np.abs((self.along - along) / length) ** power + np.abs((self.across - across) / width) ** power
        )

    def ripple(self, place: NDArray, wavelength: float) -> NDArray:
        phase = self.chance.uniform(0, math.tau)
        return (
            np.sin(place * (math.tau / wavelength) + phase) + np.sin(place * (10 / wavelength) - phase)
        ) / 2

    def finish(self) -> Image.Image:
        side = self.across / np.maximum(self.edge, 1)
        light = 0.05 * self.ripple(side, 0.17) + 0.16 * np.exp(-np.abs(side) * 18) + 0.07 * np.tanh(side * 6)
        light += 0.05 * self.ripple(self.along, 400)
        grain = np.random.default_rng(self.chance.getrandbits(32)).standard_normal((HEIGHT, WIDTH), "f")
        pixels = self.pixels * (1 + light * self.blade + 0.015 * grain)[..., None]
        return Image.fromarray(pixels.clip(0, 255).astype(np.uint8))


def _field(chance: random.Random) -> Image.Image:
    image = Image.new("RGB", (WIDTH, HEIGHT), (chance.randint(25, 60), chance.randint(50, 80), 30))
    pen = ImageDraw.Draw(image)
    for _ in range(70):
        foot, lean, width = chance.uniform(-60, WIDTH + 60), chance.gauss(0, 110), chance.uniform(5, 16)
        top, light = chance.uniform(-160, 140), chance.uniform(0.45, 1.25)
        colour = (int(chance.uniform(75, 125) * light), int(155 * light), int(chance.uniform(35, 65) * light))
        middle = (foot + lean * 0.35, (HEIGHT + top) / 2)
        outline = [(foot - width / 2, HEIGHT), (middle[0] - width, middle[1]), (foot + lean, top)]
        pen.polygon([*outline, (middle[0] + width, middle[1]), (foot + width / 2, HEIGHT)], fill=colour)
    return image.filter(ImageFilter.GaussianBlur(chance.uniform(2, 4.5)))


def _blast(leaf: _Leaf) -> None:
    """Spindles with a grey centre and a brown rim."""
    for along in leaf.chance.sample((-115, -40, 40, 115), leaf.chance.randint(2, 4)):
        distance = leaf.distance(along, leaf.chance.uniform(32, 46), leaf.chance.uniform(12, 17), 1.25)
        distance += 0.08 * leaf.ripple(leaf.along, 17)
        leaf.stain((1.45 - distance) * 1.3, (175, 165, 60))
        leaf.stain((1 - distance) * 6, (115, 68, 38))
        leaf.stain((0.58 - distance) * 7, (208, 203, 185))
        leaf.mark(distance < 1.2)


def _brown_spot(leaf: _Leaf) -> None:
    """Small dark ovals in a yellow halo."""
    for along in leaf.chance.sample(range(-140, 141, 28), leaf.chance.randint(6, 10)):
        radius = leaf.chance.uniform(4.5, 8)
        distance = leaf.distance(along, radius * 1.4, radius, 2)
        leaf.stain((2.8 - distance) * 0.45, (190, 170, 50))
        leaf.stain((1.15 - distance) * 2.5, (98, 50, 26))
        leaf.mark(distance < 2.4)


def _blight(leaf: _Leaf) -> None:
    """A straw-coloured band with a wavy border, spreading in from one edge."""
    reach = np.clip((leaf.along + leaf.chance.uniform(130, 200)) / 130, 0, 1) * leaf.chance.uniform(0.7, 1.1)
    inward = leaf.edge - leaf.across * leaf.chance.choice((-1, 1))
    depth = reach * (leaf.half + 7 * leaf.ripple(leaf.along, 60)) - inward - 6
    leaf.stain((depth + 6) / 7, (195, 180, 70))
    leaf.stain(depth / 2, (180, 140, 80))
    leaf.stain((depth - 3) / 4, (222, 200, 155))
    leaf.mark(depth > 0)


def _leaf_folder(leaf: _Leaf) -> None:
    """White streaks along the veins, where the larva has scraped the green away."""
    depth = 1 - leaf.distance(leaf.chance.uniform(-25, 25), leaf.chance.uniform(95, 135), leaf.half * 0.5, 4)
    streaks = leaf.ripple(leaf.across, 8)
    leaf.stain(np.minimum(depth * 4 + streaks - 0.6, streaks * 2 + 1.3), (238, 240, 228))
    leaf.mark(depth > 0)


def _yellowing(leaf: _Leaf) -> None:
    """Orange from the tip down."""
    depth = (leaf.along + leaf.chance.uniform(120, 190) + 25 * leaf.ripple(leaf.across, 30)) / 130
    leaf.stain(depth, (215, 190, 45))
    leaf.stain(depth - 1, (228, 150, 35))


_PAINTERS: dict[str, Callable[[_Leaf], None]] = {
    "leaf_blast": _blast,
    "brown_spot": _brown_spot,
    "bacterial_blight": _blight,
    "leaf_folder": _leaf_folder,
    OTHER: _yellowing,
}


DRAWN = tuple(name for name in _PAINTERS if name != OTHER)  # the conditions that it can draw


def sketch_with_lesions(condition: str | None, seed: int) -> tuple[Image.Image, list[Corners]]:
    if condition is not None and condition not in _PAINTERS:
        raise ValueError(f"Cannot draw {condition!r}: choose one of {', '.join(_PAINTERS)} or None.")
    leaf = _Leaf(random.Random(f"{condition} {seed}"))
    if condition:
        _PAINTERS[condition](leaf)
    return leaf.finish(), leaf.lesions


def sketch(condition: str | None, seed: int) -> Image.Image:
    """A leaf with a condition, with "other" damage, or healthy for None. Each seed gives another scene."""
    return sketch_with_lesions(condition, seed)[0]


def sketch_jpeg(condition: str | None, seed: int) -> bytes:
    file = io.BytesIO()
    sketch(condition, seed).save(file, "JPEG", quality=88)
    return file.getvalue()
