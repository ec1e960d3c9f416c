"""A backup: one tar file with a SQLite copy of the database, every stored file, the key and the settings."""

import io
import json
import os
import shutil
import tarfile
import tempfile
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from datetime import UTC, datetime
from pathlib import Path
from typing import IO, NamedTuple, TypeVar

from django.conf import settings
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import DEFAULT_DB_ALIAS, connections, models

from farm.access import across_cooperatives
from paddywatch.backups import aftermath, databases, migrating
from paddywatch.backups.progress import bar
from paddywatch.datafolder import KEY_FILE, SETTINGS_FILE

FORMAT = 1
MANIFEST = "manifest.json"
DATABASE = "database.sqlite3"
FILES = "files/"
# Restored, these would point the copy at the original's database, broker and bucket.
LOCATIONS = ("DATABASE_URL", "REDIS_URL", "S3_", "AWS_")
# A bucket's answers, and a disk's syncs, are mostly waiting.
THREADS = 8
Given = TypeVar("Given")
Answer = TypeVar("Answer")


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
                names.update(
                    model._default_manager.using(alias)
                    .order_by()
                    .values_list(field.name, flat=True)
                    .iterator()
                )
    return sorted(filter(None, names))


def _add(archive: tarfile.TarFile, name: str, content: bytes) -> None:
    entry = tarfile.TarInfo(name)
    entry.size, entry.mode, entry.mtime = len(content), 0o600, int(time.time())
    archive.addfile(entry, io.BytesIO(content))
    _forget(archive)


def _forget(archive: tarfile.TarFile) -> None:
    """It keeps a note of every entry, which for a million photos is a gigabyte."""
    vars(archive)["members"].clear()


def _several_at_once(work: Callable[[Given], Answer], things: Iterable[Given]) -> Iterator[Answer]:
    """In order. Unlike a pool's own `map`, it holds only a few in memory."""
    with ThreadPoolExecutor(THREADS) as pool:
        waiting: deque[Future[Answer]] = deque()
        for thing in things:
            waiting.append(pool.submit(work, thing))
            if len(waiting) > THREADS:
                yield waiting.popleft().result()
        yield from (future.result() for future in waiting)


def _read(name: str) -> bytes | None:
    try:
        with default_storage.open(name) as stored:
            return stored.read()
    except FileNotFoundError:
        return None


def _keep_room(folder: str) -> None:
    if shutil.disk_usage(folder).free < settings.MIN_FREE_BYTES:
        raise BackupError("Too little space is left there, and the site may need it. Choose another disk.")


def back_up(target: Path) -> Outcome:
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
        with databases.opened(databases.sqlite_file(database)) as alias:
            databases.copy(DEFAULT_DB_ALIAS, alias)
            names = _stored_names(alias)
        missing = []
        with draft.open("wb") as stream:
            with (
                tarfile.open(fileobj=stream, mode="w") as archive,
                bar("Copying files", len(names), " files") as shown,
            ):
                for name, content in zip(names, _several_at_once(_read, names), strict=True):
                    _keep_room(folder)
                    if content is None:
                        missing.append(name)
                    else:
                        _add(archive, FILES + name, content)
                    shown.update()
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


def _entries(archive: tarfile.TarFile) -> Iterator[tarfile.TarInfo]:
    while entry := archive.next():
        _forget(archive)
        yield entry


def _content(archive: tarfile.TarFile, entry: tarfile.TarInfo) -> IO[bytes]:
    if not entry.isfile() or (stream := archive.extractfile(entry)) is None:
        raise KeyError(entry.name)
    return stream


def _unpack_all_but_files(source: Path, folder: Path) -> int:
    """Returns how many files there are. Each thing keeps the time at which it was written."""
    files = 0
    with tarfile.open(source) as archive, bar("Reading the backup", None, " files") as shown:
        for entry in _entries(archive):
            if entry.name.startswith(FILES):
                files += 1
                shown.update()
            elif entry.name in (MANIFEST, DATABASE, KEY_FILE, SETTINGS_FILE):
                with (folder / entry.name).open("wb") as copy:
                    shutil.copyfileobj(_content(archive, entry), copy, 2**20)
                os.utime(folder / entry.name, (entry.mtime, entry.mtime))
    if not all((folder / name).exists() for name in (MANIFEST, DATABASE, KEY_FILE)):
        raise EOFError
    return files


def _store(name: str, content: bytes) -> None:
    default_storage.delete(name)  # what a restore that failed left behind
    default_storage.save(name, ContentFile(content))


def _restore_files(source: Path, total: int) -> None:
    with tarfile.open(source) as archive, bar("Restoring files", total, " files") as shown:
        files = (
            (entry.name.removeprefix(FILES), _content(archive, entry).read())
            for entry in _entries(archive)
            if entry.name.startswith(FILES)
        )
        for _stored in _several_at_once(lambda file: _store(*file), files):
            shown.update()


def _restore_settings(folder: Path) -> None:
    (settings.DATA_DIR / KEY_FILE).touch(0o600)
    (settings.DATA_DIR / KEY_FILE).write_bytes((folder / KEY_FILE).read_bytes())
    path = settings.DATA_DIR / SETTINGS_FILE
    if (folder / SETTINGS_FILE).exists() and not path.exists():
        lines = (folder / SETTINGS_FILE).read_bytes().decode().splitlines(keepends=True)
        path.touch(0o600)
        path.write_text("".join(x for x in lines if not x.removeprefix("export ").startswith(LOCATIONS)))


def _restore(source: Path, folder: Path) -> Outcome:
    files = _unpack_all_but_files(source, folder)
    manifest = json.loads((folder / MANIFEST).read_bytes())
    # The database's file was last written when it was copied, which may be hours before the backup ended.
    backup_at = datetime.fromtimestamp((folder / DATABASE).stat().st_mtime, UTC)
    with databases.opened(databases.sqlite_file(folder / DATABASE)) as alias:
        if manifest["format"] <= FORMAT and not databases.is_sound(alias):
            raise BackupError(f"The database in {source} is damaged. Use another backup.")
        if manifest["format"] > FORMAT or migrating.is_from_later_release(alias):
            raise BackupError("A later release of PaddyWatch made this backup. Upgrade first.")
        migrating.migrate(alias)
        aftermath.hold_back(alias, backup_at)
        _restore_files(source, files)
        _restore_settings(folder)
        # Last, so that until everything is in place the folder holds no site, and restore can run again.
        databases.copy(alias, DEFAULT_DB_ALIAS)
    connections.close_all()
    return Outcome(files, manifest["missing"])


def restore(source: Path) -> Outcome:
    """Into a database that holds no site."""
    try:
        with tempfile.TemporaryDirectory(dir=settings.DATA_DIR) as folder:
            return _restore(source, Path(folder))
    except (tarfile.TarError, EOFError, KeyError) as error:
        raise BackupError(f"{source} is cut short, or is not a PaddyWatch backup.") from error
