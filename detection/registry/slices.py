"""Long jobs on the photo workers, done a second at a time so that new photos get their turn."""

import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import timedelta
from typing import Any, TypeVar

from django.utils import timezone

from detection import pictures
from detection.analysis.worker import watchdog
from detection.models import Comparison, Learning, Photo
from detection.models.photos import PhotoQuerySet
from farm.access import across_cooperatives, working_for
from farm.background.leases import claim, held
from farm.background.wakeups import wake
from paddyvision.decoding import PhotoError
from paddyvision.scenes import scene_numbers

LEASE = timedelta(seconds=120)
SLICE_SECONDS = 1
MAX_ATTEMPTS = 3
Work = TypeVar("Work", Comparison, Learning)


def reviewed() -> PhotoQuerySet:
    """The latest first."""
    return Photo.objects.with_pixels().reviewed().filter(is_repeat=False)


def advance(
    kind: type[Work], job: str, step: Callable[[Work], dict[str, Any]], failure: dict[str, Any]
) -> None:
    """Does one slice of one row, and asks to be woken for the next. `step` gives the columns that changed."""
    with across_cooperatives("one queue serves all"):
        row = claim(kind.objects.order_by("due_at"), LEASE)
    if row is None:
        return
    with working_for(row.cooperative):
        if row.attempts > MAX_ATTEMPTS:
            held(row).update(due_at=None, **failure)
            return
        with watchdog(LEASE):
            changes = step(row)
        held(row).update(
            waiting=row.waiting, attempts=0, due_at=timezone.now() if row.waiting else None, **changes
        )
    wake(job)


def next_photos(waiting: list[int]) -> Iterator[tuple[Photo, bytes]]:
    """Takes from `waiting` for one slice, passing over a photo that has lost its review or its file."""
    deadline = time.monotonic() + SLICE_SECONDS
    while waiting and time.monotonic() < deadline:
        if photo := reviewed().filter(pk=waiting.pop()).first():
            with suppress(PhotoError):
                yield photo, pictures.original(photo)


def scenes_of(photo_ids: list[int]) -> dict[int, tuple[str, int]]:
    """All that one camera sees is one scene, however the wind and the season change it."""
    rows = Photo.objects.filter(pk__in=photo_ids).values_list("pk", "node", "scene", "sha256")
    numbers = scene_numbers([scene or sha256[:16] for _, _, scene, sha256 in rows])
    return {
        pk: ("node", node) if node else ("look", n) for (pk, node, *_), n in zip(rows, numbers, strict=True)
    }
