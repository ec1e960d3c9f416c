import io
import json
import zipfile
from datetime import timedelta

import pytest
from django.utils import timezone

from detection import sightings
from detection.models import Analysis, DailyTotal, Photo, Review
from detection.review.corrections import save_review
from detection.review.ranking import review_queue
from farm.models.changes import ChangedPlot
from paddyvision.datasets import read_for_training
from tests.support import browser
from tests.support.photos import add_photo
from tests.support.world import logged_in, make_member, make_plot

BOX = {"condition": "brown_spot", "box": [32, 24, 160, 120]}


def days_ago(days):
    return timezone.now() - timedelta(days=days)


def review(member, photo, verdict, conditions=(), boxes=None):
    form = {"verdict": verdict, "conditions": conditions}
    if boxes is not None:
        form |= {"boxes": json.dumps(boxes), "boxes_checked": "on"}
    return logged_in(member).post(f"{photo.get_absolute_url()}review/", form)


def evidence(plot):
    return [
        (seen.condition, seen.confirmed)
        for seen in sightings.evidence(plot, days_ago(9), days_ago(-1)).sightings
    ]


def test_a_review_overrides_the_model_everywhere_until_it_is_withdrawn(plot, manager):
    photo = add_photo(plot, "leaf_blast")
    ChangedPlot.objects.all().delete()

    review(manager, photo, "suspected", ["brown_spot"], [BOX])

    photo = Photo.objects.get()
    assert (photo.analysis.conditions, photo.boxes) == (["leaf_blast"], [BOX | {"confidence": None}])
    assert DailyTotal.objects.get().conditions == {"brown_spot": 1}
    assert evidence(plot) == [("brown_spot", True)]
    assert ChangedPlot.objects.get().plot == plot

    logged_in(manager).post(f"{photo.get_absolute_url()}review/withdraw/")
    assert DailyTotal.objects.get().conditions == {"leaf_blast": 1}
    assert evidence(plot) == [("leaf_blast", False)]


@pytest.mark.parametrize(("verdict", "usable"), [("clear", 1), ("other", 1), ("unusable", 0)])
def test_a_rejected_photo_is_no_evidence_whatever_was_ticked(plot, manager, verdict, usable):
    review(manager, add_photo(plot, "leaf_blast"), verdict, ["leaf_blast"])
    assert DailyTotal.objects.values_list("usable", "suspected", "conditions").get() == (usable, 0, {})
    assert evidence(plot) == Photo.objects.get().boxes == []


@pytest.mark.parametrize(
    ("conditions", "boxes"),
    [
        ([], []),
        (["wheat_rust"], []),
        (["brown_spot"], [BOX | {"box": [0, 0, 900, 10]}]),
        (["brown_spot"], [BOX | {"box": ['"/><script>', 0, 9, 9]}]),
        (["brown_spot"], {"box": 1}),
    ],
)
def test_a_malformed_review_says_so_and_changes_nothing(plot, manager, conditions, boxes):
    response = review(manager, add_photo(plot, "leaf_blast"), "suspected", conditions, boxes)
    assert "alert-danger" in response.text
    assert not Review.objects.exists()


def test_the_queue_puts_first_what_can_change_an_alert(coop, plot, manager):
    second, settled = (make_plot(coop, code, longitude=105.71) for code in ("B2", "C3"))
    stale = add_photo(plot, "leaf_blast", 0.99, taken_at=days_ago(12))
    weak = add_photo(plot, "leaf_blast", 0.6)
    strong = add_photo(plot, "leaf_blast", 0.8, taken_at=days_ago(2))
    lone = add_photo(second, "brown_spot", 0.95)
    save_review(add_photo(settled, "leaf_blast"), manager, "suspected", ["leaf_blast"])
    already_confirmed = add_photo(settled, "leaf_blast", 0.99)
    near_miss = add_photo(second, "clear", 0.45)
    for ignored in ("clear", "unusable"):
        add_photo(plot, ignored, 0.1)

    expected = [strong, lone, weak, near_miss, already_confirmed, stale]
    assert [entry.photo_id for entry in review_queue()] == [photo.pk for photo in expected]
    assert [entry.photo_id for entry in review_queue(second)] == [lone.pk, near_miss.pk]


