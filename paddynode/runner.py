"""The running node.

It is one thread that does one thing at a time. That is what keeps the order on which "nobody is told twice"
rests: read the SIM, report texts, and only then send photos.
"""

import logging
import threading
from pathlib import Path

from paddynode import __version__, health
from paddynode.camera.capture import Photographer
from paddynode.camera.model import LocalModel
from paddynode.camera.sources import open_camera
from paddynode.clock import Clock, Machine
from paddynode.config import Config
from paddynode.disk import Store
from paddynode.fallback.duty import Fallback
from paddynode.modem.driver import Modem
from paddynode.modem.errors import ModemError
from paddynode.modem.inbox import Inbox
from paddynode.modem.ledger import Kind, Ledger
from paddynode.modem.radio import Radio
from paddynode.modem.selftest import SelfTest
from paddynode.spool.photos import Spool
from paddynode.spool.uploads import Uploader
from paddynode.timers import Timer
from paddynode.uplink.client import UplinkError
from paddynode.uplink.contact import Contact
from paddyrules.protocol import calls
from paddyrules.protocol.bodies import MOST_PROBLEM_LETTERS, VERSION, Vitals
from paddyrules.verdicts import Verdict
from paddyvision.modelfile import FORMAT

log = logging.getLogger(__name__)

TURN_SECONDS = 0.5
MODEM_EVERY = 60
# A backlog gives way this often, so that a new photo is taken on time and goes ahead of it.
UPLOAD_SECONDS = 10
# By then the server has analysed a suspected photo, and the node learns what it announced.
HEAR_BACK_SECONDS = 20


