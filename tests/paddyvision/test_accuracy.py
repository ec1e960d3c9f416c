"""Floors for the shipped models on real photos, a little under what they score on this third of val."""

import pytest

from paddyvision.datasets import read_split
from paddyvision.detector import Detector
from paddyvision.evaluation.trials import run_trials
from paddyvision.evaluation.verdicts import verdict_scores
from tests.support import needs


@pytest.mark.slow
@pytest.mark.parametrize(("fused", "recall", "right"), [(False, 0.48, 0.8), (True, 0.52, 0.84)])
def test_the_shipped_models_keep_their_floor_on_real_photos(fused, recall, right):
    photos = [
        each
        for name in ("canopy", "leaves", "closeups")
        for each in read_split(needs.shared_data(name), "val")
    ]
    detector = Detector().with_second_opinion() if fused else Detector()
    trials = run_trials(detector, photos[::3])
    scores = {
        name: figure["value"]
        for name, figure in verdict_scores(trials).items()
        if isinstance(figure, dict) and "value" in figure
    }
    assert {trial.result.second_opinion for trial in trials} == {fused}
    assert scores["mean_recall"] >= recall
    assert scores["names_right"] >= right
    assert scores["damage_found"] >= 0.87
    assert scores["healthy_suspected"] <= 0.05
    assert scores["healthy_clear"] >= 0.78
    assert scores["rice_unusable"] <= 0.02
