"""How soon every `--help` and every `check` ends, found by walking the two programs' commands."""

import os
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import click

from benchmarks.jobs import files
from benchmarks.jobs.timing import apart
from tests.support.site import environment

TARGET_SECONDS = 1


def measure(folder: Path) -> dict[str, float]:
    os.environ["PADDYWATCH_DATA"] = str(folder / "data")
    found = {}
    for words in apart(commands, measured=False)[0]:
        found[" ".join([*words, "--help"])] = _seconds([*words, "--help"])
        if words[-1] == "check":
            found[" ".join(words)] = _seconds([*words, str(_sample(words[-2], folder))])
    return found


def commands() -> list[list[str]]:
    from paddynode.cli import main as paddynode
    from paddywatch.cli import main as paddywatch

    return [*_walk(paddywatch, ["paddywatch"]), *_walk(paddynode, ["paddynode"])]


def _walk(command: click.Command, words: list[str]) -> Iterator[list[str]]:
    yield words
    if isinstance(command, click.Group):
        context = click.Context(command)
        for name in command.list_commands(context):
            yield from _walk(command.get_command(context, name), [*words, name])


def _sample(kind: str, folder: Path) -> Path:
    """Small, since it is the start that is timed."""
    if kind == "dataset":
        from paddyvision.sketches import sketch

        for label, condition in (("healthy", None), ("leaf_blast", "leaf_blast")):
            (folder / kind / label).mkdir(parents=True)
            sketch(condition, 1).save(folder / kind / label / "1.jpg")
        return folder / kind
    file = files.KINDS[kind](10)
    (folder / file.name).write_bytes(file.content)
    return folder / file.name


def _seconds(words: list[str]) -> float:
    """A slow one is tried again, since the first may have compiled its modules."""
    times: list[float] = []
    while not times or (times[-1] > TARGET_SECONDS / 2 and len(times) < 2):
        began = time.perf_counter()
        ended = subprocess.run([sys.executable, "-m", *words], env=environment({}), capture_output=True)
        times.append(time.perf_counter() - began)
        if ended.returncode:
            raise click.ClickException(f"{' '.join(words)} failed: {ended.stderr.decode()}")
    return round(min(times), 2)
