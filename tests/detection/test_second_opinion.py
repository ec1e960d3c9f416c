import hashlib
import itertools
from collections import deque
from dataclasses import asdict
from datetime import timedelta
from types import SimpleNamespace
from uuid import uuid4

import pytest
import time_machine
from django.utils import timezone
from PIL import Image

from alerts.outbreaks.assessing import PATIENCE
from detection import pictures
from detection.analysis import queue, worker
from detection.analysis.recording import record, store_result
from detection.models import Analysis, Features, Learning, ModelVersion, Photo
from detection.registry.judgements import of_report
from detection.registry.versions import active_model
from detection.review.corrections import save_review
from detection.review.ranking import NEW_CAMERA, SPOT_CHECK, review_queue
from devices.models.nodes import Node
from farm.models.changes import ChangedPlot
from paddyvision.detector import Detector
from paddyvision.learning.judging import Case, judge
from paddyvision.sketches import sketch, sketch_jpeg
from paddywatch.operations import backlogs
from tests.support.colour_models import activate, yolo_model
from tests.support.phones import jpeg
from tests.support.photos import add_photo, pending_photo, put_photo, result
from tests.support.world import logged_in, run_jobs

MODELS = "/c/dong-tam/models/"


def first_look(photo, finding):
    """As if the shipped small model had said so."""
    record(photo.cooperative, Detector().checksum, [(photo, result(finding))])
    return photo


def analysis(photo):
    run_jobs("photos.analyse")
    return Analysis.objects.get(photo=photo)


def test_second_opinions_come_after_first_verdicts_and_flagged_or_hand_taken_photos_first(
    plot, node, manager
):
    plain = first_look(pending_photo(plot, node=node), "clear")
    flagged = first_look(pending_photo(plot, node=node), "other")
    by_hand = first_look(pending_photo(plot, user=manager.user), "clear")
    fresh = pending_photo(plot, node=node)
    order = [photo for batch in iter(queue.take, []) for photo in batch]
    assert (order[0], set(order[1:3]), order[3:]) == (fresh, {flagged, by_hand}, [plain])


def test_pages_that_show_a_first_verdict_say_so_and_wait_for_the_second(plot, node, admin):
    photo, client = pending_photo(plot, node=node), logged_in(admin)
    Node.objects.update(test_shot=photo.uuid, test_shot_asked_at=timezone.now())
    page, camera = photo.get_absolute_url(), f"/c/dong-tam/nodes/{node.pk}/"

    def shown():
        answer = client.get("/c/dong-tam/photos/upload/results", {"photo": photo.uuid}).json()[
            str(photo.uuid)
        ]
        pages = [client.get(page).text, client.get(camera).text]
        said = {"may still change" in text for text in (answer["card"], *pages)}
        return answer["state"], said, {'hx-trigger="every 3s"' in text for text in pages}

    first_look(photo, "leaf_blast")
    assert shown() == ("provisional", {True}, {True})
    assert client.get("/c/dong-tam/photos/upload/results", {"provisional": photo.uuid}).json() == {}
    assert [client.get(page, {"awaited": each}).status_code for each in ("first", "second")] == [200, 204]
    assert analysis(photo).second_opinion
    queue.analyse_again(Photo.objects.all())
    assert shown() == ("analysed", {False}, {False})
    assert client.get(page, {"awaited": "second"}).status_code == 200


def test_a_second_opinion_yields_to_a_stream_of_photos_but_not_for_long(plot):
    waiting = first_look(pending_photo(plot), "leaf_blast")
    fresh = pending_photo(plot)
    assert (queue.take(streaming=True), queue.take(streaming=True)) == ([fresh], [])
    Photo.objects.filter(pk=fresh.pk).delete()
    with time_machine.travel(timezone.now() + queue.YIELDS_FOR):
        assert queue.take(streaming=True) == [waiting]


def test_photos_that_arrive_during_second_opinions_go_before_the_rest_of_them(plot, monkeypatch):
    earlier, read = [first_look(pending_photo(plot), "clear") for _ in range(2)], []
    original = pictures.original

    def arrive_meanwhile(photo):
        read.append(photo)
        if len(read) == 1:
            pending_photo(plot)
        return original(photo)

    monkeypatch.setattr(pictures, "original", arrive_meanwhile)
    run_jobs("photos.analyse")
    late = Photo.objects.latest("pk")
    assert read == [earlier[0], late, earlier[1], late]


@pytest.mark.parametrize(("every", "streams"), [(0.02, True), (0.2, False)])
def test_only_a_quick_run_of_photos_is_a_stream_and_it_ends_with_them(plot, monkeypatch, every, streams):
    looks, clock = deque(), SimpleNamespace(now=0.0)
    monkeypatch.setattr(worker, "time", SimpleNamespace(monotonic=lambda: clock.now))
    for _ in range(12):
        pending_photo(plot)
        clock.now += every
        found = worker.is_streaming(looks)
    assert found == streams
    clock.now += worker.STREAM_SECONDS
    assert not worker.is_streaming(looks)


def test_a_plot_is_weighed_once_its_second_opinions_are_in_or_after_ten_minutes_or_on_a_review(plot, manager):
    def waits():
        run_jobs("messages.assess")
        return ChangedPlot.objects.exists()

    photo = first_look(pending_photo(plot), "leaf_blast")
    assert waits()
    save_review(photo, manager, "clear")
    assert not waits()
    first_look(pending_photo(plot), "leaf_blast")
    with time_machine.travel(timezone.now() + PATIENCE + timedelta(seconds=9)):
        assert backlogs.messages().age < timedelta(minutes=1)  # its wait was no delay
        assert not waits()
    first_look(pending_photo(plot), "leaf_blast")
    assert waits()
    Photo.objects.update(due_at=None)
    assert not waits()


