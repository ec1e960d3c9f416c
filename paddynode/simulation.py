"""A node for the demo and tests: the real `paddynode run`, a watched folder and an emulated modem."""

import os
import socket
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Self
from urllib.parse import urlsplit
from uuid import uuid4

from paddynode.config import Config
from paddynode.modem.emulator import Emulator, Text


class Link:
    """A relay to a plain HTTP server on this machine, which can be cut. Give the node its `url`."""

    def __init__(self, server_url: str) -> None:
        address = urlsplit(server_url)
        self._server = (address.hostname or "", address.port or 80)
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.url = f"http://127.0.0.1:{self._listener.getsockname()[1]}"
        self.up = True
        # The link fails after the server has acted on a request that holds these bytes, before its reply.
        self.lose_reply_to = b""
        self._sockets: set[socket.socket] = set()
        threading.Thread(target=self._accept, daemon=True).start()

    def cut(self) -> None:
        self.up = False
        _hang_up(*self._sockets.copy())

    def restore(self) -> None:
        self.up, self.lose_reply_to = True, b""

    def close(self) -> None:
        self.cut()
        _hang_up(self._listener)
        self._listener.close()

    def _accept(self) -> None:
        with suppress(OSError):
            while True:
                threading.Thread(target=self._relay, args=self._listener.accept()[:1], daemon=True).start()

    def _relay(self, near: socket.socket) -> None:
        with near, suppress(OSError), socket.create_connection(self._server) as far:
            self._sockets.add(near)
            for each in (near, far):
                # Otherwise every body waits 40 ms for its headers to be acknowledged.
                each.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            doomed = threading.Event()
            replies = threading.Thread(target=self._reply, args=(far, near, doomed), daemon=True)
            replies.start()
            try:
                while self.up and (data := near.recv(2**16)):
                    if self.lose_reply_to and self.lose_reply_to in data:
                        doomed.set()
                    far.sendall(data)
            finally:
                self._sockets.discard(near)
                _hang_up(far)
                replies.join()

    def _reply(self, far: socket.socket, near: socket.socket, doomed: threading.Event) -> None:
        with suppress(OSError):
            while (data := far.recv(2**16)) and not doomed.is_set():
                near.sendall(data)
        if doomed.is_set():
            self.cut()
        _hang_up(near)


class SimulatedNode:
    def __init__(
        self,
        folder: Path,
        server_url: str,
        token: str,
        *,
        sim_number: str = "",
        on_text: Callable[[Text], None] | None = None,
    ) -> None:
        self.folder, self.log = folder, folder / "node.log"
        self.camera = folder / "camera"
        self.camera.mkdir(parents=True, exist_ok=True)
        self.link = Link(server_url)
        self.modem = Emulator(number=sim_number, on_text=on_text)
        self.process: subprocess.Popen[bytes] | None = None
        Config(self.link.url, token, camera=f"folder:{self.camera}", modem=self.modem.port).save(folder)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def start(self) -> Self:
        command = [sys.executable, "-m", "paddynode", "run", "--data", str(self.folder)]
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(command, stdout=log, stderr=log)
        return self

    def feed(self, jpeg: bytes, taken_at: datetime | None = None) -> None:
        """Show the camera a picture."""
        hidden = self.camera / f".{uuid4()}.jpg"
        hidden.write_bytes(jpeg)
        if taken_at:
            os.utime(hidden, (taken_at.timestamp(),) * 2)
        hidden.rename(hidden.with_name(hidden.name[1:]))

    def kill(self) -> None:
        """kill -9. `start` brings it back with what was on its card."""
        if self.process:
            self.process.kill()
            self.process.wait()

    def close(self) -> None:
        self.kill()
        self.link.close()
        self.modem.close()


def _hang_up(*sockets: socket.socket) -> None:
    for each in sockets:
        with suppress(OSError):
            each.shutdown(socket.SHUT_RDWR)
