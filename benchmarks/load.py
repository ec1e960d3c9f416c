"""1,000 nodes send 1920×1080 photos through the real API, against bare `detect` on the same cores."""

import json
import multiprocessing
import os
import re
import subprocess
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from datetime import timedelta
from pathlib import Path
from typing import Any
from uuid import UUID, uuid4

import click
import numpy as np

from benchmarks import check_ins, lacking, rig
from tests.support.site import PADDYWATCH, RunningSite
from tests.support.waiting import wait_for

SENDERS = 4
PROBES = 5  # nodes kept aside to time the way from a deciding photo to its text, when idle and under load
DISEASED_SHARE = 20  # one node in this many sees disease


def bare_detect(jpegs: list[bytes], photos: int) -> float:
    """Photos a second from one single-threaded `detect` on each core, leaving out their start."""

    def rate(folder: str) -> float:
        command = [*PADDYWATCH, "detect", folder, "--quick", "--json", "--threads", "1"]
        env = {**os.environ, "PYTHONUNBUFFERED": "1"}
        with subprocess.Popen(command, stdout=subprocess.PIPE, env=env) as process:
            times = [time.perf_counter() for _ in process.stdout or ()]
        return (len(times) - 1) / (times[-1] - times[0])

    cores = len(os.sched_getaffinity(0))
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(cores) as pool:
        for number in range(photos):
            Path(folder, f"{number}.jpg").write_bytes(jpegs[number % len(jpegs)])
        return sum(pool.map(rate, [folder] * cores))


