"""Sends and reads texts with the standard commands of 3GPP TS 27.005 and 27.007, in PDU mode."""

import re
import secrets
import time
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta, timezone
from typing import Self

from paddynode.modem import errors, pdu
from paddynode.modem.errors import ModemError, NoAnswer, OutcomeUnknown, Refused, Restarted
from paddynode.modem.line import END_OF_TEXT, ESCAPE, Line
from paddyrules.protocol.faults import Fault
from paddyrules.segments import count_segments

# At home or roaming, with full service or (on LTE) with SMS only.
REGISTERED = {"1", "5", "6", "7"}
MOST_PARTS = 10
TRIES_PER_PART = 3
# New texts are asked to go to the SIM, but a network can mark one for the modem's own memory.
STORAGES = ("SM", "ME")


@dataclass(frozen=True)
class Patience:
    """Time limits in seconds."""

    wake: float = 12
    command: float = 5
    start: float = 45
    listing: float = 25
    # The manual allows a send 60 s.
    send: float = 75
    pause: float = 1


class Modem:
    def __init__(
        self, port: str, *, baud: int = 115200, pin: str = "", patience: Patience | None = None
    ) -> None:
        self._line = Line(port, baud)
        self._pin = pin
        self._patience = patience or Patience()
        self._reference = secrets.randbelow(256)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._line.close()

    def prepare(self) -> None:
        """Bring the modem to a known state.

        A modem that finds its own baud rate restarts without a word and forgets its settings,
        so this comes before every job.
        """
        deadline = time.monotonic() + self._patience.start
        while True:
            try:
                self._set_up()
                return
            except (Refused, Restarted) as error:
                if (isinstance(error, Refused) and not error.busy) or time.monotonic() > deadline:
                    raise
                time.sleep(self._patience.pause)

    def registered(self) -> bool:
        for name in ("CREG", "CEREG"):
            # The unsolicited form has one bare number, then at most quoted fields, so it cannot match.
            found = self._query(f"AT+{name}?", rf"\+{name}: *\d, *(\d+)")
            if found and found[1] in REGISTERED:
                return True
        return False

    def await_network(self) -> None:
        deadline = time.monotonic() + self._patience.start
        while not self.registered():
            if time.monotonic() > deadline:
                raise ModemError(Fault.NO_NETWORK)
            time.sleep(self._patience.pause)

    def signal_dbm(self) -> int | None:
        found = self._query("AT+CSQ", r"\+CSQ: *(\d+),")
        return 2 * int(found[1]) - 113 if found and int(found[1]) <= 31 else None

    def supply_faults(self) -> set[Fault]:
        """What the modem has said of its supply since this was last asked."""
        seen, self._line.supply_faults = self._line.supply_faults, set()
        return seen

    def ask_for_network_time(self) -> None:
        """A network gives the time as the modem registers, so this is saved for its next start."""
        # The second is the SIM800's own name for the first.
        for command in ("AT+CTZU=1", "AT+CLTS=1", "AT&W"):
            self._optional(command)

    def time(self) -> datetime | None:
        """The modem's clock, which holds a factory date until a network has set it."""
        found = self._query("AT+CCLK?", r'\+CCLK: *"(\d\d/\d\d/\d\d,\d\d:\d\d:\d\d)([+-]\d+)"')
        if found:
            with suppress(ValueError):
                zone = timezone(timedelta(minutes=15 * int(found[2])))
                return datetime.strptime(found[1], "%y/%m/%d,%H:%M:%S").replace(tzinfo=zone)
        return None

    def send(self, number: str, text: str) -> int:
        """Send a text and give its number of parts.

        Raises OutcomeUnknown if any of it may have left, and another ModemError if none did.
        """
        if not re.fullmatch(r"\+?[0-9]{3,15}", number):
            raise errors.Unsendable("A phone number is 3 to 15 digits, with + before a country code.")
        if not text or count_segments(text) > MOST_PARTS:
            raise errors.Unsendable(f"A text must not be empty, nor longer than {MOST_PARTS} parts.")
        self._reference += 1
        try:
            lines = pdu.split(number, text, self._reference)
        except UnicodeEncodeError as error:
            raise errors.Unsendable("The text is not UTF-8. Check the terminal's encoding.") from error
        for done, line in enumerate(lines):
            try:
                self._send_part(line)
            except ModemError as error:
                if done:
                    raise OutcomeUnknown(f"Only {done} of {len(lines)} parts surely left. {error}") from error
                raise
        return len(lines)

    def read_from(self, storage: str) -> bool:
        """Choose where `stored` and `delete` look. False if the modem has no such place."""
        try:
            self._command(f'AT+CPMS="{storage}"')
        except Refused:
            # A modem that takes no choice at all keeps its texts where it lists them from.
            return storage == STORAGES[0]
        return True

    def stored(self) -> dict[int, pdu.Part | None]:
        """The received texts by storage index, with None for an entry that is no text."""
        first = self._listing()
        found = {index: _received(line) for index, line in first.items()}
        if None not in found.values():
            return found
        # Line noise can spoil a good text, so an entry is written off only if it reads the same twice.
        second = self._listing()
        return {index: part for index, part in found.items() if part or second.get(index) == first[index]}

    def delete(self, index: int) -> None:
        self._command(f"AT+CMGD={index}")

    def _send_part(self, line: str) -> None:
        for tries_left in reversed(range(TRIES_PER_PART)):
            self.prepare()
            try:
                self.await_network()
                self._submit(line)
                return
            except (Refused, Restarted, NoAnswer) as error:
                if not tries_left or (isinstance(error, Refused) and not error.passing):
                    raise
                time.sleep(self._patience.pause)

    def _submit(self, line: str) -> None:
        self._line.write_command(f"AT+CMGS={pdu.octets(line)}")
        self._line.await_prompt(self._patience.command)
        try:
            self._line.write(line.encode("ascii") + END_OF_TEXT)
            self._line.reply(self._patience.send, last="+CMGS:")
        except ModemError as error:
            if isinstance(error, Refused) and not error.leaves_doubt:
                raise
            raise OutcomeUnknown(f"It is unknown whether the text left. {error}") from error

    def _listing(self) -> dict[int, str]:
        entries: dict[int, str] = {}
        index, received = None, False
        for line in self._line.command("AT+CMGL=4", self._patience.listing):
            if header := re.search(r"\+CMGL: *(\d+), *(\d?)", line):
                # States 2 and 3 are drafts and sent texts, from the SIM's time in a phone.
                index, received = int(header[1]), header[2] not in ("2", "3")
            elif index is not None and (data := re.search(r"[0-9A-Fa-f]{16,}", line)):
                entries[index], index = data[0] if received else "", None
        return entries

    def _set_up(self) -> None:
        self._wake()
        self._command("ATE0")
        self._optional("AT+CMEE=1")
        self._unlock()
        try:
            self._command("AT+CMGF=0")
        except Refused as error:
            if error.busy:
                raise
            raise ModemError(Fault.NO_SMS.detailed(error)) from error
        self._optional('AT+CPMS="SM","SM","SM"')
        self._optional("AT+CNMI=2,1,0,0,0")

    def _wake(self) -> None:
        deadline = time.monotonic() + self._patience.wake
        while True:
            try:
                self._line.command("AT", self._patience.pause)
                return
            except (NoAnswer, Refused) as error:
                if time.monotonic() > deadline:
                    raise
                # A program killed at the prompt leaves the modem waiting for the rest of a text.
                # The line is ended, or a modem that was not waiting takes the escape as part of the next.
                if isinstance(error, NoAnswer):
                    self._line.write(ESCAPE + b"\r")
                time.sleep(self._patience.pause / 5)

    def _unlock(self) -> None:
        state = " ".join(self._command("AT+CPIN?")).rpartition("+CPIN:")[2]
        if "PUK" in state:
            raise ModemError(Fault.NEEDS_PUK)
        if "NOT INSERTED" in state:
            raise ModemError(Fault.NO_SIM)
        if "SIM PIN" in state:
            self._enter_pin()
        elif "NOT READY" in state:
            raise Refused("CME", "14", "AT+CPIN?")

    def _enter_pin(self) -> None:
        if not self._pin:
            raise ModemError(Fault.NEEDS_PIN)
        try:
            self._command(f'AT+CPIN="{self._pin}"')
        except Refused as error:
            if error.busy:
                raise
            self._pin = ""
            raise errors.WrongPin from error

    def _command(self, text: str) -> list[str]:
        return self._line.command(text, self._patience.command)

    def _optional(self, text: str) -> list[str]:
        try:
            return self._command(text)
        except Refused:
            return []

    def _query(self, command: str, pattern: str) -> re.Match[str] | None:
        return re.search(pattern, "\n".join(self._optional(command)))


def _received(line: str) -> pdu.Part | None:
    try:
        return pdu.decode(line)
    except pdu.BadPdu:
        return None
