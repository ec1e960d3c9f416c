"""A backup: one tar file with a SQLite copy of the database, every stored file, the key and the settings."""

import io
import json
import os
import shutil
import tarfile
import tempfile
import time
from collections.abc import Callable, Iterable
from datetime import UTC, datetime
from pathlib import Path
from typing import IO, NamedTuple

from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage
from django.db import DEFAULT_DB_ALIAS, connections, models

from farm.access import across_cooperatives
from paddywatch.backups import aftermath, databases
from paddywatch.datafolder import KEY_FILE, SETTINGS_FILE

FORMAT = 1
MANIFEST = "manifest.json"
DATABASE = "database.sqlite3"
FILES = "files/"
# Restored, these would point the copy at the original's database, broker and bucket.
LOCATIONS = ("DATABASE_URL", "REDIS_URL", "S3_", "AWS_")

Progress = Callable[[list[str]], Iterable[str]]


class BackupError(Exception):
    pass


class Outcome(NamedTuple):
    files: int
    missing: list[str]


@across_cooperatives("a backup holds all")
def _stored_names(alias: str) -> list[str]:
    names: set[str] = set()
    for model in databases.site_models():
        for field in model._meta.fields:
            if isinstance(field, models.FileField):
                names.update(model._default_manager.using(alias).values_list(field.name, flat=True))
    return sorted(filter(None, names))


def _add(archive: tarfile.TarFile, name: str, content: bytes) -> None:
    entry = tarfile.TarInfo(name)
    entry.size, entry.mode, entry.mtime = len(content), 0o600, int(time.time())
    archive.addfile(entry, io.BytesIO(content))


def _keep_room(folder: str) -> None:
    if shutil.disk_usage(folder).free < settings.MIN_FREE_BYTES:
        raise BackupError("Too little space is left there, and the site may need it. Choose another disk.")


def back_up(target: Path, progress: Progress = iter) -> Outcome:
    """The database is copied first. Files never change once stored, so each that it names is still right."""
    if target.exists():
        raise BackupError(f"{target} exists already. Choose another name.")
    if not os.access(target.parent, os.W_OK):
        raise BackupError(f"The folder {target.parent} does not exist, or this user may not write to it.")
    if not databases.holds_a_site():
        raise BackupError(f"There is no site in {settings.DATA_DIR}. Is PADDYWATCH_DATA set?")
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".paddywatch-backup-") as folder:
        database, draft = Path(folder, DATABASE), Path(folder, "draft.tar")
        _keep_room(folder)
        databases.snapshot(database)
        with databases.opened(databases.sqlite_file(database)) as alias:
            names = _stored_names(alias)
        missing = []
        with draft.open("wb") as stream:
            with tarfile.open(fileobj=stream, mode="w") as archive:
                for name in progress(names):
                    _keep_room(folder)
                    try:
                        with default_storage.open(name) as stored:
                            _add(archive, FILES + name, stored.read())
                    except FileNotFoundError:
                        missing.append(name)
                archive.add(database, DATABASE)
                _add(archive, KEY_FILE, settings.SECRET_KEY.encode())
                if (path := settings.DATA_DIR / SETTINGS_FILE).exists():
                    _add(archive, SETTINGS_FILE, path.read_bytes())
                # Last, so that a backup which was cut short has none.
                _add(archive, MANIFEST, json.dumps({"format": FORMAT, "missing": missing}).encode())
            stream.flush()
            os.fsync(stream.fileno())
        draft.chmod(0o600)
        draft.rename(target)
    return Outcome(len(names) - len(missing), missing)


def _member(archive: tarfile.TarFile, name: str) -> IO[bytes]:
    stream = archive.extractfile(name)
    if stream is None:
        raise KeyError(name)
    return stream


def _restore_settings(archive: tarfile.TarFile) -> None:
    (settings.DATA_DIR / KEY_FILE).touch(0o600)
    (settings.DATA_DIR / KEY_FILE).write_bytes(_member(archive, KEY_FILE).read())
    path = settings.DATA_DIR / SETTINGS_FILE
    if SETTINGS_FILE in archive.getnames() and not path.exists():
        lines = _member(archive, SETTINGS_FILE).read().decode().splitlines(keepends=True)
        path.touch(0o600)
        path.write_text("".join(x for x in lines if not x.removeprefix("export ").startswith(LOCATIONS)))


def _restore(archive: tarfile.TarFile, database: Path, progress: Progress) -> Outcome:
    manifest = json.load(_member(archive, MANIFEST))
    with database.open("wb") as copy:
        shutil.copyfileobj(_member(archive, DATABASE), copy)
    with databases.opened(databases.sqlite_file(database)) as alias:
        if manifest["format"] > FORMAT or databases.is_from_later_release(alias):
            raise BackupError("A later release of PaddyWatch made this backup. Upgrade first.")
        databases.migrate(alias)
        # The database's file was last written when it was copied, which may be hours before the backup ended.
        aftermath.hold_back(alias, datetime.fromtimestamp(archive.getmember(DATABASE).mtime, UTC))
        entries = {entry.name: entry for entry in archive.getmembers() if entry.name.startswith(FILES)}
        for name in progress(list(entries)):
            default_storage.delete(name.removeprefix(FILES))  # what a restore that failed left behind
            default_storage.save(name.removeprefix(FILES), File(archive.extractfile(entries[name])))
        _restore_settings(archive)
        # Last, so that until everything is in place the folder holds no site, and restore can run again.
        databases.copy_rows(alias, DEFAULT_DB_ALIAS)
    connections.close_all()
    return Outcome(len(entries), manifest["missing"])


def restore(source: Path, progress: Progress = iter) -> Outcome:
    """Into a database that is migrated and holds no site."""
    try:
        with tarfile.open(source) as archive, tempfile.TemporaryDirectory(dir=settings.DATA_DIR) as folder:
            return _restore(archive, Path(folder, DATABASE), progress)
    except (tarfile.TarError, EOFError, KeyError) as error:
        raise BackupError(f"{source} is cut short, or is not a PaddyWatch backup.") from error
