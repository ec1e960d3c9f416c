"""Every long job at its usual size and at ten times that, with its peak memory, and every command's start.

The larger site has 5,000 plots, a million photos and 20,000 farmers, on SQLite. 10,000 photos have a file.
"""

import json
import shutil
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from fnmatch import fnmatch
from functools import partial
from pathlib import Path
from typing import Any

import click

from benchmarks import lacking
from benchmarks.jobs import site, starts
from benchmarks.jobs.timing import apart
from tests.support import needs

LONGEST_WAIT_SECONDS = 2
# Indexes deepen and caches overflow, so ten times the rows may take a little over ten times as long.
MOST_GROWTH = 12
TOO_SHORT_TO_TELL = 0.3
Builder = Callable[[Path, int], None]


@click.command()
@click.option("--plots", default=5000, show_default=True, type=click.IntRange(500, 5000), help="The larger.")
@click.option("--only", default="*", help="Such as 'import*', 'download*', backup, upgrade or starts.")
@click.option(
    "--keep", type=click.Path(file_okay=False, path_type=Path), help="Keep the sites here, or reuse them."
)
@click.option("--build-only", is_flag=True, help="Make the sites for --keep, and time nothing.")
def main(plots: int, only: str, keep: Path | None, build_only: bool) -> None:
    builders = [site.build] * (only not in ("upgrade", "starts")) + [site.build_release] * fnmatch(
        "upgrade", only
    )
    if site.build_release in builders:
        lacking.say(partial(needs.commit, site.RELEASE), partial(needs.program, "tar"))
    with tempfile.TemporaryDirectory() as folder:
        scratch, sizes = Path(folder), (plots // 10, plots)
        sites = {
            (b, n): (keep or scratch).resolve() / f"{b.__name__}-{n}" for n in sizes[::-1] for b in builders
        }
        with ThreadPoolExecutor(2) as pool:
            tasks = [partial(_build, *which, built) for which, built in sites.items()]
            list(pool.map(partial(apart, measured=False), tasks))
        if build_only:
            return
        runs: dict[int, site.Results] = {size: {} for size in sizes}
        for (builder, size), built in reversed(sites.items()):
            run = partial(site.measure, only=only) if builder is site.build else site.upgrade
            runs[size] |= apart(partial(run, built, scratch / "run", size), measured=False)[0]
        started = starts.measure(scratch) if fnmatch("starts", only) else {}
    for command, seconds in started.items():
        click.echo(f"{command:<52}{seconds:5.2f} s")
    click.echo(json.dumps(verdict(*runs.values(), started)))


def _build(builder: Builder, plots: int, folder: Path) -> None:
    if not folder.exists():
        shutil.rmtree(draft := folder.with_suffix(".draft"), ignore_errors=True)
        builder(draft, plots)
        draft.rename(folder)


def verdict(usual: site.Results, large: site.Results, started: dict[str, float]) -> dict[str, Any]:
    jobs, growing, blocking = {}, [], []
    for name, (size, timing) in large.items():
        usual_size, usual_timing = usual[name]
        growth = round(timing.seconds / max(usual_timing.seconds, 0.01), 1)
        jobs[name] = {
            "usual": {"size": usual_size, **asdict(usual_timing)},
            "large": {"size": size, **asdict(timing)},
            "growth": growth,
        }
        growing += [name] * (growth > MOST_GROWTH and timing.seconds > TOO_SHORT_TO_TELL)
        waits = (timing.wait_seconds or 0, usual_timing.wait_seconds or 0)
        blocking += [name] * (max(waits) > LONGEST_WAIT_SECONDS)
    return {
        "jobs": jobs,
        "start_seconds": started,
        "grow_faster_than_their_input": growing,
        "keep_a_person_waiting": blocking,
        "slow_starts": [name for name, seconds in started.items() if seconds > starts.TARGET_SECONDS],
    }


if __name__ == "__main__":
    main()
