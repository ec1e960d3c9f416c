"""Texts that come to the node's SIM: kept, acted on at once, and passed to the server."""

import logging
from datetime import datetime, timedelta
from sqlite3 import Row
from uuid import NAMESPACE_OID, uuid4, uuid5

from paddynode.clock import Clock
from paddynode.disk import Store
from paddynode.fallback.duty import Fallback
from paddynode.modem.driver import STORAGES, Modem
from paddynode.modem.ledger import REMEMBER_SECONDS, Kind, Ledger, Reported, stamp_of
from paddynode.modem.pdu import Part
from paddynode.modem.selftest import SelfTest
from paddyrules.keywords import Intent, Keyword, is_personal_number, plot_key, read_keyword
from paddyrules.protocol.bodies import Incoming
from paddyrules.protocol.settings import Settings
from paddyrules.replies import Reply, reply_text

log = logging.getLogger(__name__)

# Offline replies in 24 hours. Past these a keyword is still obeyed, but strangers cannot drain the SIM.
REPLIES_A_PHONE, REPLIES_IN_ALL = 3, 50
DAY = 86400


class Inbox:
    def __init__(
        self, store: Store, clock: Clock, ledger: Ledger, fallback: Fallback, test: SelfTest
    ) -> None:
        self._store, self._clock, self._ledger = store, clock, ledger
        self._fallback, self._self_test = fallback, test

    def collect(self, modem: Modem, settings: Settings) -> None:
        """Empty the SIM and the modem's memory, deleting each text only once it is on the card."""
        for storage in STORAGES:
            if modem.read_from(storage):
                self._empty(modem, settings)

    def _empty(self, modem: Modem, settings: Settings) -> None:
        # Texts that the network held back come in as room is made. The limit is for a SIM that cannot delete.
        for _ in range(5):
            if not (stored := modem.stored()):
                return
            parts = [part for part in stored.values() if part]
            with self._store.transaction():
                for part in sorted(parts, key=_in_turn):
                    if whole := self._assemble(part):
                        self._keep(whole, settings)
            for index in stored:
                modem.delete(index)

    def answer_one(self, modem: Modem) -> bool:
        """Reply to a keyword that the server has not seen, if the node can act on it alone."""
        replied = self._ledger.recent(Kind.REPLY, DAY)
        for row in self._store.rows("SELECT * FROM inbox WHERE reply != '' AND NOT reported ORDER BY rowid"):
            within_caps = len(replied) < REPLIES_IN_ALL and replied.count(row["phone"]) < REPLIES_A_PHONE
            if within_caps and not self._ledger.has(key := f"reply:{row['uuid']}"):
                self._ledger.send(modem, Kind.REPLY, key, row["phone"], row["reply"])
                return True
        return False

    def unreported(self) -> dict[str, Incoming]:
        rows = self._store.rows("SELECT * FROM inbox WHERE reported < ? ORDER BY rowid", Reported.YES)
        return {
            row["uuid"]: Incoming(
                row["phone"], row["body"], self._received_at(row), self._ledger.has(f"reply:{row['uuid']}")
            )
            for row in rows
        }

    def mark(self, uuid: str, reported: Reported) -> None:
        self._store.run("UPDATE inbox SET reported = ? WHERE uuid = ?", reported, uuid)

    def forget_old(self) -> None:
        for row in self._store.rows("SELECT * FROM inbox WHERE reported = ?", Reported.YES):
            if self._clock.age(stamp_of(row)) > REMEMBER_SECONDS:
                self._store.run("DELETE FROM inbox WHERE uuid = ?", row["uuid"])
        for row in self._store.rows("SELECT rowid, * FROM parts"):
            if self._clock.age(stamp_of(row)) > DAY:
                self._store.run("DELETE FROM parts WHERE rowid = ?", row["rowid"])

    def _assemble(self, part: Part) -> Part | None:
        if part.total <= 1:
            return part
        text, same = (part.number, part.reference, part.total), "phone = ? AND reference = ? AND total = ?"
        self._store.run(
            "INSERT OR REPLACE INTO parts VALUES (?, ?, ?, ?, ?, ?, ?)",
            *(*text, part.position, part.text, *self._clock.stamp()),
        )
        pieces = self._store.rows(f"SELECT body FROM parts WHERE {same} ORDER BY position", *text)
        if len(pieces) < part.total:
            return None
        self._store.run(f"DELETE FROM parts WHERE {same}", *text)
        return Part(part.number, "".join(piece["body"] for piece in pieces), sent_at=part.sent_at)

    def _keep(self, text: Part, settings: Settings) -> None:
        phone = _international(text.number, settings.calling_code)
        if self._self_test.recognise(text) or self._fallback.heed_signal(text.text):
            return
        if not is_personal_number(phone):
            return
        # Named by its content, because a power cut before the delete brings the same text again.
        name = f"{settings.node} {phone} {text.sent_at or uuid4()} {text.text}"
        uuid = str(uuid5(NAMESPACE_OID, name))
        if self._store.value("SELECT 1 FROM inbox WHERE uuid = ?", uuid):
            return
        keyword, body = read_keyword(text.text), ""
        # A foreign number may be one that earns money from replies, so it can only stop.
        local = phone.startswith(f"+{settings.calling_code}")
        if keyword and not local and keyword.intent is Intent.STOP:
            self._obey(phone, keyword, settings)
        elif keyword and local and (reply := self._obey(phone, keyword, settings)):
            body = reply_text(
                reply,
                keyword.language,
                cooperative=settings.sender,
                plot=settings.plot_code,
                help_phone=settings.help_phone,
            )
        self._store.run(
            "INSERT INTO inbox (uuid, phone, body, sent_at, reply, boot, uptime)"
            " VALUES (?, ?, ?, ?, ?, ?, ?)",
            *(uuid, phone, text.text.replace("\0", ""), text.sent_at and text.sent_at.isoformat(), body),
            *self._clock.stamp(),
        )
        log.info("Received a text (%s)", keyword.intent if keyword else "no keyword")

    def _obey(self, phone: str, keyword: Keyword, settings: Settings) -> Reply | None:
        """The reply that is true offline. What only the server can settle waits for it, unanswered."""
        if keyword.intent is Intent.HELP:
            return Reply.HELP
        if keyword.plot_code and plot_key(keyword.plot_code) != plot_key(settings.plot_code):
            return None
        listed = self._fallback.change_consent(phone, keyword.intent, keyword.language)
        if keyword.intent is Intent.STOP:
            return Reply.STOPPED
        return (Reply.JOINED if keyword.intent is Intent.JOIN else Reply.RESUMED) if listed else None

    def _received_at(self, row: Row) -> datetime:
        """When the node read it, unless the network's own stamp shows that it had waited."""
        read = self._clock.date(stamp_of(row))
        sent = datetime.fromisoformat(row["sent_at"]) if row["sent_at"] else read
        return sent if timedelta(minutes=10) < read - sent < timedelta(days=30) else read


def _in_turn(part: Part) -> tuple[bool, float]:
    """Of texts that are read together a STOP is the last word, whatever time the network put on it."""
    keyword = read_keyword(part.text)
    return bool(keyword and keyword.intent is Intent.STOP), part.sent_at.timestamp() if part.sent_at else 0


def _international(number: str, calling_code: str) -> str:
    """Some networks give a sender as it is dialled at home. Short codes are left as they are."""
    if calling_code and number.isdecimal() and len(number) >= 9:
        if number.startswith("00"):
            return "+" + number[2:]
        if number.startswith(calling_code) and len(number) >= 9 + len(calling_code):
            return "+" + number
        return f"+{calling_code}{number.removeprefix('0')}"
    return number
