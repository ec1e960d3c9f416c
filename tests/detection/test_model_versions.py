import hashlib
from datetime import datetime, time, timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from detection.models import Activation, Comparison, DailyTotal, ModelVersion, Photo
from detection.registry import reanalysing
from detection.registry.versions import active_model
from detection.review.corrections import save_review
from detection.sightings import evidence
from farm.access import working_for
from paddyvision.detector import SHIPPED_MODEL
from paddyvision.modelfile import MAX_MODEL_BYTES
from paddyvision.sketches import sketch_jpeg
from tests.support.photos import add_photo, pending_photo
from tests.support.world import logged_in, run_jobs
from tests.support.yolo import yolo_model

MODELS = "/c/dong-tam/models/"
pytestmark = pytest.mark.slow


def alarmist():
    """Shaped like an Ultralytics export. It finds its first class in the middle of every photo."""
    model = yolo_model(["mystery", "Healthy"], [[160], [160], [100], [100], [0.9], [0.1]])
    return model.SerializeToString()


@pytest.fixture
def client(admin):
    return logged_in(admin)


def upload(client, data):
    return client.post(f"{MODELS}new/", {"file": SimpleUploadedFile("best.onnx", data)})


@pytest.fixture
def version(client):
    """The alarmist, uploaded, with its first class meaning leaf folder."""
    mapping_page = upload(client, alarmist()).url
    version = ModelVersion.objects.get()
    assert client.post(f"{MODELS}activate/", {"version": version.pk}).status_code == 400
    assert "At least one class" in client.post(mapping_page, {"class_0": ""}).text
    client.post(mapping_page, {"class_0": "leaf_folder"})
    return version


def healthy(seed):
    return sketch_jpeg(None, seed)


def analysed(photo):
    run_jobs("photos.analyse")
    return Photo.objects.get(pk=photo.pk)


def reanalyse(client, first):
    client.post(f"{MODELS}reanalyse/", {"first": timezone.localdate(first), "last": timezone.localdate()})
    run_jobs("photos.analyse")


def test_a_model_judges_photos_only_between_activation_and_roll_back(client, version, coop, plot, other_coop):
    assert analysed(pending_photo(plot, healthy(1))).verdict == "clear"

    client.post(f"{MODELS}activate/", {"version": version.pk})
    photo = analysed(pending_photo(plot, healthy(2)))
    assert photo.conditions == ["leaf_folder"]
    assert photo.analysis.model_sha256 == active_model(coop).sha256 == hashlib.sha256(alarmist()).hexdigest()
    assert active_model(coop).open().read() == alarmist()
    with working_for(other_coop):
        assert active_model(other_coop).version is None
    assert "cannot be deleted" in client.post(f"{MODELS}{version.pk}/delete/", follow=True).text

    client.post(f"{MODELS}activate/", {"version": ""})
    latest = Activation.objects.first().pk
    pages = [client.post(f"{MODELS}roll-back/", {"activation": latest}, follow=True).text for _ in range(2)]
    assert ["Rolled back" in page for page in pages] == [True, False]
    assert active_model(coop).version == version
    client.post(f"{MODELS}roll-back/", {"activation": Activation.objects.get().pk})
    assert analysed(pending_photo(plot, healthy(3))).verdict == "clear"


def test_reanalysis_changes_totals_keeps_reviews_and_adds_no_evidence(client, version, admin, plot):
    now = timezone.now()
    earlier = add_photo(plot, data=healthy(0), taken_at=now - timedelta(days=3))
    plain, misread, reviewed = (
        add_photo(plot, finding, data=healthy(seed), taken_at=now)
        for seed, finding in enumerate(["clear", "leaf_blast", "clear"], 1)
    )
    save_review(reviewed, admin, "other")
    client.post(f"{MODELS}activate/", {"version": version.pk})

    for _ in range(2):
        reanalyse(client, now)

    answers = [analysed(photo).verdict for photo in (earlier, plain, misread, reviewed)]
    assert answers == ["clear", "suspected", "suspected", "other"]
    assert analysed(reviewed).analysis.conditions == ["leaf_folder"]
    total = DailyTotal.objects.get(day=plain.day)
    assert (total.photos, total.conditions, total.other) == (3, {"leaf_folder": 2}, 1)
    assert {seen.condition for seen in evidence(plot, now - timedelta(days=7), now).sightings} <= {"other"}


