import json
from dataclasses import replace

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image

from paddyvision.detector import Detector
from paddyvision.labels import CONDITIONS, EVIDENCE
from paddyvision.learning.fitting import calibrated, doubting, targets, taught
from paddyvision.learning.judging import Case, Finding, judge, overall
from paddyvision.learning.lessons import MOST_FORGOTTEN, Lesson, learn
from paddyvision.learning.reference import Reference
from paddyvision.learning.thresholds import for_boxes, with_thresholds
from paddyvision.scenes import scene_numbers
from paddyvision.scoring import Scorer
from paddyvision.sketches import sketch
from paddywatch.cli import main

PLAIN = Scorer(np.eye(len(EVIDENCE) + 1, len(EVIDENCE)), np.full(9, 0.5))
CLEAR, BLAST, BLIGHT = ["clear"], ["leaf_blast"], ["bacterial_blight"]


def cases(count, truth, before, after, scene=None):
    return [Case(scene or (*truth, *before, *after, number), truth, before, after) for number in range(count)]


def test_losing_one_condition_is_worse_however_much_else_is_gained():
    gains = cases(60, CLEAR, BLAST, CLEAR)
    assert overall(judge(gains)) is Finding.BETTER
    assert (
        overall(judge(gains + cases(6, BLIGHT, BLIGHT, BLIGHT) + cases(16, BLIGHT, BLIGHT, CLEAR)))
        is Finding.WORSE
    )


def test_many_photos_of_one_scene_or_a_few_of_many_are_too_few_to_tell():
    assert overall(judge(cases(60, CLEAR, BLAST, CLEAR, scene="one camera"))) is Finding.TOO_FEW
    assert overall(judge(cases(2, CLEAR, BLAST, CLEAR) + cases(4, CLEAR, CLEAR, CLEAR))) is Finding.TOO_FEW
    assert (
        overall(judge(cases(2, CLEAR, BLAST, CLEAR) + cases(40, CLEAR, CLEAR, CLEAR)))
        is Finding.NO_DIFFERENCE
    )


def test_the_interval_is_agresti_and_mins():
    [row, _] = judge(cases(6, CLEAR, BLAST, CLEAR) + cases(14, CLEAR, CLEAR, CLEAR))
    reach = 1.96 * (7 - 36 / 22) ** 0.5 / 22
    assert (row.before, row.after, row.gain) == (14, 20, 0.3)
    assert (row.low, row.high) == pytest.approx((6 / 22 - reach, 6 / 22 + reach))


def test_a_chain_of_like_photos_is_one_scene():
    prints = [f"{bits:016x}" for bits in (0, 2**24 - 1, 2**64 - 1, 2**12 - 1)]
    assert scene_numbers(prints) == [0, 0, 2, 0]


def blast_logits(values):
    logits = np.full((len(values), len(EVIDENCE)), -12.0)
    logits[:, 0] = values
    return logits


def test_calibration_tames_a_model_that_is_three_times_too_sure():
    chance = np.random.default_rng(0)
    odds = chance.normal(0, 2, 3000)
    sick = chance.random(3000) < 1 / (1 + np.exp(-odds))
    wanted = targets([BLAST if each else [] for each in sick])
    scorer = calibrated(PLAIN, [0], blast_logits(3 * odds), wanted, np.ones(3000))
    assert scorer.scores(blast_logits([-3, 3]))[:, 0] == pytest.approx([0.27, 0.73], abs=0.05)


def test_thresholds_keep_every_sources_healthy_photos_quiet_and_stay_put_without_any():
    chance = np.random.default_rng(0)
    sick, easy, hard = (blast_logits(chance.normal(middle, 1, 300)) for middle in (3, -4, 0))
    wanted = targets([BLAST] * 300)
    scorer = with_thresholds(PLAIN, sick, wanted, [easy[None], hard[None]])
    named, *_, flagged = (scorer.scores(hard) >= scorer.thresholds).mean(0)
    assert 0 < named <= 0.02 < 0.1 < flagged <= 0.15
    assert (with_thresholds(PLAIN, sick, wanted, []).thresholds == 0.5).all()


@pytest.mark.parametrize(("odd", "named"), [(1, True), (2, False)])
def test_one_odd_healthy_photo_sets_no_threshold_however_many_shots_it_has(odd, named):
    shots = np.array([blast_logits([2] * odd + [-5] * (14 - odd))] * 8)
    scorer = with_thresholds(PLAIN, blast_logits([3] * 20), targets([BLAST] * 20), [shots])
    assert (scorer.scores(blast_logits([2]))[0, 0] >= scorer.thresholds[0]) == named


def blast_seen(likenesses, farm=0):
    """Sure of blast, with a feature that tells one farm from another, and then the likenesses."""
    rest = np.zeros((len(likenesses), 1 + len(CONDITIONS)))
    rest[:, 0], rest[:, 1] = farm, likenesses
    return np.hstack([blast_logits([4] * len(likenesses)), rest])


def doubter():
    weight = np.insert(PLAIN.weight, [-1] * (1 + len(CONDITIONS)), 0, 0)
    return doubting(Scorer(weight, PLAIN.thresholds), np.linspace(0.4, 0.8, 41))


def test_a_photo_unlike_the_exemplars_loses_its_name_and_is_still_damage():
    scorer = Scorer.from_json(json.loads(json.dumps(doubter().as_json())))
    scores = scorer.scores(blast_seen([0.9, 0.5, 0.3]))
    assert scores[:, 0] == pytest.approx([0.982, 0.982, 0.982 * np.exp(-1.6)], abs=0.001)
    assert scores[:, -1] == pytest.approx([0.982] * 3, abs=0.001)


