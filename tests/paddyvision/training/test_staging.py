from dataclasses import replace

import numpy as np
import pytest
from PIL import Image, ImageDraw

from paddyvision.datasets import Example, LabelledBox
from paddyvision.sketches import sketch
from paddyvision.training.batches import Batches
from paddyvision.training.canvas import ABSENT, CROP, NEAR, PRESENT
from paddyvision.training.cutouts import cut_out
from paddyvision.training.pools import Pool
from paddyvision.training.recipes import Recipe

PLAIN = Recipe(steps=9, side=128, batch=24, colour=(0, 0, 0), damage=False)


@pytest.fixture
def spotted(tmp_path):
    """Green, with one red lesion off centre."""
    image = Image.new("RGB", (200, 160), (0, 160, 0))
    ImageDraw.Draw(image).ellipse((20, 24, 59, 47), fill=(255, 0, 0))
    image.save(tmp_path / "spotted.png")
    return Example(
        tmp_path / "spotted.png", frozenset(["leaf_blast"]), (LabelledBox(0, 0.1, 0.15, 0.3, 0.3),)
    )


@pytest.fixture
def on_paper(tmp_path):
    image = Image.new("RGB", (160, 160), (225, 225, 232))
    ImageDraw.Draw(image).line((0, 30, 160, 130), fill=(70, 110, 10), width=22)
    image.save(tmp_path / "paper.png")
    return Example(tmp_path / "paper.png", frozenset(["brown_spot"]))


def red(photos):
    return (photos[..., 0] > 190) & (photos[..., 1] < 70)


@pytest.mark.parametrize("kind", ["mosaic", "yolo_mosaic"])
def test_whole_photos_replace_mosaics_as_a_run_closes(spotted, kind):
    closing, whole = (
        Batches([spotted], replace(PLAIN, mix={each: 1}, closing=0.3), {}) for each in (kind, "framed")
    )
    assert [closing[step].photos.equal(whole[step].photos) for step in (6, 7)] == [False, True]


@pytest.mark.parametrize("kind", ["boxed", "framed", "mosaic", "yolo_mosaic"])
def test_boxes_follow_their_lesions_through_every_turn_and_crop(spotted, kind):
    batch = Batches([spotted], replace(PLAIN, mix={kind: 1}), {})[0]
    assert len(batch.boxes) >= 12
    for photo, _, x0, y0, x1, y1 in batch.boxes.round().int().tolist():
        assert 0.4 < red(batch.photos[photo, y0:y1, x0:x1]).float().mean() < 0.97


@pytest.mark.parametrize("kind", ["lesion_free", "healed"])
def test_a_diseased_close_up_also_yields_healthy_pictures(spotted, kind):
    batch = Batches([spotted], replace(PLAIN, mix={kind: 1}), {})[0]
    assert not red(batch.photos).any()
    assert (batch.labels[..., 0] == ABSENT).all()


def test_a_pasted_leaf_takes_its_label_along_and_the_background_gets_none(on_paper, spotted):
    batch = Batches([on_paper, spotted], replace(PLAIN, mix={"pasted": 1}), {})[0]
    assert (batch.labels[:, 1, 1] == PRESENT).all()
    assert (batch.labels[:, 0, :CROP] == ABSENT).all()
    assert 0.05 < batch.regions[:, 1].mean() < 0.4


def test_each_of_two_fields_side_by_side_keeps_its_own_label(tmp_path):
    fields = []
    for colour, labels in (("red", ["leaf_blast"]), ("green", [])):
        Image.new("RGB", (99, 99), colour).save(tmp_path / f"{colour}.png")
        fields.append(Example(tmp_path / f"{colour}.png", frozenset(labels)))
    batch = Batches(fields, replace(PLAIN, mix={"halves": 1}), {})[0]
    blast = batch.labels[:, :2, 0] == PRESENT
    assert (blast == red(batch.photos[:, 64, [0, -1]])).all()
    assert (blast[:, 0] != blast[:, 1]).any()


def test_a_burst_of_one_scene_is_drawn_little_more_than_a_single_photo(spotted):
    burst = [replace(spotted, path=spotted.path.with_stem(str(n)), scene="one") for n in range(16)]
    pool, chance = Pool([spotted, *burst], load=None, evenness=1), np.random.default_rng(0)
    assert np.mean([pool.pick(chance) == spotted for _ in range(900)]) == pytest.approx(1 / 3, abs=0.05)


def test_only_a_leaf_on_plain_ground_is_cut_out(on_paper):
    with Image.open(on_paper.path) as image:
        assert np.tan(cut_out(np.asarray(image)).angle) == pytest.approx(100 / 160, abs=0.05)
    assert cut_out(np.asarray(sketch(None, 0))) is None


@pytest.fixture
def hinted(spotted, tmp_path):
    """The spotted photo without its box but with a teacher's hints, and a healthy one."""
    Image.new("RGB", (99, 99), (0, 120, 0)).save(tmp_path / "healthy.png")
    sick, hints = replace(spotted, boxes=None), np.zeros((20, 20), np.float32)
    hints[3:6, 2:6] = 1
    return [sick, Example(tmp_path / "healthy.png", frozenset())], {sick: hints}


@pytest.mark.parametrize("kind", ["field", "quarters", "grafted"])
def test_hints_follow_the_damage_and_a_label_is_kept_only_with_it(hinted, kind):
    batch = Batches(hinted[0], replace(PLAIN, side=320, mix={kind: 1}), hinted[1])[0]
    labelled = (batch.labels[..., 0] == PRESENT).any(1)
    assert labelled.sum() >= 6
    assert red(batch.photos[labelled]).flatten(1).any(1).all()
    reddened = red(batch.photos).view(-1, 20, 16, 20, 16).any(4).any(2)
    assert reddened[batch.hints > 0.9].float().mean() > 0.8


def test_the_ground_around_damage_is_taught_as_healthy(hinted):
    batch = Batches(hinted[0], replace(PLAIN, side=320, mix={"ground": 1}), hinted[1])[0]
    healthy = batch.labels[:, 0, 0] == ABSENT
    assert healthy.sum() >= 20
    assert not red(batch.photos[healthy]).any()


def test_a_distant_field_is_a_crop_that_is_not_near(hinted):
    batch = Batches(hinted[0], replace(PLAIN, mix={"far": 1}), {})[0]
    assert batch.labels[:, 0, [CROP, NEAR]].unique(dim=0).tolist() == [[PRESENT, ABSENT]]
