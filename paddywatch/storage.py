import os
from pathlib import Path
from typing import Any

from django.core.files import File
from django.core.files.base import ContentFile
from django.core.files.storage import FileSystemStorage


def _sync(path: Path | str) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


class SyncedStorage(FileSystemStorage):
    """A folder whose files are on the disk, not in its cache, by the time `save` or `put` returns."""

    def _save(self, name: str, content: File[Any]) -> str:
        new_folders = [folder for folder in Path(self.path(name)).parents if not folder.exists()]
        name = super()._save(name, content)  # type: ignore[misc]
        path = Path(self.path(name))
        _sync(path)
        for entry in (path, *new_folders):
            _sync(entry.parent)
        return name

    def put(self, name: str, data: bytes) -> None:
        """For a new name of our own making, which needs none of the checks that make `save` slow."""
        path = f"{self.location}/{name}"
        try:
            descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o644)
        except FileNotFoundError:  # the first of its folder
            self._save(name, ContentFile(data))
            return
        try:
            rest = memoryview(data)
            while rest:
                rest = rest[os.write(descriptor, rest) :]
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
        _sync(path.rpartition("/")[0])
