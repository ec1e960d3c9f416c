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
    reasons = []
    for need in wanted:
        try:
            need()
        except (pytest.skip.Exception, pytest.fail.Exception) as lack:
            reasons.append(str(lack.msg))
    if reasons:
        raise click.ClickException(f"This benchmark cannot run: {'; '.join(reasons)}.")


def servers(setups: Collection[str], *, s3: bool = True) -> list[Need]:
    """What `rig.services` starts. `--setup one-machine` needs none of it."""
    if "many-machines" not in setups:
        return []
    programs: list[Need] = [partial(needs.program, name) for name in ("postgres", "redis-server")]
    return [*programs, needs.rclone] if s3 else programs
