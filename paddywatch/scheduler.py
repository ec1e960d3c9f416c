"""Wakes every job once at start and then at its period, by a clock that nobody can set."""

import time
from collections import defaultdict
from typing import Any

from celery import beat

from farm.background.wakeups import PERIODS, send


class Scheduler(beat.Scheduler):
    """Celery's own goes by the wall clock, and stalls for as long as that is set back."""

    def setup_schedule(self) -> None:
        self.next_at: dict[str, float] = defaultdict(time.monotonic)

    def tick(self, *args: Any, **kwargs: Any) -> float:
        for name, seconds in PERIODS.items():
            if self.next_at[name] <= time.monotonic():
                self.next_at[name] = time.monotonic() + seconds
                # Wake-ups expire rather than pile up. One that a full disk refuses is tried again soon.
                if not send(name, expires=seconds):
                    self.next_at[name] = time.monotonic() + min(seconds, 10)
        return max(min(self.next_at.values()) - time.monotonic(), 0.01)