def test_a_long_period_is_queued_in_batches_and_shows_how_far_it_has_got(client, version, plot, monkeypatch):
    monkeypatch.setattr(reanalysing, "BATCH", 1)
    first = datetime.combine(plot.cooperative.today() - timedelta(days=2), time.min, plot.cooperative.zone)
    for seed, minutes in enumerate([-1, 0, 5, 5, 5, 24 * 60 - 1, 24 * 60]):
        add_photo(plot, data=healthy(seed), taken_at=first + timedelta(minutes=minutes))
    client.post(f"{MODELS}activate/", {"version": version.pk})

    page = client.post(f"{MODELS}reanalyse/", {"first": first.date(), "last": first.date()}, follow=True)
    assert ("Re-analysing" in page.text, Photo.objects.exclude(due_at=None).count()) == (True, 4)
    run_jobs(reanalysing.JOB)
    assert "0 of 5" in client.get(MODELS).text
    run_jobs("photos.analyse")
    assert "Re-analysing" not in client.get(MODELS).text
    verdicts = Photo.objects.order_by("taken_at").values_list("verdict", flat=True)
    assert list(verdicts) == ["clear", *["suspected"] * 5, "clear"]


def test_a_comparison_scores_both_models_on_reviewed_photos_and_changes_no_result(
    client, version, admin, plot
):
    for seed in range(3):
        save_review(add_photo(plot, data=healthy(seed)), admin, "clear")
    save_review(add_photo(plot, data=healthy(3)), admin, "suspected", ["leaf_folder"])
    add_photo(plot, data=healthy(4))
    before = list(Photo.objects.values())

    client.post(f"{MODELS}compare/", {"version": version.pk})
    assert "0 of 4" in client.get(MODELS).text
    while Comparison.objects.get().due_at:
        run_jobs("photos.compare")

    [shown] = client.get(MODELS).context["others"]
    lines = shown["judgement"]["reviews"]
    assert {
        str(line["label"]): (line["row"].photos, line["row"].before, line["row"].after) for line in lines
    } == {
        "Healthy, and given no name": (3, 3, 0),
        "Healthy, and nothing seen": (3, 3, 0),
        "Damage not missed": (1, 0, 1),
        "Damage given no wrong name": (1, 1, 1),
        "Leaf folder": (1, 0, 1),
    }
    assert shown["judgement"]["finding"]["word"] == "Worse"
    assert list(Photo.objects.values()) == before


def test_one_of_our_own_models_needs_no_mapping_and_can_be_deleted(
    client, settings, django_capture_on_commit_callbacks
):
    assert upload(client, SHIPPED_MODEL.read_bytes()).url == MODELS
    assert "already been uploaded" in upload(client, SHIPPED_MODEL.read_bytes()).text
    with django_capture_on_commit_callbacks(execute=True):
        client.post(f"{MODELS}{ModelVersion.objects.get().pk}/delete/")
    assert not ModelVersion.objects.exists()
    assert not list(settings.MEDIA_ROOT.rglob("*.onnx"))


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: b"PK\x03\x04 a PyTorch checkpoint", "not an ONNX model"),
        (lambda: SHIPPED_MODEL.read_bytes()[:100_000], "damaged"),
        (lambda: bytes(MAX_MODEL_BYTES + 1), "too large"),
    ],
)
def test_a_broken_or_oversized_model_is_refused_and_changes_nothing(client, coop, settings, make, cause):
    assert cause in upload(client, make()).text
    assert not ModelVersion.objects.exists()
    assert not list(settings.MEDIA_ROOT.rglob("*.onnx"))