def test_the_second_opinion_adds_evidence_and_removes_it(plot):
    missed = first_look(pending_photo(plot, sketch_jpeg("brown_spot", 1)), "clear")
    mistaken = first_look(pending_photo(plot, sketch_jpeg(None, 1)), "leaf_blast")
    assert list(Analysis.objects.get(photo=mistaken).evidence) == ["leaf_blast"]
    found, cleared = analysis(missed), analysis(mistaken)
    assert (found.second_opinion, list(found.evidence)) == (True, ["brown_spot"])
    assert (cleared.verdict, cleared.evidence) == ("clear", {})
    assert not Photo.objects.filter(due_at__isnull=False).exists()


def test_damage_that_is_not_named_keeps_its_two_likeliest_names(plot):
    unsure, photo = result("other"), pending_photo(plot)
    unsure.scores.update(hispa=0.4, leaf_folder=0.3, tungro=0.1)
    record(plot.cooperative, "0" * 64, [(photo, unsure)])
    assert analysis(photo).likeliest == ["hispa", "leaf_folder"]


def test_pixels_that_follow_a_nodes_result_are_analysed_and_its_claim_to_a_second_opinion_is_not_believed(
    client, node
):
    data, uuid, now = sketch_jpeg("leaf_blast", 1), uuid4(), timezone.now()
    said = result("brown_spot").as_json() | {"second_opinion": True}
    photo, _ = store_result(
        node, uuid, now, said, sha256=hashlib.sha256(data).hexdigest(), model_sha256=Detector().checksum
    )
    assert (analysis(photo).conditions, analysis(photo).second_opinion) == (["brown_spot"], False)
    put_photo(client, node, data, now, uuid)
    assert (list(analysis(photo).evidence), analysis(photo).second_opinion) == (["leaf_blast"], True)


def reddened(seeds=itertools.count()):  # noqa: B008
    _, green, blue = sketch(None, next(seeds)).split()
    return jpeg(Image.merge("RGB", [green.point(lambda level: level + 40), green, blue]))


def test_an_ultralytics_model_gives_evidence_only_once_reviews_have_calibrated_it(admin, plot):
    version = activate(admin, yolo_model(), {"red": "leaf_blast", "green": None, "blue": None})
    assert analysis(pending_photo(plot, reddened())).evidence == {}
    assert "opens no outbreaks" in logged_in(admin).get(MODELS).text
    for seed in range(10):
        save_review(add_photo(plot, data=sketch_jpeg(None, seed)), admin, "clear")
        save_review(add_photo(plot, data=reddened()), admin, "suspected", ["leaf_blast"])
    logged_in(admin).post(f"{MODELS}compare/", {"version": version.pk})
    while version.comparisons.get().due_at:
        run_jobs("photos.compare")
    assert list(analysis(pending_photo(plot, reddened())).evidence) == ["leaf_blast"]


def test_a_new_camera_asks_for_twenty_reviews_and_a_few_clear_photos_are_always_offered(plot, node, manager):
    photos = [add_photo(plot, node=node) for _ in range(23)]
    assert review_queue() == []
    Node.objects.update(created_at=timezone.now())
    save_review(photos[0], manager, "clear")
    assert [entry.reason for entry in review_queue()] == [NEW_CAMERA] * 19

    files = (jpeg(Image.new("RGB", (8, 8)), comment=str(number)) for number in itertools.count())
    data = next(data for data in files if hashlib.sha256(data).hexdigest() < "04")
    picked = add_photo(plot, data=data)
    assert review_queue()[-1] == (picked.pk, SPOT_CHECK)


@pytest.mark.parametrize(
    ("finding", "truth", "unchecked"),
    [("too_few", "clear", True), ("too_few", "hispa", False), ("worse", "clear", False)],
)
def test_a_model_that_is_offered_says_if_no_review_checked_damage(finding, truth, unchecked):
    rows = [asdict(row) for row in judge([Case(0, [truth], [truth], [truth])])]
    assert of_report({"finding": finding, "reviews": rows, "reference": []})["damage_unchecked"] is unchecked


@pytest.mark.slow
def test_one_button_learns_a_model_that_changes_nothing_until_it_is_activated(admin, coop, plot):
    client = logged_in(admin)
    assert "Review about 20 photos" in client.get(MODELS).text
    for seed in range(6):
        save_review(add_photo(plot, data=sketch_jpeg(None, seed)), admin, "clear")
    for _ in range(2):
        client.post(f"{MODELS}learn/")
    assert "0 of 6" in client.get(MODELS).text
    while Learning.objects.get().due_at:
        run_jobs("photos.learn")

    page, version = client.get(MODELS).text, ModelVersion.objects.get()
    assert "Too few reviews to tell" in page
    assert "Damage on your own fields is unchecked" in page
    assert version.name.startswith("Học từ 6 ảnh đã duyệt")
    assert (Features.objects.count(), active_model(coop).version) == (6, None)
    client.post(f"{MODELS}activate/", {"version": version.pk})
    seen = analysis(pending_photo(plot, sketch_jpeg("leaf_blast", 2)))
    assert (seen.model_sha256, seen.second_opinion, seen.conditions) == (version.sha256, True, ["leaf_blast"])
