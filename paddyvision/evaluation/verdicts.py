"""How often the verdict on a whole photo is right."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from paddyrules.verdicts import Verdict
from paddyvision.evaluation.trials import Counts, Estimate, Trial, bootstrap, share
from paddyvision.labels import CONDITIONS, FINDINGS, HEALTHY, NOT_CROP, OTHER

LABELS = (*FINDINGS, HEALTHY, NOT_CROP)
ANSWERS = (*FINDINGS, Verdict.CLEAR.value, Verdict.UNUSABLE.value)


def labels_of(trial: Trial) -> list[str]:
    return sorted(trial.example.labels) or [HEALTHY]


def counts(trials: Sequence[Trial], finding: str) -> Counts:
    tally = Counter((finding in trial.example.labels, finding in trial.result.answer) for trial in trials)
    return Counts(tally[True, True], tally[False, True], tally[True, False])


def mean_recall(trials: Sequence[Trial]) -> Estimate | None:
    """Over the conditions that occur: the share of their photos whose verdict names them."""
    labelled = np.array([[name in trial.example.labels for trial in trials] for name in CONDITIONS])
    named = np.array([[name in trial.result.conditions for trial in trials] for name in CONDITIONS])

    def measure(weights: NDArray) -> float:
        hits, totals = (labelled & named) @ weights, labelled @ weights
        return float(np.mean(hits[totals > 0] / totals[totals > 0])) if totals.any() else float("nan")

    return bootstrap(measure, len(trials)) if labelled.any() else None


def confusion(trials: Sequence[Trial]) -> dict[str, dict[str, int]]:
    """Each label against the strongest answer."""
    tally = Counter((label, trial.result.answer[0]) for trial in trials for label in labels_of(trial))
    return {label: {answer: tally[label, answer] for answer in ANSWERS} for label in LABELS}


def wrongness(trial: Trial) -> float:
    """How far the scores lie on the wrong side of their thresholds; 0 for a verdict that is right."""
    result, labels = trial.result, trial.example.labels
    if (NOT_CROP in labels) == result.verdict.usable:
        return 0.5
    if not result.verdict.usable:
        return 0
    named = [
        name for name in result.scores if name != OTHER and (name in labels) != (name in result.conditions)
    ]
    wrong = [*named, OTHER] if bool(labels) == (result.verdict is Verdict.CLEAR) else named
    return sum(abs(result.scores[name] - result.thresholds[name]) + 1e-6 for name in wrong)


def verdict_scores(trials: Sequence[Trial]) -> dict[str, Any]:
    healthy = [trial.result.verdict for trial in trials if not trial.example.labels]
    other = [trial.result.verdict for trial in trials if trial.example.labels == {OTHER}]
    damaged = [trial.result.verdict for trial in trials if trial.example.labels - {NOT_CROP}]
    rice = [trial.result.verdict for trial in trials if NOT_CROP not in trial.example.labels]
    not_crop = [trial.result.verdict for trial in trials if NOT_CROP in trial.example.labels]
    estimates = {
        "mean_recall": mean_recall(trials),
        "names_right": share([name in t.example.labels for t in trials for name in t.result.conditions]),
        "damage_found": share([verdict in (Verdict.SUSPECTED, Verdict.OTHER) for verdict in damaged]),
        "healthy_clear": share([verdict is Verdict.CLEAR for verdict in healthy]),
        "healthy_suspected": share([verdict is Verdict.SUSPECTED for verdict in healthy]),
        "healthy_other": share([verdict is Verdict.OTHER for verdict in healthy]),
        "other_suspected": share([verdict is Verdict.SUSPECTED for verdict in other]),
        "rice_unusable": share([not verdict.usable for verdict in rice]),
        "not_crop_unusable": share([not verdict.usable for verdict in not_crop]),
    }
    return {
        "photos": len(trials),
        **{name: estimate and estimate.as_json() for name, estimate in estimates.items()},
        "conditions": {name: counts(trials, name).as_json() for name in FINDINGS},
        "confusion": confusion(trials),
    }
