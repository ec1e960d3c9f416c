import io
from datetime import UTC, datetime, timedelta
from urllib.parse import urlencode

import pillow_heif
import pytest
from django.utils import timezone
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import ExifTags, Image

from detection.analysis.recording import record
from detection.intake.exif import read_capture
from detection.models import Photo
from farm.access import working_for
from paddyvision.detector import Detector
from tests.support import browser
from tests.support.photos import picture, result
from tests.support.world import logged_in, make_member, make_plot, run_jobs

IN_A1 = ("N", (20, 54, 0), "E", (105, 42, 0))


def exif(time=None, offset=None, gps=None):
    tags = Image.Exif()
    tags[ExifTags.IFD.Exif] = {tag: value for tag, value in {0x9003: time, 0x9011: offset}.items() if value}
    if gps:
        tags[ExifTags.IFD.GPSInfo] = dict(enumerate(gps, 1))
    return tags.tobytes()


def heic(**options):
    file = io.BytesIO()
    pillow_heif.from_pillow(Image.open(io.BytesIO(picture()))).save(file, **options)
    return file.getvalue()


@pytest.fixture
def upload(coop, plot):
    client = logged_in(make_member(coop, "scout"))
    return lambda data, **query: client.put(f"/c/dong-tam/photos/upload/file?{urlencode(query)}", data)


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "HEIC"])
def test_a_photo_is_placed_and_dated_by_its_exif_in_the_cooperatives_zone(upload, plot, format):
    tags = exif("2025:03:02 06:30:00", gps=IN_A1)
    assert upload(heic(exif=tags) if format == "HEIC" else picture(format, exif=tags)).status_code == 200
    photo = Photo.objects.get()
    assert (photo.plot, photo.taken_at) == (plot, datetime(2025, 3, 1, 23, 30, tzinfo=UTC))


def test_an_offset_in_the_exif_is_honoured_and_wins_over_the_chosen_day(upload, plot):
    upload(picture(exif=exif("2025:03:02 06:30:00", "-05:00")), plot=plot.pk, day="2025-06-01")
    assert Photo.objects.get().taken_at == datetime(2025, 3, 2, 11, 30, tzinfo=UTC)


@pytest.mark.parametrize("time", [None, "0000:00:00 00:00:00", "    :  :     :  :  "])
def test_a_photo_with_no_date_takes_the_chosen_day(upload, plot, time):
    upload(picture(exif=exif(time)), plot=plot.pk, day="2025-06-01")
    assert str(Photo.objects.get().day) == "2025-06-01"


def test_a_photo_with_no_date_is_not_taken_for_todays(upload, plot, manager):
    assert not logged_in(manager).get("/c/dong-tam/photos/upload/").context["form"]["day"].value()
    edited = Image.Exif()
    edited[ExifTags.Base.DateTime] = "2025:03:02 06:30:00"
    for data in (picture(), picture(exif=edited.tobytes())):
        response = upload(data, plot=plot.pk)
        assert (response.status_code, response.json()["code"]) == (422, "no_date")
    assert not Photo.objects.exists()


def test_south_and_west_are_negative():
    data = picture(exif=exif(gps=("S", (3, 30, 0), "W", (75, 15, 36))))
    assert read_capture(data, UTC).position == pytest.approx((-75.26, -3.5))


@pytest.mark.parametrize(
    ("gps", "code"),
    [
        (None, "no_position"),
        (("N", (0, 0, 0), "E", (0, 0, 0)), "no_position"),
        (("N", (10, 0, 0), "E", (105, 42, 0)), "outside_plots"),
    ],
)
def test_a_photo_that_cannot_be_placed_asks_for_a_plot(upload, gps, code):
    response = upload(picture(exif=exif(gps=gps)))
    assert (response.status_code, response.json()["code"]) == (422, code)
    assert not Photo.objects.exists()


def test_a_chosen_plot_wins_but_the_position_is_pointed_out(upload, coop):
    chosen = make_plot(coop, "B2", longitude=105.71)
    response = upload(picture(exif=exif(gps=IN_A1)), plot=chosen.pk, day="2025-06-01")
    assert Photo.objects.get().plot == chosen
    assert response.json()["notes"] == ["Its GPS position lies in plot A1."]


