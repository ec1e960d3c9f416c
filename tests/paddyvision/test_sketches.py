import pytest

from paddyrules.verdicts import Verdict
from paddyvision.detector import Detector
from paddyvision.scenes import fingerprint
from paddyvision.sketches import DRAWN, sketch, sketch_jpeg

SEEDS = range(12)


@pytest.fixture(scope="module")
def detector():
    return Detector()


@pytest.mark.parametrize("condition", DRAWN)
def test_the_shipped_model_names_the_drawn_condition_and_no_other(detector, condition):
    for seed in SEEDS:
        result = detector.detect(sketch_jpeg(condition, seed))
        assert result.conditions == (condition,)
        assert {box.condition for box in result.boxes} == {condition}


def test_the_shipped_model_calls_a_drawn_healthy_leaf_clear(detector):
    assert {detector.detect(sketch_jpeg(None, seed)).verdict for seed in SEEDS} == {Verdict.CLEAR}


def test_a_seed_always_gives_the_same_picture_and_other_seeds_other_scenes():
    assert sketch_jpeg("leaf_blast", 1) == sketch_jpeg("leaf_blast", 1)
    first, *others = (int(fingerprint(sketch("leaf_blast", seed)), 16) for seed in SEEDS)
    assert min((first ^ other).bit_count() for other in others) > 10


def test_an_unknown_condition_is_refused():
    with pytest.raises(ValueError, match="rust"):
        sketch("rust", 0)
