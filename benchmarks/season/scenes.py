"""Turns each labelled photo into a scene: several frames of it, as a fixed camera would take them."""

import io
import json
import random
from dataclasses import dataclass
from pathlib import Path

from PIL import Image, ImageEnhance
from tqdm import tqdm

from paddyrules.evidence import strength
from paddyvision.detector import Detector
from paddyvision.labels import CONDITIONS

HEALTHY = "healthy"
SOURCES = ("canopy", "leaves")
FRAMES = 4


@dataclass(frozen=True)
class Frame:
    fingerprint: str
    found: dict[str, tuple[float, int]]  # the strength and the lesions of each suspected condition


Scene = list[Frame]
# By source, then by label.
Pools = dict[str, dict[str, list[Scene]]]


def load(data: Path, split: str, cache: Path, model: Path | None) -> Pools:
    detector = Detector(model)
    file = cache / f"{detector.checksum[:16]}-{split}-{FRAMES}.json"
    scored = json.loads(file.read_text()) if file.exists() else {}
    paths = [
        path
        for source in SOURCES
        for label in (HEALTHY, *CONDITIONS)
        for path in sorted((data / source / split / label).glob("*.jpg"))
    ]
    if not paths:
        raise SystemExit(f"There are no photos in {data}/canopy/{split}. Name the data folder with --data.")
    pools: Pools = {}
    try:
        for path in tqdm(paths, desc=f"Scoring {split}", disable=None):
            name = path.relative_to(data)
            if str(name) not in scored:
                scored[str(name)] = [_score(detector, frame) for frame in _frames(path)]
            scene = [Frame(*frame) for frame in scored[str(name)]]
            pools.setdefault(name.parts[0], {}).setdefault(path.parent.name, []).append(scene)
    finally:
        cache.mkdir(parents=True, exist_ok=True)
        file.write_text(json.dumps(scored))
    return pools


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
        frame = ImageEnhance.Brightness(frame).enhance(chance.uniform(0.8, 1.2))
        frame = ImageEnhance.Contrast(frame).enhance(chance.uniform(0.85, 1.15))
        frame.save(jpeg := io.BytesIO(), "JPEG", quality=90)
        frames.append(jpeg.getvalue())
    return frames


def _score(detector: Detector, frame: bytes) -> tuple[str, dict[str, tuple[float, int]]]:
    result = detector.detect(frame)
    return result.scene, {
        condition: (
            strength(result.scores[condition], result.thresholds[condition]),
            sum(box.condition == condition for box in result.boxes),
        )
        for condition in result.conditions
    }