def test_doubts_that_do_not_fit_or_are_no_numbers_are_refused():
    stored = doubter().as_json()
    with pytest.raises(ValueError, match="doubts do not fit"):
        Scorer.from_json(stored | {"doubts": stored["doubts"][1:]})
    stored["doubts"][0][0] = float("nan")
    with pytest.raises(ValueError, match="out of range"):
        Scorer.from_json(stored)


def test_confirming_a_name_lifts_the_doubt_on_that_farm_alone_and_healthy_reviews_lift_none():
    chance, before = np.random.default_rng(0), doubter()
    anchors = blast_seen(chance.uniform(0.2, 0.8, 500), chance.normal(0, 1, 500))
    here, elsewhere = blast_seen([0.3] * 5, farm=6), blast_seen([0.3])
    after = taught(before, here, targets([BLAST] * 5), anchors, 8)
    assert after.scores(elsewhere)[0, 0] < 0.5 < 0.9 < after.scores(here)[0, 0]
    assert (taught(before, here, targets([[]] * 5), anchors, 8).doubts == before.doubts).all()


def healthy_farm(odds):
    """How likely damage is, after twenty healthy reviews, on a like photo and on one that looks worse."""
    chance, before = np.random.default_rng(0), doubter()
    anchors = blast_seen([0.8] * 500, chance.normal(0, 1, 500))
    anchors[:, 0] = chance.normal(0, 4, 500)
    here = blast_seen([0.8] * 22, farm=12)
    here[:, 0] = [odds] * 21 + [odds + 3]
    after = taught(before, here[:20], targets([[]] * 20), anchors, 32)
    return before.scores(here[20:])[:, -1], after.scores(here[20:])[:, -1]


def test_healthy_reviews_mend_false_alarms_without_hiding_their_farms_damage():
    _, (like, worse) = healthy_farm(2)
    assert like < 0.2 < 0.5 < worse
    before, after = healthy_farm(-2.5)
    assert after == pytest.approx(before, abs=0.01)


def test_an_uncalibrated_model_is_trusted_only_where_and_from_where_it_was_right():
    scores = [{"leaf_blast": 0.42, "hispa": 0.9}] * 10 + [{"leaf_blast": 0.8, "hispa": 0.9}] * 5
    truths = [set()] * 10 + [{"leaf_blast"}] * 5
    assert for_boxes(scores, truths) == {"leaf_blast": 0.45}
    assert for_boxes(scores[1:], truths[1:]) == for_boxes(scores[:-1], truths[:-1]) == {}


def test_reviews_that_contradict_the_reference_set_give_no_model_that_has_forgotten_it():
    reference = Reference.load()
    blight = reference.trials[reference.labels == "bacterial_blight"]
    outcome = learn([Lesson(row, frozenset(), number) for number, row in enumerate(blight)])
    assert (outcome.finding, outcome.model) == (Finding.WORSE, None)


def test_a_sure_loss_within_the_allowance_refuses_no_model():
    def finding(lost, allowance):
        rows = judge(cases(lost, BLAST, BLAST, CLEAR) + cases(600 - lost, BLAST, BLAST, BLAST))
        return overall([replace(row, allowance=allowance) for row in rows])

    assert finding(6, 0) is finding(19, MOST_FORGOTTEN) is Finding.WORSE
    assert finding(17, MOST_FORGOTTEN) is Finding.NO_DIFFERENCE


def test_healthy_photos_that_the_models_flag_are_learnt_at_a_small_price():
    reference = Reference.load()
    healthy = reference.trials[reference.labels == ""]
    flagged = healthy[np.argsort(-Detector().fusion.scorer.scores(healthy)[:, -1])[:20]]
    outcome = learn([Lesson(row, frozenset(), number) for number, row in enumerate(flagged)])
    rows = {row.measure: row for row in outcome.reference}
    assert outcome.finding is Finding.BETTER
    assert rows["healthy_clear"].after == len(healthy)
    assert -MOST_FORGOTTEN < rows["damage"].gain < 0


def run(*arguments):
    return CliRunner().invoke(main, [str(argument) for argument in arguments], catch_exceptions=False)


def variety(seed):
    """A purple-leaved rice, which the shipped models take for damage."""
    red, green, blue = sketch(None, seed).split()
    return Image.merge("RGB", [green, red, blue])


@pytest.mark.slow
def test_learn_teaches_both_models_a_new_look_and_they_still_name_disease(tmp_path):
    (tmp_path / "photos" / "Healthy").mkdir(parents=True)
    (tmp_path / "new").mkdir()
    for seed in range(26):
        variety(seed).save(tmp_path / ("photos/Healthy" if seed < 20 else "new") / f"{seed}.jpg")
    sketch("leaf_blast", 0).save(tmp_path / "blast.jpg")
    model = tmp_path / "out" / "farm.onnx"

    def clear(*options):
        lines = run("detect", tmp_path / "new", "--json", *options).stdout.splitlines()
        return sum(json.loads(line)["verdict"] == "clear" for line in lines)

    said = run("learn", tmp_path / "photos", "--out", model).stdout
    assert "Better than the shipped models" in said
    assert "Damage on your own fields is unchecked" in said
    assert clear() <= 3 < 5 <= clear("--model", model)
    assert clear("--model", model, "--quick") >= clear("--quick")
    assert Detector(model).with_second_opinion().detect(tmp_path / "blast.jpg").conditions == ("leaf_blast",)


def test_learn_refuses_a_folder_with_too_few_photos(tmp_path):
    (tmp_path / "healthy").mkdir()
    sketch(None, 0).save(tmp_path / "healthy" / "one.jpg")
    assert "Too few reviews to tell" in run("learn", tmp_path, "--out", tmp_path / "farm.onnx").stderr
    assert not (tmp_path / "farm.onnx").exists()
