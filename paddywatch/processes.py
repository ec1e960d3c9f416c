"""The processes that make up a site, and keeping them running on one machine."""

import ctypes
import logging
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Sequence
from types import TracebackType
from typing import Self

logger = logging.getLogger(__name__)

PARTS = ("web", "photos", "messages", "scheduler")
# A slow upload holds a thread for as long as it lasts. PostgreSQL's default of 100 connections bounds this.
WEB_THREADS = 48
PR_SET_PDEATHSIG = 1
MESSAGE_QUEUES = "--queues=messages,chores"
SECONDS_TO_STOP = 6
# The outbox waits 35 s for the sends in flight, and then records those that have not answered.
SECONDS_TO_STOP_SENDING = 45


def command_for(part: str, bind: str) -> list[str]:
    celery = ["celery", "--app=paddywatch.celery", "--quiet"]
    worker = [*celery, "worker", "--without-gossip", "--without-mingle", "--without-heartbeat"]
    arguments = {
        "web": [
            *("gunicorn", "paddywatch.wsgi", f"--bind={bind}", f"--threads={WEB_THREADS}"),
            *("--graceful-timeout=5", "--log-level=warning", "--no-control-socket"),
        ],
        # One photo at a time in one process: a crash then has one suspect, and onnxruntime never forks.
        "photos": [*worker, "--queues=photos", "--pool=solo", "--prefetch-multiplier=1"],
        # Without a prefetch limit, since a threaded worker acknowledges late and would stall on one.
        "messages": [
            *(*worker, MESSAGE_QUEUES, "--pool=threads"),
            *("--concurrency=8", "--prefetch-multiplier=0"),
        ],
        "scheduler": [*celery, "beat"],
    }[part]
    # -P keeps a folder named `api` or `farm` in the working directory from shadowing ours.
    return [sys.executable, "-P", "-m", *arguments]


def end_with_parent() -> None:
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGTERM)


class Supervisor:
    """Runs commands, starts again any that ends, and stops them all on Ctrl-C or SIGTERM."""

    def __init__(self, commands: Sequence[list[str]]) -> None:
        self.commands = commands
        self.stopping = threading.Event()
        self.restarts = 0

    def __enter__(self) -> Self:
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            signal.signal(number, lambda *_: self.stopping.set())
        self.children = [self._start(command) for command in self.commands]
        return self

    def _start(self, command: list[str]) -> subprocess.Popen[bytes]:
        return subprocess.Popen(command, stdin=subprocess.DEVNULL, preexec_fn=end_with_parent)

    def watch(self, seconds: float = 0.5) -> bool:
        """Waits a moment and revives the dead. False once it is time to stop."""
        if self.stopping.wait(seconds):
            return False
        for index, child in enumerate(self.children):
            if child.poll() is not None:
                command = self.commands[index]
                logger.warning("Restarting after exit status %s: %s", child.returncode, " ".join(command[3:]))
                self.children[index] = self._start(command)
                self.restarts += 1
        return True

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        for child in self.children:
            child.terminate()
        began = time.monotonic()
        for child, command in zip(self.children, self.commands, strict=True):
            allowed = SECONDS_TO_STOP_SENDING if MESSAGE_QUEUES in command else SECONDS_TO_STOP
            try:
                child.wait(timeout=max(0, began + allowed - time.monotonic()))
            except subprocess.TimeoutExpired:
                child.kill()
                child.wait()
