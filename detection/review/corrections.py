"""What a person changes about a photo. Totals follow in the same transaction, and alerts right after."""

from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy
from datetime import datetime
from typing import Any

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext_noop

from detection.intake.ingest import time_columns
from detection.models import Photo, Review
from detection.totals import lock_plots, recount
from farm.changes import log, mark_changed
from farm.models.land import Plot
from farm.models.people import Member, Right
from paddyrules.catalogue import CATALOGUE
from paddyrules.verdicts import Verdict


@contextmanager
def _changing(photo: Photo, new_plot: Plot | None = None) -> Iterator[Photo]:
    """Yields the photo as it now stands, and saves it afterwards."""
    with transaction.atomic():
        lock_plots([photo.plot_id, new_plot.pk if new_plot else None])
        current = Photo.objects.select_for_update().get(pk=photo.pk)
        before = copy(current)
        yield current
        current.save()
        recount([before, current])
        mark_changed(current.cooperative, filter(None, [before.plot_id, current.plot_id]))
    photo.refresh_from_db()


def _answer(photo: Photo, verdict: str, conditions: list[str]) -> None:
    vars(photo).update(Photo.answer_columns(verdict, conditions))


def save_review(
    photo: Photo,
    member: Member,
    verdict: str,
    conditions: list[str] | None = None,
    boxes: list[dict[str, Any]] | None = None,
    boxes_checked: bool = False,
) -> None:
    """Without `boxes`, the model's boxes of the confirmed conditions stay."""
    suspected = verdict == Verdict.SUSPECTED
    conditions = [name for name in CATALOGUE if suspected and name in (conditions or ())]
    if suspected and not conditions:
        raise ValueError("A suspected photo needs a condition.")
    with _changing(photo) as current:
        analysis = getattr(current, "analysis", None)
        drawn = boxes if boxes is not None else analysis.boxes if analysis else []
        Review.objects.update_or_create(
            photo=current,
            defaults={
                "cooperative": member.cooperative,
                "user": member.user,
                "verdict": verdict,
                "conditions": conditions,
                "boxes": [
                    {"condition": box["condition"], "confidence": None, "box": box["box"]}
                    for box in drawn
                    if box["condition"] in conditions
                ],
                "boxes_checked": boxes_checked,
                "model_verdict": analysis.verdict if analysis else "",
                "model_conditions": analysis.conditions if analysis else [],
            },
        )
        _answer(current, verdict, conditions)
        current.reviewed_at = timezone.now()


def withdraw_review(photo: Photo, member: Member) -> None:
    """The model's answer counts again."""
    with _changing(photo) as current:
        if Review.objects.filter(photo=current).delete()[0]:
            log(member, gettext_noop("Withdrew the review of photo %(photo)s"), photo=current)
        analysis = getattr(current, "analysis", None)
        _answer(current, analysis.verdict if analysis else "", analysis.conditions if analysis else [])
        current.reviewed_at = None


def may_correct(photo: Photo, member: Member) -> bool:
    """A reviewed photo can open an outbreak by itself, so only a manager may move one."""
    own = photo.user_id == member.user_id and not photo.reviewed_at
    return member.may(Right.SCOUT if own else Right.MANAGE)


def correct(photo: Photo, member: Member, *, plot: Plot, taken_at: datetime | None = None) -> None:
    """Moves a photo to the plot, and perhaps the time, at which it was really taken."""
    with _changing(photo, plot) as current:
        current.plot = plot
        if taken_at:
            vars(current).update(time_columns(member.cooperative, taken_at))
        log(
            member,
            gettext_noop("Placed photo %(photo)s on plot %(plot)s, on %(day)s"),
            photo=current,
            plot=plot,
            day=current.day,
        )
