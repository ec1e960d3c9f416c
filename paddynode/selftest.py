"""A weekly text from the SIM to itself. It proves credit, sending and receiving, and keeps the SIM in use."""

import secrets
from typing import Any

from paddynode.clock import Clock, Stamp
from paddynode.disk import Store
from paddynode.ledger import Kind, Ledger
from paddynode.modem.driver import Modem

AFTER_A_PASS, AFTER_A_FAILURE, WAIT = 7 * 86400, 86400, 900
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
            body = OPENING + secrets.token_hex(4)
            test = {"number": number, "body": body, "stamp": self._clock.stamp(), "passed": None}
            self._store.put("self_test", test)
            if self._ledger.send(modem, Kind.SELF_TEST, body, number, body) == "failed":
                self._store.put("self_test", test | {"passed": False})
        return bool(number)

    def recognise(self, body: str) -> bool:
        last = self._store.get("self_test")
        if last and body == last["body"]:
            self._store.put("self_test", last | {"passed": True})
        return body.startswith(OPENING)

    def report(self) -> dict[str, Any]:
        """Nothing while a test is on its way, so that the server keeps the last result."""
        last = self._store.get("self_test")
        if not last or (last["passed"] is None and self._clock.age(Stamp(*last["stamp"])) < WAIT):
            return {}
        at = self._clock.date(Stamp(*last["stamp"]))
        return {"self_test_at": at.isoformat(), "self_test_passed": bool(last["passed"])}