class Runner:
    def __init__(self, folder: Path, machine: Machine | None = None) -> None:
        config = Config.load(folder)
        self.store = store = Store(folder)
        self.clock = clock = Clock(store, machine)
        self.spool = Spool(store)
        self.spool.recover()
        self.model = LocalModel(store, clock)
        self.photographer = Photographer(open_camera(config.camera), store, clock, self.spool, self.model)
        self.radio = Radio(config, folder, clock)
        self.ledger = Ledger(store, clock)
        self.self_test = SelfTest(store, clock, self.ledger)
        self.fallback = Fallback(store, clock, self.spool, self.ledger)
        self.inbox = Inbox(store, clock, self.ledger, self.fallback, self.self_test)
        self.contact = Contact(config, store, clock, self.ledger, self.inbox, self.fallback)
        self.uploader = Uploader(self.spool, self.contact.uplink, clock)
        jobs = [self._capture, self._check_in, self._upload, self._update_model, self._tidy]
        if config.modem:
            jobs.insert(2, self._use_modem)
        self._timers = {job: Timer(clock.machine.uptime) for job in jobs}

    def run(self, stop: threading.Event) -> None:
        while not stop.is_set():
            self.turn()
            stop.wait(TURN_SECONDS)

    def turn(self) -> None:
        """Give each job that is due its turn. A job gives the seconds until it is due again."""
        self.clock.hint(self.clock.machine.vouched_time())
        for job, timer in self._timers.items():
            health.tell_watchdog()
            if not timer.due:
                continue
            try:
                timer.succeeded(job())
            except ModemError:
                timer.failed(longest=self.contact.settings.heartbeat_seconds)
                if timer.failures == 1:
                    self.contact.timer.hurry()
            except UplinkError as error:
                log.warning("%s", error)
                timer.failed(longest=3 * self.contact.settings.heartbeat_seconds, at_least=error.retry_after)
                self.contact.timer.hurry()
            except Exception:
                # Nobody is there to restart a node, and one broken job must not stop the others.
                log.exception("A job failed, and will be tried again")
                timer.failed(longest=600)

    def _capture(self) -> float:
        # The first check-in comes first, as the node may have been moved or paused while it was off.
        if not self.contact.in_reach and not self.contact.timer.failures:
            return 0
        before = self.photographer.problem
        asked = self.contact.orders and self.contact.orders.test_shot
        verdicts = self.photographer.work(self.contact.settings, str(asked) if asked else None)
        # An upload into a dead link leaves it open whether the server has the photo, and then the node
        # may not warn anyone. So the link is proved just before a photo that matters goes.
        if Verdict.SUSPECTED in verdicts or self.photographer.problem != before:
            self.contact.timer.hurry()
            if modem_timer := self._timers.get(self._use_modem):
                modem_timer.hurry()
        return 0

    def _check_in(self) -> float:
        if self.contact.timer.due:
            self.contact.check_in(self._vitals)
        return 0

    def _upload(self) -> float:
        if not self.contact.in_reach:
            return 0
        until = self.clock.machine.uptime() + UPLOAD_SECONDS
        for entry in self.uploader.queue():
            if self.contact.timer.due or self.clock.machine.uptime() > until:
                break
            self.uploader.upload(entry, data_saver=self.contact.settings.data_saver)
            # A photo has gone, so if the next one fails, its pause starts short again.
            self._timers[self._upload].succeeded()
            health.tell_watchdog()
            if entry.result["verdict"] == Verdict.SUSPECTED:
                self.contact.timer.hurry(HEAR_BACK_SECONDS)
        return 0

    def _update_model(self) -> float:
        if self.contact.in_reach and self.contact.orders:
            self.model.follow(self.contact.orders.model, self.contact.uplink)
        return 0

    def _use_modem(self) -> float:
        settings, before = self.contact.settings, self.radio.problem
        with self.radio.session() as modem:
            self.inbox.collect(modem, settings)
            busy = not self.radio.problem and self._send_one(modem)
        if self.radio.problem != before:
            self.contact.timer.hurry(HEAR_BACK_SECONDS)
        return 0 if busy else min(MODEM_EVERY, settings.heartbeat_seconds)

    def _send_one(self, modem: Modem) -> bool:
        settings = self.contact.settings
        if not self.contact.in_reach:
            if self.inbox.answer_one(modem):
                return True
            if self.contact.lost and self.self_test.ask_the_time(modem, settings.sim_number):
                return True
            return self.contact.long_silent and self.fallback.text_one(modem, settings.node)
        if self.inbox.unreported():
            # The server hears of a STOP before it is asked for another text.
            self.contact.timer.hurry()
            return True
        return self._carry_one(modem) or self.self_test.send_if_due(modem, settings.sim_number)

    def _carry_one(self, modem: Modem) -> bool:
        """Send a text for the server, which offers the same one again until it has heard the outcome."""
        lease = self.contact.uplink.ask(calls.LEASE)
        fresh = lease is not None and not self.ledger.has(str(lease.id))
        if lease and fresh and self.clock.now() < lease.expires_at:
            self.ledger.send(modem, Kind.LEASED, str(lease.id), lease.phone, lease.body, news=lease.key)
        self.contact.report()
        return fresh

    def _tidy(self) -> float:
        self.spool.forget_old(self.clock)
        self.ledger.forget_old()
        self.inbox.forget_old()
        return 3600

    def _vitals(self) -> Vitals:
        camera = self.photographer.problem or self.photographer.warning
        problems = [camera, self.uploader.problem, self.model.problem, *self.radio.warnings()]
        return Vitals(
            protocol=VERSION,
            model_format=FORMAT,
            clock_skew_seconds=round(self.clock.machine.wall() - self.clock.now().timestamp()),
            software_version=__version__,
            model_sha256=self.model.detector.checksum,
            temperature=health.temperature(),
            disk_free_megabytes=health.free_megabytes(self.store.folder),
            backlog=self.spool.backlog(),
            dropped=self.store.get("dropped", 0),
            refused=self.store.get("refused", 0),
            problems=[problem[:MOST_PROBLEM_LETTERS] for problem in problems if problem],
            holding=self.fallback.plot,
            **self.radio.report(),
            **self.self_test.report(),
        )
