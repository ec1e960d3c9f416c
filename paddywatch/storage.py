import os
from pathlib import Path
from typing import Any

from django.core.files import File
from django.core.files.storage import FileSystemStorage


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


class SyncedStorage(FileSystemStorage):
    """A folder whose files are on the disk, not in its cache, by the time `save` returns."""

    def _save(self, name: str, content: File[Any]) -> str:
        new_folders = [folder for folder in Path(self.path(name)).parents if not folder.exists()]
        name = super()._save(name, content)  # type: ignore[misc]
        path = Path(self.path(name))
        _sync(path)
        for entry in (path, *new_folders):
            _sync(entry.parent)
        return name
