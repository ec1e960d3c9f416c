"""Emptying the spool."""

import logging
from collections.abc import Iterator

from paddynode.clock import Clock
from paddynode.spool.photos import Entry, Spool
from paddynode.uplink.client import Rejected, Uplink, UplinkError
from paddyrules.protocol import calls
from paddyrules.protocol.bodies import PhotoResult
from paddyrules.protocol.faults import Fault
from paddyrules.verdicts import Verdict

log = logging.getLogger(__name__)

# A link too weak for a picture, or a server with a full disk, can still take the result.
RESULT_AFTER_ATTEMPTS = 3
# Data saver still uploads these, since the second opinion and a person need the picture.
DAMAGE = (Verdict.SUSPECTED, Verdict.OTHER)
# A photo that has failed lets the others pass for a while, and then is first in line again.
FIRST_REST_SECONDS, LONGEST_REST_SECONDS = 15, 3600


class Uploader:
    def __init__(self, spool: Spool, uplink: Uplink, clock: Clock) -> None:
        self._spool, self._uplink, self._clock = spool, uplink, clock
        self._resting: dict[str, float] = {}
        self.problem = ""

    def queue(self) -> Iterator[Entry]:
        now = self._clock.machine.uptime()
        self._resting = {uuid: until for uuid, until in self._resting.items() if until > now}
        waiting = self._spool.waiting(self._clock)
        return (self._spool.entry(uuid) for uuid in waiting if uuid not in self._resting)

    def upload(self, entry: Entry, *, data_saver: bool) -> None:
        """Raises UplinkError if the photo must be tried again."""
        wanted = not data_saver or entry.sample or entry.test or entry.result["verdict"] in DAMAGE
        data = self._spool.pixels(entry) if wanted and entry.has_pixels else None
        if data is None and entry.test:
            return  # damaged on the card, and dropped: a test shot is nothing without its picture
        taken_at = self._clock.date(entry.stamp)
        self._spool.note_attempt(entry)
        taken = False
        try:
            if not entry.test and (data is None or entry.attempts >= RESULT_AFTER_ATTEMPTS):
                result = PhotoResult(taken_at, entry.sha256, entry.model, entry.result)
                self._uplink.ask(calls.RESULT, entry.uuid, body=result)
                taken = True
            if data is not None:
                self._uplink.put_photo(entry.uuid, data, taken_at, test=entry.test)
        except Rejected as error:
            log.warning("Photo %s was refused. %s", entry.uuid, error)
            self._spool.refused(entry)
            self.problem = Fault.UPLOADS_FAIL.detailed(error)
        except UplinkError as error:
            if not taken and not error.maybe_taken:
                self._spool.note_not_taken(entry)
            rest = min(FIRST_REST_SECONDS * 2 ** min(entry.attempts, 10), LONGEST_REST_SECONDS)
            self._resting[entry.uuid] = self._clock.machine.uptime() + rest
            # One failure is usually the link going down.
            if entry.attempts:
                self.problem = Fault.UPLOADS_FAIL.detailed(error)
            raise
        else:
            self._spool.delivered(entry)
            self.problem = ""
