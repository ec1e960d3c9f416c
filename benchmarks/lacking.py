"""A benchmark says at its start all that it lacks, rather than minutes later at the first thing."""

from collections.abc import Callable, Collection
from functools import partial

import click
import pytest

from tests.support import needs

Need = Callable[[], object]
# What `make install-train` adds.
TRAINING: list[Need] = [partial(needs.module, name) for name in ("torch", "cv2")]


def say(*wanted: Need) -> None:
    if reasons := _reasons(*wanted):
        raise click.ClickException(f"This benchmark cannot run: {reasons}.")


def mention(instead: str, *wanted: Need) -> None:
    """For what it can do without, though its figures then differ."""
    if reasons := _reasons(*wanted):
        click.echo(f"{instead}, since {reasons}.", err=True)


def data(*folders: str) -> list[Need]:
    return [partial(needs.shared_data, folder) for folder in folders]


def _reasons(*wanted: Need) -> str:
    reasons = []
    for need in wanted:
        try:
            need()
        except (pytest.skip.Exception, pytest.fail.Exception) as lack:
            reasons.append(str(lack.msg).removeprefix(needs.IN_CI))
    return "; ".join(reasons)


def servers(setups: Collection[str], *, s3: bool = True) -> list[Need]:
    """What `rig.services` starts. `--setup one-machine` needs none of it."""
    if "many-machines" not in setups:
        return []
    programs: list[Need] = [partial(needs.program, name) for name in ("postgres", "initdb", "redis-server")]
    return [*programs, needs.rclone] if s3 else programs
