"""Setting a model beside the active one, with the cooperative's reviews as the truth.

A model that brings no calibration is calibrated on the same answers.
"""

from contextlib import suppress
from typing import Any

from django.db import transaction

from detection.models import Comparison, ModelVersion
from detection.registry import slices
from detection.registry.versions import active_model, model_for
from farm.background.wakeups import wake
from farm.models.cooperative import Cooperative
from paddyrules.verdicts import Verdict
from paddyvision.decoding import PhotoError
from paddyvision.labels import OTHER
from paddyvision.learning.judging import Case, Row, judge
from paddyvision.learning.thresholds import for_boxes

JOB = "photos.compare"
MOST_PHOTOS = 500
SIDES = ("baseline", "candidate")


@transaction.atomic
def start(cooperative: Cooperative, candidate: ModelVersion | None) -> None:
    Comparison.objects.filter(candidate=candidate).delete()
    waiting = list(slices.reviewed().values_list("pk", flat=True)[:MOST_PHOTOS])
    baseline = active_model(cooperative).version
    Comparison.objects.create(
        cooperative=cooperative, candidate=candidate, baseline=baseline, waiting=waiting
    )
    wake(JOB)


def advance() -> None:
    slices.advance(Comparison, JOB, _compare_some, {"failed": True})


def _compare_some(comparison: Comparison) -> dict[str, Any]:
    detectors = [model_for(getattr(comparison, side)).detector().with_second_opinion() for side in SIDES]
    for photo, data in slices.next_photos(comparison.waiting):
        with suppress(PhotoError):
            before, after = (detector.detect(data) for detector in detectors)
            truth = photo.conditions or [photo.verdict]
            scores = {name: after.scores[name] for name in after.scores if name != OTHER}
            comparison.answers.append(
                {"photo": photo.pk, "truth": truth, "baseline": before.answer, "candidate": after.answer}
                | {"scores": scores if after.verdict.usable else dict.fromkeys(scores, 0)}
            )
    if not comparison.waiting and comparison.candidate and comparison.candidate.classes:
        usable = [
            each for each in comparison.answers if "scores" in each and Verdict.UNUSABLE not in each["truth"]
        ]
        truths = [set(each["truth"]) - {Verdict.CLEAR} for each in usable]
        version = ModelVersion.objects.filter(comparisons=comparison)
        version.update(calibration=for_boxes([each["scores"] for each in usable], truths))
    return {"answers": comparison.answers}


def score(answers: list[dict[str, Any]]) -> list[Row]:
    scenes = slices.scenes_of([answer["photo"] for answer in answers])
    return judge(
        [
            Case(scenes.get(each["photo"]), each["truth"], each["baseline"], each["candidate"])
            for each in answers
        ]
    )
