"""How well boxes match the labelled ones, by COCO's rules."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from paddyvision.boxes import overlaps
from paddyvision.evaluation.trials import Counts, Estimate, Trial, bootstrap
from paddyvision.labels import CONDITIONS

IOUS = np.linspace(0.5, 0.95, 10)
RECALLS = np.linspace(0, 1, 101)
_BOXES_A_PHOTO = 100


def match(found: NDArray, truth: NDArray) -> NDArray:
    """For each found box, best first, and each IoU: whether it takes a true box that is still free."""
    hits = np.zeros((len(found), len(IOUS)), bool)
    free = np.ones((len(IOUS), len(truth)), bool)
    for number, box in enumerate(found if len(truth) else ()):
        open_overlaps = overlaps(box, truth) * free
        hits[number] = open_overlaps.max(1) >= IOUS
        free[hits[number], open_overlaps.argmax(1)[hits[number]]] = False
    return hits


class Ranking:
    """One condition's boxes over all photos, most confident first."""

    def __init__(self, trials: Sequence[Trial], condition: str) -> None:
        photos, confidences, hits, labelled = [], [], [], []
        for number, trial in enumerate(trials):
            size = (*trial.result.size, *trial.result.size)
            truth = [box[1:] for box in trial.example.boxes or () if CONDITIONS[box.kind] == condition]
            found = [box for box in trial.result.boxes if box.condition == condition][:_BOXES_A_PHOTO]
            hits.append(match(np.array([box.box for box in found]), np.reshape(truth, (-1, 4)) * size))
            photos += [number] * len(found)
            confidences += [box.confidence for box in found]
            labelled.append(len(truth))
        order = np.argsort(-np.array(confidences), kind="stable")
        self.photos, self.confidences = np.array(photos, int)[order], np.array(confidences)[order]
        self.hits, self.labelled = np.concatenate(hits)[order], np.array(labelled)

    def curve(self, weights: NDArray | None = None, iou: int = 0) -> NDArray:
        """The best precision at each of RECALLS or beyond. `weights` counts each photo so many times."""
        weights = np.ones(len(self.labelled)) if weights is None else weights
        each = weights[self.photos]
        hits = np.cumsum(self.hits[:, iou] * each)
        precision = np.maximum.accumulate((hits / np.maximum(np.cumsum(each), 1))[::-1])[::-1]
        return np.append(precision, 0)[np.searchsorted(hits / (self.labelled @ weights), RECALLS)]

    def counts(self, threshold: float) -> Counts:
        shown = self.hits[self.confidences >= threshold, 0]
        return Counts(int(shown.sum()), int((~shown).sum()), int(self.labelled.sum() - shown.sum()))


class LesionScores:
    """Conditions with no labelled box are left out of the means."""

    def __init__(self, trials: Sequence[Trial]) -> None:
        boxed = [trial for trial in trials if trial.example.boxes is not None]
        self.photos = len(boxed)
        rankings = {name: Ranking(boxed, name) for name in CONDITIONS} if boxed else {}
        self.rankings = {name: ranking for name, ranking in rankings.items() if ranking.labelled.any()}

    def mean_ap(self, weights: NDArray, iou: int = 0) -> float:
        curves = [r.curve(weights, iou).mean() for r in self.rankings.values() if r.labelled @ weights]
        return float(np.mean(curves)) if curves else float("nan")

    def map50(self) -> Estimate:
        return bootstrap(self.mean_ap, self.photos)

    def as_json(self, thresholds: Mapping[str, float]) -> dict[str, Any] | None:
        if not self.rankings:
            return None
        strict = {
            name: float(np.mean([ranking.curve(iou=iou) for iou in range(len(IOUS))]))
            for name, ranking in self.rankings.items()
        }
        conditions = {
            name: {
                **ranking.counts(thresholds.get(name, 1)).as_json(),
                "ap50": round(float(ranking.curve().mean()), 4),
                "ap50_95": round(strict[name], 4),
            }
            for name, ranking in self.rankings.items()
        }
        return {
            "photos": self.photos,
            "map50": self.map50().as_json(),
            "map50_95": round(sum(strict.values()) / len(strict), 4),
            "conditions": conditions,
        }