def test_uploading_a_file_twice_stores_it_once(upload, plot):
    data = picture()
    first, second = (upload(data, plot=plot.pk, day="2025-06-01").json() for _ in range(2))
    assert first["uuid"] == second["uuid"] == str(Photo.objects.get().uuid)
    assert second["notes"] == ["It had already been uploaded."]


def test_a_foreign_plot_and_a_future_day_are_refused(upload, plot, other_coop):
    with working_for(other_coop):
        foreign = make_plot(other_coop)
    assert upload(picture(), plot=foreign.pk).status_code == 400
    assert upload(picture(), plot=plot.pk, day=timezone.localdate() + timedelta(days=2)).status_code == 400
    assert not Photo.objects.exists()


@pytest.mark.filterwarnings("ignore::UserWarning")
@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.integers(6, 250), st.binary(min_size=1, max_size=4))
def test_damaged_exif_never_gives_a_naive_time_or_a_position_off_the_globe(position, noise):
    tags = exif("2025:03:02 06:30:00", "+07:00", IN_A1)
    damaged = tags[:position] + noise + tags[position + len(noise) :]
    capture = read_capture(picture(size=(16, 12), exif=damaged), UTC)
    assert capture.taken_at is None or capture.taken_at.tzinfo
    assert capture.position is None or abs(capture.position[1]) <= 90


@pytest.mark.slow
def test_many_photos_upload_with_progress_and_a_bad_one_spoils_no_other(start_site, page, manager, plot):
    site = start_site()
    browser.log_in(page, site, manager)
    page.goto(f"{site.url}/c/dong-tam/photos/upload/")
    files = {
        "placed.jpg": picture(exif=exif(gps=IN_A1)),
        "<b>cut.jpg": picture()[:1500],
        "iphone.heic": heic(exif=exif(gps=IN_A1)),
        "unplaced.png": picture("PNG"),
    }
    page.get_by_label("Day taken").fill("2025-06-01")
    page.set_input_files(
        "#files", [{"name": n, "mimeType": "image/jpeg", "buffer": b} for n, b in files.items()]
    )
    page.get_by_role("button", name="Upload").click()
    page.get_by_text("Stored: 2 of 4. Analysed: 2. Not stored: 2.").wait_for()
    assert sorted(page.locator("#refused li").all_inner_texts()) == [
        "<b>cut.jpg: The image is truncated or damaged.",
        "unplaced.png: It has no GPS position. Choose a plot and try again.",
    ]

    page.get_by_label("Plot", exact=True).select_option(label="A1")
    page.get_by_role("button", name="Try these again").click()
    page.get_by_text("Stored: 3 of 4. Analysed: 3. Not stored: 1.").wait_for()

    assert page.locator("progress").evaluate("bar => bar.position") == 1
    assert Photo.objects.filter(plot=plot).count() == page.locator(".photo img").count() == 3
    page.errors[:] = [error for error in page.errors if "status of 4" not in error]  # the refusals
    browser.assert_sound(page)


@pytest.mark.slow
def test_a_name_that_the_second_opinion_withdraws_leaves_the_upload_page(live_server, page, manager, plot):
    browser.log_in(page, live_server, manager)
    page.goto(f"{live_server.url}/c/dong-tam/photos/upload/?plot={plot.pk}")
    page.get_by_label("Day taken").fill("2025-06-01")
    page.set_input_files("#files", {"name": "a.jpg", "mimeType": "image/jpeg", "buffer": picture()})
    page.get_by_role("button", name="Upload").click()
    page.get_by_text("Stored: 1 of 1.").wait_for()

    record(plot.cooperative, Detector().checksum, [(Photo.objects.get(), result("hispa"))])
    page.get_by_text("Hispa suspected").wait_for()
    assert page.get_by_text("Stored: 1 of 1. Analysed: 0.").is_visible()

    run_jobs("photos.analyse")
    page.get_by_text("Analysed: 1.").wait_for()
    assert not page.get_by_text("Hispa suspected").is_visible()
