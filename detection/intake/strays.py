"""Removing the files that a crash left between saving an upload and recording it."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from uuid import UUID

from django.core.files.storage import default_storage

from detection.models import Photo
from farm.models.cooperative import Cooperative

RECENT_FOLDERS = 7
_BATCH = 500


def sweep(cooperative: Cooperative) -> None:
    """Deletes a file only once its photo has been sent again and is stored under another name.

    That no row names a file is too little: to a restored database, every newer photo looks like that.
    """
    for folder in islice(_newest_first(f"photos/{cooperative.pk}", depth=3), RECENT_FOLDERS):
        attempts: dict[UUID, set[str]] = defaultdict(set)
        for name in default_storage.listdir(folder)[1]:
            with suppress(ValueError):  # not a name of ours
                attempts[UUID(name[:32])].add(f"{folder}/{name}")
        uuids = iter(attempts)
        while batch := list(islice(uuids, _BATCH)):
            for uuid, kept in Photo.objects.with_pixels().filter(uuid__in=batch).values_list("uuid", "image"):
                for stray in attempts[uuid] - {kept}:
                    default_storage.delete(stray)


def _newest_first(folder: str, depth: int) -> Iterator[str]:
    """The folders of days, under those of years and months."""
    if depth == 0:
        yield folder
        return
    with suppress(FileNotFoundError):
        for name in sorted(default_storage.listdir(folder)[0], reverse=True):
            yield from _newest_first(f"{folder}/{name}", depth - 1)