def test_agreement_is_shown_in_all_and_for_each_answer(plot, manager):
    review(manager, add_photo(plot, "leaf_blast"), "suspected", ["leaf_blast"])
    review(manager, add_photo(plot, "leaf_blast"), "suspected", ["leaf_blast"])
    review(manager, add_photo(plot, "leaf_blast"), "clear")
    review(manager, add_photo(plot, "clear"), "suspected", ["leaf_blast"])

    response = logged_in(manager).get("/c/dong-tam/review/agreement/")

    assert "On 2 of 4 reviewed photos (50%)" in response.text
    blast = response.context["rows"][0]
    assert (blast.reviewed, blast.agreed, blast.missed) == (3, 2, 1)


def test_the_export_is_a_data_set_that_the_trainer_reads(coop, plot, manager, tmp_path):
    other_plot = make_plot(coop, "B2", longitude=105.71)
    review(manager, add_photo(plot, "leaf_blast"), "suspected", ["brown_spot"], [BOX])
    review(manager, add_photo(plot, "leaf_blast"), "suspected", ["leaf_blast", "leaf_folder"])
    review(manager, add_photo(plot, "leaf_blast"), "other")
    review(manager, add_photo(other_plot, "leaf_blast"), "clear")
    review(manager, add_photo(plot), "unusable")
    review(manager, add_photo(plot, is_drawing=True), "clear")
    add_photo(plot, "leaf_blast")

    response = logged_in(manager).get("/c/dong-tam/review/export.zip")
    zipfile.ZipFile(io.BytesIO(b"".join(response.streaming_content))).extractall(tmp_path)
    train, val = read_for_training(tmp_path / "reviewed")

    assert {example.labels: example.boxes for example in train} == {
        frozenset({"brown_spot"}): (pytest.approx((1, 0.1, 0.1, 0.5, 0.5)),),
        frozenset({"leaf_blast", "leaf_folder"}): None,
        frozenset({"other"}): None,
    }
    assert [example.labels for example in val] == [frozenset()]


@pytest.mark.slow
def test_a_manager_clears_the_queue_from_the_keyboard(live_server, page, coop, manager):
    photos = [add_photo(make_plot(coop, str(score)), "leaf_blast", score) for score in (0.99, 0.9, 0.8, 0.7)]
    browser.log_in(page, live_server, manager)
    page.goto(f"{live_server.url}/c/dong-tam/review/")
    browser.assert_sound(page)

    def answer(*keys):
        for key in keys[:-1]:
            page.keyboard.press(key)
        with page.expect_navigation():
            page.keyboard.press(keys[-1])

    answer("x")
    answer("z")
    answer("Enter")
    answer("s")
    answer("2", "c")
    answer("p")
    answer("x")

    page.locator(".box").click()
    page.keyboard.press("Delete")
    area = page.locator(".box-layer").bounding_box()
    page.mouse.move(area["x"] + area["width"] * 0.1, area["y"] + area["height"] * 0.1)
    page.mouse.down()
    page.mouse.move(area["x"] + area["width"] * 0.25, area["y"] + area["height"] * 0.25, steps=3)
    page.mouse.up()
    answer("b", "4", "ArrowRight", "Shift+ArrowDown", "Enter")

    page.get_by_text("Nothing needs a review").wait_for()
    confirmed, rejected, renamed, boxed = (Review.objects.get(photo=photo) for photo in photos)
    assert (confirmed.conditions, confirmed.boxes_checked) == (["leaf_blast"], False)
    assert rejected.verdict == "clear"
    assert [box["condition"] for box in renamed.boxes] == renamed.conditions == ["brown_spot"]
    assert [(box["condition"], box["box"]) for box in boxed.boxes] == [
        ("leaf_blast", pytest.approx([32, 24, 80, 60], abs=1)),
        ("leaf_folder", [131, 96, 195, 147]),
    ]
    for path in ("review/agreement/", "photos/", f"photos/{photos[0].uuid}/"):
        page.goto(f"{live_server.url}/c/dong-tam/{path}")
        browser.assert_sound(page)


