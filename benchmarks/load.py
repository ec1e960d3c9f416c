"""1,000 nodes send 1920×1080 photos through the real API, against bare `detect` on the same cores."""

import json
import os
import re
import subprocess
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any
from uuid import UUID, uuid4

import click
import numpy as np
import psutil

from benchmarks import check_ins, lacking, rig
from paddywatch.processes import PARTS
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

    from benchmarks.cooperative.writing import Writer
    from detection.models import Analysis, DailyTotal, Photo
    from devices.models.nodes import Placement

    places, writer = list(Placement.objects.values("plot", "node")), Writer(cooperative)
    for days_ago in range(1, rows // len(places) + 1):
        day, at = writer.day(days_ago), writer.moment(days_ago)
        done = {"source": "node", "status": "analysed", "verdict": "clear", "due_at": None, "taken_at": at}
        with transaction.atomic():
            photos = writer.save(
                Photo,
                (place | done | {"uuid": uuid4(), "sha256": uuid4().hex * 2, "day": day} for place in places),
            )
            writer.save(Analysis, ({"photo": photo["id"], "verdict": "clear"} for photo in photos))
            writer.save(
                DailyTotal, ({"plot": p["plot"], "day": day, "photos": 1, "usable": 1} for p in photos)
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


def processor_seconds(site: RunningSite, services: rig.Services) -> dict[str, float]:
    parts = {part: site.processes(part) for part in PARTS} | {"sender": [psutil.Process()]}
    for name in ("postgres", "redis", "s3"):
        if server := getattr(services, name):
            parts[name] = [parent := psutil.Process(server.process.pid), *parent.children()]
    seconds = dict.fromkeys(parts, 0.0)
    for part, processes in parts.items():
        for process in processes:
            with suppress(psutil.NoSuchProcess):
                seconds[part] += sum(process.cpu_times()[:4])  # with its children that have ended
    return seconds


def run_once(
    setup: str, workers: int, rows: int, nodes: int, healthy: list[bytes], ill: list[bytes], patience: float
) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as folder, rig.services(setup, Path(folder)) as services:
        from detection.models import Photo
        from farm.access import working_for

        # So that the second day's photo opens an outbreak, and its text waits for no person.
        cooperative, cameras = rig.make_fleet(nodes + 2 * PROBES, sensitivity="early", review_first=False)
        site = RunningSite(Path(folder, "log"), {}, "serve", "--workers", str(workers))
        with working_for(cooperative):
            store_history(cooperative, rows)
            try:
                site.start()
                figures, accepted = load(site, services, cameras, healthy, ill, patience)
                analysed = set(
                    Photo.objects.filter(status="analysed").exclude(image="").values_list("uuid", flat=True)
                )
                memory = {part: peak_megabytes(site, part) for part in ("web", "photos", "messages")}
                figures |= check_ins.figures(site.port, cameras, SENDERS)
            except Exception:
                click.echo(site.output[-4000:], err=True)
                raise
            finally:
                site.stop()
    context = {"setup": setup, "workers": workers, "stored_rows": rows}
    return context | figures | {"peak_mb": memory, "lost": len(accepted - analysed)}


def load(
    site: RunningSite,
    services: rig.Services,
    cameras: list[rig.Camera],
    healthy: list[bytes],
    ill: list[bytes],
    patience: float,
) -> tuple[dict[str, Any], set[UUID]]:
    from detection.analysis import queue
    from detection.models import Photo
    from farm.access import across_cooperatives
    from farm.models.changes import ChangedPlot

    with across_cooperatives("only the queue's own index is then of use, and the asking shares the cores"):
        flagged = Photo.objects.filter(due_at__isnull=False, turn__lte=queue.SECOND_TURN)
    unread = flagged.filter(turn__lt=queue.SECOND_TURN)

    def weighed() -> bool:
        return not flagged.exists() and not ChangedPlot.objects.exists()

    idle, busy, fleet = cameras[:PROBES], cameras[PROBES : 2 * PROBES], cameras[2 * PROBES :]
    # Yesterday's first sign on each diseased plot. It also warms every process up.
    for camera in (*idle, *busy, *fleet[::DISEASED_SHARE]):
        rig.put(site.port, camera, uuid4(), ill[0], days_ago=1)
    wait_for(weighed, 900)
    time.sleep(1)
    when_idle = [seconds_to_text(site, services, camera, ill[1]) for camera in idle]
    wait_for(weighed)

    def send(number: int) -> tuple[UUID, int, float]:
        jpeg = healthy[number % len(healthy)] if number % DISEASED_SHARE else ill[1]
        return (uuid := uuid4()), *rig.put(site.port, fleet[number], uuid, jpeg)

    before, started = processor_seconds(site, services), time.perf_counter()
    with threads(SENDERS) as senders, threads(PROBES) as watchers:
        answers, probes = [senders.submit(send, number) for number in range(len(fleet))], []
        for index, camera in enumerate(busy):
            answers[(index * 2 + 1) * len(fleet) // (2 * PROBES)].result()
            probes.append(watchers.submit(seconds_to_text, site, services, camera, ill[1]))
        sent = [answer.result() for answer in answers]
        wait_for(lambda: not unread.exists(), 900)
        first_verdicts_at = time.perf_counter()
        waiting, after = queue.second_opinions().count(), processor_seconds(site, services)
        wait_for(weighed, 900)
        weighed_at = time.perf_counter()
        when_loaded = [probe.result() for probe in probes]

    accepted = {uuid for uuid, status, _ in sent if status == 201}
    photos, latencies = len(accepted) + PROBES, [seconds * 1000 for _, _, seconds in sent]
    figures = {
        "photos_per_second": round(photos / (first_verdicts_at - started), 1),
        "weighed_photos_per_second": round(photos / (weighed_at - started), 1),
        "processor_ms_a_photo": {
            part: round((after[part] - before[part]) / photos * 1000, 1) for part in after
        },
        "flagged_lag_seconds": round(weighed_at - first_verdicts_at, 1),
        **second_opinions(waiting, first_verdicts_at, patience),
        "refused": len(sent) - len(accepted),
        "upload_ms": {"median": round(np.median(latencies)), "p95": round(np.percentile(latencies, 95))},
        "idle_seconds_to_text": round(max(when_idle), 2),
        "loaded_seconds_to_text": round(max(when_loaded), 1),
    }
    return figures, accepted


def second_opinions(waiting: int, since: float, patience: float) -> dict[str, Any]:
    """Those that are not in after `patience` seconds are called off, and their lag follows from the rate."""
    from detection.analysis import queue

    while (left := queue.second_opinions().count()) and time.perf_counter() < since + patience:
        time.sleep(0.25)
    rate = (waiting - left) / (time.perf_counter() - since)
    queue.second_opinions().update(due_at=None)
    time.sleep(1.5)  # for the batches in hand
    return {
        "second_opinions_per_second": round(rate, 1),
        "second_opinion_lag_seconds": round(waiting / rate) if rate else None,
        "lag_is_projected": bool(left),
    }


@contextmanager
def threads(count: int) -> Iterator[ThreadPoolExecutor]:
    """Unlike a plain pool, it lets an interrupted run end at once."""
    pool = ThreadPoolExecutor(count)
    try:
        yield pool
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


@click.command()
@click.option("--nodes", default=1000, show_default=True, type=click.IntRange(20, 100_000))
@click.option(
    "--rows", default=20_000, show_default=True, help="Photos stored already. One run has ten times."
)
@click.option("--setup", "setups", multiple=True, default=rig.SETUPS, type=click.Choice(rig.SETUPS))
@click.option(
    "--quick", is_flag=True, help="Only 2 workers, the smaller history, and 15 s of second opinions."
)
def main(nodes: int, rows: int, setups: tuple[str, ...], quick: bool) -> None:
    lacking.say(*lacking.servers(setups))
    healthy, ill = rig.frames(None, 10), rig.frames("leaf_blast", 2)
    runs, patience = [], 15 if quick else 900
    for setup in setups:
        for workers, stored in [(2, rows)] if quick else [(1, rows), (2, rows), (2, 10 * rows)]:
            # Measured beside each run, so that a machine that speeds up or slows down moves both.
            bare = bare_detect([*healthy, *healthy, ill[1]], 240)
            run = rig.in_fresh_process(run_once, setup, workers, stored, nodes, healthy, ill, patience)
            run["detect_per_second"] = round(bare, 1)
            run["ratio"] = round(run["photos_per_second"] / bare, 2)
            run["weighed_ratio"] = round(run["weighed_photos_per_second"] / bare, 2)
            runs.append(run)
            click.echo(" ".join(f"{name}={value}" for name, value in runs[-1].items()))
    headline = next(run for run in runs if (run["workers"], run["stored_rows"]) == (2, rows))
    summary = {
        "pipeline_to_detect_ratio": headline["ratio"],
        # The first ratio leaves out the work that yields to first verdicts. These two show it.
        **{name: headline[name] for name in ("weighed_ratio", "second_opinion_lag_seconds")},
        "check_ins_per_second": headline["check_ins_per_second"],
        "photos_lost": sum(run["lost"] for run in runs),
        "photo_kilobytes": sum(map(len, healthy)) // len(healthy) // 1000,
        "runs": runs,
    }
    click.echo(json.dumps(summary))


if __name__ == "__main__":
    main()
