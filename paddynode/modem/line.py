"""The AT conversation on a serial line: commands out, replies in, noise and interruptions set aside."""

import re
import termios
import time
from collections.abc import Iterator
from contextlib import contextmanager

import serial

from paddynode.modem.errors import ModemError, NoAnswer, Refused, Restarted
from paddyrules.protocol.faults import Fault

ESCAPE, END_OF_TEXT = b"\x1b", b"\x1a"
NOISE = re.compile(rb"[^\x20-\x7e]")
# Replies are matched at the end of a line, because a burst of noise can hold printable bytes.
OK = re.compile(r"(?<![A-Z])OK$")
ERROR = re.compile(r"(?:\+(CM[ES]) ERROR: *(.*)|ERROR)$")
SUPPLY = {b"UNDER-VOLTAGE": Fault.LOW_VOLTAGE, b"OVER-VOLTAGE": Fault.HIGH_VOLTAGE}
RESTART = re.compile(r"(RDY|POWER DOWN|\*ATREADY: 1|\+CFUN: 1)$")


class Line:
    def __init__(self, port: str, baud: int) -> None:
        try:
            self._serial = serial.Serial(port, baud, timeout=0.05, write_timeout=10, exclusive=True)
        except OSError as error:
            raise ModemError(Fault.NO_PORT.detailed(error)) from error
        self._buffer, self._asked = b"", ""
        self.supply_faults: set[Fault] = set()

    def close(self) -> None:
        self._serial.close()

    def command(self, text: str, timeout: float) -> list[str]:
        """Send a command and give the lines before its OK, unsolicited ones included."""
        self.write_command(text)
        return self.reply(timeout)

    def write_command(self, text: str) -> None:
        # Whatever is already waiting belongs to an earlier command, or to none.
        with self._port():
            stale = self._buffer + self._serial.read(self._serial.in_waiting)
        self._note_supply(stale)
        # Without its argument, which may be the PIN.
        self._buffer, self._asked = b"", text.partition("=")[0]
        self.write(text.encode("ascii") + b"\r")

    def write(self, data: bytes) -> None:
        with self._port():
            self._serial.write(data)

    def reply(self, timeout: float, *, last: str | None = None) -> list[str]:
        """Read up to OK. With `last`, an OK counts only after a line that holds that text."""
        lines: list[str] = []
        deadline = time.monotonic() + timeout
        while True:
            try:
                line = self._next(deadline)
            except (NoAnswer, Restarted):
                if last and any(last in seen for seen in lines):
                    return lines
                raise
            if OK.search(line) and (not last or any(last in seen for seen in lines)):
                return lines
            lines.append(line)

    def await_prompt(self, timeout: float) -> None:
        deadline = time.monotonic() + timeout
        while not self._next(deadline, prompt=True).endswith(">"):
            pass

    def _next(self, deadline: float, *, prompt: bool = False) -> str:
        while True:
            # The prompt is the one reply that no line break follows.
            found = re.search(rb"[\r\n]|(?<=>) " if prompt else rb"[\r\n]", self._buffer)
            if found is None:
                if time.monotonic() > deadline:
                    raise NoAnswer
                with self._port():
                    self._buffer += self._serial.read(max(1, self._serial.in_waiting))
                continue
            raw, self._buffer = self._buffer[: found.start()], self._buffer[found.end() :]
            line = NOISE.sub(b"", raw).decode("ascii").strip()
            self._note_supply(raw)
            if RESTART.search(line):
                raise Restarted
            if error := ERROR.search(line):
                raise Refused(error[1] or "", error[2] or "", self._asked)
            if line:
                return line

    def _note_supply(self, heard: bytes) -> None:
        self.supply_faults.update(fault for words, fault in SUPPLY.items() if words in heard)

    @contextmanager
    def _port(self) -> Iterator[None]:
        try:
            yield
        except (OSError, termios.error) as error:
            raise ModemError(Fault.PORT_LOST.detailed(error)) from error
