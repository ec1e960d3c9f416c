"""Every text that this node sends, written down before the modem sees it.

A row starts as "unknown" and stays so if the power fails during the send. Such a text is never sent again.
"""

import json
import logging
from enum import IntEnum, StrEnum
from sqlite3 import Row
from typing import Any
from uuid import uuid4

from paddynode.clock import Clock, Stamp
from paddynode.disk import Store
from paddynode.modem.driver import Modem
from paddynode.modem.errors import ModemError, OutcomeUnknown

log = logging.getLogger(__name__)

MOST_ATTEMPTS, RETRY_SECONDS = 6, 600
REMEMBER_SECONDS = 7 * 86400


class Kind(StrEnum):
    FALLBACK = "alert"  # the node's own, while offline
    SIGNAL = "signal"  # to the server, before those
    LEASED = "leased"  # the server's
    REPLY = "reply"
    SELF_TEST = "self-test"


class Reported(IntEnum):
    NO = 0
    PERHAPS = 1  # the report left, but no reply has come
    YES = 2


class Ledger:
    def __init__(self, store: Store, clock: Clock) -> None:
        self._store, self._clock = store, clock

    def has(self, key: str) -> bool:
        return bool(self._store.value("SELECT 1 FROM texts WHERE key = ?", key))

    def is_reported(self, key: str) -> bool:
        return bool(self._store.value("SELECT 1 FROM texts WHERE key = ? AND reported", key))

    def age(self, key: str) -> float:
        """Seconds since a text with this key was last tried. 0 if none was."""
        rows = self._store.rows("SELECT * FROM texts WHERE key = ?", key)
        return min((self._clock.age(stamp_of(row)) for row in rows), default=0)

    def may_send(self, key: str, phone: str) -> bool:
        """Only a text that surely did not leave gets another try.

        Once the server may have heard of a key, the rest of that key's texts are the server's to send.
        """
        rows = self._store.rows("SELECT * FROM texts WHERE key = ?", key)
        if self.is_reported(key) or self._carried(key, phone):
            return False
        return all(
            row["outcome"] == "failed"
            and not row["permanent"]
            and row["attempts"] < MOST_ATTEMPTS
            and self._clock.age(stamp_of(row)) >= RETRY_SECONDS
            for row in rows
            if row["phone"] == phone
        )

    def send(self, modem: Modem, kind: Kind, key: str, phone: str, body: str, **about: Any) -> str:
        """Send a text and give its outcome. `about` is kept for the report to the server."""
        self._store.run(
            "INSERT INTO texts (id, kind, key, phone, body, about, boot, uptime, outcome)"
            " VALUES (?, ?, ?, ?, ?, ?, ?, ?, 'unknown') ON CONFLICT (key, phone) DO UPDATE SET"
            " outcome = 'unknown', attempts = attempts + 1,"
            " body = excluded.body, boot = excluded.boot, uptime = excluded.uptime",
            *(str(uuid4()), kind, key, phone, body, json.dumps(about), *self._clock.stamp()),
        )
        outcome, permanent, detail = "sent", False, ""
        try:
            modem.send(phone, body)
        except ModemError as error:
            outcome = "unknown" if isinstance(error, OutcomeUnknown) else "failed"
            permanent, detail = error.permanent, str(error)
        self._store.run(
            "UPDATE texts SET outcome = ?, permanent = ?, detail = ? WHERE key = ? AND phone = ?",
            *(outcome, permanent, detail, key, phone),
        )
        log.info("Text (%s): %s. %s", kind, outcome, detail)
        return outcome

    def recent(self, kind: Kind, seconds: float) -> list[str]:
        """The phone of each text that may have left within so many seconds."""
        rows = self._store.rows("SELECT * FROM texts WHERE kind = ? AND outcome != 'failed'", kind)
        return [row["phone"] for row in rows if self._clock.age(stamp_of(row)) <= seconds]

    def unreported(self, kind: Kind) -> list[Row]:
        return self._store.rows("SELECT * FROM texts WHERE kind = ? AND reported < ?", kind, Reported.YES)

    def mark(self, kind: Kind, reported: Reported) -> None:
        self._store.run(
            "UPDATE texts SET reported = ? WHERE kind = ? AND reported < ?", reported, kind, reported
        )

    def forget_old(self) -> None:
        settled = "SELECT * FROM texts WHERE reported = ? OR kind IN (?, ?, ?)"
        for row in self._store.rows(settled, Reported.YES, Kind.REPLY, Kind.SELF_TEST, Kind.SIGNAL):
            if self._clock.age(stamp_of(row)) > REMEMBER_SECONDS:
                self._store.run("DELETE FROM texts WHERE id = ?", row["id"])

    def _carried(self, key: str, phone: str) -> bool:
        """Whether this news may have reached the phone as a text sent for the server."""
        leased = "SELECT about FROM texts WHERE kind = ? AND phone = ? AND outcome != 'failed'"
        return any(json.loads(row[0])["news"] == key for row in self._store.rows(leased, Kind.LEASED, phone))


def stamp_of(row: Row) -> Stamp:
    return Stamp(row["boot"], row["uptime"])
