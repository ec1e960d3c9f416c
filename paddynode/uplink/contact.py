"""Checking in with the server, and knowing how long it has been out of reach."""

import logging
from collections.abc import Callable

import msgspec

from paddynode.clock import Clock, Stamp
from paddynode.config import Config
from paddynode.disk import Store
from paddynode.fallback.duty import Fallback
from paddynode.modem.inbox import Inbox
from paddynode.modem.ledger import Ledger
from paddynode.timers import Timer
from paddynode.uplink.client import Unauthorised, Uplink, UplinkError
from paddynode.uplink.reports import report_texts
from paddyrules.protocol import calls
from paddyrules.protocol.bodies import Greeting, Orders, Vitals
from paddyrules.protocol.settings import Settings

log = logging.getLogger(__name__)

# Someone is probably standing beside a node that has just started, waiting for a test shot.
EAGER_FOR, EAGER_EVERY = 900, 15
# After a boot the link may need some minutes to come up.
GRACE_SECONDS = 300


class Contact:
    def __init__(
        self, config: Config, store: Store, clock: Clock, ledger: Ledger, inbox: Inbox, fallback: Fallback
    ) -> None:
        self._store, self._clock = store, clock
        self._ledger, self._inbox, self._fallback = ledger, inbox, fallback
        self.uplink = Uplink(config, earliest_now=store.get("tls_time", 0))
        self.settings = msgspec.convert(store.get("settings", {}), Settings)
        self.timer = Timer(clock.machine.uptime)
        self.in_reach = False
        self.orders: Orders | None = None
        self._started = clock.machine.uptime()

    @property
    def lost(self) -> bool:
        grace = min(self.settings.fallback_minutes * 60, GRACE_SECONDS)
        return bool(self.timer.failures) and self._clock.machine.uptime() >= grace

    @property
    def long_silent(self) -> bool:
        last = self._store.get("last_contact")
        if not self.lost or not last:
            return False
        return self._clock.age(Stamp(*last)) >= self.settings.fallback_minutes * 60

    def check_in(self, vitals: Callable[[], Vitals]) -> None:
        try:
            self._exchange(vitals)
        except UplinkError as error:
            self._lose(error)
        except Exception:
            # An answer that makes no sense is as good as none, and must not keep the node from falling back.
            self._lose(UplinkError("The check-in failed."))
            raise

    def report(self) -> None:
        report_texts(self.uplink, self._clock, self._inbox, self._ledger)

    def _exchange(self, vitals: Callable[[], Vitals]) -> None:
        # A question that changes nothing comes first. It gives the time for the reports,
        # and spares them the doubt that a request into a dead link would leave.
        if not self.in_reach or self._inbox.unreported():
            self._set_clock(self.uplink.ask(calls.GREET))
        self.report()
        answer = self.uplink.ask(calls.CHECK_IN, body=vitals())
        self._set_clock(answer)
        with self._store.transaction():
            self._store.put("settings", answer.settings)
            self._store.put("last_contact", self._clock.stamp())
            self._store.put("tls_time", self.uplink.tls.earliest_now)
            self._fallback.take(answer.duty)
        # The list lives on the card alone, where it expires.
        answer.duty = None
        if not self.in_reach:
            log.info("In contact with the server")
        self.in_reach, self.orders = True, answer
        self.settings = answer.settings
        self.timer.succeeded(self.settings.heartbeat_seconds)
        if self._clock.machine.uptime() - self._started < EAGER_FOR:
            self.timer.hurry(EAGER_EVERY)

    def _lose(self, error: UplinkError) -> None:
        if not self.timer.failures:
            log.warning("%s", error)
        if isinstance(error, Unauthorised):
            # A Pi that was replaced, retired or stolen must neither text farmers nor keep their numbers.
            self._fallback.take(None)
        self.in_reach = False
        self.timer.failed(longest=self.settings.heartbeat_seconds, at_least=error.retry_after)

    def _set_clock(self, answer: Greeting) -> None:
        self._clock.set(answer.time)
        self.uplink.tls.advance(answer.time.timestamp())
