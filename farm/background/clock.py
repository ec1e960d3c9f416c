"""Whether the server's clock can be believed. paddywatch/operations/timekeeping.py watches it."""

from datetime import datetime, timedelta
from pathlib import Path
from typing import NamedTuple

from django.utils import timezone

from farm.models.site import Clock

SLACK = timedelta(minutes=2)
# Across a restart of the machine nothing measures the time, so only a longer gap than this is suspect.
LONGEST_OFF = timedelta(days=3)


class Reading(NamedTuple):
    now: datetime
    boot: str
    uptime: float
    last: Clock | None

    @property
    def same_boot(self) -> bool:
        return bool(
            self.last and self.boot and self.boot == self.last.boot and self.uptime >= self.last.uptime
        )

    @property
    def elapsed(self) -> timedelta:
        """Since the last look, by the machine's uptime, which nobody can set."""
        return timedelta(seconds=self.uptime - self.last.uptime if self.last and self.same_boot else 0)

    @property
    def expected(self) -> datetime:
        return self.last.believed_at + self.elapsed if self.last else self.now

    @property
    def is_exact(self) -> bool:
        return bool(self.last and self.last.exact and self.same_boot)

    @property
    def latest(self) -> datetime:
        """The latest that it can really be."""
        return self.expected + (SLACK if self.is_exact else LONGEST_OFF)

    @property
    def is_wrong(self) -> bool:
        return not self.expected - SLACK <= self.now <= self.latest

    @property
    def step(self) -> timedelta:
        """How far the clock was moved since the last look."""
        return self.now - self.last.shown_at - self.elapsed if self.last else timedelta()

    @property
    def in_doubt(self) -> bool:
        """It lasts until the watcher has repaired what was stamped meanwhile."""
        return self.is_wrong or bool(self.last and self.last.doubted_at)


def read() -> Reading:
    last = Clock.objects.first()
    try:
        boot = Path("/proc/sys/kernel/random/boot_id").read_text().strip()
        uptime = float(Path("/proc/uptime").read_text().split()[0])
    except OSError:
        boot, uptime = "", 0.0
    return Reading(timezone.now(), boot, uptime, last)


def in_doubt() -> bool:
    return read().in_doubt
