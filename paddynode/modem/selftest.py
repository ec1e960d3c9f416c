"""A weekly text from the SIM to itself. It proves credit, sending and receiving, and keeps the SIM in use."""

import secrets
from typing import Any

from paddynode.clock import Clock, Stamp
from paddynode.disk import Store
from paddynode.modem.driver import Modem
from paddynode.modem.ledger import Kind, Ledger
from paddynode.modem.pdu import Part

AFTER_A_PASS, AFTER_A_FAILURE, WAIT = 7 * 86400, 86400, 900
ASK_AGAIN = 3600
OPENING = "PaddyWatch self-test "


class SelfTest:
    def __init__(self, store: Store, clock: Clock, ledger: Ledger) -> None:
        self._store, self._clock, self._ledger = store, clock, ledger

    def send_if_due(self, modem: Modem, number: str) -> bool:
        last = self._store.get("self_test")
        if last and last["number"] == number:
            pause = AFTER_A_PASS if last["passed"] else AFTER_A_FAILURE
            if self._clock.age(Stamp(*last["stamp"])) < pause:
                return False
        if number:
            self._send(modem, number)
        return bool(number)

    def ask_the_time(self, modem: Modem, number: str) -> bool:
        """Test early if nothing else has given the time, since the network dates every text."""
        last = self._store.get("self_test")
        if self._clock.known or not last or last["number"] != number:
            return False
        # These pauses keep a node that restarts over and over, or a wrong number, from draining the SIM.
        if self._clock.age(Stamp(*last["stamp"])) < (ASK_AGAIN if last["passed"] else AFTER_A_FAILURE):
            return False
        self._send(modem, number)
        return True

    def recognise(self, text: Part) -> bool:
        last = self._store.get("self_test")
        if last and text.text == last["body"]:
            self._store.put("self_test", last | {"passed": True})
            sent, now = Stamp(*last["stamp"]), self._clock.stamp()
            if text.sent_at and sent.boot == now.boot:
                self._clock.hint(text.sent_at.timestamp() + now.uptime - sent.uptime)
        return text.text.startswith(OPENING)

    def report(self) -> dict[str, Any]:
        """Nothing while a test is on its way, so that the server keeps the last result."""
        last = self._store.get("self_test")
        if not last or (last["passed"] is None and self._clock.age(Stamp(*last["stamp"])) < WAIT):
            return {}
        at = self._clock.date(Stamp(*last["stamp"]))
        return {"self_test_at": at, "self_test_passed": bool(last["passed"])}

    def _send(self, modem: Modem, number: str) -> None:
        body = OPENING + secrets.token_hex(4)
        test = {"number": number, "body": body, "stamp": self._clock.stamp(), "passed": None}
        self._store.put("self_test", test)
        if self._ledger.send(modem, Kind.SELF_TEST, body, number, body) == "failed":
            self._store.put("self_test", test | {"passed": False})
