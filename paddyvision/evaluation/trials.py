"""A model's answers set beside the labels, and intervals for whatever is measured on them."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from paddyvision.datasets import DatasetError, Example
from paddyvision.decoding import PhotoError
from paddyvision.detector import Detector
from paddyvision.results import Result

RESAMPLES = 1000


@dataclass(frozen=True)
class Trial:
    example: Example
    result: Result  # for a boxed photo, with even its faintest boxes


class Estimate(NamedTuple):
    """A figure and its 95% interval."""

    value: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.value:.2f} ({self.low:.2f}-{self.high:.2f})"

    def as_json(self) -> dict[str, float]:
        return {name: round(value, 4) for name, value in self._asdict().items()}


def run_trials(detector: Detector, examples: Iterable[Example]) -> list[Trial]:
    trials = []
    for example in examples:
        try:
            result = detector.detect(example.path, None if example.boxes is None else 0.001)
        except PhotoError as error:
            raise DatasetError(f"{example.path}: {error}") from error
        trials.append(Trial(example, result))
    return trials


def bootstrap(measure: Callable[[NDArray], float], photos: int) -> Estimate:
    """`measure` is given how many times each photo was drawn."""
    draws = np.random.default_rng(0).multinomial(photos, np.full(photos, 1 / photos), RESAMPLES)
    low, high = np.nanpercentile([measure(counts) for counts in draws], (2.5, 97.5))
    return Estimate(float(measure(np.ones(photos))), float(low), float(high))


def share(outcomes: Sequence[bool]) -> Estimate | None:
    """With Wilson's interval, since a bootstrap of no failures would claim that there can be none."""
    if not outcomes:
        return None
    count, rate, z = len(outcomes), sum(outcomes) / len(outcomes), 1.96
    middle = (rate + z**2 / (2 * count)) / (1 + z**2 / count)
    reach = z * (rate * (1 - rate) / count + z**2 / (4 * count**2)) ** 0.5 / (1 + z**2 / count)
    return Estimate(float(rate), float(max(middle - reach, 0)), float(min(middle + reach, 1)))


class Counts(NamedTuple):
    hits: int
    false_alarms: int
    misses: int

    def as_json(self) -> dict[str, float | None]:
        """A ratio with nothing to divide by is None, not zero."""
        hits, false_alarms, misses = self
        ratios = {
            "precision": (hits, hits + false_alarms),
            "recall": (hits, hits + misses),
            "f1": (2 * hits, 2 * hits + false_alarms + misses),
        }
        rates = {name: round(part / whole, 4) if whole else None for name, (part, whole) in ratios.items()}
        return {"labelled": hits + misses, **rates}
