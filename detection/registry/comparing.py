"""Setting a model beside the active one, with the cooperative's reviews as the truth."""

import time
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from detection import pictures
from detection.analysis.worker import watchdog
from detection.models import Comparison, ModelVersion, Photo
from detection.names import CONDITION_LABELS
from detection.registry.versions import active_model, model_for
from farm.access import across_cooperatives, working_for
from farm.background.leases import claim, held
from farm.background.wakeups import wake
from farm.models.cooperative import Cooperative
from paddyvision.decoding import PhotoError
from paddyvision.labels import CONDITIONS

JOB = "photos.compare"
MOST_PHOTOS = 500
LEASE = timedelta(seconds=60)
# It shares a worker with new photos, which get their turn between slices.
SLICE_SECONDS = 1
MAX_ATTEMPTS = 3
SIDES = ("baseline", "candidate")


def reviewed_photos() -> list[int]:
    photos = Photo.objects.with_pixels().reviewed().filter(is_repeat=False)
    return list(photos.values_list("pk", flat=True)[:MOST_PHOTOS])


@transaction.atomic
def start(cooperative: Cooperative, candidate: ModelVersion | None) -> None:
    Comparison.objects.filter(candidate=candidate).delete()
    baseline = active_model(cooperative).version
    Comparison.objects.create(
        cooperative=cooperative, candidate=candidate, baseline=baseline, waiting=reviewed_photos()
    )
    wake(JOB)


def advance() -> None:
    """Does one slice of one comparison, and asks to be woken for the next."""
    with across_cooperatives("one queue serves all"):
        comparison = claim(Comparison.objects.order_by("due_at"), LEASE)
    if comparison is None:
        return
    with working_for(comparison.cooperative):
        if comparison.attempts > MAX_ATTEMPTS:
            held(comparison).update(due_at=None, failed=True)
            return
        with watchdog(LEASE):
            _compare_some(comparison)
        due_at = timezone.now() if comparison.waiting else None
        held(comparison).update(
            waiting=comparison.waiting, answers=comparison.answers, attempts=0, due_at=due_at
        )
    wake(JOB)


def _compare_some(comparison: Comparison) -> None:
    detectors = {side: model_for(getattr(comparison, side)).detector() for side in SIDES}
    deadline = time.monotonic() + SLICE_SECONDS
    while comparison.waiting and time.monotonic() < deadline:
        still_reviewed = Photo.objects.reviewed().filter(pk=comparison.waiting.pop())
        if photo := still_reviewed.first():
            with suppress(PhotoError):
                data = pictures.original(photo)
                answer = {"photo": photo.pk, "truth": photo.conditions or [photo.verdict]}
                for side, detector in detectors.items():
                    result = detector.detect(data)
                    answer[side] = sorted(result.conditions, key=CONDITIONS.index) or [str(result.verdict)]
                comparison.answers.append(answer)


@dataclass(frozen=True)
class Row:
    label: StrOrPromise
    photos: int
    baseline: int
    candidate: int
    more_is_better: bool = True

    @property
    def gain(self) -> int:
        return (self.candidate - self.baseline) * (1 if self.more_is_better else -1)


def score(answers: list[dict[str, Any]]) -> list[Row]:
    """Counts rather than shares, so that a reader sees how few photos may stand behind them."""

    def flags(said: list[str]) -> bool:
        return said[0] in CONDITIONS

    baseline, candidate = (sum(answer[side] == answer["truth"] for answer in answers) for side in SIDES)
    rows = [Row(_("Same answer as the reviewer"), len(answers), baseline, candidate)]
    for condition, name in [(name, CONDITION_LABELS[name]) for name in CONDITIONS]:
        showing = [answer for answer in answers if condition in answer["truth"]]
        baseline, candidate = (sum(condition in answer[side] for answer in showing) for side in SIDES)
        rows.append(Row(_("%(condition)s found") % {"condition": name}, len(showing), baseline, candidate))
    without = [answer for answer in answers if not flags(answer["truth"])]
    baseline, candidate = (sum(flags(answer[side]) for answer in without) for side in SIDES)
    return [*rows, Row(_("False alarms"), len(without), baseline, candidate, more_is_better=False)]
