"""The one way to parse a file from outside: in another process, with a limit on memory and time.

A small file can unfold into gigabytes, and no guard knows every way in which a format allows that.
The process is kept for the next file, and ends by itself when idle or when its caller dies.
"""

import os
import pickle
import resource
import select
import signal
import subprocess
import sys
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, TypeVar

Answer = TypeVar("Answer")

MEGABYTES = 350
SECONDS = 15  # of processor time, so that a busy machine refuses nothing that an idle one would read
ANSWER_MEGABYTES = 100
_WALL_FACTOR = 8
_IDLE_SECONDS = 30
_RETIRE_FROM_MEGABYTES = 200  # freed memory is seldom given back, and would count against the next file
_EXHAUSTED = 3
_STOPPED_FROM_OUTSIDE = (-signal.SIGTERM, -signal.SIGINT, -signal.SIGHUP, -signal.SIGKILL)


class TooHeavy(Exception):
    """Reading the file ran out of memory or time, or crashed the reader."""


class _Reader:
    def __init__(self) -> None:
        start = f"import sys; sys.path[:] = sys.argv[1:]; import {__name__} as reader; reader.serve()"
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-c", start, str(Path(__file__).parents[1]), *sys.path],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            # Every thread's buffers would count against the limit.
            env={**os.environ, "OPENBLAS_NUM_THREADS": "1", "MALLOC_ARENA_MAX": "1"},
        )
        self.used_at = time.monotonic()

    @property
    def is_ready(self) -> bool:
        return self.process.poll() is None and time.monotonic() - self.used_at < _IDLE_SECONDS - 5

    def ask(self, request: object) -> tuple[Any, Exception | None, bool]:
        requests, answers = self.process.stdin, self.process.stdout
        assert requests is not None
        assert answers is not None
        try:
            pickle.dump(request, requests)
            requests.flush()
            reply = pickle.load(answers)
        except (BrokenPipeError, EOFError, pickle.UnpicklingError):
            status = self.process.wait()
            if status in (0, 1, *_STOPPED_FROM_OUTSIDE):  # no fault of the file's, so it is worth another try
                raise ChildProcessError(f"The process that reads files ended with status {status}.") from None
            raise TooHeavy from None
        self.used_at = time.monotonic()
        return reply

    def end(self) -> None:
        with suppress(BrokenPipeError), self.process:
            self.process.kill()


class _Pool:
    def __init__(self) -> None:
        self.reset()
        os.register_at_fork(after_in_child=self.reset)

    def reset(self) -> None:
        self.idle: list[_Reader] = []
        self.turns = threading.BoundedSemaphore(max(2, (os.cpu_count() or 1) // 2))

    def take(self) -> _Reader:
        with suppress(IndexError):
            while not (reader := self.idle.pop()).is_ready:
                reader.end()
            return reader
        return _Reader()


_pool = _Pool()


def bounded(
    function: Callable[..., Answer], *args: Any, megabytes: int = MEGABYTES, seconds: float = SECONDS
) -> Answer:
    """Returns or raises what `function(*args)` does, or raises TooHeavy. All of these travel by pickle."""
    with _pool.turns:
        reader, keep = _pool.take(), False
        try:
            answer, error, keep = reader.ask((function, args, megabytes, seconds))
        finally:
            if keep:
                _pool.idle.append(reader)
            else:
                reader.end()
    if error:
        raise error
    return answer


def serve() -> None:
    """The other process."""
    requests, answers = os.fdopen(0, "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever a library prints must not reach the answers
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    while select.select([requests], [], [], _IDLE_SECONDS)[0] and requests.peek(1):
        try:
            _answer(requests, answers)
        except (MemoryError, RecursionError):
            os._exit(_EXHAUSTED)


def _answer(requests: IO[bytes], answers: IO[bytes]) -> None:
    function, args, megabytes, seconds = pickle.load(requests)
    _limit(megabytes, seconds)
    answer = error = None
    try:
        answer = function(*args)
    except Exception as raised:
        if isinstance(raised, RecursionError) or _ran_out(raised):
            raise MemoryError from None
        raised.add_note(traceback.format_exc(limit=-5, chain=False))
        error = raised.with_traceback(None)
    reply = pickle.dumps((answer, error, _memory()[0] < _RETIRE_FROM_MEGABYTES * 2**20))
    if len(reply) > ANSWER_MEGABYTES * 2**20:
        raise MemoryError
    _limit(None, 0)
    answers.write(reply)
    answers.flush()


def _ran_out(error: BaseException | None) -> bool:
    """Libraries each have their own words for it, and readers pass those on as a damaged file."""
    if error is None:
        return False
    signs = ("out of memory", "bad_alloc", "alloc failed", "allocate memory", "memory allocation")
    said = isinstance(error, MemoryError) or any(sign in str(error).lower() for sign in signs)
    return said or _ran_out(error.__context__)


def _memory() -> tuple[int, int]:
    """The bytes that are resident, and those that count against RLIMIT_DATA."""
    if sys.platform != "linux":
        return 0, 0
    pages = Path("/proc/self/statm").read_text().split()
    return int(pages[1]) * resource.getpagesize(), int(pages[5]) * resource.getpagesize()


def _limit(megabytes: int | None, seconds: float) -> None:
    # Neither signal has a handler, so each ends the process even inside C.
    signal.setitimer(signal.ITIMER_PROF, seconds)
    signal.setitimer(signal.ITIMER_REAL, seconds * _WALL_FACTOR)
    if sys.platform == "linux":
        resident, reserved = _memory()
        hard = resource.getrlimit(resource.RLIMIT_DATA)[1]
        soft = hard if megabytes is None else reserved + megabytes * 2**20 - resident
        resource.setrlimit(resource.RLIMIT_DATA, (soft if hard < 0 else min(soft, hard), hard))
