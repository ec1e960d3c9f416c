import hashlib
from copy import copy
from datetime import timedelta
from itertools import permutations
from uuid import uuid4

import pytest
from django.db import connection
from django.utils import timezone

from detection.analysis.recording import store_result
from detection.intake.ingest import Conflict
from detection.models import DailyTotal, Photo
from detection.review.corrections import save_review
from detection.sightings import evidence
from farm.cooperatives import save_settings
from farm.models.changes import ChangedPlot
from tests.support.photos import add_photo, picture, put_photo, result
from tests.support.world import make_plot, run_jobs


def days_ago(days):
    return timezone.now() - timedelta(days=days)


def seen(plot):
    return evidence(plot, days_ago(30), days_ago(-1)).sightings


def test_a_day_counts_each_verdict_and_condition(plot):
    when = timezone.localtime(days_ago(1)).replace(hour=9)
    for finding in ["leaf_blast", ["leaf_blast", "brown_spot"], "other", "clear"]:
        add_photo(plot, finding, taken_at=when)
    add_photo(plot, "unusable", taken_at=when + timedelta(hours=1))

    total = DailyTotal.objects.get()
    assert (total.day, total.photos, total.usable, total.last_usable_at) == (when.date(), 5, 4, when)
    assert (total.suspected, total.other, total.conditions) == (2, 1, {"leaf_blast": 2, "brown_spot": 1})


def test_a_wrong_total_is_mended_by_the_next_photo(plot):
    when = days_ago(1)
    add_photo(plot, taken_at=when)
    DailyTotal.objects.update(photos=50, conditions={"leaf_blast": 50})
    add_photo(plot, taken_at=when)
    assert DailyTotal.objects.values_list("photos", "conditions").get() == (2, {})


@pytest.mark.parametrize("ages", list(permutations([1, 2, 3])))
def test_identical_bytes_count_once_at_their_earliest_in_any_order(plot, ages):
    data, now = picture(), timezone.now()
    for age in ages:
        add_photo(plot, "leaf_blast", data=data, taken_at=now - timedelta(days=age))
    earliest = now - timedelta(days=3)
    assert DailyTotal.objects.values_list("day", "conditions").get() == (
        plot.cooperative.day_of(earliest),
        {"leaf_blast": 1},
    )
    assert [sighting.taken_at for sighting in seen(plot)] == [earliest]


def test_a_rejected_photo_does_not_come_back_as_a_copy(plot, manager):
    data = picture()
    save_review(add_photo(plot, "leaf_blast", data=data), manager, "clear")
    add_photo(plot, "leaf_blast", data=data, taken_at=days_ago(2))
    assert DailyTotal.objects.values_list("photos", "conditions").get() == (1, {})
    assert seen(plot) == []


def test_a_file_sent_to_the_wrong_plot_still_counts_on_the_right_one(coop, plot):
    data, right = picture(), make_plot(coop, "B2", longitude=105.71)
    add_photo(plot, data=data)
    add_photo(right, data=data)
    assert DailyTotal.objects.get(plot=right).photos == 1


def test_only_countable_suspected_photos_are_evidence(plot, node):
    add_photo(plot, "clear")
    assert not ChangedPlot.objects.exists()
    add_photo(plot, "leaf_blast", is_test=True)
    add_photo(plot, "leaf_blast", taken_at=days_ago(-400))
    photo = add_photo(plot, "brown_spot", score=0.75, node=node)

    [sighting] = seen(plot)
    assert (sighting.condition, sighting.strength, sighting.lesions) == ("brown_spot", 0.5, 1)
    assert (sighting.photo, sighting.node, sighting.confirmed) == (photo.sha256, str(node.pk), False)
    assert ChangedPlot.objects.filter(plot=plot).exists()


class TestAResultWithoutPixels:
    @pytest.fixture
    def report(self, node):
        self.data, self.uuid, when = picture(), uuid4(), timezone.now()

        def report(found=None, sha256=None):
            found = found or result("leaf_folder").as_json()
            sha256 = sha256 or hashlib.sha256(self.data).hexdigest()
            return store_result(node, self.uuid, when, found, sha256=sha256, model_sha256="a" * 64)

        return report

    def test_counts_once_in_totals_and_evidence(self, report, plot):
        assert [report()[1], report()[1]] == [True, False]
        assert DailyTotal.objects.values_list("photos", "conditions").get() == (1, {"leaf_folder": 1})
        assert [sighting.condition for sighting in seen(plot)] == ["leaf_folder"]
        assert Photo.objects.values_list("status", "image", "due_at").get() == ("analysed", "", None)

    def test_gains_its_pixels_if_they_follow(self, report, client, node):
        report()
        assert put_photo(client, node, self.data, uuid=self.uuid).status_code == 200
        assert Photo.objects.get().image.read() == self.data

    def test_gains_its_pixels_if_it_overtakes_their_upload(self, report, client, node):
        def overtake(execute, sql, *rest):
            if '"turn" >=' in sql:  # the upload has just found that its UUID is new
                report()
            return execute(sql, *rest)

        with connection.execute_wrapper(overtake):
            assert put_photo(client, node, self.data, uuid=self.uuid).status_code == 200
        assert Photo.objects.get().image.read() == self.data

    def test_is_refused_if_malformed_or_about_another_photo(self, report):
        with pytest.raises(ValueError, match="size"):
            report({"verdict": "clear"})
        assert not Photo.objects.exists()
        report()
        with pytest.raises(Conflict):
            report(sha256="b" * 64)


def test_photos_and_totals_follow_a_change_of_time_zone(coop, plot, admin):
    evening = days_ago(3).replace(hour=20)  # in Hanoi, the next day has begun
    photos = [
        add_photo(plot, "leaf_blast", taken_at=evening),
        add_photo(plot, taken_at=evening.replace(hour=9)),
    ]
    assert DailyTotal.objects.count() == 2
    edited = copy(coop)
    edited.time_zone = "Africa/Dakar"
    save_settings(admin, edited)

    run_jobs("chores.redate_photos")

    assert list(Photo.objects.values_list("day", flat=True)) == [evening.date()] * len(photos)
    assert DailyTotal.objects.values_list("day", "photos", "conditions").get() == (
        evening.date(),
        2,
        {"leaf_blast": 1},
    )
