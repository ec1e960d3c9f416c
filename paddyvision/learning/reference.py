"""What the shipped models know, as features of public photos. The photos themselves are not shipped."""

from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

SHIPPED_REFERENCE = Path(__file__).with_name("reference.npz")


@dataclass(frozen=True)
class Reference:
    """Each row holds the small model's features and then the second opinion's."""

    anchors: NDArray  # of training photos: learning must keep its answers on these
    trials: NDArray  # of val photos, which learning never fits and is judged on
    labels: NDArray  # for each trial, joined by "+"; empty for a healthy plant
    scenes: NDArray

    def save(self, file: Path) -> None:
        arrays = asdict(self)
        np.savez_compressed(
            file, **arrays | {name: arrays[name].astype("f2") for name in ("anchors", "trials")}
        )

    @classmethod
    def load(cls, file: Path = SHIPPED_REFERENCE) -> "Reference":
        with np.load(file) as kept:
            return cls(
                kept["anchors"].astype("f"), kept["trials"].astype("f"), kept["labels"], kept["scenes"]
            )
