from datetime import timedelta
from pathlib import Path

import pytest
import time_machine
from django.utils import timezone

from detection.analysis import queue
from detection.analysis.recording import record
from detection.models import Analysis, DailyTotal, Photo
from detection.review.corrections import save_review
from farm.access import working_for
from farm.background.wakeups import PERIODS
from paddyvision.detector import Detector
from tests.support.photos import add_photo, pending_photo, result
from tests.support.world import logged_in, make_node, make_plot, run_jobs


@pytest.fixture
def clock():
    with time_machine.travel(timezone.now()) as traveller:
        yield traveller


def statuses(*photos):
    return [Photo.objects.get(pk=photo.pk).status for photo in photos]


def test_each_cooperatives_photos_are_analysed_by_a_named_model(plot, other_coop):
    with working_for(other_coop):
        theirs = pending_photo(make_plot(other_coop))
    ours = [pending_photo(plot) for _ in range(queue.BATCH + 1)]
    run_jobs("photos.analyse")
    assert set(statuses(*ours)) == {"analysed"}
    assert set(Analysis.objects.values_list("model_sha256", flat=True)) == {Detector().checksum}
    with working_for(other_coop):
        assert DailyTotal.objects.get(plot=theirs.plot).photos == 1


def test_a_backlog_and_a_reanalysis_do_not_starve_fresh_photos(plot, node, manager):
    old = add_photo(plot)
    queue.analyse_again(Photo.objects.all())
    backlog = [pending_photo(plot, node=node) for _ in range(30)]
    fresh = [pending_photo(plot, node=make_node(plot, "N2")), pending_photo(plot, user=manager.user)]

    order = [photo for batch in iter(queue.take, []) for photo in batch]

    assert order == [backlog[0], *fresh, *backlog[1:], old]


def test_a_nodes_newest_photo_goes_before_its_own_backlog(plot, node):
    ages = [timedelta(days=7), timedelta(days=2), timedelta(hours=3), timedelta(minutes=1)]
    oldest_first = [pending_photo(plot, node=node, taken_at=timezone.now() - age) for age in ages]
    assert queue.take() == oldest_first[::-1]


def test_photos_held_by_a_dead_worker_are_taken_up_within_30_seconds(plot, clock):
    photos = [pending_photo(plot) for _ in range(3)]
    assert queue.take() == photos
    run_jobs("photos.analyse")
    assert set(statuses(*photos)) == {"pending"}

    clock.shift(30 - PERIODS[queue.JOB])
    run_jobs("photos.analyse")
    assert set(statuses(*photos)) == {"analysed"}


def test_a_worker_that_lost_its_lease_records_nothing(coop, plot, clock):
    pending_photo(plot)
    [stale] = queue.take()
    clock.shift(timedelta(minutes=1))
    run_jobs("photos.analyse")
    assert record(coop, "0" * 64, [(stale, result("leaf_folder"))]) == 0
    assert Analysis.objects.get().model_sha256 == Detector().checksum


def test_a_review_made_during_a_reanalysis_stands(coop, plot, manager):
    photo = add_photo(plot, "leaf_blast")
    queue.analyse_again(Photo.objects.all())
    [taken] = queue.take()
    save_review(photo, manager, "clear")
    record(coop, "0" * 64, [(taken, result("leaf_blast"))])
    assert Photo.objects.get().verdict == "clear"


def test_a_damaged_file_fails_visibly_and_alone_and_can_be_retried(plot, manager):
    before, damaged, after = (pending_photo(plot) for _ in range(3))
    file = Path(damaged.image.path)
    data = file.read_bytes()
    file.write_bytes(data[:900])
    run_jobs("photos.analyse")

    client = logged_in(manager)
    assert statuses(before, damaged, after) == ["analysed", "failed", "analysed"]
    assert "truncated or damaged" in client.get(damaged.get_absolute_url()).text

    file.write_bytes(data)
    client.post("/c/dong-tam/photos/retry/")
    run_jobs("photos.analyse")
    assert statuses(damaged) == ["analysed"]


@pytest.mark.parametrize(("outage", "status", "failure"), [(1, "analysed", ""), (4, "failed", "unreadable")])
def test_a_store_that_cannot_be_read_is_tried_four_times(plot, clock, outage, status, failure):
    file = Path(pending_photo(plot).image.path)
    aside = file.rename(file.with_suffix(".aside"))
    file.mkdir()
    for _ in range(outage):
        run_jobs("photos.analyse")
        clock.shift(timedelta(minutes=5))
    file.rmdir()
    aside.rename(file)
    run_jobs("photos.analyse")
    assert Photo.objects.values_list("status", "failure").get() == (status, failure)
