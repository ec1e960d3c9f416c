"""What the most suspect patches of training pictures looked like, kept to set a photo beside.

The head answers as surely far from its training as near it. Likeness tells the two apart.
"""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from paddyvision.labels import EVIDENCE, FINDINGS
from paddyvision.training.canvas import ABSENT, PRESENT
from paddyvision.training.deployed import photo_features
from paddyvision.training.losses import Batch
from paddyvision.training.opinion.head import STEPS_A_UNIT, PatchHead, Stored, evidence_maps

_KEPT = 4000  # pictures of each set
_AT_ONCE = 32
_AXES = 128
_NEAREST = 3
_HEALTHY = len(FINDINGS)
MIXED = -1


def kinds_of(pictures: Batch) -> NDArray:
    """The place of each picture's one finding in FINDINGS, the place after them for health, or MIXED."""
    labels = pictures.labels[..., :_HEALTHY].numpy()
    shown = (labels == PRESENT).any(1)
    kinds = np.where(shown.sum(1) == 1, shown.argmax(1), MIXED)
    return np.where((labels == ABSENT).all((1, 2)), _HEALTHY, kinds)


def suspect_look(evidence: Tensor, patches: Tensor) -> Tensor:
    """In the backbone's own terms. The head's have lost whatever does not tell its findings apart."""
    return photo_features(evidence, patches.transpose(1, 2))[:, len(EVIDENCE) :]


class Exemplars(nn.Module):
    middle: Tensor
    axes: Tensor
    kept: Tensor

    def __init__(self, looks: Tensor, kinds: NDArray) -> None:
        super().__init__()
        self.register_buffer("middle", looks.mean(0))
        _, spreads, axes = torch.linalg.svd(looks - self.middle, full_matrices=False)
        # Half whitened, since the widest axes mostly tell one background from another.
        self.register_buffer("axes", axes[:_AXES].T / (spreads[:_AXES] + 1e-3 * spreads[0]).sqrt())
        # Blank rows, which nothing is like, stand in for a finding that has too few pictures.
        groups = [
            functional.pad(self._directions(looks[kinds == kind]), (0, 0, 0, _NEAREST))
            for kind in range(_HEALTHY + 1)
        ]
        self.register_buffer("kept", torch.cat(groups).half())
        self._counts = [len(group) for group in groups]

    def forward(self, looks: Tensor) -> Tensor:
        """For each finding and then for health, the mean cosine to its nearest exemplars."""
        groups = (self._directions(looks) @ self.kept.float().T).split(self._counts, 1)
        return torch.stack([group.topk(_NEAREST).values.mean(1) for group in groups], 1)

    def _directions(self, looks: Tensor) -> Tensor:
        return functional.normalize((looks - self.middle) @ self.axes)


def remembered(head: PatchHead, sets: Sequence[tuple[Stored, NDArray]]) -> Exemplars:
    """Pictures are drawn by the weights given with each set, so that one scene gives few."""
    chance, looks, kinds = np.random.default_rng(0), [], []
    for stored, weights in sets:
        known = kinds_of(stored.labels)
        rows = np.flatnonzero(known != MIXED)
        rows = np.sort(chance.choice(rows, min(_KEPT, len(rows)), False, weights[rows] / weights[rows].sum()))
        kinds.append(known[rows])
        for start in range(0, len(rows), _AT_ONCE):
            part = rows[start : start + _AT_ONCE].tolist()
            patches = torch.from_numpy(stored.patches[part]) / STEPS_A_UNIT
            looks.append(suspect_look(evidence_maps(head, stored.patches, part), patches))
    return Exemplars(torch.cat(looks), np.concatenate(kinds))
