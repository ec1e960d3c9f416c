"""A SIM800L-like modem on a pseudo-terminal, with its faults, for tests and the demo.

It is written from the modem's manual, and has not been compared with a physical one.
"""

import os
import re
import select
import threading
import tty
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Literal, Self

from paddynode.modem import pdu
from paddyrules import segments

# What happens to one part: a +CMS ERROR code, or a fault before or after the network takes it.
# Codes 332 and 500, and a bare ERROR, come after it has been taken.
Mishap = int | Literal["restart at prompt", "restart before", "restart after", "no reply", "ERROR"] | None

BOOT_LINES = ("RDY", "+CFUN: 1", "Call Ready", "SMS Ready")
INTERRUPTIONS = b'\r\nRING\r\n\r\n+CMTI: "SM",9\r\n\r\n+CREG: 2\r\n\r\nUNDER-VOLTAGE WARNNING\r\n'
NOISE = b"\x00\xff\xfe\x80"


@dataclass(frozen=True)
class Text:
    number: str
    body: str
    parts: int


class Emulator:
    """Open `port` as the modem. `sent` lists whole texts; the other public attributes stage faults."""

    def __init__(
        self, *, number: str = "", pin: str = "", on_text: Callable[[Text], None] | None = None
    ) -> None:
        self.number, self.pin, self.on_text = number, pin, on_text
        self.sent: list[Text] = []
        self.pdus: list[str] = []
        self.faults: deque[Mishap] = deque()
        self.odd_answers: dict[str, list[str]] = {}  # given once, to a command of that name
        self.storage: dict[int, str] = {}  # the SIM
        self.memory: dict[int, str] = {}  # the modem's own, where new texts go until it is told otherwise
        self.capacity = 20
        self.sim_inserted = True
        self.wrong_pins = 0
        self.registration = {"CREG": 1}
        self.rssi = 18
        self.network_time: datetime | None = None
        self.send_seconds = 0.0
        self.noisy = self.chatty = self.dead = False
        self.ignored_commands = self.busy_replies = 0
        self._waiting: deque[str] = deque()
        self._partial: dict[tuple[str, int], dict[int, str]] = {}
        self._lock = threading.RLock()
        self._stop = threading.Event()
        self._forget_settings()
        self._master, self._slave = os.openpty()
        tty.setraw(self._slave)
        os.set_blocking(self._master, False)
        self.port = os.ttyname(self._slave)
        self._thread = threading.Thread(target=self._serve, daemon=True)
        self._thread.start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._stop.set()
        self._thread.join()
        os.close(self._master)
        os.close(self._slave)

    def receive(self, number: str, text: str, at: datetime | None = None) -> None:
        """Someone texts this SIM."""
        for part in pdu.parts(number, text, hash(text)):
            self.receive_pdu(pdu.deliver(part, at or datetime.now(UTC), gsm7=segments.is_gsm7(text)))

    def receive_pdu(self, line: str) -> None:
        with self._lock:
            self._waiting.append(line)
            self._deliver()

    def restart(self, *, silently: bool = False) -> None:
        with self._lock:
            self._forget_settings()
            if not silently:
                self._write(NOISE)
                self._say("UNDER-VOLTAGE POWER DOWN", *BOOT_LINES)

    def _forget_settings(self) -> None:
        self._echo, self._pdu_mode, self._unlocked = True, False, False
        self._listed_from, self._kept_in = self.storage, self.memory
        self._expected: int | None = None
        self._input = b""

    def _deliver(self) -> None:
        # While the SIM is full the network keeps further texts.
        while self._waiting and len(self._kept_in) < self.capacity:
            index = min(set(range(1, self.capacity + 1)) - set(self._kept_in))
            self._kept_in[index] = self._waiting.popleft()
            self._say(f'+CMTI: "SM",{index}')

    def _serve(self) -> None:
        while not self._stop.is_set():
            if select.select([self._master], [], [], 0.1)[0]:
                data = os.read(self._master, 4096)
                with self._lock:
                    if not self.dead:
                        self._input += data
                        self._consume(data)

    def _consume(self, fresh: bytes) -> None:
        if self._echo:
            self._write(fresh)
        while found := re.search(rb"\r" if self._expected is None else rb"[\x1a\x1b]", self._input):
            text = self._input[: found.start()].decode("ascii", "replace").strip("\x1b\n ")
            self._input = self._input[found.end() :]
            expected, self._expected = self._expected, None
            if expected is not None and found[0] == b"\x1a":
                self._submit(text, expected)
            elif expected is not None:
                self._say("OK")
            elif self.ignored_commands:
                self.ignored_commands -= 1
            elif text:
                self._say(*self._answer(text))

    def _answer(self, command: str) -> list[str]:
        if answer := self.odd_answers.pop(command.partition("=")[0], None):
            return answer
        if command in ("AT", "ATE0", "AT+CMEE=1", "AT+CLTS=1", "AT&W"):
            self._echo &= command != "ATE0"
            return ["OK"]
        if command == "AT+CSQ":
            return [f"+CSQ: {self.rssi},0", "OK"]
        if command == "AT+CCLK?":
            now = self.network_time or datetime(2004, 1, 1, tzinfo=UTC)
            return [f'+CCLK: "{now.astimezone(UTC):%y/%m/%d,%H:%M:%S}+00"', "OK"]
        if (name := command[3:-1]) in self.registration:
            return [f"+{name}: 0,{self.registration[name]}", "OK"]
        if not self.sim_inserted:
            return ["+CME ERROR: 10"]
        if self.busy_replies:
            self.busy_replies -= 1
            return ["+CME ERROR: 14"]
        if command.startswith("AT+CPIN"):
            return self._answer_pin(command)
        return ["+CMS ERROR: 311"] if self.pin and not self._unlocked else self._answer_sms(command)

    def _answer_pin(self, command: str) -> list[str]:
        if self.wrong_pins >= 3:
            return ["+CPIN: SIM PUK", "OK"]
        if command == "AT+CPIN?":
            return ["+CPIN: SIM PIN" if self.pin and not self._unlocked else "+CPIN: READY", "OK"]
        self._unlocked = command == f'AT+CPIN="{self.pin}"'
        self.wrong_pins = 0 if self._unlocked else self.wrong_pins + 1
        return ["OK"] if self._unlocked else ["+CME ERROR: 16"]

    def _answer_sms(self, command: str) -> list[str]:
        name, _, value = command.partition("=")
        self._pdu_mode |= command == "AT+CMGF=0"
        if name in ("AT+CMGF", "AT+CNMI"):
            return ["OK"]
        if name == "AT+CPMS":
            places = [self.storage if place == '"SM"' else self.memory for place in value.split(",")]
            self._listed_from, self._kept_in = places[0], places[2] if places[2:] else self._kept_in
            self._deliver()
            return ["OK"]
        if not self._pdu_mode or not value.isdecimal():
            return ["ERROR"]
        if name == "AT+CMGL":
            entries = [
                (f"+CMGL: {i},0,,{pdu.octets(line)}", line) for i, line in sorted(self._listed_from.items())
            ]
            return [*(line for entry in entries for line in entry), "OK"]
        if name == "AT+CMGD":
            self._listed_from.pop(int(value), None)
            self._deliver()
            return ["OK"]
        return self._prompt(int(value)) if name == "AT+CMGS" else ["ERROR"]

    def _prompt(self, length: int) -> list[str]:
        if self.faults and self.faults[0] == "restart at prompt":
            self.faults.popleft()
            self.restart()
        elif len(self.storage) >= self.capacity:
            return ["+CMS ERROR: 322"]
        else:
            self._expected = length
            self._write((INTERRUPTIONS if self.chatty else b"") + b"\r\n> ")
        return []

    def _submit(self, line: str, expected: int) -> None:
        try:
            part = pdu.decode(line)
        except pdu.BadPdu:
            part = None
        if part is None or pdu.octets(line) != expected:
            self._say("+CMS ERROR: 304")
            return
        fault = self.faults.popleft() if self.faults else None
        if fault in (None, "restart after", "no reply", "ERROR", 332, 500):
            self.pdus.append(line)
            self._transmit(part)
        self._stop.wait(self.send_seconds)
        if fault is None:
            self._say(f"+CMGS: {len(self.pdus) % 256}", "OK")
        elif isinstance(fault, int):
            self._say(f"+CMS ERROR: {fault}")
        elif fault == "ERROR":
            self._say(fault)
        elif fault != "no reply":
            self.restart()

    def _transmit(self, part: pdu.Part) -> None:
        pieces = self._partial.setdefault((part.number, part.reference), {})
        pieces[part.position] = part.text
        if len(pieces) < part.total:
            return
        del self._partial[part.number, part.reference]
        text = Text(part.number, "".join(pieces[position] for position in sorted(pieces)), part.total)
        self.sent.append(text)
        if text.number == self.number:
            self.receive(self.number, text.body)
        if self.on_text:
            self.on_text(text)

    def _say(self, *lines: str) -> None:
        for line in lines:
            before = (INTERRUPTIONS if self.chatty else b"") + b"\r\n" + (NOISE if self.noisy else b"")
            self._write(before + line.encode("ascii") + b"\r\n")

    def _write(self, data: bytes) -> None:
        # As on a wire, what nobody reads is lost.
        while data and select.select([], [self._master], [], 1)[1]:
            data = data[os.write(self._master, data) :]
