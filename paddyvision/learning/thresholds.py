"""Choose the scores from which damage is reported, and from which it is named."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from paddyvision.scoring import Scorer

NAMES_RIGHT = 0.87
HEALTHY_NAMED, HEALTHY_FLAGGED = 0.02, 0.15  # of each set of healthy pictures
FEWEST_PHOTOS = 10  # for a threshold to move
_ODD_PHOTOS = 1.5  # may be wrong however small the set, or one wrong label would set a threshold
_NAMING_CUTS = np.arange(0.6, 0.96, 0.01)
_DAMAGE_CUTS = np.arange(0.4, 0.96, 0.01)
_BOX_CUTS = np.arange(0.25, 0.96, 0.05)


def with_thresholds(scorer: Scorer, features: NDArray, wanted: NDArray, healthy: Sequence[NDArray]) -> Scorer:
    """The lowest at which names are mostly right and each set of `healthy` features is mostly left alone.

    A set holds the same photos once for each shot. Conditions start from one threshold, since each has
    too few photos to deserve its own.
    """
    scores, quiet = scorer.scores(features), [scorer.scores(each) for each in healthy]
    thresholds = scorer.thresholds.astype(float)
    best, names = scores[:, :-1].max(1), scores[:, :-1].argmax(1)
    wrong = np.nan_to_num(wanted)[np.arange(len(names)), names] == 0
    if quiet and (best >= _NAMING_CUTS[0]).sum() >= FEWEST_PHOTOS:
        cuts = (cut for cut in _NAMING_CUTS if _few(wrong[best >= cut], 1 - NAMES_RIGHT))
        thresholds[:-1] = next(cuts, _NAMING_CUTS[-1])
    for each in quiet:
        # The condition that raises the most false alarms gives way first.
        while not _few(
            (alarms := (each >= thresholds)[..., :-1] & (thresholds[:-1] < 0.98)).any(2).mean(0),
            HEALTHY_NAMED,
        ):
            thresholds[alarms.sum((0, 1)).argmax()] += 0.01
    if quiet:
        cuts = (
            cut
            for cut in _DAMAGE_CUTS
            if all(_few((each[..., -1] >= cut).mean(0), HEALTHY_FLAGGED) for each in quiet)
        )
        thresholds[-1] = next(cuts, _DAMAGE_CUTS[-1])
    return replace(scorer, thresholds=thresholds.round(2))


def _few(wrong: NDArray, share: float) -> bool:
    """`wrong` has a number for each photo: the share of its shots that are."""
    return bool(wrong.sum() <= max(share * wrong.size, _ODD_PHOTOS))


def for_boxes(scores: Sequence[Mapping[str, float]], truths: Sequence[Collection[str]]) -> dict[str, float]:
    """For a model that brings no calibration: each condition's lowest score at which its names were mostly
    right. A condition is left out if no score is, or if the photos are too few to show it."""
    healthy = np.array([not truth for truth in truths])
    chosen = {}
    for name in scores[0] if healthy.sum() >= FEWEST_PHOTOS else ():
        said = np.array([each[name] for each in scores]) >= _BOX_CUTS[:, None]
        true = np.array([name in truth for truth in truths])
        hits = (said & true).sum(1)
        fit = (hits >= FEWEST_PHOTOS // 2) & (hits >= NAMES_RIGHT * said.sum(1))
        fit &= said[:, healthy].mean(1) <= HEALTHY_NAMED
        if fit.any():
            chosen[name] = round(float(_BOX_CUTS[fit][0]), 2)
    return chosen
