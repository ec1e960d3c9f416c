"""Train the second opinion: store what the backbone sees, fit the head to that, and join the two."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from PIL import Image
from tqdm import tqdm

from paddyvision.datasets import Example
from paddyvision.modelfile import ModelError
from paddyvision.opinion import SECOND_MODEL, SecondOpinion
from paddyvision.training.batches import Batches, batch_of, joined
from paddyvision.training.canvas import Canvas, affine
from paddyvision.training.losses import Batch
from paddyvision.training.opinion.backbone import GRID, WIDTH, write_backbone
from paddyvision.training.opinion.exemplars import remembered
from paddyvision.training.opinion.head import STEPS_A_UNIT, PatchHead, Stored, evidence_maps, fit
from paddyvision.training.opinion.hints import hints_from, needs_hints
from paddyvision.training.opinion.joining import to_onnx
from paddyvision.training.pools import Pools
from paddyvision.training.recipes import Recipe

STAGED_A_PHOTO = 2
_SHARES = {"field": 0.62, "paper": 0.18, "boxed": 0.16, "not_crop": 0.04}


@dataclass(frozen=True)
class OpinionJob:
    """A first head, fitted to the photos as they are, shows where to cut them for the staged pictures."""

    recipe: Recipe
    folder: Path

    def run(self, train: Sequence[Example]) -> Path:
        if self.recipe.side != 16 * GRID:
            raise ModelError(f"The second opinion's pictures are staged at {16 * GRID} px. Leave out --size.")
        self.folder.mkdir(parents=True, exist_ok=True)
        if not (backbone := self.folder / "backbone.onnx").exists():
            write_backbone(backbone)
        pools = Pools(train, self.recipe.side, self.recipe.evenness, {})
        plain = self._stored("plain", len(train), (self._as_it_is(pools, example) for example in train))
        weights = _weights(pools, train)
        first = self._head("first", [(plain, weights)], self.recipe.steps // 4)

        rows = [row for row, example in enumerate(train) if needs_hints(example)]
        hints = hints_from([train[row] for row in rows], evidence_maps(first, plain.patches, rows).numpy())
        batches, count = (
            Batches(train, self.recipe, hints),
            -(-STAGED_A_PHOTO * len(train) // self.recipe.batch),
        )
        staged = self._stored("staged", count * self.recipe.batch, (batches[step] for step in range(count)))
        sets = [(plain, weights), *[(staged, np.ones(len(staged.patches)))] * STAGED_A_PHOTO]
        model = self.folder / SECOND_MODEL.name
        head = self._head("head", sets, self.recipe.steps)
        model.write_bytes(to_onnx(backbone, head, remembered(head, sets[:2])))
        return model

    def _as_it_is(self, pools: Pools, example: Example) -> Batch:
        source, canvas = pools.load(example), Canvas(self.recipe.side)
        canvas.place(source, affine(np.diag(self.recipe.side / source.size), *np.zeros((2, 2))), canvas.whole)
        return batch_of([canvas])

    def _stored(self, name: str, count: int, batches: Iterator[Batch]) -> Stored:
        """Half a megabyte a picture. A resumed run reads only those that are still blank."""
        file, shape = self.folder / f"{name}.npy", (count, GRID * GRID, WIDTH)
        patches = np.lib.format.open_memmap(file, "r+" if file.exists() else "w+", np.int8, shape)
        if patches.shape != shape:
            raise ModelError(
                f"{self.folder} holds a run with other settings or photos. Choose another --out."
            )
        backbone, labels, row = SecondOpinion(self.folder / "backbone.onnx", torch.get_num_threads()), [], 0
        with tqdm(desc=f"Reading {name} pictures", total=count, mininterval=10) as bar:
            for batch in batches:
                for photo in batch.photos.numpy():
                    if not patches[row, -1].any():
                        seen = backbone.run("patches", Image.fromarray(photo))
                        patches[row] = np.rint(seen * STEPS_A_UNIT).clip(-127, 127)
                    row += 1
                labels.append(batch._replace(photos=torch.zeros(len(batch.photos))))
                bar.update(len(batch.photos))
        return Stored(patches, joined(labels))

    def _head(self, name: str, sets: list[tuple[Stored, NDArray]], steps: int) -> PatchHead:
        torch.manual_seed(self.recipe.seed)
        head, file = PatchHead(), self.folder / f"{name}-{steps}.pt"
        if not file.exists():
            with tqdm(fit(head, sets, max(steps, 1)), "Training", steps, unit="step", mininterval=10) as bar:
                for loss in bar:
                    bar.set_postfix(photo=f"{loss:.2f}", refresh=False)
            torch.save(head.state_dict(), file)
        head.load_state_dict(torch.load(file))
        return head.eval()


def _weights(pools: Pools, examples: Sequence[Example]) -> NDArray:
    """Healthy fields count double: they are few, and most of what a camera sees."""
    weights: dict[Example, float] = {}
    for name, share in _SHARES.items():
        pool = getattr(pools, name)
        each = pool.weights * [1 if example.labels or name == "paper" else 2 for example in pool.examples]
        weights |= dict(zip(pool.examples, share * each / each.sum(), strict=True))
    return np.array([weights[example] for example in examples])
