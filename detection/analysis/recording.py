"""Recording what a model found, whether a worker ran it or a node did."""

import math
import re
from collections.abc import Sequence
from datetime import datetime
from typing import Any, NamedTuple
from uuid import UUID

from django.db import IntegrityError, transaction

from detection.analysis import queue
from detection.intake.ingest import find_repeat, plot_of, time_columns
from detection.models import Analysis, Photo
from detection.models.photos import SPOT_CHECKED_BELOW
from detection.registry.versions import model_with
from detection.totals import lock_plots, recount
from devices.activity import Shot, note_photos
from devices.models.nodes import Node
from farm.changes import mark_changed
from farm.models.cooperative import Cooperative
from farm.prepared import insert, update
from paddyrules.catalogue import CATALOGUE
from paddyrules.evidence import strength
from paddyrules.verdicts import Verdict
from paddyvision.results import Result

# The share of its threshold from which a score is worth a person's look.
NEAR_MISS = 0.75
_UNCHANGED = ("pk", "due_at", "attempts", "plot_id", "day", "reviewed_at")


class _Reader(NamedTuple):
    sha256: str
    trusted_from: dict[str, float] | None = None  # see ModelVersion
    takes_second_opinion: bool = False


def _reader(sha256: str) -> _Reader:
    """A node may still run a model that the server no longer has."""
    model = model_with(sha256)
    return _Reader(sha256, model.trusted_from, model.takes_second_opinion) if model else _Reader(sha256)


@transaction.atomic
def record(
    cooperative: Cooperative,
    model_sha256: str,
    found: Sequence[tuple[Photo, Result]],
    *,
    by_node: bool = False,
) -> int:
    """Results, totals and the word to alerts commit together. Returns how many photos were still ours."""
    model = _reader(model_sha256)
    lock_plots(photo.plot_id for photo, _ in found)
    ours = [(photo, result) for photo, result in found if _settle(photo, result, model)]
    again = [photo.pk for photo, _ in ours if photo.status == Photo.Status.ANALYSED]
    earlier = dict(Analysis.objects.filter(photo__in=again).values_list("photo", "evidence")) if again else {}
    Analysis.objects.bulk_create(
        [_analysis(photo, result, model, earlier.get(photo.pk, {}), by_node) for photo, result in ours],
        update_conflicts=True,
        unique_fields=["photo"],
        update_fields=[field.name for field in Analysis._meta.concrete_fields if not field.primary_key],
    )
    changed = recount([photo for photo, _ in ours])
    for photo, result in ours:
        if photo.plot_id and (result.conditions or earlier.get(photo.pk)):
            changed.add(photo.plot_id)
    mark_changed(cooperative, changed, can_wait=all(_is_first_of_two(photo, model) for photo, _ in ours))
    note_photos(
        [
            Shot(photo.node_id, photo.taken_at, photo.uuid, result.verdict != Verdict.UNUSABLE)
            for photo, result in ours
            if photo.node_id and photo.turn != queue.LAST_TURN
        ]
    )
    return len(ours)


def _is_first_of_two(photo: Photo, model: _Reader) -> bool:
    return model.takes_second_opinion and photo.has_pixels and photo.status == Photo.Status.PENDING


def _settle(photo: Photo, result: Result, model: _Reader) -> bool:
    """False if the lease was lost, or if a person changed the photo meanwhile. It is then done again."""
    width, height = result.size
    changes = {
        "status": Photo.Status.ANALYSED,
        "width": width,
        "height": height,
        "scene": result.scene,
        "invites_review": _invites_review(photo, result),
        **(queue.second_turn(photo, result.verdict) if _is_first_of_two(photo, model) else {"due_at": None}),
        **({} if photo.reviewed_at else Photo.answer_columns(result.verdict, result.conditions)),
    }
    return bool(update(Photo, {name: getattr(photo, name) for name in _UNCHANGED}, changes))


def _invites_review(photo: Photo, result: Result) -> bool:
    if result.verdict == Verdict.CLEAR:
        near = any(score >= NEAR_MISS * result.thresholds[name] for name, score in result.scores.items())
        return near or photo.sha256 < SPOT_CHECKED_BELOW
    return result.verdict != Verdict.UNUSABLE


def _analysis(
    photo: Photo, result: Result, model: _Reader, earlier: dict[str, Any], by_node: bool
) -> Analysis:
    conditions = [name for name in CATALOGUE if name in result.conditions]
    if photo.status == Photo.Status.ANALYSED and photo.turn == queue.LAST_TURN:
        evidence = {name: earlier[name] for name in conditions if name in earlier}
    else:
        trusted = result.thresholds if model.trusted_from is None else model.trusted_from
        evidence = {
            name: {
                "strength": strength(result.scores[name], trusted[name]),
                "lesions": sum(box.condition == name for box in result.boxes),
            }
            for name in conditions
            if model.trusted_from is None or result.scores[name] >= trusted.get(name, math.inf)
        }
    return Analysis(
        cooperative_id=photo.cooperative_id,
        photo=photo,
        model_sha256=model.sha256,
        verdict=str(result.verdict),
        conditions=conditions,
        scores=result.scores,
        second_opinion=result.second_opinion,
        by_node=by_node,
        likeliest=result.likeliest,
        unusable_because=result.reason or "",
        boxes=[box.as_json() for box in result.boxes],
        evidence=evidence,
        texture=result.texture or None,
    )


def store_result(
    node: Node, uuid: UUID, taken_at: datetime, result: dict[str, Any], *, sha256: str, model_sha256: str
) -> tuple[Photo, bool]:
    """A photo with no pixels, from a node in data-saver mode. Raises Conflict, or ValueError if malformed."""
    if not all(re.fullmatch("[0-9a-f]{64}", checksum) for checksum in (sha256, model_sha256)):
        raise ValueError("A checksum is 64 hexadecimal digits in lower case.")
    found = Result.from_json(result)
    if known := find_repeat(uuid, sha256, node):
        return known, False
    photo = Photo(
        cooperative=node.cooperative,
        uuid=uuid,
        source=Photo.Source.NODE,
        plot=plot_of(node, taken_at),
        node=node,
        sha256=sha256,
        **time_columns(node.cooperative, taken_at),
    )
    try:
        with transaction.atomic():
            insert(photo)
            record(node.cooperative, model_sha256, [(photo, found)], by_node=True)
    except IntegrityError:
        if known := find_repeat(uuid, sha256, node):
            return known, False
        raise
    photo.refresh_from_db()
    return photo, True
