import random
from collections.abc import Callable


class Timer:
    """When a job is next due. It counts uptime, so a step of the system clock means nothing to it."""

    def __init__(self, uptime: Callable[[], float]) -> None:
        self._uptime = uptime
        self._at = 0.0
        self.failures = 0

    @property
    def due(self) -> bool:
        return self._uptime() >= self._at

    def succeeded(self, again_in: float = 0) -> None:
        self.failures = 0
        self._at = self._uptime() + again_in

    def failed(self, *, longest: float, at_least: float = 0) -> None:
        """Back off, with jitter so that a fleet does not return in step after the server's outage."""
        self.failures += 1
        wait = min(longest, 2.0 ** min(self.failures + 1, 12)) * random.uniform(0.5, 1)
        self._at = self._uptime() + max(wait, min(at_least, 3600))

    def hurry(self, within: float = 0) -> None:
        """Bring the job forward, unless it is backing off."""
        if not self.failures:
            self._at = min(self._at, self._uptime() + within)
