"""Breaks a running site in every way that we can think of, then counts whether each promise held."""

import hashlib
import json
import os
import shutil
import subprocess
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from uuid import UUID, uuid4

import click
from redis import Redis

from benchmarks import lacking, rig
from benchmarks.mishaps import Mishaps, filled
from benchmarks.promises import Sent, count_promises, upset_consent
from tests.support.needs import ROOT
from tests.support.site import RunningSite
from tests.support.waiting import wait_for

NODES = 120
DISK_MB, RESERVE_MB = 600, 20
CRASHING = UUID(bytes=b"crash the worker")
RESUME_TARGET_SECONDS = 30


@contextmanager
def small_disk(folder: Path) -> Iterator[bool]:
    """Yields whether the folder has a disk of its own, which takes the right to mount."""
    command = ["mount", "-t", "tmpfs", "-o", f"size={DISK_MB}m", "paddywatch-drill", str(folder)]
    mounted = os.geteuid() == 0 and subprocess.run(command, capture_output=True).returncode == 0
    try:
        yield mounted
    finally:
        if mounted:
            subprocess.run(["umount", "--lazy", str(folder)], check=True)


class Stream:
    """Nodes that send a photo until it is taken, as real ones do. Every other node sees disease."""

    def __init__(self, port: int, cameras: list[rig.Camera], healthy: list[bytes], ill: list[bytes]) -> None:
        self.port, self.cameras, self.healthy, self.ill = port, cameras, healthy, ill
        self.sent: list[Sent] = []
        self.answers: Counter[int] = Counter()
        self.stopping = threading.Event()
        self.thread = threading.Thread(target=self._run, daemon=True)

    def send(self, camera: rig.Camera, uuid: UUID, jpeg: bytes, days_ago: float) -> None:
        for _ in range(400):
            status, _seconds = rig.put(self.port, camera, uuid, jpeg, days_ago)
            self.answers[status] += 1
            if status in (200, 201):
                self.sent.append(
                    Sent(camera, uuid, jpeg, hashlib.sha256(rig.stamped(jpeg, uuid)).hexdigest())
                )
                return
            time.sleep(0.3)
        raise RuntimeError(f"The site never took a photo again; its last answer was {status}.")

    def _run(self) -> None:
        for number, camera in enumerate(self.cameras):
            # Newest first, so that the evidence arrives out of order.
            for days_ago, jpeg in enumerate(self.ill if number % 2 else self.healthy[:3]):
                self.send(camera, uuid4(), jpeg, days_ago)
                time.sleep(0.25)
            if self.stopping.is_set():
                return


def fill_disk(folder: Path, mounted: bool, stream: Stream) -> None:
    """To the last byte on a disk of its own; otherwise until less than the site's reserve is free."""
    refused = stream.answers[507] + stream.answers[503]
    with filled(folder, DISK_MB if mounted else 2 * RESERVE_MB + DISK_MB):
        wait_for(lambda: stream.answers[507] + stream.answers[503] > refused + 10)


def restart(server: Any, seconds: float = 3) -> None:
    server.stop()
    time.sleep(seconds)
    server.start()


def seconds_to_resume(site: RunningSite, stream: Stream) -> float:
    """Kills everything with photos waiting and in hand, and times the new site until all are analysed."""
    from detection.models import Photo

    site.stop()
    del site.env["PADDYWATCH_PHOTO_SECONDS"]
    site.start()
    for process in wait_for(lambda: site.processes("photos")):
        process.suspend()
    for jpeg in stream.healthy * 3:
        stream.send(stream.cameras[0], uuid4(), jpeg, 0)
    pending = Photo.objects.filter(status="pending").exclude(uuid=CRASHING)
    for process in site.processes("photos"):
        process.resume()
    wait_for(pending.filter(attempts__gt=0).exists)
    site.stop()
    if not pending.exists():
        raise RuntimeError("No photo was pending when the site was killed.")
    started = time.perf_counter()
    site.start()
    wait_for(lambda: not pending.exists(), 300)
    return round(time.perf_counter() - started, 1)


def count_mishaps(
    site: RunningSite, services: rig.Services, folder: Path, own_disk: bool, healthy: bytes, ill: list[bytes]
) -> dict[str, int]:
    from farm.access import working_for

    cooperative, (camera,) = rig.make_fleet(1, "defaults", first_phone=NODES + 2)
    site_under = Mishaps(site, services.twilio, camera, folder, Path(site.env["DRILL_CLOCK"]))
    trials: dict[str, Callable[[], dict[str, int]]] = {
        "a model's word": lambda: site_under.model_alone(ill),
        "a stolen node": site_under.stolen_node,
        "a wrong clock": lambda: site_under.wrong_clock(healthy),
        **({"a disk that fills during a send": lambda: site_under.full_disk(DISK_MB)} if own_disk else {}),
        "a shutdown during a send": site_under.shutdown,
        "a restore": lambda: site_under.restore(folder.parent),
    }
    broken: dict[str, int] = {}
    with working_for(cooperative):
        for name, trial in trials.items():
            broken |= (found := trial())
            click.echo(f"{name}: {found}", err=True)
    return broken


