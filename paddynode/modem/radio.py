"""The modem as the running node sees it: opened when needed, and its trouble kept for the next heartbeat."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from paddynode.clock import Clock
from paddynode.config import Config
from paddynode.modem import errors
from paddynode.modem.driver import Modem
from paddyrules.protocol.faults import Fault

log = logging.getLogger(__name__)

# A supply dips only while a text is sent, which may be no oftener than the weekly self-test.
WARNING_SECONDS = 8 * 86400


@contextmanager
def open_modem(config: Config, folder: Path) -> Iterator[Modem]:
    """A prepared modem. A PIN that the SIM refuses is forgotten, or restarts would soon lock the SIM."""
    with Modem(config.modem, baud=config.baud, pin=config.pin) as modem:
        try:
            modem.prepare()
        except errors.WrongPin:
            config.pin = ""
            config.save(folder)
            raise
        yield modem


class Radio:
    def __init__(self, config: Config, folder: Path, clock: Clock) -> None:
        self._config, self._folder, self._clock = config, folder, clock
        self.problem = ""
        self._signal_dbm: int | None = None
        self._asked_for_time = False
        self._supply_faults: dict[Fault, float] = {}

    @contextmanager
    def session(self) -> Iterator[Modem]:
        """Opened afresh each time, since a USB modem that restarts comes back as a new device."""
        try:
            with open_modem(self._config, self._folder) as modem:
                self._look(modem)
                yield modem
                self._supply_faults |= dict.fromkeys(modem.supply_faults(), self._clock.machine.uptime())
        except errors.ModemError as error:
            self._note(str(error))
            raise

    def report(self) -> dict[str, Any]:
        return {
            "has_modem": bool(self._config.modem),
            "modem_problem": self.problem,
            "signal_dbm": self._signal_dbm,
        }

    def warnings(self) -> list[str]:
        since = self._clock.machine.uptime() - WARNING_SECONDS
        return [fault for fault, at in self._supply_faults.items() if at > since]

    def _look(self, modem: Modem) -> None:
        self._note("" if modem.registered() else Fault.NO_NETWORK)
        self._signal_dbm = modem.signal_dbm()
        if not self._asked_for_time:
            modem.ask_for_network_time()
            self._asked_for_time = True
        if not self._clock.known and (now := modem.time()):
            self._clock.hint(now.timestamp())

    def _note(self, problem: str) -> None:
        if problem and problem != self.problem:
            log.warning("%s", problem)
        self.problem = problem
