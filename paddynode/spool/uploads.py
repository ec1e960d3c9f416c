"""Emptying the spool."""

import logging

from paddynode.clock import Clock
from paddynode.spool.photos import Entry, Spool
from paddynode.uplink.client import Rejected, Uplink, UplinkError
from paddyrules.verdicts import Verdict

log = logging.getLogger(__name__)

# A link too weak for a picture, or a server with a full disk, can still take the result.
RESULT_AFTER_ATTEMPTS = 3


def upload(entry: Entry, spool: Spool, uplink: Uplink, clock: Clock, *, data_saver: bool) -> None:
    """Raises UplinkError if the photo must be tried again."""
    wanted = not data_saver or entry.sample or entry.test or entry.result["verdict"] == Verdict.SUSPECTED
    data = spool.pixels(entry) if wanted and entry.has_pixels else None
    if data is None and entry.test:
        return  # damaged on the card, so the spool has dropped it: a test shot is nothing without its picture
    taken_at = clock.date(entry.stamp)
    spool.note_attempt(entry)
    taken = False
    try:
        if not entry.test and (data is None or entry.attempts >= RESULT_AFTER_ATTEMPTS):
            about = {"taken_at": taken_at.isoformat(), "sha256": entry.sha256, "model_sha256": entry.model}
            uplink.call("PUT", f"node/results/{entry.uuid}", about | {"result": entry.result})
            taken = True
        if data is not None:
            uplink.put_photo(entry.uuid, data, taken_at, test=entry.test)
    except Rejected as error:
        log.warning("Photo %s was refused. %s", entry.uuid, error)
        spool.refused(entry)
    except UplinkError as error:
        if not taken and not error.maybe_taken:
            spool.note_not_taken(entry)
        raise
    else:
        spool.delivered(entry)
