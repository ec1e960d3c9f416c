from pathlib import Path

import numpy as np
import pytest
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from paddyrules.verdicts import Verdict
from paddyvision.datasets import Example, LabelledBox
from paddyvision.evaluation.lesions import LesionScores
from paddyvision.evaluation.trials import Trial, share
from paddyvision.evaluation.verdicts import verdict_scores
from paddyvision.labels import CONDITIONS
from paddyvision.results import Box, Result


def trial(labels=(), verdict="clear", conditions=(), truth=None, boxes=()):
    result = Result(Verdict(verdict), tuple(conditions), tuple(boxes), {}, {}, (100, 100), "")
    return Trial(Example(Path("a.jpg"), frozenset(labels), truth), result)


def crowded_trials():
    """Overlapping lesions, near misses, doubles and wrong classes, and one class that is never labelled."""
    chance = np.random.default_rng(1)
    for _ in range(30):
        corners = chance.uniform(10, 40, (chance.integers(7), 2))
        lesions = np.hstack([corners, corners + chance.uniform(20, 50, corners.shape)])
        truth = tuple(LabelledBox(int(chance.integers(3)), *lesion / 100) for lesion in lesions)
        boxes = [
            Box(
                CONDITIONS[box.kind if chance.random() < 0.8 else chance.integers(4)],
                chance.random(),
                tuple(np.array(box[1:]) * 100 + chance.uniform(-7, 7, 4)),
            )
            for box in truth
            for _ in range(chance.integers(4))
        ]
        yield trial(truth=truth, boxes=sorted(boxes, key=lambda box: -box.confidence))


def coco_precision(trials):
    def entry(photo, kind, x0, y0, x1, y1):
        return {"image_id": photo, "category_id": kind, "bbox": [x0, y0, x1 - x0, y1 - y0], "area": 1}

    labelled = [
        entry(photo, box.kind, *np.array(box[1:]) * 100)
        for photo, each in enumerate(trials)
        for box in each.example.boxes
    ]
    truth = COCO()
    truth.dataset = {
        "info": {},
        "images": [{"id": photo} for photo in range(len(trials))],
        "categories": [{"id": kind} for kind in range(4)],
        "annotations": [box | {"id": number, "iscrowd": 0} for number, box in enumerate(labelled, 1)],
    }
    truth.createIndex()
    found = [
        entry(photo, CONDITIONS.index(box.condition), *box.box) | {"score": box.confidence}
        for photo, each in enumerate(trials)
        for box in each.result.boxes
    ]
    evaluation = COCOeval(truth, truth.loadRes(found), "bbox")
    evaluation.evaluate()
    evaluation.accumulate()
    return evaluation.eval["precision"][:, :, :3, 0, -1]


def test_average_precision_agrees_with_pycocotools():
    trials = list(crowded_trials())
    ours, theirs = LesionScores(trials).as_json(dict.fromkeys(CONDITIONS, 0.25)), coco_precision(trials)
    assert [row["ap50"] for row in ours["conditions"].values()] == pytest.approx(theirs[0].mean(0), abs=1e-4)
    assert ours["map50"]["value"] == pytest.approx(theirs[0].mean(), abs=1e-4)
    assert ours["map50_95"] == pytest.approx(theirs.mean(), abs=1e-4)
    assert 0 < ours["map50"]["low"] < ours["map50"]["value"] < ours["map50"]["high"] < 1


def test_counting_a_photo_twice_equals_having_it_twice():
    trials = list(crowded_trials())
    weights = np.array([2] * 10 + [1] * 10 + [0] * 10)
    repeated = LesionScores(trials[:10] + trials[:20]).mean_ap(np.ones(30))
    assert LesionScores(trials).mean_ap(weights) == pytest.approx(repeated)


def test_verdicts_are_scored_by_condition_and_an_unusable_photo_is_a_miss():
    scores = verdict_scores(
        [
            trial(["leaf_blast"], "suspected", ["brown_spot", "leaf_blast"]),
            trial(["leaf_blast"], "unusable"),
            trial(["brown_spot"], "suspected", ["brown_spot"]),
            trial(["other"], "other"),
            trial([], "suspected", ["brown_spot"]),
            *[trial()] * 3,
        ]
    )
    assert scores["mean_recall"]["value"] == 0.75
    assert scores["healthy_suspected"]["value"] == 0.25
    assert scores["conditions"]["brown_spot"] == {"labelled": 1, "precision": 0.3333, "recall": 1, "f1": 0.5}
    assert scores["conditions"]["leaf_folder"]["recall"] is None
    assert (
        scores["confusion"]["leaf_blast"]["brown_spot"] == scores["confusion"]["leaf_blast"]["unusable"] == 1
    )


def test_no_false_alarms_in_forty_photos_still_leaves_room_for_some():
    assert share([False] * 40) == pytest.approx((0, 0, 0.0876), abs=1e-4)
