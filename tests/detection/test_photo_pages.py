import io
from datetime import timedelta

import pytest
import time_machine
from django.utils import timezone
from PIL import Image

from detection.models import DailyTotal, Photo
from detection.pictures import boxed_jpeg
from detection.review.corrections import save_review
from farm.models.changes import ChangedPlot
from tests.support.photos import add_photo, pending_photo, picture
from tests.support.world import logged_in, make_member, make_plot, run_jobs

LIST = "/c/dong-tam/photos/"


def test_the_list_filters_without_more_queries_for_more_photos(
    coop, plot, manager, django_assert_max_num_queries
):
    client, elsewhere = logged_in(manager), make_plot(coop, "B2", longitude=105.71)
    blast, waiting = add_photo(plot, "leaf_blast"), pending_photo(plot)
    clear = [add_photo(elsewhere) for _ in range(20)]

    def listed(**query):
        return set(client.get(LIST, query).context["page"])

    with django_assert_max_num_queries(18):
        assert listed() == {blast, waiting, *clear}
    assert listed(plot=plot.pk) == {blast, waiting}
    assert listed(condition="leaf_blast") == listed(verdict="suspected") == {blast}
    assert listed(verdict="pending") == {waiting}
    assert listed(day="2020-01-01") == listed(plot="nonsense") == set()


@pytest.mark.parametrize("language", ["en", "vi"])
def test_boxes_are_drawn_and_a_drawing_is_marked_wherever_it_shows(plot, manager, language):
    photo, client = add_photo(plot, "brown_spot", is_drawing=True), logged_in(manager)
    client.cookies["django_language"] = language
    for url in (LIST, photo.get_absolute_url()):
        text = client.get(url).text
        assert 'd="M40.0 60.0H120.0V180.0H40.0Z"' in text
        assert 'class="photo-drawing"' in text
    assert 'class="photo-drawing"' in client.get("/c/dong-tam/review/").text


def test_pictures_are_upright_jpegs_without_metadata_and_the_original_is_untouched(plot, manager):
    tags = Image.Exif()
    tags[0x0112] = 6
    data = picture("PNG", (800, 600), exif=tags)
    url, client = pending_photo(plot, data).get_absolute_url(), logged_in(manager)
    for name, size in [
        ("thumbnail.jpg", (300, 400)),
        ("thumbnail.jpg", (300, 400)),
        ("picture.jpg", (600, 800)),
    ]:
        response = client.get(url + name)
        image = Image.open(io.BytesIO(response.content))
        assert (image.format, image.size, dict(image.getexif())) == ("JPEG", size, {})
        assert "private" in response["Cache-Control"]
    assert client.get(url + "original").content == data


@pytest.mark.parametrize("part", ["", "thumbnail.jpg", "picture.jpg", "original", "review/", "correct/"])
def test_another_cooperative_sees_nothing_even_under_its_own_address(plot, manager, outsider, client, part):
    url = add_photo(plot).get_absolute_url() + part
    assert logged_in(manager).get(url).status_code == 200
    assert logged_in(outsider).get(url).status_code == 404
    assert logged_in(outsider).get(url.replace("dong-tam", "tan-lap")).status_code == 404
    assert client.get(url).status_code == 302


def test_correcting_plot_and_time_moves_the_totals(coop, plot, manager):
    right = make_plot(coop, "B2", longitude=105.71)
    photo = add_photo(plot, "leaf_blast")
    ChangedPlot.objects.all().delete()
    logged_in(manager).post(
        f"{photo.get_absolute_url()}correct/", {"plot": right.pk, "taken_at": "2025-05-05T08:00"}
    )
    total = DailyTotal.objects.get()
    assert (total.plot, str(total.day), total.conditions) == (right, "2025-05-05", {"leaf_blast": 1})
    assert set(ChangedPlot.objects.values_list("plot", flat=True)) == {plot.pk, right.pk}


def test_a_photo_with_an_impossible_time_counts_once_it_is_given_one(plot, manager):
    photo, client = add_photo(plot, taken_at=timezone.now() + timedelta(days=900)), logged_in(manager)
    assert "impossible" in client.get(photo.get_absolute_url()).text
    client.post(f"{photo.get_absolute_url()}correct/", {"plot": plot.pk, "taken_at": "2025-05-05T08:00"})
    assert DailyTotal.objects.get().photos == 1


def test_a_scout_corrects_only_their_own_photos(coop, plot):
    scout = make_member(coop, "scout")
    photos = [add_photo(plot, user=scout.user), add_photo(plot)]
    answers = [logged_in(scout).get(f"{photo.get_absolute_url()}correct/").status_code for photo in photos]
    assert answers == [200, 403]


def test_retention_drops_old_pixels_but_keeps_results_and_reviewed_photos(coop, plot, manager, settings):
    long_ago = timezone.now() - timedelta(days=coop.keep_pixels_days + 1)
    with time_machine.travel(long_ago):
        old, reviewed, waiting = (
            add_photo(plot, "leaf_blast"),
            add_photo(plot, "leaf_blast"),
            pending_photo(plot),
        )
    just_uploaded, client = add_photo(plot, taken_at=long_ago), logged_in(manager)
    save_review(reviewed, manager, "suspected", ["leaf_blast"])
    client.get(f"{old.get_absolute_url()}thumbnail.jpg")
    totals = list(DailyTotal.objects.values())

    run_jobs("chores.drop_old_pixels")

    kept = {reviewed, waiting, just_uploaded}
    assert set(Photo.objects.with_pixels()) == kept
    assert {str(path) for path in settings.MEDIA_ROOT.rglob("*.jpg")} == {photo.image.path for photo in kept}
    assert list(DailyTotal.objects.values()) == totals
    page = client.get(old.get_absolute_url()).text
    assert "Leaf blast suspected" in page
    assert "Old photo removed" in page
    assert boxed_jpeg(Photo.objects.get(pk=old.pk)) is None
    assert boxed_jpeg(reviewed).startswith(b"\xff\xd8")
