"""The part of the second opinion that learns: evidence for each patch, from stored features."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from paddyvision.labels import EVIDENCE
from paddyvision.training.losses import Batch, region_loss
from paddyvision.training.opinion.backbone import GRID, WIDTH
from paddyvision.training.precision import half_precision, has_bfloat16

HIDDEN = 256
STEPS_A_UNIT = 16  # features are stored as bytes
_BATCH = 32
_RATE = 2e-3


class Stored(NamedTuple):
    """Pictures as the backbone saw them. `labels` is one batch of them all, without pixels."""

    patches: NDArray  # (pictures, patches, WIDTH), bytes
    labels: Batch


class PatchHead(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.narrow = nn.Sequential(nn.Linear(WIDTH, HIDDEN), nn.ReLU())
        self.around = nn.Conv2d(HIDDEN, HIDDEN, 3, padding=1, groups=HIDDEN)
        self.mix = nn.Sequential(nn.Dropout2d(0.15), nn.Conv2d(HIDDEN, HIDDEN, 1), nn.ReLU())
        self.score = nn.Conv2d(HIDDEN, len(EVIDENCE), 1)
        nn.init.constant_(self.score.bias, -2)

    def forward(self, patches: Tensor) -> tuple[Tensor, Tensor]:
        """The evidence map, and the features that it was read from."""
        cells = self.narrow(patches).unflatten(1, (GRID, GRID)).permute(0, 3, 1, 2)
        cells = self.mix(cells + self.around(cells))
        return self.score(cells), cells


def fit(head: PatchHead, sets: list[tuple[Stored, NDArray]], steps: int) -> Iterator[float]:
    """Yield the loss after each step. A step draws on one set in turn, by the weights given with it."""
    optimiser = torch.optim.AdamW(head.parameters(), _RATE, weight_decay=0.1, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, _RATE, steps, pct_start=0.1, cycle_momentum=False
    )
    chance = np.random.default_rng(0)
    head.train()
    for step in range(steps):
        stored, weights = sets[step % len(sets)]
        chosen = chance.choice(len(weights), min(_BATCH, len(weights)), False, weights / weights.sum())
        # Dropping a channel from all of a picture's patches keeps any one from naming a farm.
        kept = nn.functional.dropout(torch.full((len(chosen), 1, WIDTH), 1 / STEPS_A_UNIT), 0.3)
        with half_precision():
            evidence, _ = head(
                torch.from_numpy(stored.patches[chosen]) * (kept.bfloat16() if has_bfloat16() else kept)
            )
        loss = region_loss(evidence.float(), stored.labels.of(torch.from_numpy(chosen)))
        optimiser.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(head.parameters(), 5)
        optimiser.step()
        schedule.step()
        yield loss.item()
    head.eval()


@torch.no_grad()
def evidence_maps(head: PatchHead, patches: NDArray, rows: Sequence[int]) -> Tensor:
    maps = [torch.zeros(0, len(EVIDENCE), GRID, GRID)]
    for start in range(0, len(rows), _BATCH):
        with half_precision():
            maps.append(
                head(torch.from_numpy(patches[rows[start : start + _BATCH]]) / STEPS_A_UNIT)[0].float()
            )
    return torch.cat(maps)
