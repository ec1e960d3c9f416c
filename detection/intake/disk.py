"""Uploads stop while there is still room for the database, so that alerts and logins keep working."""

import shutil

from django.conf import settings


class DiskFull(Exception):
    """Nothing was stored. The sender keeps its photo and tries again."""


def free_bytes() -> int:
    """On the fuller of the two disks, where the photo folder has one of its own."""
    folders = [folder for folder in (settings.DATA_DIR, settings.MEDIA_ROOT) if folder.exists()]
    return min(shutil.disk_usage(folder).free for folder in folders)


def nearly_full() -> bool:
    return free_bytes() < settings.MIN_FREE_BYTES
