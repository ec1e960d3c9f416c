"""A picked photo is placed by what it says, or by the scout, and never by where the phone is now."""

import io
from datetime import UTC, datetime

import pillow_heif
import pytest
from PIL import ExifTags, Image
from playwright.sync_api import expect

from detection.models import Photo
from tests.support import world
from tests.support.colour_models import COLOURS
from tests.support.waiting import wait_for

pytestmark = pytest.mark.slow

IN_PLOT, IN_NEIGHBOUR, AT_HOME, BLANKED = (105.70, 20.90), (105.702, 20.90), (105.8, 21.0), (0, 0)


def picked(name, position=None, time="2024:05:01 09:30:00", error=5):
    exif, tag = Image.Exif(), ExifTags.GPS
    exif[ExifTags.Base.ImageDescription] = name
    exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal] = time
    if position:
        lon, lat = ((float(int(angle)), angle % 1 * 60, 0.0) for angle in position)
        exif.get_ifd(ExifTags.IFD.GPSInfo).update(
            {tag.GPSLongitudeRef: "E", tag.GPSLongitude: lon, tag.GPSLatitudeRef: "N", tag.GPSLatitude: lat}
            | {tag.GPSHPositioningError: float(error)}
        )
    file, kind = io.BytesIO(), name.split(".")[1]
    Image.new("RGB", (320, 240), COLOURS["sick"]).save(file, kind, exif=exif)
    return {"name": name, "mimeType": f"image/{kind}", "buffer": file.getvalue()}


def placed():
    return dict(Photo.objects.values_list("name", "plot__code"))


def test_a_picked_photo_goes_to_the_plot_where_it_was_taken(app):
    files = [picked(name, IN_NEIGHBOUR) for name in ("a.jpeg", "b.png", "c.webp")]
    app.choose("#use-gallery", [*files, picked("d.jpeg", IN_PLOT, "2024:05:01 09:20:00")])
    app.shows("#complaint", "(1) are from another place or time")
    app.shows("#plot-name", "Đồng 2")
    app.shows("#plot-source", "the photo's own position")
    app.shows("#answer", "3 of 3 photos")

    app.take(picked("camera.jpeg")["buffer"], "camera.jpeg")
    app.shows("#plot-source", "Found by GPS")
    expect(app.page.locator("#answer")).to_be_hidden()
    wait_for(lambda: len(placed()) == 5)
    assert placed() == {file["name"]: "Đồng 2" for file in files} | {"d.jpeg": "A1", "camera.jpeg": "A1"}
    assert Photo.objects.get(name="a.jpeg").taken_at == datetime(2024, 5, 1, 2, 30, tzinfo=UTC)


def test_a_picked_photo_that_names_no_plot_waits_for_the_scouts_word(app, plot):
    files = [picked("a.jpeg"), picked("b.jpeg", BLANKED), picked("c.jpeg", AT_HOME)]
    app.choose("#use-gallery", [*files, picked("d.jpeg", IN_PLOT, error=900)])
    app.shows("#answer", "4 of 4 photos")
    app.stand_in(plot, accuracy=4)
    app.shows("#plot-source", "does not say which plot")
    assert [photo["plot"] for photo in app.stored()] == [None] * 4

    app.page.click("#change-plot")
    app.page.get_by_role("button", name="Đồng 2").click()
    app.shows("#plot-source", "Chosen by you")
    app.choose("#use-gallery", [picked("same-walk.jpeg", time="2024:05:01 09:35:00")])
    wait_for(lambda: list(placed().values()) == ["Đồng 2"] * 5)

    app.choose("#use-gallery", [picked("next-day.jpeg", time="2024:05:02 09:35:00")])
    app.shows("#plot-name", "No plot yet")
    app.choose("#use-gallery", [picked("a.jpeg")])
    app.shows("#complaint", "already added a.jpeg")
    app.shows("#unsent-count", "1")


def test_a_picked_photo_with_no_date_is_not_todays_unless_the_scout_says_so(app):
    app.choose("#use-gallery", [picked("chat.jpeg", IN_PLOT, time="")])
    app.page.fill("#when-day", "2024-05-03")
    app.page.click("#when [value=day]")
    assert str(wait_for(Photo.objects.first).day) == "2024-05-03"


def test_a_heic_photo_gets_its_picture_from_the_server(app):
    pillow_heif.register_heif_opener()
    app.choose("#use-gallery", [picked("a.heif", IN_PLOT)])
    app.shows("#no-preview", "appears once it is sent")
    wait_for(Photo.objects.exists)
    world.run_jobs("photos.analyse")
    app.shows("#shown-verdict", "Suspected")
    expect(app.page.locator("#shown-image")).to_have_js_property("naturalWidth", 320)
