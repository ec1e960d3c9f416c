"""How quickly the real web server answers the dashboard's pages, with 5,000 plots and 1,000,000 photos."""

import itertools
import json
import random
import tempfile
import time
from collections.abc import Callable
from datetime import timedelta
from pathlib import Path
from typing import Any

import click
import numpy as np
import requests

from benchmarks import rig
from tests.support.site import separate_parts
from tests.support.waiting import free_port

TARGET_MILLISECONDS = 300
SMALL_PLOTS = 50
# These read a whole season of every plot. They have no target, and are timed only a few times.
HEAVY = {
    "surveys": "surveys/",
    "tasks": "tasks/",
    "sample_plots": "tasks/sample-plots/",
    "district": "district/",
    "district_xlsx": "district/report.xlsx",
    "trends": "trends/",
    "reports": "reports/",
    "pdf": "reports/report.pdf",
    "xlsx": "reports/report.xlsx",
}


@click.command()
@click.option("--plots", default=5000, show_default=True, type=click.IntRange(SMALL_PLOTS))
@click.option(
    "--requests", "count", default=40, show_default=True, type=click.IntRange(1), help="To each page."
)
@click.option(
    "--keep", type=click.Path(file_okay=False, path_type=Path), help="Keep the rows here, or reuse them."
)
def main(plots: int, count: int, keep: Path | None) -> None:
    with tempfile.TemporaryDirectory() as scratch, rig.services("one-machine", keep or Path(scratch)):
        result = measure(plots, count)
    for name, times in result["milliseconds"].items():
        queries = result["queries"][name]
        click.echo(f"{name:<13} median {times['median']:>4} ms, 95th {times['p95']:>4} ms, queries {queries}")
    click.echo(json.dumps(result))


def measure(plots: int, count: int) -> dict[str, Any]:
    from benchmarks.dashboard_rows import build
    from detection.models import DailyTotal, Photo
    from farm.access import across_cooperatives
    from farm.models.cooperative import Cooperative
    from farm.models.land import Plot
    from farm.models.people import Member
    from tests.support import world

    with across_cooperatives("the benchmark builds two"):
        if not Member.objects.exists():
            for slug, size in (("small", SMALL_PLOTS), ("large", plots)):
                build(slug, size)
                world.make_member(Cooperative.objects.get(slug=slug), "manager")
        small, large = Member.objects.filter(role="manager").select_related("cooperative").order_by("pk")
        models = {"plots": Plot, "photos": Photo, "daily_totals": DailyTotal}
        rows = {
            name: model.objects.filter(cooperative=large.cooperative).count()
            for name, model in models.items()
        }
        pages = {member: _pages(member.cooperative) for member in (small, large)}

    queries = {name: [_queries(member, pages[member][name]()) for member in pages] for name in pages[large]}
    port, session = free_port(), requests.Session()
    session.trust_env = False
    session.cookies["sessionid"] = world.logged_in(large).cookies["sessionid"].value

    def fetch(path: str) -> float:
        started = time.perf_counter()
        answer = session.get(f"http://127.0.0.1:{port}{path}", allow_redirects=False, timeout=120)
        if answer.status_code != 200:
            raise click.ClickException(f"{path} answered {answer.status_code}.")
        return 1000 * (time.perf_counter() - started)

    with separate_parts({}, port, ["web"]):
        times = {name: [fetch(path()) for _ in range(count + 1)][1:] for name, path in pages[large].items()}
        heavy = {
            name: round(min(fetch(f"/c/large/{path}") for _ in range(2))) for name, path in HEAVY.items()
        }

    milliseconds = {
        name: {"median": round(np.median(taken)), "p95": round(np.percentile(taken, 95))}
        for name, taken in times.items()
    }
    return rows | {
        "milliseconds": milliseconds,
        "slowest_p95_to_target": round(
            max(ms["p95"] for ms in milliseconds.values()) / TARGET_MILLISECONDS, 2
        ),
        "queries": queries,
        "queries_grow": any(many > few for few, many in queries.values()),
        "untargeted_milliseconds": heavy,
    }


def _pages(cooperative: Any) -> dict[str, Callable[[], str]]:
    """Each call gives another plot or day. The plots have cameras, and so the most photos."""
    from devices.models.nodes import Placement

    root, chance = f"/c/{cooperative.slug}/", random.Random(1)
    watched = list(Placement.objects.filter(cooperative=cooperative).values_list("plot", flat=True))
    days = itertools.cycle(cooperative.today() - timedelta(days=back) for back in range(0, 180, 3))
    return {
        "home": lambda: root,
        "plot": lambda: f"{root}plots/{chance.choice(watched)}/",
        "map_page": lambda: f"{root}map/",
        "map_outlines": lambda: f"{root}map/outlines",
        "map_states": lambda: f"{root}map/states?day={next(days)}",
        "map_weather": lambda: f"{root}map/states?layer=weather-leaf_blast",
        "map_nodes": lambda: f"{root}map/nodes",
    }


def _queries(member: Any, path: str) -> int:
    from django.db import connection
    from django.test.utils import CaptureQueriesContext

    from tests.support.world import logged_in

    client = logged_in(member)
    with CaptureQueriesContext(connection) as captured:
        client.get(path, headers={"Host": "localhost"})
    return len(captured)


if __name__ == "__main__":
    main()
