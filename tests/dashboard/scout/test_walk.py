"""What a scout sees while walking a plot."""

import io

import pytest
from PIL import ExifTags, Image, ImageStat
from playwright.sync_api import expect

from detection.models import Photo
from detection.review.corrections import save_review
from farm.models.people import User
from tests.support import browser, colour_models
from tests.support.colour_models import leaf
from tests.support.phones import jpeg
from tests.support.waiting import wait_for

pytestmark = pytest.mark.slow


def plots_of_photos():
    return list(Photo.objects.order_by("taken_at").values_list("plot__code", flat=True))


def test_one_leaf_gives_advice_but_only_two_give_an_answer_for_the_plot(app):
    app.take(leaf("dark"))
    app.shows("#shown-hint", "more light")
    app.shows("#instruction", "Leaf 1 of 5")

    first = leaf("sick")
    app.take(first)
    app.shows("#shown-verdict", "Suspected: Leaf blast")
    app.shows("[data-advice=leaf_blast]", "pointed at both ends")
    expect(app.page.locator("#shown-boxes rect")).to_have_count(1)
    app.take(first, "again.jpg")
    app.shows("#complaint", "already added again.jpg")
    expect(app.page.locator("#answer")).to_be_hidden()

    app.take(leaf("sick"))
    app.shows("#answer", "Suspected in this plot: Leaf blast")
    app.shows("#answer", "2 of 2 photos")
    browser.assert_sound(app.page)
    app.page.set_viewport_size({"width": 360, "height": 640})
    assert app.page.evaluate("main.scrollHeight <= main.clientHeight")
    app.page.click("#count-it")
    expect(app.page.locator("#problems :checked")).to_have_value("leaf_blast/0")


def test_five_good_leaves_end_the_walk_and_one_bad_leaf_lengthens_it(app):
    def take(*kinds):
        for kind in kinds:
            app.take(leaf(kind))

    take(*["clear"] * 5)
    app.shows("#answer", "Nothing seen in 5 photos")
    take("sick")
    app.shows("#instruction", "Leaf 7 of 8")
    expect(app.page.locator("#answer")).to_be_hidden()
    take("clear", "clear")
    app.shows("#answer", "Too little to call")
    app.page.click("#next-plot")
    app.shows("#instruction", "Leaf 1 of 5")


def test_correcting_the_plot_moves_photos_that_were_already_sent(app):
    app.take(leaf("clear"))
    wait_for(lambda: plots_of_photos() == ["A1"])
    app.page.click("#change-plot")
    expect(app.page.locator("#sketch path")).to_have_count(2)
    app.page.fill("#plot-search", "dong")
    app.page.click("#plot-choices button")
    app.shows("#plot-source", "Chosen by you")
    app.take(leaf("clear"))
    wait_for(lambda: plots_of_photos() == ["Đồng 2", "Đồng 2"])


def test_walking_into_another_plot_starts_it_but_rough_gps_picks_none(app, plot, neighbour):
    app.take(leaf("sick"))
    app.shows("#shown-verdict", "Suspected")
    app.stand_in(neighbour)
    app.shows("#moved", "Đồng 2")
    app.take(leaf("sick"))
    app.shows("#plot-name", "Đồng 2")
    wait_for(lambda: plots_of_photos() == ["A1", "Đồng 2"])
    expect(app.page.locator("#answer")).to_be_hidden()

    app.stand_in(plot, accuracy=900)
    app.page.click("#next-plot")
    app.shows("#plot-source", "too rough")
    app.take(leaf("clear"))
    app.tab("queue")
    app.shows("#queue", "cannot be sent until you choose its plot")
    app.stand_in(plot)
    wait_for(lambda: plots_of_photos() == ["A1", "Đồng 2", "A1"])


def choose_without_gps(app, plot):
    app.stand_in(plot, accuracy=900)
    app.shows("#plot-source", "too rough")
    app.page.click("#change-plot")
    app.page.click("#plot-choices button")
    app.take(leaf("clear"))
    wait_for(lambda: plots_of_photos() == ["A1"])


@pytest.mark.parametrize(("answer", "second"), [("#doubt-move", "Đồng 2"), ("#doubt-stay", "A1")])
def test_when_gps_contradicts_a_plot_chosen_without_it_photos_wait_for_an_answer(
    app, plot, neighbour, answer, second
):
    choose_without_gps(app, plot)
    app.stand_in(neighbour)
    app.shows("#doubt", "158 m from plot A1")
    app.take(leaf("clear"))
    app.shows("#unsent-count", "1")
    app.page.reload()
    app.page.click(answer)
    app.take(leaf("clear"))
    wait_for(lambda: plots_of_photos() == ["A1", second, second])
    expect(app.page.locator("#doubt")).to_be_hidden()


def test_a_refused_move_shows_the_plot_where_the_photo_stays(app, manager):
    app.take(leaf("clear"))
    save_review(wait_for(Photo.objects.first), manager, "clear")
    app.tab("queue")
    app.page.click("#queue [data-part=move]")
    app.page.click("#plot-choices button >> nth=1")
    app.shows("#queue [data-state=sent]", "only a manager can move it")
    app.shows("#queue [data-part=plot]", "Plot A1, North")


def test_a_camera_photo_is_sent_upright_and_smaller(app):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    app.take(jpeg(Image.new("RGB", (4000, 3000), colour_models.COLOURS["sick"]), exif=exif))
    app.shows("#shown-verdict", "Suspected")
    with wait_for(Photo.objects.first).image.open() as file:
        assert Image.open(io.BytesIO(file.read())).size == (1440, 1920)


def test_the_live_camera_reads_frames_and_keeps_one(app):
    app.page.click("#use-live")
    expect(app.page.locator("#live[data-frames]")).to_be_visible()
    assert not Photo.objects.exists()
    app.page.click("#keep-frame")
    with wait_for(Photo.objects.first).image.open() as file:
        assert ImageStat.Stat(Image.open(file)).mean[1] > 50  # Chromium's stand-in camera films green
    assert app.page.evaluate("document.querySelector('video').srcObject.active") is False


def test_both_languages_and_the_guide_work_offline_and_the_choice_reaches_the_account(app, scout):
    app.context.set_offline(True)
    app.page.click("a[lang=vi]")
    expect(app.page.locator("html")).to_have_attribute("lang", "vi")
    app.take(leaf("sick"))
    app.shows("#shown-verdict", "Đạo ôn lá")
    app.page.set_viewport_size({"width": 360, "height": 740})
    app.page.locator("#unsent-count").evaluate("(count) => (count.textContent = 120)")
    assert app.page.evaluate("document.documentElement.scrollWidth") == 360

    app.page.goto(app.page.url.partition("?")[0])  # as the home screen's icon does
    expect(app.page.locator("html")).to_have_attribute("lang", "vi")
    app.page.click("[data-advice=leaf_blast]")
    drawing = app.page.locator("#guide-leaf_blast img").first
    expect(drawing).to_be_visible()
    assert drawing.evaluate("(image) => image.decode().then(() => image.naturalWidth)")

    app.context.set_offline(False)
    wait_for(lambda: app.page.wait_for_timeout(50) or User.objects.get(pk=scout.user_id).language == "vi")
