"""Fit a trained network's scorers and thresholds on val photos."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from torch import nn

from paddyvision.datasets import Example
from paddyvision.decoding import Picture
from paddyvision.detector import Detector
from paddyvision.evaluation.lesions import LesionScores
from paddyvision.evaluation.trials import run_trials
from paddyvision.labels import CONDITIONS, EVIDENCE
from paddyvision.learning.fitting import calibrated, doubting, targets
from paddyvision.learning.reference import Reference
from paddyvision.learning.thresholds import FEWEST_PHOTOS, with_thresholds
from paddyvision.modelfile import Fusion
from paddyvision.opinion import PHOTO_LENGTH, SecondOpinion
from paddyvision.scoring import VIEW_FAULTS, Scorer
from paddyvision.training.deployed import FEATURES, Calibration
from paddyvision.training.exporting import to_onnx
from paddyvision.training.pools import decoded
from paddyvision.training.swaps import retaken

RICE_REFUSED = 0.005  # as not a crop, and again as too far
_HEALTHY_SHARE = 0.3  # the least that healthy photos weigh in a source: a field has more than a data set
_RETAKES = 100
_ANCHORS = 1500
_BOX_CUTS = (0.1, 0.15, 0.2, 0.25, 0.3, 0.35, 0.4, 0.45, 0.5)


class Seen(NamedTuple):
    """Val photos as features: the network's, and then any second opinion's."""

    features: NDArray
    wanted: NDArray
    weights: NDArray
    healthy: list[NDArray]  # for each source, (shots, healthy photos, features)


class Calibrator:
    def __init__(self, network: nn.Module, before: Calibration, opinion: SecondOpinion | None) -> None:
        self.before, self.opinion = before, opinion
        self._detector = Detector(to_onnx(network, "", before))
        self._features_of = cache(lambda example: self._features(_decoded(example)))

    def calibration(self, sources: Sequence[Sequence[Example]]) -> Calibration:
        """Whatever the photos are too few to settle stays as it was."""
        examples = [example for source in sources for example in source]
        if not examples:
            return replace(self.before, fusion=None)
        boxed = self._box_thresholds([example for example in examples if example.boxes is not None])
        return replace(self.scorers(self.see(sources)), box_thresholds=boxed)

    def see(self, sources: Sequence[Sequence[Example]]) -> Seen:
        examples = [example for source in sources for example in source]
        return Seen(
            np.array(list(map(self._features_of, examples))),
            targets([example.labels for example in examples]),
            np.concatenate([_weights(source) for source in sources]),
            list(self._healthy_shots(sources)),
        )

    def scorers(self, seen: Seen) -> Calibration:
        own = _fitted(_logits_only(self.before.scorer, [0]), [0], seen)
        if self.opinion is None:
            return replace(self.before, scorer=own, fusion=None)
        starts = [0, FEATURES]
        if self.before.fusion and self.before.fusion.opinion == self.opinion.checksum:
            both = _logits_only(self.before.fusion.scorer, starts)
        else:
            shape = (seen.features.shape[1] + 1, len(EVIDENCE))
            both = _logits_only(replace(own, weight=(np.eye(*shape) + np.eye(*shape, -FEATURES)) / 2), starts)
        likenesses = seen.features[:, -len(CONDITIONS) :][seen.wanted[:, : len(CONDITIONS)] > 0]
        if len(likenesses) >= FEWEST_PHOTOS:
            both = doubting(both, likenesses)
        return replace(
            self.before, scorer=own, fusion=Fusion(self.opinion.checksum, _fitted(both, starts, seen))
        )

    def reference(self, train: Sequence[Example], val: Sequence[Example]) -> Reference:
        """For `learn`, which needs the second opinion."""
        chosen = np.random.default_rng(0).permutation(len(train))[:_ANCHORS]
        scenes = [example.scene or str(example.path) for example in val]
        return Reference(
            np.array([self._features_of(train[number]) for number in chosen]),
            np.array(list(map(self._features_of, val))),
            np.array(["+".join(sorted(example.labels)) for example in val]),
            np.unique(scenes, return_inverse=True)[1],
        )

    def _healthy_shots(self, sources: Sequence[Sequence[Example]]) -> Iterator[NDArray]:
        """Thresholds that just clear a few dozen photos would not clear a second shot of them."""
        chance = np.random.default_rng(0)
        for source in sources:
            healthy = [example for example in source if not example.labels]
            if len(healthy) >= FEWEST_PHOTOS:
                retakes = (
                    [self._features(retaken(_decoded(each), chance)) for each in healthy]
                    for _ in range(math.ceil(_RETAKES / len(healthy)))
                )
                yield np.array([list(map(self._features_of, healthy)), *retakes])

    def _features(self, image: Image.Image) -> NDArray:
        own = self._detector.read(Picture(image, image.size))[1].features
        return np.append(own, self.opinion.features(image)) if self.opinion else own

    def _box_thresholds(self, boxed: Sequence[Example]) -> dict[str, float]:
        """The confidence with the best F1. It decides which boxes are drawn, and never a verdict."""
        chosen = dict(self.before.box_thresholds)
        if len(boxed) >= FEWEST_PHOTOS:
            for name, ranking in LesionScores(run_trials(self._detector, boxed)).rankings.items():
                if name in chosen and np.count_nonzero(ranking.labelled) >= FEWEST_PHOTOS:
                    chosen[name] = max(_BOX_CUTS, key=lambda cut: ranking.counts(cut).as_json()["f1"] or 0)
        return chosen


def _logits_only(scorer: Scorer, starts: Sequence[int]) -> Scorer:
    """Without what `learn` added: training has changed the features that it was fitted to."""
    kept = np.zeros(len(scorer.weight), bool)
    kept[[-1, *(start + row for start in starts for row in range(len(EVIDENCE)))]] = True
    doubts = scorer.doubts
    if doubts is not None:
        doubts = np.concatenate([0 * doubts[: -len(CONDITIONS) - 1], doubts[-len(CONDITIONS) - 1 :]])
    return replace(scorer, weight=scorer.weight * kept[:, None], doubts=doubts)


def _fitted(scorer: Scorer, starts: Sequence[int], seen: Seen) -> Scorer:
    width = len(scorer.weight) - 1
    rice = seen.wanted[:, -VIEW_FAULTS] == 1
    features, wanted = seen.features[rice, :width], seen.wanted[rice]
    if len(features) < FEWEST_PHOTOS:
        return scorer
    scorer = calibrated(scorer, starts, features, wanted, seen.weights[rice])
    lowest = np.quantile(scorer.logits(features)[:, -VIEW_FAULTS:], RICE_REFUSED, 0)
    scorer.weight[-1, -VIEW_FAULTS:] -= np.minimum(lowest, 0)
    return with_thresholds(scorer, features, wanted, [each[..., :width] for each in seen.healthy])


def _weights(source: Sequence[Example]) -> NDArray:
    healthy = np.array([not example.labels for example in source], bool)
    boost = _HEALTHY_SHARE / (1 - _HEALTHY_SHARE) * (~healthy).sum() / max(healthy.sum(), 1)
    return np.where(healthy, np.clip(boost, 1, 5), 1)


def _decoded(example: Example) -> Image.Image:
    return decoded(example, PHOTO_LENGTH)
