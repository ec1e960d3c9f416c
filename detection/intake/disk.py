"""Uploads stop while there is still room for the database, so that alerts and logins keep working."""

import os
import shutil
from pathlib import Path

from django.conf import settings
from django.db import connection

# Enough to record every text in flight, many times over.
RECORDS_BYTES = 4 * 2**20


class DiskFull(Exception):
    """Nothing was stored. The sender keeps its photo and tries again."""


def free_bytes() -> int:
    """On the fuller of the two disks, where the photo folder has one of its own."""
    free = shutil.disk_usage(settings.DATA_DIR).free
    try:
        return min(free, shutil.disk_usage(settings.MEDIA_ROOT).free)
    except FileNotFoundError:
        return free


def nearly_full() -> bool:
    return free_bytes() < settings.MIN_FREE_BYTES


def full() -> bool:
    """Whether the database may be unable to record what happens next. Something else took the reserve."""
    if connection.vendor != "sqlite":
        return False
    folder = Path(connection.settings_dict["NAME"]).parent
    return shutil.disk_usage(folder).free < RECORDS_BYTES or not os.access(folder, os.W_OK)
