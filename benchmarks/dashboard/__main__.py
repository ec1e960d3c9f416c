"""Times every page and API list on a small and a large cooperative, on both databases, and then a browser."""

import json
import tempfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import click

from benchmarks import lacking
from benchmarks.dashboard import browser, server
from benchmarks.dashboard.sites import SMALL_PLOTS
from tests.support import needs

PARTS = ("sqlite", "postgresql", "browser")
SHOWN = 12


@click.command()
@click.option("--plots", default=5000, show_default=True, type=click.IntRange(SMALL_PLOTS))
@click.option(
    "--requests",
    "count",
    default=20,
    show_default=True,
    type=click.IntRange(1),
    help=f"To each page. A page gets only {server.FEW} if none of those takes a third of the target.",
)
@click.option(
    "--keep", type=click.Path(file_okay=False, path_type=Path), help="Keep the rows here, or reuse them."
)
@click.option(
    "--part", "parts", multiple=True, default=PARTS, type=click.Choice(PARTS), help="[default: all]"
)
@click.option("--only", default="*", help="Names of URLs, such as 'farmers:* dashboard:today'.")
def main(plots: int, count: int, keep: Path | None, parts: tuple[str, ...], only: str) -> None:
    programs = {"postgresql": ["postgres"], "browser": browser.PROGRAMS}
    lacking.say(*(partial(needs.program, *programs[part]) for part in parts if part in programs))
    results: dict[str, Any] = {}
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch).chmod(0o711)  # for root, PostgreSQL runs as another user
        folder = (keep or Path(scratch)).resolve()
        for part in parts:
            if part == "browser":
                results[part] = _apart(browser.measure, folder, plots)
                click.echo(f"browser: {json.dumps(results[part], indent=1)}")
            else:
                results[part] = _apart(server.measure, part, folder, plots, count, only)
                _show(part, results[part])
    click.echo(json.dumps(results.pop("sqlite", {}) | results))


def _apart(measure: Callable[..., dict[str, Any]], *arguments: Any) -> dict[str, Any]:
    """Django takes its database once in a process."""
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        return process.submit(measure, *arguments).result()


def _show(database: str, result: dict[str, Any]) -> None:
    ranked = sorted(result["milliseconds"].items(), key=lambda item: -item[1]["p95"])
    over = sum(times["p95"] > server.TARGET_MILLISECONDS for _name, times in ranked)
    click.echo(
        f"{database}: {len(ranked)} requests, {over} over {server.TARGET_MILLISECONDS} ms. The slowest:"
    )
    for name, times in ranked[: max(over, SHOWN)]:
        small, queries = result["small_milliseconds"][name], result["queries"][name]
        click.echo(
            f"  {name:<55} median {times['median']:>4} ms, 95th {times['p95']:>4} ms"
            f" (small: {small['p95']:>3} ms), queries {queries}"
        )
    for name, (few, many) in result["queries"].items():
        if many > few:
            click.echo(f"  {name} makes {few} queries on the small cooperative and {many} on the large one")


if __name__ == "__main__":
    main()
