"""How long the web server takes to answer, and with how many queries."""

import logging
import time
from http.client import HTTPConnection
from pathlib import Path
from typing import Any

import click
import numpy as np

from benchmarks.dashboard import sites

TARGET_MILLISECONDS = 150
FEW = 4
# The last line has had these keys since before every URL was timed.
SHORT_NAMES = {
    "dashboard:today": "home",
    "dashboard:plot": "plot",
    "dashboard:map": "map_page",
    "dashboard:map-outlines": "map_outlines",
    "dashboard:map-states?day={month_ago}": "map_states",
    "dashboard:map-states?layer=weather-leaf_blast": "map_weather",
    "dashboard:map-nodes": "map_nodes",
}
ONCE = {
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


def measure(database: str, folder: Path, plots: int, count: int, only: str) -> dict[str, Any]:
    with sites.running(database, folder, plots) as (port, admins):
        from benchmarks.dashboard.cases import pages
        from detection.models import DailyTotal, Photo
        from farm.access import working_for
        from farm.models.land import Plot

        logging.getLogger("django.request").setLevel(logging.ERROR)  # it warns of each 405
        small, large = (pages(admin, only) for admin in admins)
        link = HTTPConnection("127.0.0.1", port, timeout=120)
        few, many = ({page.name: _timed(link, page, count) for page in found} for found in (small, large))
        headers = next((page.headers for page in large if page.name == "dashboard:today"), None)
        once = {
            name: round(_fetch(link, f"/c/large/{path}", headers)) for name, path in ONCE.items() if headers
        }
        with working_for(admins[1].cooperative):
            models = {"plots": Plot, "photos": Photo, "daily_totals": DailyTotal}
            rows = {name: model.objects.count() for name, model in models.items()}

    def named(values: dict[str, Any]) -> dict[str, Any]:
        return {SHORT_NAMES.get(name, name): value for name, value in values.items()}

    queries = {one.name: [one.queries, other.queries] for one, other in zip(small, large, strict=True)}
    return rows | {
        "milliseconds": named(many),
        "small_milliseconds": named(few),
        "slowest_p95_to_target": round(max(ms["p95"] for ms in many.values()) / TARGET_MILLISECONDS, 2),
        "queries": named(queries),
        "queries_grow": any(more > less for less, more in queries.values()),
        "untargeted_milliseconds": once,
    }


def _timed(link: HTTPConnection, page: Any, count: int) -> dict[str, int]:
    """The first answer, which loads the page's templates, is given apart."""
    first = _fetch(link, page.path, page.headers)
    times = [_fetch(link, page.path, page.headers) for _ in range(min(count, FEW))]
    if max(times) > TARGET_MILLISECONDS / 3:
        times += [_fetch(link, page.path, page.headers) for _ in range(count - FEW)]
    return {"median": round(np.median(times)), "p95": round(np.percentile(times, 95)), "first": round(first)}


def _fetch(link: HTTPConnection, path: str, headers: Any) -> float:
    started = time.perf_counter()
    link.request("GET", path, headers=headers)
    answer = link.getresponse()
    answer.read()
    if answer.status >= 400:
        raise click.ClickException(f"{path} answered {answer.status}.")
    return 1000 * (time.perf_counter() - started)