def drill(setup: str, healthy: list[bytes], ill: list[bytes]) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as scratch:
        (folder := Path(scratch, "data")).mkdir()
        with small_disk(folder) as mounted, rig.services(setup, folder, s3=False) as services:
            from django.db import connection

            from farm.access import working_for

            cooperative, cameras = rig.make_fleet(NODES + 2, review_first=False)
            reserve = RESERVE_MB if mounted else shutil.disk_usage(folder).free // 2**20 - DISK_MB
            env = {"PADDYWATCH_MIN_FREE_MB": str(reserve), "PYTHONPATH": f"{ROOT}:{ROOT}/benchmarks/faults"}
            env["DRILL_CLOCK"] = str(Path(scratch, "clock"))
            # With the usual limit, the crashing photo would take five minutes to run out of attempts.
            site = RunningSite(Path(scratch, "log"), env | {"PADDYWATCH_PHOTO_SECONDS": "4"})
            stream = Stream(site.port, cameras[:NODES], healthy, ill)
            faults: dict[str, Callable[[], object]] = {
                "a photo that crashes its worker": lambda: stream.send(cameras[0], CRASHING, healthy[0], 0),
                **{
                    f"kill -9 {part}": (lambda part=part: site.kill(part))
                    for part in ("web", "photos", "messages", "scheduler")
                },
                "fill the disk": lambda: fill_disk(folder, mounted, stream),
            }
            if services.redis and services.postgres:
                faults["flush Redis"] = Redis.from_url(services.redis.url).flushall
                faults["restart Redis"] = lambda: restart(services.redis)
                faults["restart PostgreSQL"] = lambda: (restart(services.postgres), connection.close())
            with working_for(cooperative):
                left = upset_consent(cameras[1::10])
                try:
                    site.start()
                    stream.thread.start()
                    for name, fault in faults.items():
                        before = len(stream.sent)
                        wait_for(lambda before=before: len(stream.sent) > before + 12, 200)
                        click.echo(f"{setup}: {name}", err=True)
                        fault()
                    before = len(stream.sent)
                    wait_for(lambda: len(stream.sent) > before + 12, 200)
                    stream.stopping.set()
                    stream.thread.join()
                    for days_ago, jpeg in enumerate(ill):  # a backlog too old to warn anybody of
                        stream.send(cameras[NODES], uuid4(), jpeg, 20 + days_ago)
                    counts = count_promises(
                        site, services.twilio, stream.sent, CRASHING, left, ill, cameras[NODES]
                    )
                    resumed = seconds_to_resume(site, stream)
                    own_disk = mounted and not services.postgres
                    counts["broken"] |= count_mishaps(site, services, folder, own_disk, healthy[0], ill)
                except Exception:
                    click.echo(site.output[-6000:], err=True)
                    raise
                finally:
                    site.stop()
            connection.close()
    counts["broken"]["slow_restart"] = int(resumed > RESUME_TARGET_SECONDS)
    context = {"setup": setup, "faults": list(faults), "disk": "filled" if mounted else "past the reserve"}
    return context | counts | {"upload_answers": dict(stream.answers), "seconds_to_resume": resumed}


@click.command()
@click.option("--setup", "setups", multiple=True, default=rig.SETUPS, type=click.Choice(rig.SETUPS))
def main(setups: tuple[str, ...]) -> None:
    lacking.say(*lacking.servers(setups, s3=False))
    with tempfile.TemporaryDirectory() as folder, small_disk(Path(folder)) as mounted:
        if not mounted:
            click.echo(
                "The disk is only filled past its reserve, since this user may not mount one.", err=True
            )
    healthy, ill, runs = rig.frames(None, 10), rig.frames("leaf_blast", 4), []
    for setup in setups:
        runs.append(rig.in_fresh_process(drill, setup, healthy, ill))
        click.echo(json.dumps(runs[-1], indent=2))
    broken = sum(sum(run["broken"].values()) for run in runs)
    click.echo(json.dumps({"promises_broken": broken, "runs": runs}))
    raise SystemExit(bool(broken))


if __name__ == "__main__":
    main()
