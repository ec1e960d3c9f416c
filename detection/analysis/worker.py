"""The worker's loop: take photos, run the cooperative's model on them, record the results."""

import faulthandler
import logging
import time
from collections import deque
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
# Photos stream in if this many come in half a second. Fewer leave room for second opinions.
STREAM, STREAM_SECONDS = 10, 0.5
STDERR = 2


def is_streaming(looks: deque[tuple[float, int]]) -> bool:
    """`looks` remembers the newest photo at each call, for as long as that matters."""
    now, newest = time.monotonic(), queue.newest()
    looks.append((now, newest))
    while len(looks) > 1 and looks[1][0] <= now - STREAM_SECONDS:
        looks.popleft()
    then, before = looks[0]
    return newest - before >= STREAM * max((now - then) / STREAM_SECONDS, 1)


def drain() -> int:
    """Analyses every photo that is due, and returns how many."""
    done, has_called, looks = 0, False, deque[tuple[float, int]]()
    while True:
        streaming = is_streaming(looks)
        if photos := queue.take(streaming=streaming):
            if not has_called and len(photos) >= queue.SLOW_BATCH:
                has_called = True
                wake(queue.JOB)  # there is enough for another worker, if there is one
            cooperative = photos[0].cooperative
            with working_for(cooperative):
                done += _analyse(cooperative, photos, newest=looks[-1][1])
        elif streaming:
            time.sleep(STREAM_SECONDS / 10)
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


def _analyse(cooperative: Cooperative, photos: list[Photo], *, newest: int) -> int:
    """Second opinions stop as soon as a photo later than `newest` has come."""
    model = active_model(cooperative)
    found: list[tuple[Photo, Result]] = []
    deadline = time.monotonic() + BATCH_SECONDS
    with watchdog(queue.lease(photos[0].attempts) + timedelta(seconds=BATCH_SECONDS)):
        while photos:
            photo = photos.pop(0)
            if result := _attempt(photo, model):
                found.append((photo, result))
            if time.monotonic() > deadline or (queue.is_slow(photo) and queue.newest() != newest):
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
