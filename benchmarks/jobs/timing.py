"""One job in a process of its own, so that its memory is its own."""

import multiprocessing
import os
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any, TypeVar

import click
import psutil

from tests.support.site import environment

Answer = TypeVar("Answer")
_SAMPLE_SECONDS = 0.02


@dataclass
class Timing:
    seconds: float = 0
    processor_seconds: float = 0
    peak_megabytes: int = 0
    wait_seconds: float | None = None  # until the page or the first rows came. A command has no such thing.


class Stopwatch:
    """A job may prepare what it likes, and then times itself with `running`."""

    def __init__(self) -> None:
        self.timing = Timing()

    @contextmanager
    def running(self) -> Iterator[None]:
        self._began, used = time.perf_counter(), _processor_seconds()
        yield
        self.timing.seconds = round(time.perf_counter() - self._began, 2)
        self.timing.processor_seconds = round(_processor_seconds() - used, 2)

    def answered(self) -> None:
        self.timing.wait_seconds = round(time.perf_counter() - self._began, 2)


Job = Callable[[Stopwatch], object]


def timed(job: Job) -> Timing:
    def run() -> Timing:
        job(watch := Stopwatch())
        return watch.timing

    timing, timing.peak_megabytes = apart(run)
    return timing


def timed_command(command: list[Any], env: dict[str, str]) -> Timing:
    with tempfile.TemporaryFile("w+") as said, (watch := Stopwatch()).running():
        process = subprocess.Popen(list(map(str, command)), env=environment(env), stdout=said, stderr=said)
        watch.timing.peak_megabytes = _peak(process.pid, lambda: process.poll() is not None)
        if process.returncode:
            said.seek(0)
            raise click.ClickException(f"{' '.join(map(str, command))} failed:\n{said.read()}")
    return watch.timing


def apart(function: Callable[[], Answer], *, measured: bool = True) -> tuple[Answer, int]:
    """Its answer from a fork of this process, and the megabytes that it and its children took."""
    ours, theirs = multiprocessing.Pipe(duplex=False)
    process = multiprocessing.get_context("fork").Process(target=lambda: theirs.send(function()))
    process.start()
    theirs.close()
    try:
        peak = _peak(process.pid, ours.poll) if measured else 0
        return ours.recv(), peak
    except EOFError:
        raise click.ClickException("A job failed. The lines above say why.") from None
    finally:
        process.join()


def _peak(pid: Any, has_ended: Callable[[], bool]) -> int:
    peak, family, turn = 0, [], 0
    while not has_ended():
        with suppress(psutil.Error):
            if turn % 10 == 0:  # finding children takes longer than weighing them
                parent = psutil.Process(pid)
                # One that has yet to load its own program would count as a second parent.
                family = [parent, *(c for c in parent.children(True) if c.cmdline() != parent.cmdline())]
            peak = max(peak, sum(process.memory_info().rss for process in family))
        turn += 1
        time.sleep(_SAMPLE_SECONDS)
    return round(peak / 2**20)


def _processor_seconds() -> float:
    """With the children that have ended, and those that have not, such as the reader of files."""
    alive = [child.cpu_times() for child in psutil.Process().children()]
    return sum(os.times()[:4]) + sum(times.user + times.system for times in alive)
