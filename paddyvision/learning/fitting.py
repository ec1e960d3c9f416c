"""Fit a scorer: a few numbers to calibrate it, or every weight to teach it a new farm."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from paddyvision.labels import CONDITIONS, EVIDENCE, FAR, FINDINGS, NOT_CROP, OTHER
from paddyvision.scoring import VIEW_FAULTS, Scorer, probabilities, sigmoid

_STEPS = 200
_RIDGE, _STIFFNESS = 5, 0.15
# A review stops pulling once its answer is this likely. Past that, healthy reviews hide their farm's damage.
_SURE_ENOUGH = 0.9
# The share of known damage that is doubted, and how fast doubt grows. Chosen with sources left out in turn.
_DOUBTED, _STEEPNESS = 0.25, 8


def targets(labels: Sequence[Collection[str]]) -> NDArray:
    """What a scorer should answer: a share for each finding and for health, and then for the view's two
    needs. NaN stands where a photo says nothing."""
    rows = np.full((len(labels), len(EVIDENCE) + 1), np.nan, np.float32)
    for row, names in zip(rows, labels, strict=True):
        row[-VIEW_FAULTS:] = (0, np.nan) if NOT_CROP in names else (1, FAR not in names)
        if not {NOT_CROP, FAR} & set(names):
            known = {name if name in FINDINGS else OTHER for name in names}
            shown = np.array([*(name in known for name in FINDINGS), not known])
            row[:-VIEW_FAULTS] = shown / shown.sum()
    return rows


def answers(logits: NDArray) -> NDArray:
    """What a scorer does answer, in the form of `targets`."""
    return np.concatenate([probabilities(logits), sigmoid(logits[:, -VIEW_FAULTS:])], 1)


def _errors(logits: NDArray, wanted: NDArray) -> NDArray:
    """The cross-entropy's gradient for each logit. Health has none: the others are odds against it."""
    return np.delete(np.nan_to_num(answers(logits) - wanted), -VIEW_FAULTS - 1, 1)


# Matrices this small gain nothing from threads, and on a busy machine they wait a long time for them.
@threadpool_limits.wrap(1)
def _descend(gradient: Callable[[NDArray], NDArray], shape: tuple[int, ...], rate: float) -> NDArray:
    """Adam from zero, slowing to a stop. Every problem here is convex."""
    place, mean, square = np.zeros((3, *shape), np.float32)
    for step in range(1, _STEPS + 1):
        slope = gradient(place)
        mean += 0.1 * (slope - mean)
        square += 0.01 * (slope * slope - square)
        move = mean / (1 - 0.9**step) / (np.sqrt(square / (1 - 0.99**step)) + 1e-6)
        place -= rate * (1 - step / _STEPS) * move
    return place


def _with_bias(features: NDArray) -> NDArray:
    return np.column_stack([features, np.ones(len(features))]).astype(np.float32)


def calibrated(
    scorer: Scorer, starts: Sequence[int], features: NDArray, wanted: NDArray, weights: NDArray
) -> Scorer:
    """Fit how far to trust each model, and a bias for each answer. Few photos change little.

    Each of `starts` is where one model's logits begin among the features.
    """
    findings, moves = len(FINDINGS), []
    for start in starts:
        moves.append(np.zeros_like(scorer.weight))
        moves[-1][start : start + findings, :findings] = np.eye(findings)
    for column in range(findings):
        moves.append(np.zeros_like(scorer.weight))
        moves[-1][-1, column] = 1
    effects, logits = _with_bias(features) @ np.array(moves), scorer.logits(features)

    def gradient(amounts: NDArray) -> NDArray:
        errors = _errors(logits + np.tensordot(amounts, effects, 1), wanted) * weights[:, None]
        return np.tensordot(effects, errors) + 4 * amounts

    change = np.tensordot(_descend(gradient, (len(moves),), 0.05), np.array(moves), 1)
    return replace(scorer, weight=scorer.weight + change)


def doubting(scorer: Scorer, likenesses: NDArray) -> Scorer:
    """Doubt a name on a photo that is less like its exemplars than most photos of a condition are.

    `likenesses` are of such photos, each to its own condition. The scorer's last features are likenesses too.
    """
    doubts = _STEEPNESS * -np.eye(
        len(scorer.weight), len(CONDITIONS), len(CONDITIONS) + 1 - len(scorer.weight)
    )
    doubts[-1] = _STEEPNESS * np.quantile(likenesses, _DOUBTED)
    return replace(scorer, doubts=doubts)


def taught(scorer: Scorer, features: NDArray, wanted: NDArray, anchors: NDArray, pull: float) -> Scorer:
    """Move towards `wanted`, while answering on `anchors` as before.

    `pull` is how many anchors one reviewed photo outweighs.
    """
    middle, spread = anchors.mean(0), anchors.std(0) + 0.1 * anchors.std(0).mean()
    everything = np.concatenate([features, anchors])
    inputs, logits = _with_bias((everything - middle) / spread), scorer.logits(everything)
    confirmed = wanted[:, : len(CONDITIONS)] > 0
    wanted = np.concatenate([wanted, answers(logits[len(features) :])])
    weights = np.repeat(np.array([pull, 1], np.float32), [len(features), len(anchors)])[:, None]

    # An anchor that the model is sure of would otherwise give way, and less sure photos like it would flip.
    held = inputs[len(features) :]
    stiffness = _STIFFNESS * held.T @ held + _RIDGE * np.eye(inputs.shape[1], dtype="f")

    def moved(layer: NDArray, gradient: Callable[[NDArray], NDArray]) -> NDArray:
        change = _descend(lambda change: gradient(change) + stiffness @ change, layer.shape, 0.01)
        change[:-1] /= spread[:, None]
        change[-1] -= middle @ change[:-1]
        return layer + change

    def slope(change: NDArray) -> NDArray:
        now, reviewed = logits + inputs @ change, np.s_[: len(features), :-VIEW_FAULTS]
        errors = _errors(now, wanted) * weights
        right = np.nansum(probabilities(now[: len(features)]) * wanted[reviewed], 1, keepdims=True)
        errors[reviewed] *= np.maximum(_SURE_ENOUGH - right, 0) / np.maximum(1 - right, 1 - _SURE_ENOUGH)
        return inputs.T @ errors

    weight = moved(scorer.weight, slope)
    if scorer.doubts is None or not confirmed.any():
        return replace(scorer, weight=weight)
    # A confirmed name lifts the doubt about that name on photos like this one.
    own, doubt = inputs[: len(features)], scorer.doubt(features)
    doubts = moved(scorer.doubts, lambda change: pull * own.T @ (confirmed * (doubt + own @ change > 0)))
    return replace(scorer, weight=weight, doubts=doubts)
