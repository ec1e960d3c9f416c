"""The worker's loop: take photos, run the cooperative's model on them, record the results."""

import faulthandler
import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from detection import pictures
from detection.analysis import queue
from detection.analysis.recording import record
from detection.models import Photo
from detection.names import CRASHED, MODEL_FAILED
from detection.registry.versions import ActiveModel, active_model
from farm.access import working_for
from farm.background.leases import held
from farm.background.wakeups import wake
from farm.models.cooperative import Cooperative
from paddyvision.decoding import Cause, PhotoError
from paddyvision.results import Result

logger = logging.getLogger(__name__)

# A batch ends after this long, so that a result never waits for many slow photos behind it.
BATCH_SECONDS = 1
# Photos stream in until none has come for this long. A worker that has caught up looks five times in it.
LULL_SECONDS = 0.25
STDERR = 2


class _Arrivals:
    """Tells whether more photos are coming, from those that have come since it was made."""

    def __init__(self) -> None:
        self._newest, self._quiet_from = queue.newest(), 0.0

    def are_streaming(self) -> bool:
        if (newest := queue.newest()) != self._newest:
            self._newest, self._quiet_from = newest, time.monotonic() + LULL_SECONDS
        return time.monotonic() < self._quiet_from


def drain() -> int:
    """Analyses every photo that is due, and returns how many."""
    done, arrivals, has_called = 0, _Arrivals(), False
    while True:
        streaming = arrivals.are_streaming()
        if photos := queue.take(streaming=streaming):
            if not has_called and len(photos) >= queue.SLOW_BATCH:
                has_called = True
                wake(queue.JOB)  # there is enough for another worker, if there is one
            cooperative = photos[0].cooperative
            with working_for(cooperative):
                done += _analyse(cooperative, photos, arrivals)
        elif streaming:
            time.sleep(LULL_SECONDS / 5)
        else:
            return done


@contextmanager
def watchdog(limit: timedelta) -> Iterator[None]:
    """Ends the process if the block hangs, even inside C. Its supervisor starts another."""
    faulthandler.dump_traceback_later(limit.total_seconds(), exit=True, file=STDERR)
    try:
        yield
    finally:
        faulthandler.cancel_dump_traceback_later()


def _analyse(cooperative: Cooperative, photos: list[Photo], arrivals: _Arrivals) -> int:
    model = active_model(cooperative)
    found: list[tuple[Photo, Result]] = []
    deadline = time.monotonic() + BATCH_SECONDS
    with watchdog(queue.lease(photos[0].attempts) + timedelta(seconds=BATCH_SECONDS)):
        while photos:
            photo = photos.pop(0)
            if result := _attempt(photo, model):
                found.append((photo, result))
            if time.monotonic() > deadline or (queue.is_slow(photo) and arrivals.are_streaming()):
                break
    queue.give_back(photos)
    return record(cooperative, model.sha256, found) if found else 0


def _attempt(photo: Photo, model: ActiveModel) -> Result | None:
    if photo.attempts > queue.MAX_ATTEMPTS:
        _fail(photo, CRASHED)
        return None
    cause: str = MODEL_FAILED
    try:
        detector = model.detector()
        if photo.status == Photo.Status.ANALYSED:
            detector = detector.with_second_opinion()
        cause = Cause.UNREADABLE
        data = pictures.original(photo)
        cause = MODEL_FAILED
        return detector.detect(data)
    except PhotoError as error:
        _fail(photo, error.cause)
    except Exception:  # a store that is down or memory that is short may recover before the lease runs out
        logger.exception("Attempt %s at photo %s failed", photo.attempts, photo.pk)
        if photo.attempts == queue.MAX_ATTEMPTS:
            _fail(photo, cause)
    return None


def _fail(photo: Photo, cause: str) -> None:
    """A second opinion or re-analysis that fails leaves the earlier result standing."""
    logger.warning("Gave up on photo %s: %s", photo.pk, cause)
    status = Photo.Status.ANALYSED if photo.status == Photo.Status.ANALYSED else Photo.Status.FAILED
    held(photo).update(status=status, due_at=None, failure=str(cause))
