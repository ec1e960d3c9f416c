"""Files and a database that survive a power cut."""

import json
import os
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec

SCHEMA = """
CREATE TABLE IF NOT EXISTS facts (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS boots (
    seq INTEGER PRIMARY KEY, id TEXT UNIQUE NOT NULL, started REAL, uptime REAL NOT NULL
);
CREATE TABLE IF NOT EXISTS photos (
    uuid TEXT PRIMARY KEY, boot INTEGER NOT NULL, uptime REAL NOT NULL, sha256 TEXT NOT NULL,
    size INTEGER NOT NULL, verdict TEXT, result TEXT, model TEXT, plot INTEGER,
    sample INTEGER NOT NULL, test INTEGER NOT NULL,
    state TEXT NOT NULL DEFAULT 'waiting', attempts INTEGER NOT NULL DEFAULT 0,
    offered INTEGER NOT NULL DEFAULT 0
);
CREATE TABLE IF NOT EXISTS texts (
    id TEXT PRIMARY KEY, kind TEXT NOT NULL, key TEXT NOT NULL, phone TEXT NOT NULL, body TEXT NOT NULL,
    about TEXT NOT NULL, boot INTEGER NOT NULL, uptime REAL NOT NULL,
    outcome TEXT NOT NULL, permanent INTEGER NOT NULL DEFAULT 0, detail TEXT NOT NULL DEFAULT '',
    attempts INTEGER NOT NULL DEFAULT 1, reported INTEGER NOT NULL DEFAULT 0,
    UNIQUE (key, phone)
);
CREATE TABLE IF NOT EXISTS parts (
    phone TEXT NOT NULL, reference INTEGER NOT NULL, total INTEGER NOT NULL, position INTEGER NOT NULL,
    body TEXT NOT NULL, boot INTEGER NOT NULL, uptime REAL NOT NULL,
    PRIMARY KEY (phone, reference, total, position)
);
CREATE TABLE IF NOT EXISTS inbox (
    uuid TEXT PRIMARY KEY, phone TEXT NOT NULL, body TEXT NOT NULL, sent_at TEXT, reply TEXT NOT NULL,
    boot INTEGER NOT NULL, uptime REAL NOT NULL, reported INTEGER NOT NULL DEFAULT 0
);
"""


def write_durably(path: Path, chunks: Iterable[bytes]) -> None:
    """After a power cut the file is either whole or as it was before. Only its owner can read it."""
    partial = path.with_name(path.name + ".part")
    try:
        with os.fdopen(os.open(partial, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "wb") as file:
            file.writelines(chunks)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
    folder = os.open(path.parent, os.O_RDONLY)
    try:
        os.fsync(folder)
    finally:
        os.close(folder)


class Store:
    """The node's memory. Each statement outside `transaction` is on the card when it returns."""

    def __init__(self, folder: Path) -> None:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.folder = folder
        path = folder / "node.sqlite3"
        path.touch(mode=0o600)
        self._db = sqlite3.connect(path, isolation_level=None, timeout=30)
        self._db.row_factory = sqlite3.Row
        # secure_delete, because an expired farmers' list must not linger in free pages.
        self._db.executescript(
            f"PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA secure_delete=ON; {SCHEMA}"
        )

    def close(self) -> None:
        self._db.close()

    def run(self, sql: str, *values: object) -> sqlite3.Cursor:
        return self._db.execute(sql, values)

    def rows(self, sql: str, *values: object) -> list[sqlite3.Row]:
        return self.run(sql, *values).fetchall()

    def value(self, sql: str, *values: object) -> Any:
        rows = self.rows(sql, *values)
        return rows[0][0] if rows else None

    @contextmanager
    def transaction(self) -> Iterator[None]:
        self._db.execute("BEGIN IMMEDIATE")
        with self._db:
            yield

    def get(self, name: str, default: Any = None) -> Any:
        value = self.value("SELECT value FROM facts WHERE name = ?", name)
        return default if value is None else json.loads(value)

    def put(self, name: str, value: object) -> None:
        # Most heartbeats change nothing, and each write wears the card.
        text = msgspec.json.encode(value).decode()
        if self.value("SELECT value FROM facts WHERE name = ?", name) != text:
            self.run("INSERT OR REPLACE INTO facts VALUES (?, ?)", name, text)

    def count(self, name: str) -> None:
        self.put(name, self.get(name, 0) + 1)