def store_history(cooperative: Any, rows: int) -> None:
    """Analysed photos of earlier days, with their totals and no pixels."""
    from django.db import connection, transaction
    from django.utils import timezone

    from detection.models import Analysis, DailyTotal, Photo
    from devices.models.nodes import Placement

    places = list(Placement.objects.values("plot_id", "node_id"))
    for days_ago in range(1, rows // len(places) + 1):
        at = timezone.now() - timedelta(days=days_ago)
        own = {"cooperative": cooperative, "day": cooperative.day_of(at)}
        done = {"source": "node", "status": "analysed", "verdict": "clear", "due_at": None, "taken_at": at}
        with transaction.atomic():
            photos = Photo.objects.bulk_create(
                Photo(uuid=uuid4(), sha256=uuid4().hex * 2, **own, **done, **place) for place in places
            )
            Analysis.objects.bulk_create(
                Analysis(cooperative=cooperative, photo=p, verdict="clear") for p in photos
            )
            DailyTotal.objects.bulk_create(
                DailyTotal(plot_id=p.plot_id, photos=1, usable=1, **own) for p in photos
            )
    connection.cursor().execute("ANALYZE")


def peak_megabytes(site: RunningSite, part: str) -> int:
    texts = [Path(f"/proc/{process.pid}/status").read_text() for process in site.processes(part)]
    return max(int(peak) for text in texts for peak in re.findall(r"VmHWM:\s+(\d+)", text)) // 1024


def seconds_to_text(site: RunningSite, services: rig.Services, camera: rig.Camera, jpeg: bytes) -> float:
    """From the first byte of the photo that opens the outbreak to its text at the provider."""
    if services.twilio.texts_to(camera.phone):
        raise click.ClickException("A plot was warned before its deciding photo.")
    started = time.perf_counter()
    rig.put(site.port, camera, uuid4(), jpeg)
    services.twilio.wait_until(lambda: services.twilio.texts_to(camera.phone), 300)
    return time.perf_counter() - started


def run_once(
    setup: str, workers: int, rows: int, nodes: int, healthy: list[bytes], ill: list[bytes]
) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as folder, rig.services(setup, Path(folder)) as services:
        from alerts.models.policy import AlertPolicy
        from detection.models import Photo
        from farm.access import working_for

        cooperative, cameras = rig.make_fleet(nodes + 2 * PROBES)
        site = RunningSite(Path(folder, "log"), {}, "serve", "--workers", str(workers))
        with working_for(cooperative):
            # So that the second day's photo opens an outbreak, and its text waits for no person.
            AlertPolicy.objects.update(sensitivity="early", review_first=False)
            store_history(cooperative, rows)
            site.start()
            try:
                figures, accepted = load(site, services, cameras, healthy, ill)
                analysed = set(
                    Photo.objects.filter(status="analysed").exclude(image="").values_list("uuid", flat=True)
                )
                memory = {part: peak_megabytes(site, part) for part in ("web", "photos", "messages")}
                for name, has_modem in (("check_ins_per_second", False), ("duty_check_ins_per_second", True)):
                    figures[name] = check_ins.per_second(site.port, cameras, SENDERS, has_modem=has_modem)
            finally:
                site.stop()
    lost = len(accepted - analysed)
    return {
        "setup": setup,
        "workers": workers,
        "stored_rows": rows,
        **figures,
        "peak_mb": memory,
        "lost": lost,
    }


def load(
    site: RunningSite,
    services: rig.Services,
    cameras: list[rig.Camera],
    healthy: list[bytes],
    ill: list[bytes],
) -> tuple[dict[str, Any], set[UUID]]:
    from detection.analysis import queue
    from detection.models import Photo
    from farm.models.changes import ChangedPlot

    def settled() -> bool:
        return not Photo.objects.filter(due_at__isnull=False).exists() and not ChangedPlot.objects.exists()

    idle, busy, fleet = cameras[:PROBES], cameras[PROBES : 2 * PROBES], cameras[2 * PROBES :]
    # Yesterday's first sign on each diseased plot. It also warms every process up.
    for camera in (*idle, *busy, *fleet[::DISEASED_SHARE]):
        rig.put(site.port, camera, uuid4(), ill[0], days_ago=1)
    wait_for(settled)
    time.sleep(2)
    when_idle = [seconds_to_text(site, services, camera, ill[1]) for camera in idle]

    def send(number: int) -> tuple[UUID, int, float]:
        jpeg = healthy[number % len(healthy)] if number % DISEASED_SHARE else ill[1]
        return (uuid := uuid4()), *rig.put(site.port, fleet[number], uuid, jpeg)

    started = time.perf_counter()
    with ThreadPoolExecutor(SENDERS) as pool:
        answers, probes = [], []
        for number in range(len(fleet)):
            answers.append(pool.submit(send, number))
        with ThreadPoolExecutor(PROBES) as watchers:
            for index, camera in enumerate(busy):
                answers[(index * 2 + 1) * len(fleet) // (2 * PROBES)].result()
                probes.append(watchers.submit(seconds_to_text, site, services, camera, ill[1]))
    wait_for(lambda: not queue.backlog().exists(), 900)
    elapsed, waiting = time.perf_counter() - started, queue.second_opinions().count()
    wait_for(settled, 900)
    lag = time.perf_counter() - started - elapsed

    sent = [answer.result() for answer in answers]
    accepted = {uuid for uuid, status, _ in sent if status == 201}
    latencies = [seconds * 1000 for _, _, seconds in sent]
    figures = {
        "photos_per_second": round((len(accepted) + PROBES) / elapsed, 1),
        "second_opinions_per_second": round(waiting / lag, 1),
        "second_opinion_lag_seconds": round(lag),
        "refused": len(sent) - len(accepted),
        "upload_ms": {"median": round(np.median(latencies)), "p95": round(np.percentile(latencies, 95))},
        "idle_seconds_to_text": round(max(when_idle), 2),
        "loaded_seconds_to_text": round(max(probe.result() for probe in probes), 1),
    }
    return figures, accepted


@click.command()
@click.option("--nodes", default=1000, show_default=True, type=click.IntRange(20, 100_000))
@click.option(
    "--rows", default=20_000, show_default=True, help="Photos stored already. One run has ten times."
)
@click.option("--setup", "setups", multiple=True, default=rig.SETUPS, type=click.Choice(rig.SETUPS))
@click.option("--quick", is_flag=True, help="Only the run with 2 workers and the smaller history.")
def main(nodes: int, rows: int, setups: tuple[str, ...], quick: bool) -> None:
    lacking.say(*lacking.servers(setups))
    healthy, ill = rig.frames(None, 10), rig.frames("leaf_blast", 2)
    runs = []
    for setup in setups:
        for workers, stored in [(2, rows)] if quick else [(1, rows), (2, rows), (2, 10 * rows)]:
            # Measured beside each run, so that a machine that speeds up or slows down moves both.
            bare = bare_detect([*healthy, *healthy, ill[1]], 120)
            # Django takes its settings once in a process.
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
                run = fresh.submit(run_once, setup, workers, stored, nodes, healthy, ill).result()
            runs.append(
                run
                | {"detect_per_second": round(bare, 1), "ratio": round(run["photos_per_second"] / bare, 2)}
            )
            click.echo(" ".join(f"{name}={value}" for name, value in runs[-1].items()))
    headline = next(run for run in runs if (run["workers"], run["stored_rows"]) == (2, rows))
    summary = {
        "pipeline_to_detect_ratio": headline["ratio"],
        "check_ins_per_second": headline["check_ins_per_second"],
        "photos_lost": sum(run["lost"] for run in runs),
        "photo_kilobytes": sum(map(len, healthy)) // len(healthy) // 1000,
        "runs": runs,
    }
    click.echo(json.dumps(summary))


if __name__ == "__main__":
    main()
