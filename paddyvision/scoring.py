"""The last step of every model: one linear layer from a photo's features to its scores.

Calibration, fusion and learning from reviews all change this layer alone, so none of them needs torch.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from paddyvision.labels import OTHER

VIEW_FAULTS = 2  # the last columns: whether the photo shows a crop, and from near enough


@dataclass(frozen=True, eq=False)
class Scorer:
    """`weight` has a row for each feature and one for the bias. Its columns are the log odds of each
    condition and of other damage against a healthy plant, and then of the two things that a view needs.

    `doubts` has the same rows and a column for each condition. It lowers a name's score where the photo is
    unlike those that the name was learnt from, and leaves the score of damage as it is.
    """

    weight: NDArray
    thresholds: NDArray  # for each condition's name, then for damage of any kind
    doubts: NDArray | None = None

    def logits(self, features: NDArray) -> NDArray:
        return features @ self.weight[:-1] + self.weight[-1]

    def scores(self, features: NDArray) -> NDArray:
        """The probability of each condition, and last that of any damage, named or not."""
        shares = probabilities(self.logits(features))
        names = shares[..., :-2] * np.exp(-np.maximum(self.doubt(features), 0))
        return np.concatenate([names, 1 - shares[..., -1:]], -1)

    def doubt(self, features: NDArray) -> NDArray:
        """It counts only above zero."""
        return np.zeros(1) if self.doubts is None else features @ self.doubts[:-1] + self.doubts[-1]

    def faults(self, features: NDArray) -> NDArray:
        """How likely it is that the photo shows no crop, and that it is taken from too far."""
        return sigmoid(-self.logits(features)[..., -VIEW_FAULTS:])

    def named_thresholds(self, conditions: Sequence[str]) -> dict[str, float]:
        return dict(zip((*conditions, OTHER), self.thresholds.astype(float).round(4).tolist(), strict=False))

    def as_json(self) -> dict[str, Any]:
        return {
            "weight": self.weight.astype(float).round(7).tolist(),
            "thresholds": self.thresholds.astype(float).round(4).tolist(),
            **({} if self.doubts is None else {"doubts": self.doubts.astype(float).round(7).tolist()}),
        }

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Scorer":
        """Raises KeyError, TypeError or ValueError for anything that `as_json` did not write."""
        weight, thresholds = (np.array(stored[key], np.float32) for key in ("weight", "thresholds"))
        if weight.ndim != 2 or thresholds.shape != (weight.shape[1] - VIEW_FAULTS,):
            raise ValueError("the weights do not fit the thresholds")
        doubts = np.array(stored["doubts"], np.float32) if "doubts" in stored else None
        if doubts is not None and doubts.shape != (len(weight), len(thresholds) - 1):
            raise ValueError("the doubts do not fit the weights")
        finite = all(np.isfinite(each).all() for each in (weight, doubts) if each is not None)
        if not (finite and ((thresholds > 0) & (thresholds < 1)).all()):
            raise ValueError("a number is out of range")
        return cls(weight, thresholds, doubts)


def probabilities(logits: NDArray) -> NDArray:
    """Of each condition, of other damage and of health. They add up to one, so rival names share."""
    odds = np.concatenate([logits[..., :-VIEW_FAULTS], np.zeros_like(logits[..., :1])], -1)
    odds = np.exp(odds - odds.max(-1, keepdims=True))
    return odds / odds.sum(-1, keepdims=True)


def sigmoid(values: NDArray) -> NDArray:
    return (1 + np.tanh(values / 2)) / 2