def drag(page, start, end):
    area = page.locator(".box-layer").bounding_box()
    for share, act in ((start, page.mouse.down), (end, page.mouse.up)):
        page.mouse.move(area["x"] + area["width"] * share, area["y"] + area["height"] * share, steps=3)
        act()


@pytest.mark.slow
def test_a_mouse_names_no_problem_by_accident_and_keeps_boxes_under_a_new_name(
    live_server, page, plot, manager
):
    unnamed, misnamed = add_photo(plot, "other"), add_photo(plot, "leaf_blast")
    Analysis.objects.filter(photo=unnamed).update(likeliest=["tungro", "hispa"])
    browser.log_in(page, live_server, manager)

    page.goto(f"{live_server.url}{unnamed.get_absolute_url()}review/")
    assert page.locator("#likeliest a").all_inner_texts() == ["Tungro", "Hispa"]
    drag(page, 0.6, 0.9)
    assert page.is_visible("#tick-first")
    assert page.locator("#review :checked, .box").count() == 0

    page.goto(f"{live_server.url}{misnamed.get_absolute_url()}review/")
    page.uncheck("[value=leaf_blast]")
    page.check("[value=golden_apple_snail]")
    with page.expect_navigation():
        page.click("[value=suspected]")
    saved = Review.objects.get()
    assert [box["condition"] for box in saved.boxes] == saved.conditions == ["golden_apple_snail"]


@pytest.mark.slow
def test_the_grid_clears_twenty_photos_but_those_unticked_and_takes_it_back(live_server, page, plot, manager):
    for _ in range(22):
        add_photo(plot, "clear", 0.45)
    flagged = add_photo(plot, "leaf_blast")
    browser.log_in(page, live_server, manager)
    page.goto(f"{live_server.url}/c/dong-tam/review/")
    page.get_by_text("Many at once").click()
    page.locator(".review-grid label").nth(5).click()
    assert page.inner_text("#ticked") == "18"
    browser.assert_sound(page)

    page.get_by_text("Mark as healthy").click()
    page.get_by_text("18 photos marked healthy").wait_for()
    assert page.locator(".review-grid label").count() == 3
    assert not Review.objects.filter(photo=flagged).exists()

    with page.expect_navigation():
        page.get_by_text("Undo").click()
    assert not Review.objects.exists()
    assert page.locator(".review-grid label").count() == 20


def test_the_grid_neither_overwrites_nor_undoes_a_colleagues_review(coop, plot, manager):
    mine, theirs, cleared = photos = [add_photo(plot, "leaf_blast") for _ in range(3)]
    colleague = make_member(coop, "manager", "colleague")
    save_review(theirs, colleague, "suspected", ["hispa"])
    save_review(cleared, colleague, "clear")
    client, form = logged_in(manager), {"photos": [photo.uuid for photo in photos], "shown": 3}

    client.post("/c/dong-tam/review/grid/", form)
    assert dict(Review.objects.values_list("photo", "verdict")) == {
        mine.pk: "clear",
        theirs.pk: "suspected",
        cleared.pk: "clear",
    }
    assert DailyTotal.objects.get().conditions == {"hispa": 1}

    client.post("/c/dong-tam/review/grid/", form | {"undo": ""})
    assert set(Review.objects.values_list("photo", flat=True)) == {theirs.pk, cleared.pk}
    assert DailyTotal.objects.get().conditions == {"hispa": 1, "leaf_blast": 1}
