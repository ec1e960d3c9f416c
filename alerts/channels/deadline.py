"""A socket's time limit starts afresh with each byte, so a server that drips could hold a thread for ever."""

import socket
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from threading import Timer

Sockets = list[Callable[[], socket.socket | None]]


@contextmanager
def cut_off_after(seconds: float) -> Iterator[Sockets]:
    """Add to the list a way to find each socket that is opened."""
    sockets: Sockets = []

    def cut() -> None:
        for find in sockets:
            if found := find():
                with suppress(OSError):
                    found.shutdown(socket.SHUT_RDWR)

    timer = Timer(seconds, cut)
    timer.daemon = True
    timer.start()
    try:
        yield sockets
    finally:
        timer.cancel()
