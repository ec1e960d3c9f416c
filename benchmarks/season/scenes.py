"""Turns each labelled photo into a scene: several frames of it, as a fixed camera would take them."""

import io
import json
import os
import random
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cache
from itertools import pairwise
from pathlib import Path

from PIL import Image, ImageEnhance
from PIL.ImageTransform import MeshTransform
from tqdm import tqdm

from paddyrules.catalogue import find_condition
from paddyrules.evidence import strength
from paddyrules.sightings import UNNAMED
from paddyrules.verdicts import Verdict
from paddyvision import scenes as looks
from paddyvision.detector import Detector

HEALTHY = "healthy"
SOURCES = ("canopy", "leaves", "closeups")
# Healthy photos of a source that no model was trained or calibrated on.
UNSEEN = Path("extra") / "indonesia"
FRAMES = 4
_PATCHES = 6


@dataclass(frozen=True)
class Frame:
    fingerprint: str
    found: dict[str, tuple[float, int]]  # the strength and the lesions of each condition, or unnamed damage
    usable: bool = True
    texture: str = ""
    source: Path | None = None

    def in_gust(self, gust: int) -> "Frame":
        """The models' answer is kept, and only the look of the frame changes."""
        fingerprint, texture = _looks(self.source, gust)
        return replace(self, fingerprint=fingerprint, texture=texture)


Scene = list[Frame]
# By source, then by label.
Pools = dict[str, dict[str, list[Scene]]]


class Reader:
    """The server's final answer on each photo, worked out once for each model and kept in `folder`."""

    def __init__(self, folder: Path, model: Path | None) -> None:
        self.detector = Detector(model).with_second_opinion()
        self.file = (
            folder / f"{self.detector.checksum[:16]}-{self.detector.takes_second_opinion:d}-{FRAMES}t.jsonl"
        )
        folder.mkdir(parents=True, exist_ok=True)
        self.read = dict(map(json.loads, self.file.read_text().splitlines())) if self.file.exists() else {}

    def pools(self, data: Path, split: str) -> Pools:
        pools = {source: self.labelled(data, Path(source) / split) for source in SOURCES}
        if not all(HEALTHY in labels for labels in pools.values()):
            raise SystemExit(
                f"{data} lacks {split} photos of {', '.join(SOURCES)}. Name the data folder with --data."
            )
        return pools

    def labelled(self, data: Path, folder: Path) -> dict[str, list[Scene]]:
        """The healthy photos, and those of the conditions that the model can name."""
        labels = {
            found: find_condition(found.name) or found.name for found in sorted((data / folder).glob("*/"))
        }
        wanted = [found for found, label in labels.items() if label in (HEALTHY, *self.detector.conditions)]
        paths = {p.relative_to(data).as_posix(): p for found in wanted for p in sorted(found.glob("*.jpg"))}
        unread = [name for name in paths if name not in self.read]
        with ThreadPoolExecutor(os.cpu_count()) as pool, self.file.open("a") as file:
            answers = pool.map(lambda name: [_score(self.detector, f) for f in _frames(paths[name])], unread)
            for name, frames in zip(tqdm(unread, desc=str(folder), disable=None), answers, strict=True):
                self.read[name] = frames
                print(json.dumps([name, frames]), file=file, flush=True)
        scenes: dict[str, list[Scene]] = {}
        for name, path in paths.items():
            scene = [Frame(*frame, source=path) for frame in self.read[name]]  # type: ignore[misc]
            scenes.setdefault(labels[path.parent], []).append(scene)
        return scenes


def _frames(path: Path) -> list[bytes]:
    """The photo, and the same view under other light, shifted a little, as wind shifts a pole."""
    chance = random.Random(path.name)
    image = Image.open(path).convert("RGB")
    frames = [path.read_bytes()]
    while len(frames) < FRAMES:
        left, top = chance.uniform(0, 0.03), chance.uniform(0, 0.03)
        box = (
            left * image.width,
            top * image.height,
            (left + 0.97) * image.width,
            (top + 0.97) * image.height,
        )
        frame = image.resize(image.size, Image.Resampling.BICUBIC, box)
        _relit(frame, chance).save(jpeg := io.BytesIO(), "JPEG", quality=90)
        frames.append(jpeg.getvalue())
    return frames


def _relit(frame: Image.Image, chance: random.Random) -> Image.Image:
    frame = ImageEnhance.Brightness(frame).enhance(chance.uniform(0.8, 1.2))
    return ImageEnhance.Contrast(frame).enhance(chance.uniform(0.85, 1.15))


def swayed(path: Path, gust: int) -> Image.Image:
    """The view in a strong wind and other light: the pole sways, the crop leans, and each patch bends."""
    chance, image = random.Random(f"{path.name} {gust}"), Image.open(path).convert("RGB")
    (width, height), steps = image.size, [n / _PATCHES for n in range(_PATCHES + 1)]
    left, top, lean = chance.uniform(0.06, 0.18), chance.uniform(0.06, 0.18), chance.uniform(-0.08, 0.08)
    moved = {
        (x, y): (
            (left + 0.76 * x + lean * (y - 0.5) + chance.uniform(-0.025, 0.025)) * width,
            (top + 0.76 * y + chance.uniform(-0.015, 0.015)) * height,
        )
        for x in steps
        for y in steps
    }
    mesh = [
        (
            (int(x0 * width), int(y0 * height), int(x1 * width), int(y1 * height)),
            (*moved[x0, y0], *moved[x0, y1], *moved[x1, y1], *moved[x1, y0]),
        )
        for x0, x1 in pairwise(steps)
        for y0, y1 in pairwise(steps)
    ]
    return _relit(
        image.transform(image.size, MeshTransform(mesh), resample=Image.Resampling.BILINEAR), chance
    )


@cache
def _looks(path: Path, gust: int) -> tuple[str, str]:
    frame = swayed(path, gust)
    return looks.fingerprint(frame), looks.texture(frame)


def _score(detector: Detector, frame: bytes) -> tuple[str, dict[str, tuple[float, int]], bool, str]:
    result = detector.detect(frame)
    found = {
        condition: (
            strength(result.scores[condition], result.thresholds[condition]),
            sum(box.condition == condition for box in result.boxes),
        )
        for condition in result.conditions
    }
    return (
        result.scene,
        {UNNAMED: (0.0, 0)} if result.verdict == Verdict.OTHER else found,
        result.verdict.usable,
        result.texture,
    )
