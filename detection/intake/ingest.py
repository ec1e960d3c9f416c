"""Taking a photo in: checked, synced to storage and recorded, exactly once."""

import errno
import hashlib
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from secrets import token_hex
from typing import Any
from uuid import UUID

from django.core.files.storage import default_storage
from django.db import IntegrityError, transaction
from django.db.models import QuerySet
from django.utils import timezone

from detection.analysis import queue
from detection.intake import disk
from detection.models import Photo
from devices.models.nodes import Node
from devices.placements import plot_at
from farm.background import clock
from farm.models.cooperative import Cooperative
from farm.models.land import Plot
from farm.models.people import User
from farm.prepared import insert, prepared
from paddyrules.evidence import CLOCK_SLACK
from paddyvision.decoding import inspect

# Clocks that have lost the time start from 1970, 1980 or 2000.
EARLIEST = datetime(2005, 1, 1, tzinfo=UTC)


class Conflict(Exception):
    """The UUID already names other bytes, or another node's photo."""


def store_photo(
    *,
    cooperative: Cooperative,
    uuid: UUID,
    data: bytes,
    taken_at: datetime,
    source: Photo.Source,
    plot: Plot | None,
    node: Node | None = None,
    user: User | None = None,
    position: tuple[float, float] | None = None,
    name: str = "",
    is_drawing: bool = False,
    is_test: bool = False,
    along: Callable[[], object] = lambda: None,
) -> tuple[Photo, bool]:
    """Returns the photo and whether it is new. After PhotoError, Conflict or DiskFull nothing is kept.

    What `along` writes shares a new photo's commit, and so its wait for the disk.
    """
    extension = inspect(data).extension
    sha256 = hashlib.sha256(data).hexdigest()
    if known := find_repeat(uuid, sha256, node):
        return _with_pixels(known, data, extension), False

    longitude, latitude = position or (None, None)
    photo = Photo(
        cooperative=cooperative,
        uuid=uuid,
        source=source,
        plot=plot,
        node=node,
        user=user,
        longitude=longitude,
        latitude=latitude,
        name="".join(filter(str.isprintable, name))[:200],
        sha256=sha256,
        is_drawing=is_drawing,
        is_test=is_test,
        **time_columns(cooperative, taken_at),
    )
    photo.turn = queue.next_turn(photo)
    # The file goes first: a crash in between leaves a stray file, never a row without its pixels.
    photo.image = stored = _save_file(photo, data, extension)
    try:
        with transaction.atomic():
            insert(photo)
            along()
    except IntegrityError:
        default_storage.delete(stored)
        if known := find_repeat(uuid, sha256, node):  # a retry overtook its first attempt
            return _with_pixels(known, data, extension), False
        raise
    queue.announce(photo)
    return photo, True


@prepared
def _named(uuid: UUID) -> QuerySet[Photo]:
    return Photo.objects.filter(uuid=uuid)


def find_repeat(uuid: UUID, sha256: str, node: Node | None) -> Photo | None:
    if not (found := _named(uuid)):
        return None
    [photo] = found
    if (photo.sha256, photo.node_id) != (sha256, node and node.pk):
        raise Conflict
    return photo


def is_possible(taken_at: datetime) -> bool:
    if taken_at <= timezone.now() + CLOCK_SLACK:
        return taken_at >= EARLIEST
    # It may be the server's clock that is wrong.
    return (seen := clock.read()).is_wrong and taken_at <= seen.latest + CLOCK_SLACK


def plot_of(node: Node, taken_at: datetime) -> Plot | None:
    return plot_at(node, taken_at.astimezone(UTC) if is_possible(taken_at) else timezone.now())


def time_columns(cooperative: Cooperative, taken_at: datetime) -> dict[str, Any]:
    """A wrong clock loses no photo, but the photo counts for nothing until a manager gives it a time."""
    now = timezone.now()
    if is_possible(taken_at):
        taken_at = taken_at.astimezone(UTC)  # PostgreSQL refuses an offset of 16 hours or more
        return {"taken_at": taken_at, "day": cooperative.day_of(taken_at), "impossible_time": ""}
    claimed = taken_at.isoformat(timespec="seconds")
    return {"taken_at": now, "day": cooperative.day_of(now), "impossible_time": claimed}


def _save_file(photo: Photo, data: bytes, extension: str) -> str:
    if disk.nearly_full():
        raise disk.DiskFull
    # A name of its own for every attempt, so that the loser of a race cannot delete the winner's file.
    # detection.strays reads the UUID at its start.
    folder = f"photos/{photo.cooperative_id}/{timezone.now():%Y/%m/%d}"
    name = f"{folder}/{photo.uuid.hex}-{token_hex(6)}.{extension}"
    try:
        default_storage.put(name, data)  # type: ignore[attr-defined]
    except OSError as error:
        with suppress(OSError):
            default_storage.delete(name)
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise disk.DiskFull from error
        raise
    return name


def _with_pixels(photo: Photo, data: bytes, extension: str) -> Photo:
    """A node in data-saver mode reports the result first, and the file may follow for a second opinion."""
    if not photo.has_pixels and photo.pixels_dropped_at is None:
        stored = _save_file(photo, data, extension)
        queued = queue.second_turn(photo, photo.verdict)
        if Photo.objects.filter(pk=photo.pk, image="").update(image=stored, **queued):
            vars(photo).update(queued, image=stored)
            queue.announce(photo)
        else:
            default_storage.delete(stored)
    return photo
