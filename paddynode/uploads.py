"""Emptying the spool."""

import logging

from paddynode.clock import Clock
from paddynode.spool import Entry, Spool
from paddynode.uplink import Rejected, Uplink, UplinkError

log = logging.getLogger(__name__)

# A link too weak for a picture, or a server with a full disk, can still take the result.
RESULT_AFTER_ATTEMPTS = 3


def upload(entry: Entry, spool: Spool, uplink: Uplink, clock: Clock, *, data_saver: bool) -> None:
    """Raises UplinkError if the photo must be tried again."""
    result = entry.result
    wanted = not data_saver or not result or entry.sample or entry.test or result["verdict"] == "suspected"
    data = spool.pixels(entry) if wanted and entry.has_pixels else None
    if data is None and (not result or entry.test):
        return  # damaged on the card, with no result to send in its place; the spool has dropped it
    taken_at = clock.date(entry.stamp)
    spool.note_attempt(entry)
    taken = False
    try:
        if result and not entry.test and (data is None or entry.attempts >= RESULT_AFTER_ATTEMPTS):
            about = {"taken_at": taken_at.isoformat(), "sha256": entry.sha256, "model_sha256": entry.model}
            uplink.call("PUT", f"node/results/{entry.uuid}", about | {"result": result})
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
