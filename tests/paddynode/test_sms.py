"""`paddynode sms` against a bare SIM800L that shares no code with the project's own emulator."""

import os
import select
import threading
import tty

import pytest
from click.testing import CliRunner

from paddynode.cli import main

DAO_ON = b"0001000B914819325476F800080C01101EA1006F002000F4006E"
PLAIN_COMMANDS = {b"AT", b"ATE0", b"AT+CMEE=1", b"AT+CMGF=0", b"AT+CNMI=2,1,0,0,0"}


class BareModem:
    """It always echoes, puts noise before each line, and answers ERROR to any line that it does not know."""

    def __init__(self):
        self.pdus, self.locked, self.deaf_for, self.verdict = [], False, 0, [b"+CMGS: 7", b"OK"]
        self.master, self.slave = os.openpty()
        tty.setraw(self.slave)
        self.on = True

    def serve(self):
        line, at_prompt = b"", False
        while self.on:
            if not select.select([self.master], [], [], 0.02)[0]:
                continue
            byte = os.read(self.master, 1)
            os.write(self.master, byte)
            if byte != (b"\x1a" if at_prompt else b"\r"):
                line += byte
                continue
            if at_prompt:
                self.pdus.append(line)
            for reply in self.verdict if at_prompt else self.answer(line):
                os.write(self.master, b"\xff\x00\r\n" + reply + b"\r\n")
            line, at_prompt = b"", line == b"AT+CMGS=25"
            if at_prompt:
                os.write(self.master, b"\r\nRING\r\n\r\n> ")

    def answer(self, line):
        self.deaf_for -= 1
        if self.deaf_for >= 0 or line == b"AT+CMGS=25":
            return []
        if line == b"AT+CPIN?":
            return [b"+CPIN: SIM PIN" if self.locked else b"+CPIN: READY", b"OK"]
        if line == b'AT+CPIN="1234"':
            self.locked = False
            return [b"OK", b"+CPIN: READY", b"Call Ready", b"SMS Ready"]
        if line == b"AT+CREG?":
            return [b"+CREG: 0,1", b"OK"]
        return [b"OK" if line in PLAIN_COMMANDS else b"ERROR"]


@pytest.fixture
def modem():
    modem = BareModem()
    thread = threading.Thread(target=modem.serve)
    thread.start()
    yield modem
    modem.on = False
    thread.join()
    os.close(modem.master)
    os.close(modem.slave)


def sms(modem, *options, text="Đạo ôn"):
    arguments = ["sms", "--modem", os.ttyname(modem.slave), "--to", "+84912345678", *options, text]
    return CliRunner().invoke(main, arguments, catch_exceptions=False)


def test_a_locked_modem_that_misses_the_first_command_sends_the_text(modem):
    modem.locked, modem.deaf_for = True, 1
    assert (sms(modem, "--pin", "1234").exit_code, modem.pdus) == (0, [DAO_ON])


@pytest.mark.parametrize(("options", "cause"), [((), "option --pin"), (("--pin", "0000"), "refused the PIN")])
def test_a_missing_or_wrong_pin_is_named(modem, options, cause):
    modem.locked = True
    result = sms(modem, *options)
    assert (result.exit_code, modem.pdus) == (1, [])
    assert cause in result.output


@pytest.mark.parametrize(("reply", "cause"), [(b"+CMS ERROR: 330", "message centre"), (b"ERROR", "AT+CMGS")])
def test_a_refused_text_fails_and_is_not_repeated(modem, reply, cause):
    modem.verdict = [reply]
    result = sms(modem)
    assert (result.exit_code, modem.pdus) == (1, [DAO_ON])
    assert cause in result.output


@pytest.mark.parametrize(
    ("text", "cause"),
    [("", "empty"), ("ô" * 20_000 + "Đ", "10 parts"), ("\udcd0ao", "UTF-8")],
    ids=["empty", "huge", "not UTF-8"],
)
def test_a_text_that_cannot_be_sent_is_refused_with_its_cause(modem, text, cause):
    result = sms(modem, text=text)
    assert (result.exit_code, modem.pdus) == (1, [])
    assert cause in result.output
