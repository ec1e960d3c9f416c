"""STOPs that the database could not take. Most providers deliver a text only once.

They wait in a file whose space was claimed while there was some, so that a full disk cannot refuse them.
"""

import fcntl
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO

from django.conf import settings
from django.db import OperationalError
from django.utils import timezone

from alerts.farmers import consent
from alerts.models.farmers import Farmer, How
from farm.access import for_each_cooperative
from farm.models.cooperative import Cooperative

FILE = "kept-stops"
SIZE = 256 * 1024  # about ten thousand


@contextmanager
def _locked() -> Iterator[IO[bytes]]:
    with os.fdopen(
        os.open(settings.DATA_DIR / FILE, os.O_RDWR | os.O_CREAT, 0o600), "r+b", buffering=0
    ) as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield file


def _lines(file: IO[bytes]) -> bytes:
    return os.pread(file.fileno(), SIZE, 0).partition(b"\0")[0]


def _write(file: IO[bytes], data: bytes, offset: int) -> None:
    if os.pwrite(file.fileno(), data, offset) < len(data):
        raise OSError("The disk is full.")
    os.fsync(file.fileno())


def claim_space() -> None:
    with suppress(OSError), _locked() as file:
        if (size := os.fstat(file.fileno()).st_size) < SIZE:
            _write(file, bytes(SIZE - size), size)


def keep(address: str, cooperative: Cooperative | None) -> None:
    """With no cooperative, it leaves every one. Raises OSError if it cannot be kept."""
    line = json.dumps([address, cooperative and cooperative.pk]).encode() + b"\n"
    with _locked() as file:
        if len(kept := _lines(file)) + len(line) > SIZE:
            raise OSError("Too many STOPs are waiting.")
        if line not in kept:
            _write(file, line, len(kept))


@contextmanager
def keeping(address: str, cooperative: Cooperative | None) -> Iterator[None]:
    """Record a STOP within this. The database's refusal is passed on only if it cannot be kept either."""
    try:
        yield
    except OperationalError as error:
        try:
            keep(address, cooperative)
        except OSError:
            raise error from None


def _peek() -> bytes:
    with suppress(FileNotFoundError), (settings.DATA_DIR / FILE).open("rb") as file:
        return _lines(file) if file.read(1).strip(b"\0") else b""
    return b""


def holds(address: str) -> bool:
    return json.dumps(address).encode() in _peek()


def apply() -> None:
    """Raises, and keeps them all, while the database still refuses."""
    if not (kept := _peek()):
        return
    stops = [json.loads(line) for line in kept.split(b"\n")[:-1]]

    def leave(cooperative: Cooperative) -> None:
        for address in (address for address, only in stops if address and only in (None, cooperative.pk)):
            if Farmer.objects.filter(phone=address).exists():
                consent.stop_phone(cooperative, address, How.KEYWORD, timezone.now())
            for farmer in Farmer.objects.filter(email=address):
                consent.withdraw(farmer, How.EMAIL_LINK)

    # Not under the lock, for which a webhook would wait as long as the database makes us.
    for_each_cooperative(leave)
    with _locked() as file:
        if _lines(file) == kept:
            _write(file, bytes(len(kept)), 0)
