"""Time on a computer that has no clock.

Events are stamped with the boot and the seconds since it, which are always right. A stamp turns into a date
only when one is needed, from the best knowledge by then of when that boot began.
"""

import time
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from paddynode.disk import Store

SAVE_UPTIME_EVERY = 300
# A hint may fall this far before the last time known, or after it.
HINT_SLACK, LONGEST_SLEEP = 600, 366 * 86400


class Stamp(NamedTuple):
    boot: int
    uptime: float


class Machine:
    """What Linux knows about time."""

    def boot_id(self) -> str:
        return Path("/proc/sys/kernel/random/boot_id").read_text().strip()

    def uptime(self) -> float:
        return time.clock_gettime(time.CLOCK_BOOTTIME)

    def wall(self) -> float:
        return time.time()

    def vouched_time(self) -> float | None:
        """The time by NTP or by a battery clock, if the machine has either."""
        if Path("/run/systemd/timesync/synchronized").exists():
            return self.wall()
        try:
            return float(Path("/sys/class/rtc/rtc0/since_epoch").read_text())
        except OSError:
            return None


class Clock:
    def __init__(self, store: Store, machine: Machine | None = None) -> None:
        self._store = store
        self.machine = machine or Machine()
        boot_id, self._saved = self.machine.boot_id(), self.machine.uptime()
        store.run("INSERT OR IGNORE INTO boots (id, uptime) VALUES (?, ?)", boot_id, self._saved)
        self._boot: int = store.value("SELECT seq FROM boots WHERE id = ?", boot_id)

    def stamp(self, *, seconds_ago: float = 0) -> Stamp:
        uptime = self.machine.uptime()
        if uptime - self._saved >= SAVE_UPTIME_EVERY:
            self._store.run("UPDATE boots SET uptime = ? WHERE seq = ?", uptime, self._boot)
            self._saved = uptime
        return Stamp(self._boot, uptime - seconds_ago)

    @property
    def known(self) -> bool:
        """Whether anything has told the time since this boot began."""
        return self._store.value("SELECT started FROM boots WHERE seq = ?", self._boot) is not None

    def now(self) -> datetime:
        return self.date(self.stamp())

    def date(self, stamp: Stamp) -> datetime:
        return datetime.fromtimestamp(self._start_of(stamp.boot) + stamp.uptime, UTC)

    def age(self, stamp: Stamp) -> float:
        """Seconds since the stamp. While the time is unknown, the least that it can be."""
        return (self.now() - self.date(stamp)).total_seconds()

    def set(self, now: datetime) -> None:
        """The server's word, which overrides every other."""
        started = now.timestamp() - self.machine.uptime()
        if not self.known or abs(started - self._start_of(self._boot)) > 1:
            self._store.run("UPDATE boots SET started = ? WHERE seq = ?", started, self._boot)

    def hint(self, seconds: float | None) -> None:
        """Take the time from a lesser source, unless it is a factory date or a stopped clock."""
        if seconds is None or self.known:
            return
        if -HINT_SLACK <= seconds - self.now().timestamp() <= LONGEST_SLEEP:
            self.set(datetime.fromtimestamp(seconds, UTC))

    def _start_of(self, boot: int) -> float:
        started: float | None = self._store.value("SELECT started FROM boots WHERE seq = ?", boot)
        return self._estimate(boot) if started is None else started

    def _estimate(self, boot: int) -> float:
        """Place a boot that never learnt the time between those that did.

        The time spent switched off is shared equally among the gaps, which is exact for the usual case:
        a solar node that dies each night.
        """
        known = "SELECT * FROM boots WHERE started IS NOT NULL AND seq"
        before = self._store.rows(f"{known} < ? ORDER BY seq DESC LIMIT 1", boot)
        after = self._store.rows(f"{known} > ? ORDER BY seq LIMIT 1", boot)
        unknown = self._store.rows(
            "SELECT seq, uptime FROM boots WHERE seq > ? AND seq < ?",
            before[0]["seq"] if before else 0,
            after[0]["seq"] if after else self._boot + 1,
        )
        earlier = [row["uptime"] for row in unknown if row["seq"] < boot]
        running = sum(row["uptime"] for row in unknown)
        if not before:
            end = (
                after[0]["started"] if after else self.machine.wall() - self.machine.uptime() + unknown[-1][1]
            )
            return float(end - running + sum(earlier))
        begin = before[0]["started"] + before[0]["uptime"]
        gap = max(0, after[0]["started"] - begin - running) / (len(unknown) + 1) if after else 0
        return float(begin + sum(earlier) + gap * (len(earlier) + 1))
