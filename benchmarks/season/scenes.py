"""Turns each labelled photo into a scene: several frames of it, as a fixed camera would take them."""

import io
import json
import random
from dataclasses import dataclass
from pathlib import Path

from PIL import Image, ImageEnhance
from tqdm import tqdm

from paddyrules.catalogue import find_condition
from paddyrules.evidence import strength
from paddyrules.sightings import UNNAMED
from paddyrules.verdicts import Verdict
from paddyvision.detector import Detector

HEALTHY = "healthy"
SOURCES = ("canopy", "leaves", "closeups")
# Healthy photos of a source that no model was trained or calibrated on.
UNSEEN = Path("extra") / "indonesia"
FRAMES = 4


@dataclass(frozen=True)
class Frame:
    fingerprint: str
    found: dict[str, tuple[float, int]]  # the strength and the lesions of each condition, or unnamed damage
    usable: bool = True


Scene = list[Frame]
# By source, then by label.
Pools = dict[str, dict[str, list[Scene]]]


class Reader:
    """The server's final answer on each photo, worked out once for each model and kept in `cache`."""

    def __init__(self, cache: Path, model: Path | None) -> None:
        self.detector = Detector(model).with_second_opinion()
        self.file = (
            cache / f"{self.detector.checksum[:16]}-{self.detector.takes_second_opinion:d}-{FRAMES}.jsonl"
        )
        cache.mkdir(parents=True, exist_ok=True)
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
        scenes: dict[str, list[Scene]] = {}
        for path in tqdm(
            [path for found in wanted for path in sorted(found.glob("*.jpg"))], desc=str(folder), disable=None
        ):
            name = path.relative_to(data).as_posix()
            if name not in self.read:
                self.read[name] = [_score(self.detector, frame) for frame in _frames(path)]
                with self.file.open("a") as file:
                    print(json.dumps([name, self.read[name]]), file=file)
            scenes.setdefault(labels[path.parent], []).append([Frame(*frame) for frame in self.read[name]])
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
        frame = ImageEnhance.Brightness(frame).enhance(chance.uniform(0.8, 1.2))
        frame = ImageEnhance.Contrast(frame).enhance(chance.uniform(0.85, 1.15))
        frame.save(jpeg := io.BytesIO(), "JPEG", quality=90)
        frames.append(jpeg.getvalue())
    return frames


def _score(detector: Detector, frame: bytes) -> tuple[str, dict[str, tuple[float, int]], bool]:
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
    )
