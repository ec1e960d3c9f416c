"""What guards every door through which photos come: size, rate, and room for slow senders."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus

from django.conf import settings
from django.core.cache import cache
from django.http import HttpRequest, JsonResponse, UnreadablePostError
from django.utils.translation import gettext as _

from detection.intake.disk import DiskFull
from detection.intake.ingest import Conflict
from detection.names import FAILURES
from paddyvision.decoding import MAX_BYTES, Cause, PhotoError

FORM_BYTES = 64 * 1024  # room for the other fields
SILENT_SECONDS = 60
# A body holds a web thread for as long as it trickles in. The other threads stay free for pages.
_readers = threading.BoundedSemaphore(32)

_STATUSES = {
    Cause.TOO_LARGE: HTTPStatus.REQUEST_ENTITY_TOO_LARGE,
    Cause.TOO_MANY_PIXELS: HTTPStatus.REQUEST_ENTITY_TOO_LARGE,
    Cause.NOT_AN_IMAGE: HTTPStatus.UNSUPPORTED_MEDIA_TYPE,
}


class Refusal(Exception):
    """An upload that was not stored. With `retry_after`, the same request may succeed later."""

    def __init__(self, status: int, code: str, detail: str, retry_after: int | None = None) -> None:
        super().__init__(detail)
        self.status, self.code, self.detail, self.retry_after = status, code, detail, retry_after

    def response(self) -> JsonResponse:
        headers = {"Retry-After": str(self.retry_after)} if self.retry_after else {}
        return JsonResponse({"code": self.code, "detail": self.detail}, status=self.status, headers=headers)


@contextmanager
def refusals() -> Iterator[None]:
    """Turns whatever `store_photo` raises into a Refusal."""
    try:
        yield
    except PhotoError as error:
        raise _bad_file(error.cause) from error
    except Conflict as error:
        detail = _("Another photo is already stored under this UUID.")
        raise Refusal(HTTPStatus.CONFLICT, "conflict", detail) from error
    except DiskFull as error:
        detail = _("The server's disk is nearly full. Keep the photo and send it later.")
        raise Refusal(HTTPStatus.INSUFFICIENT_STORAGE, "disk_full", detail, retry_after=600) from error


def read_body(request: HttpRequest, sender: str) -> bytes:
    """The whole body, or a Refusal. `sender` names whose rate it counts against."""
    stated = str(request.META.get("CONTENT_LENGTH", ""))
    if not stated.isdecimal() and "HTTP_TRANSFER_ENCODING" in request.META:
        detail = _("The request needs a Content-Length header.")
        raise Refusal(HTTPStatus.LENGTH_REQUIRED, "length_required", detail)
    length = int(stated) if stated.isdecimal() else 0
    if length > MAX_BYTES + FORM_BYTES:
        raise _bad_file(Cause.TOO_LARGE)
    count_upload(sender)
    if not _readers.acquire(timeout=2):
        detail = _("The server is busy with other uploads. Try again shortly.")
        raise Refusal(HTTPStatus.SERVICE_UNAVAILABLE, "busy", detail, retry_after=15)
    try:
        with _patience(request):
            body = request.read(length)
    except UnreadablePostError:
        body = b""
    finally:
        _readers.release()
    # Parsed as it is, half a body would pass for a bad file, and the sender would give up on a good photo.
    if len(body) < length:
        detail = _("The upload stopped half way. Send it again.")
        raise Refusal(HTTPStatus.REQUEST_TIMEOUT, "cut_short", detail, retry_after=1)
    return body


@contextmanager
def _patience(request: HttpRequest) -> Iterator[None]:
    """Mobile links die without a word, and gunicorn would wait on them for ever."""
    link = request.META.get("gunicorn.socket")
    if link is None:
        yield
        return
    before = link.gettimeout()
    link.settimeout(SILENT_SECONDS)
    try:
        yield
    finally:
        link.settimeout(before)


def count_upload(sender: str) -> None:
    minute, second = divmod(int(time.time()), 60)
    key = f"uploads:{sender}:{minute}"
    try:
        count = cache.incr(key)
    except ValueError:
        cache.set(key, count := 1, timeout=60)
    if count > settings.UPLOADS_A_MINUTE:
        detail = _("Too many uploads in one minute. Try again shortly.")
        raise Refusal(HTTPStatus.TOO_MANY_REQUESTS, "throttled", detail, retry_after=60 - second)


def _bad_file(cause: Cause) -> Refusal:
    return Refusal(_STATUSES.get(cause, HTTPStatus.BAD_REQUEST), cause, str(FAILURES[cause]))
