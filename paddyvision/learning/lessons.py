"""Adapt the shipped models to a cooperative's reviews, and judge the result before anyone uses it."""

import json
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from paddyrules.verdicts import Verdict
from paddyvision.labels import CONDITIONS, NOT_CROP, OTHER
from paddyvision.learning.fitting import targets, taught
from paddyvision.learning.judging import DAMAGE, Case, Finding, Row, judge, overall
from paddyvision.learning.reference import SHIPPED_REFERENCE, Reference
from paddyvision.modelfile import METADATA_KEY, SHIPPED_MODEL, Fusion, ModelError, ModelFile
from paddyvision.results import decide
from paddyvision.scoring import Scorer

FEWEST_REVIEWS = 5
MOST_FORGOTTEN = 0.03  # on the reference set
_FOLDS = 5
_PULLS = (32, 8, 2)  # boldest first
_FULL_PULL = 50  # reviews; beyond that each counts for less, or thousands would outweigh the anchors


class Lesson(NamedTuple):
    features: NDArray  # as `Detector.read` gives them, with the second opinion
    labels: frozenset[str]  # empty for a healthy plant
    scene: Hashable


@dataclass(frozen=True)
class Outcome:
    """Of both models together. `model` is None unless it is fit to offer."""

    finding: Finding
    reviews: list[Row]  # each judged by a scorer that was taught without its scene
    reference: list[Row]
    model: bytes | None = None


def learn(lessons: Sequence[Lesson], start: Path = SHIPPED_MODEL, known: Path = SHIPPED_REFERENCE) -> Outcome:
    """It starts from the models as they were trained, so a review that was corrected leaves no trace."""
    if len(lessons) < FEWEST_REVIEWS:
        return Outcome(Finding.TOO_FEW, [], [])
    data, reference = start.read_bytes(), Reference.load(known)
    text = ModelFile(data).metadata[METADATA_KEY]
    settings, fusion = json.loads(text), Fusion.parse(text)
    if fusion is None:
        raise ModelError("The shipped model takes no second opinion, so it cannot learn.")
    both, outcome = _study(fusion.scorer, lessons, reference)
    if outcome.finding is Finding.WORSE:
        return outcome
    from paddyvision.learning.writing import with_settings  # brings in onnx, which is large

    # Nodes and phones have the small model alone, which changes only if it too is no worse.
    small, _ = _study(Scorer.from_json(settings["calibration"]), lessons, reference)
    model = with_settings(data, settings, small, fusion._replace(scorer=both))
    return Outcome(outcome.finding, outcome.reviews, outcome.reference, model)


def _study(before: Scorer, lessons: Sequence[Lesson], reference: Reference) -> tuple[Scorer, Outcome]:
    """The boldest change that does no harm, or else none."""
    width = len(before.weight) - 1
    features, anchors = (
        np.array([lesson.features[:width] for lesson in lessons]),
        reference.anchors[:, :width],
    )
    labels, scenes = [lesson.labels for lesson in lessons], [lesson.scene for lesson in lessons]
    wanted = targets(labels)
    numbers = {scene: number for number, scene in enumerate(dict.fromkeys(scenes))}
    folds = np.array([numbers[scene] % _FOLDS for scene in scenes])
    known = [frozenset(filter(None, joined.split("+"))) for joined in reference.labels]
    trials = reference.trials[:, :width]
    on_trials, on_reviews = _said(before, trials), _said(before, features)
    for boldness in _PULLS:
        pull = boldness * min(1, _FULL_PULL / len(lessons)) ** 0.5
        after = taught(before, features, wanted, anchors, pull)
        rows = _judged(known, reference.scenes.tolist(), on_trials, _said(after, trials))
        kept = [replace(row, allowance=MOST_FORGOTTEN) for row in rows]
        held_out: list[Row] = []
        if _forgets(kept):
            continue
        if len(numbers) > 1:
            said = list(on_reviews)
            for fold in np.unique(folds):
                rest = taught(before, features[folds != fold], wanted[folds != fold], anchors, pull)
                for row, answer in zip(
                    np.flatnonzero(folds == fold), _said(rest, features[folds == fold]), strict=True
                ):
                    said[row] = answer
            held_out = _judged(labels, scenes, on_reviews, said)
        if (finding := overall(held_out)) is not Finding.WORSE:
            return after, Outcome(finding, held_out, kept)
    return before, Outcome(Finding.WORSE, held_out, kept)


def _forgets(rows: Sequence[Row]) -> bool:
    recall = float(np.mean([row.gain for row in rows if row.measure in CONDITIONS]))
    damage = next(row.gain for row in rows if row.measure == DAMAGE)
    return overall(rows) is Finding.WORSE or min(recall, damage) < -MOST_FORGOTTEN


def _said(scorer: Scorer, features: NDArray) -> list[tuple[str, ...]]:
    thresholds, usable = scorer.named_thresholds(CONDITIONS), scorer.faults(features).max(1) < 0.5
    decided = (
        decide(dict(zip(thresholds, scores, strict=True)), thresholds, fit)
        for scores, fit in zip(scorer.scores(features).tolist(), usable, strict=True)
    )
    return [conditions or (verdict.value,) for verdict, conditions in decided]


def _judged(
    labels: Sequence[frozenset[str]],
    scenes: Sequence[Hashable],
    before: Sequence[tuple[str, ...]],
    after: Sequence[tuple[str, ...]],
) -> list[Row]:
    truths = [
        {Verdict.UNUSABLE}
        if NOT_CROP in names
        else {name if name in CONDITIONS else OTHER for name in names} or {Verdict.CLEAR}
        for names in labels
    ]
    return judge([Case(*case) for case in zip(scenes, truths, before, after, strict=True)])
