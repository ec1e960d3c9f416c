"""The training photos, sorted by how they can be used, and drawn so that rare labels come up more often."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from PIL import Image

from paddyvision.datasets import DatasetError, Example
from paddyvision.decoding import PhotoError, decode
from paddyvision.labels import CONDITIONS, NOT_CROP, OTHER
from paddyvision.sketches import DRAWN, sketch_with_lesions
from paddyvision.training.canvas import Source
from paddyvision.training.cutouts import Cutout, cut_out

_CACHED_PHOTOS = 7500  # at most 3 GB at the shipped recipe's size
_BURST = 0.75  # sixteen shots of one scene are drawn as often as two scenes
_SKETCHES = 600
_FIRST_SKETCH = 10**9  # far from the seeds that demos and tests use


def decoded(example: Example, longest: int) -> Image.Image:
    try:
        return decode(example.path, longest).image
    except PhotoError as error:
        raise DatasetError(f"{example.path}: {error}") from error


class Pool:
    def __init__(
        self, examples: Sequence[Example], load: Callable[[Example], Source], evenness: float
    ) -> None:
        self.examples, self._load = examples, load
        shots = Counter(example.scene for example in examples)
        weights = {example: shots[example.scene] ** -_BURST if example.scene else 1 for example in examples}
        totals: defaultdict[frozenset[str], float] = defaultdict(float)
        for example in examples:
            totals[example.labels] += weights[example]
        self.weights = np.array([weights[each] * totals[each.labels] ** -evenness for each in examples])
        self._steps = np.cumsum(self.weights)

    def __len__(self) -> int:
        return len(self.examples)

    def pick(self, chance: Generator) -> Example:
        return self.examples[int(np.searchsorted(self._steps, chance.random() * self._steps[-1]))]

    def draw(self, chance: Generator) -> Source:
        return self._load(self.pick(chance))


class Pools:
    def __init__(
        self, examples: Sequence[Example], side: int, evenness: float, hints: Mapping[Example, NDArray]
    ) -> None:
        self._hints = hints
        self._longest = max(side * 3 // 2, 256)  # room to zoom in, yet little aliasing when zoomed out
        self.load = lru_cache(_CACHED_PHOTOS)(self._decode)
        self.cutouts: dict[Example, Cutout] = {}
        boxed, field, not_crop = [], [], []
        for example in examples:
            pixels = self.load(example).pixels  # so that a broken file stops the run now, not an hour in
            if example.boxes is not None:
                boxed.append(example)
            elif NOT_CROP in example.labels:
                not_crop.append(example)
            elif cutout := cut_out(pixels):
                self.cutouts[example] = cutout
            else:
                field.append(example)
        self.boxed = Pool(boxed, self.load, evenness)
        self.lesioned = Pool([example for example in boxed if example.boxes], self.load, evenness)
        self.spotted = Pool([example for example in boxed if _few_spots(example)], self.load, evenness)
        self.field = Pool(field, self.load, evenness)
        self.healthy = Pool([example for example in field + boxed if not example.labels], self.load, 0)
        self.canopy = Pool([example for example in field if not example.labels], self.load, 0)
        self.hinted = Pool([example for example in field if example in self._hints], self.load, evenness)
        self.graftable = bool(self.hinted and self.healthy)
        self.paper = Pool(list(self.cutouts), self.load, evenness / 2)
        self.not_crop = Pool(not_crop, self.load, 0)

    def sketch(self, chance: Generator) -> Source:
        return _sketch(int(chance.integers(_SKETCHES)))

    def _decode(self, example: Example) -> Source:
        image = decoded(example, self._longest)
        image.thumbnail((self._longest, self._longest), Image.Resampling.BILINEAR)
        boxes = None
        if example.boxes is not None:
            boxes = np.array(example.boxes, float).reshape(-1, 5) * (1, *image.size, *image.size)
        return Source(np.asarray(image), example.labels, boxes, self._hints.get(example))


def _few_spots(example: Example) -> bool:
    """Whether the boxes probably hold all the damage: blight and leaf folder run on past theirs."""
    boxes = example.boxes or ()
    area = sum((box.x1 - box.x0) * (box.y1 - box.y0) for box in boxes)
    return 0 < len(boxes) <= 4 and area < 0.1 and example.labels <= {"leaf_blast", "brown_spot"}


@lru_cache(_SKETCHES)
def _sketch(number: int) -> Source:
    finding = (*DRAWN, OTHER, None)[number % (len(DRAWN) + 2)]
    image, lesions = sketch_with_lesions(finding, _FIRST_SKETCH + number)
    boxes = np.array([(CONDITIONS.index(str(finding)), *corners) for corners in lesions], float)
    return Source(np.asarray(image), frozenset([finding] if finding else []), boxes.reshape(-1, 5))
