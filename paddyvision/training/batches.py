"""Batches that depend only on the seed and the step, so a resumed run sees what an unbroken one would."""

from collections.abc import Mapping, Sequence

import cv2
import numpy as np
import torch
from numpy.typing import NDArray

from paddyvision.datasets import DatasetError, Example
from paddyvision.training import damage
from paddyvision.training.canvas import Canvas
from paddyvision.training.losses import Batch
from paddyvision.training.pools import Pools
from paddyvision.training.recipes import Recipe
from paddyvision.training.staging import Stage

cv2.setNumThreads(0)  # its pool only fights with PyTorch's over pictures this small

# The pool that each kind of picture draws on.
_NEEDS = {
    "boxed": "boxed",
    "framed": "boxed",
    "mosaic": "boxed",
    "yolo_mosaic": "boxed",
    "lesion_free": "lesioned",
    "healed": "spotted",
    "field": "field",
    "halves": "field",
    "quarters": "hinted",
    "grafted": "graftable",
    "ground": "hinted",
    "healthy": "healthy",
    "far": "canopy",
    "paper": "paper",
    "pasted": "paper",
}


def batch_of(canvases: Sequence[Canvas]) -> Batch:
    boxes = [np.insert(canvas.boxes, 0, number, axis=1) for number, canvas in enumerate(canvases)]
    parts = [(each.pixels, each.coverage(), each.labels, each.boxed, each.cell_hints()) for each in canvases]
    photos, *rest = (torch.from_numpy(np.stack(part)) for part in zip(*parts, strict=True))
    return Batch(photos, torch.from_numpy(np.concatenate(boxes)).float(), *rest)


def joined(batches: Sequence[Batch]) -> Batch:
    whole = Batch(*map(torch.cat, zip(*batches, strict=True)))
    firsts = torch.tensor([0, *(len(batch.photos) for batch in batches[:-1])]).cumsum(0)
    whole.boxes[:, 0] += firsts.repeat_interleave(torch.tensor([len(batch.boxes) for batch in batches]))
    return whole


class Batches(torch.utils.data.Dataset):
    def __init__(self, examples: Sequence[Example], recipe: Recipe, hints: Mapping[Example, NDArray]) -> None:
        self.recipe = recipe
        self.pools = Pools(examples, recipe.side, recipe.evenness, hints)
        self.kinds = [kind for kind in recipe.mix if kind not in _NEEDS or getattr(self.pools, _NEEDS[kind])]
        if not set(self.kinds) & set(_NEEDS):
            raise DatasetError("This recipe can use none of these photos: it needs boxes.")
        shares = np.cumsum([recipe.mix[kind] for kind in self.kinds])
        self._shares = shares / shares[-1]

    def __getitem__(self, step: int) -> Batch:
        chance = np.random.default_rng([self.recipe.seed, step])
        # Evenly spaced draws give every batch the same mix, which steadies batch normalisation.
        draws = (np.arange(self.recipe.batch) + chance.random()) / self.recipe.batch
        kinds = [self.kinds[index] for index in np.searchsorted(self._shares, draws)]
        if step >= (1 - self.recipe.closing) * self.recipe.steps:
            kinds = ["framed" if kind.endswith("mosaic") else kind for kind in kinds]
        return batch_of([self._paint(kind, chance) for kind in kinds])

    def _paint(self, kind: str, chance: np.random.Generator) -> Canvas:
        stage = Stage(self.pools, self.recipe.side, chance)
        getattr(stage, kind)()
        canvas = stage.canvas
        if chance.random() < 0.85:
            canvas.pixels = damage.shift_colour(canvas.pixels, chance, *self.recipe.colour)
        if self.recipe.damage:
            if chance.random() < 0.08:
                canvas.pixels = damage.ripen(canvas.pixels, chance)
            if chance.random() < 0.6:
                canvas.pixels = damage.relight(canvas.pixels, chance)
            canvas.pixels = damage.weather(canvas.pixels, chance)
        return canvas
