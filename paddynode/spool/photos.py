"""Photos waiting for the server, and the rule for what goes when there is no more room."""

import hashlib
import json
import logging
import shutil
from dataclasses import dataclass
from functools import cache
from typing import Any

from paddynode.clock import Clock, Stamp
from paddynode.disk import Store, write_durably
from paddyrules.protocol.settings import KEEP_FREE_MEGABYTES

log = logging.getLogger(__name__)

KEEP_FREE_BYTES = KEEP_FREE_MEGABYTES * 10**6
# Results of delivered photos are kept for the offline evidence rule, whose window is shorter than this.
REMEMBER_SECONDS = 14 * 86400

# The pictures that matter least come first. Within each kind, the oldest goes.
DROP_ORDER = """
    CASE WHEN state = 'refused' THEN 0 WHEN verdict = 'unusable' THEN 1 WHEN verdict = 'clear' THEN 2
         WHEN verdict = 'other' THEN 3 ELSE 4 END, boot, uptime
"""


@dataclass(frozen=True)
class Entry:
    uuid: str
    stamp: Stamp
    sha256: str
    has_pixels: bool
    result: dict[str, Any]
    model: str
    sample: bool
    test: bool
    attempts: int
    offered: bool


class Spool:
    def __init__(self, store: Store) -> None:
        self._store = store
        self.folder = store.folder / "spool"
        self.folder.mkdir(exist_ok=True)

    def recover(self) -> None:
        """Square the files with the rows after a power cut, which can fall between the two."""
        expected = {row["uuid"] for row in self._store.rows("SELECT uuid FROM photos WHERE size > 0")}
        present = {file.name for file in self.folder.iterdir()}
        for name in present - expected:
            (self.folder / name).unlink()
        for uuid in expected - present:
            self._drop_pixels(uuid)

    def add(
        self,
        uuid: str,
        data: bytes,
        stamp: Stamp,
        *,
        cap_bytes: int,
        result: dict[str, Any],
        model: str = "",
        plot: int | None = None,
        sample: bool = False,
        test: bool = False,
    ) -> None:
        if self._store.value("SELECT 1 FROM photos WHERE uuid = ?", uuid):
            return
        while shutil.disk_usage(self.folder).free < KEEP_FREE_BYTES + len(data) and self._drop_one():
            pass
        write_durably(self.folder / uuid, [data])
        self._store.run(
            "INSERT INTO photos"
            " (uuid, boot, uptime, sha256, size, verdict, result, model, plot, sample, test)"
            " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            *(uuid, *stamp, hashlib.sha256(data).hexdigest(), len(data)),
            *(result["verdict"], json.dumps(result), model, plot, sample, test),
        )
        while self.size() > cap_bytes and self._drop_one():
            pass

    def size(self) -> int:
        return int(self._store.value("SELECT total(size) FROM photos"))

    def backlog(self) -> int:
        return int(self._store.value("SELECT count(*) FROM photos WHERE state = 'waiting'"))

    def waiting(self, clock: Clock) -> list[str]:
        """Test shots, then the newest, since today's leaves decide an alert."""
        # A folder's file can be older than the boot that found it, so the order of boots says nothing.
        started = cache(lambda boot: clock.date(Stamp(boot, 0)).timestamp())
        rows = self._store.rows("SELECT uuid, test, boot, uptime FROM photos WHERE state = 'waiting'")
        rows.sort(key=lambda row: (row["test"], started(row["boot"]) + row["uptime"]), reverse=True)
        return [row["uuid"] for row in rows]

    def entry(self, uuid: str) -> Entry:
        return self._entries("uuid = ?", uuid)[0]

    def evidence(self, plot: int, verdict: str) -> list[Entry]:
        return self._entries("verdict = ? AND NOT test AND state != 'refused' AND plot = ?", verdict, plot)

    def pixels(self, entry: Entry) -> bytes | None:
        """The picture, or None if the card has damaged it, which is counted as a drop."""
        file = self.folder / entry.uuid
        data = file.read_bytes() if file.exists() else b""
        if hashlib.sha256(data).hexdigest() == entry.sha256:
            return data
        self._drop_pixels(entry.uuid)
        return None

    def note_attempt(self, entry: Entry) -> None:
        """From here on the server may have the photo, whatever becomes of the reply."""
        self._store.run("UPDATE photos SET attempts = attempts + 1, offered = 1 WHERE uuid = ?", entry.uuid)

    def note_not_taken(self, entry: Entry) -> None:
        """The last attempt surely left nothing on the server."""
        self._store.run("UPDATE photos SET offered = ? WHERE uuid = ?", entry.offered, entry.uuid)

    def delivered(self, entry: Entry) -> None:
        self._store.run("UPDATE photos SET state = 'delivered', size = 0 WHERE uuid = ?", entry.uuid)
        (self.folder / entry.uuid).unlink(missing_ok=True)

    def refused(self, entry: Entry) -> None:
        """The file stays for a technician to look at, until its room is needed."""
        with self._store.transaction():
            self._store.run("UPDATE photos SET state = 'refused' WHERE uuid = ?", entry.uuid)
            self._store.count("refused")

    def disown(self) -> int:
        """Keep waiting photos from going to a plot that they do not show. Gives their number."""
        return self._store.run("UPDATE photos SET state = 'refused' WHERE state = 'waiting'").rowcount

    def forget_old(self, clock: Clock) -> None:
        done = "SELECT uuid, boot, uptime FROM photos WHERE state != 'waiting' AND size = 0"
        with self._store.transaction():
            for uuid, *stamp in self._store.rows(done):
                if clock.age(Stamp(*stamp)) > REMEMBER_SECONDS:
                    self._store.run("DELETE FROM photos WHERE uuid = ?", uuid)

    def _drop_one(self) -> bool:
        uuid = self._store.value(f"SELECT uuid FROM photos WHERE size > 0 ORDER BY {DROP_ORDER} LIMIT 1")
        if uuid:
            self._drop_pixels(uuid)
        return bool(uuid)

    def _drop_pixels(self, uuid: str) -> None:
        log.warning(
            "Dropped the picture of photo %s; its result is still sent, unless it was a test shot", uuid
        )
        with self._store.transaction():
            self._store.run("UPDATE photos SET size = 0 WHERE uuid = ?", uuid)
            self._store.run("DELETE FROM photos WHERE uuid = ? AND test", uuid)
            self._store.count("dropped")
        (self.folder / uuid).unlink(missing_ok=True)

    def _entries(self, where: str, *values: object) -> list[Entry]:
        return [
            Entry(
                uuid=row["uuid"],
                stamp=Stamp(row["boot"], row["uptime"]),
                sha256=row["sha256"],
                has_pixels=row["size"] > 0,
                result=json.loads(row["result"]),
                model=row["model"],
                sample=bool(row["sample"]),
                test=bool(row["test"]),
                attempts=row["attempts"],
                offered=bool(row["offered"]),
            )
            for row in self._store.rows(f"SELECT * FROM photos WHERE {where}", *values)
        ]
