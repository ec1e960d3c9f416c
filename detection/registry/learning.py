"""Learning from the cooperative's reviews, at the press of a button."""

from contextlib import suppress
from dataclasses import asdict
from typing import Any

import numpy as np
from django.core.files.base import ContentFile
from django.db import transaction
from django.utils import translation
from django.utils.formats import date_format
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from detection.models import Features, Learning, Photo
from detection.models.photos import PhotoQuerySet
from detection.registry import slices, versions
from farm.background.wakeups import wake
from farm.changes import log
from farm.models.people import Member
from paddyrules.verdicts import Verdict
from paddyvision.decoding import PhotoError
from paddyvision.detector import Detector
from paddyvision.learning.lessons import Lesson, learn
from paddyvision.vetting import describe

JOB = "photos.learn"
MOST_PHOTOS = 2000
_STORED = "<f4"


def teaching() -> PhotoQuerySet:
    return slices.reviewed().exclude(verdict=Verdict.UNUSABLE)[:MOST_PHOTOS]


@transaction.atomic
def start(member: Member) -> None:
    """A second press while it runs changes nothing."""
    if Learning.objects.filter(due_at__isnull=False).exists():
        return
    Learning.objects.all().delete()
    Features.objects.exclude(model_sha256=versions.model_for(None).sha256).delete()
    photos = list(teaching().values_list("pk", flat=True))
    waiting = sorted(set(photos) - set(Features.objects.values_list("photo", flat=True)))
    Learning.objects.create(
        cooperative=member.cooperative, user=member.user, total=len(photos), waiting=waiting
    )
    log(member, gettext_noop("Started learning from reviews"))
    wake(JOB)


def advance() -> None:
    slices.advance(Learning, JOB, _learn_some, {"report": None})


def _learn_some(learning: Learning) -> dict[str, Any]:
    shipped = versions.model_for(None)
    detector = shipped.detector().with_second_opinion()
    for photo, data in slices.next_photos(learning.waiting):
        with suppress(PhotoError):
            values = np.asarray(detector.read(data)[1].features, _STORED).tobytes()
            columns = {"model_sha256": shipped.sha256, "values": values}
            Features.objects.update_or_create(columns, cooperative=learning.cooperative, photo=photo)
    return {} if learning.waiting else _finish(learning, _lessons(shipped.sha256))


def _lessons(model_sha256: str) -> list[Lesson]:
    photos = {photo.pk: photo for photo in teaching()}
    scenes = slices.scenes_of(list(photos))
    stored = Features.objects.filter(model_sha256=model_sha256, photo__in=photos).order_by("photo")
    return [
        Lesson(np.frombuffer(values, _STORED), _labels(photos[pk]), scenes[pk])
        for pk, values in stored.values_list("photo", "values")
    ]


def _labels(photo: Photo) -> frozenset[str]:
    return frozenset(photo.conditions or {photo.verdict} - {Verdict.CLEAR})


def _finish(learning: Learning, lessons: list[Lesson]) -> dict[str, Any]:
    outcome, cooperative = learn(lessons), learning.cooperative
    report = {
        "finding": outcome.finding,
        "reviews": [asdict(row) for row in outcome.reviews],
        "reference": [asdict(row) for row in outcome.reference],
    }
    if outcome.model is None:
        return {"report": report}
    with translation.override(cooperative.language):
        day = date_format(cooperative.today(), "SHORT_DATE_FORMAT")
        name = _("Learnt from %(number)d reviews, %(day)s") % {"number": len(lessons), "day": day}
    info = describe(Detector(outcome.model), len(outcome.model))
    with transaction.atomic():
        version = versions.store(cooperative, learning.user, name, info, ContentFile(outcome.model))
        version.report = report
        version.save(update_fields=["report"])
    return {"report": report, "version": version}
