"""A site of one size, and every job on it. This runs in a process of its own, since it starts Django."""

import gc
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from fnmatch import fnmatch
from functools import partial
from pathlib import Path
from typing import Any

import click

from benchmarks import rig
from benchmarks.jobs.timing import Timing, timed, timed_command
from tests.support.needs import ROOT
from tests.support.site import PADDYWATCH

RELEASE = "b6eb7cc"  # 0.2.0
# It imports libraries that are no longer installed, and calls none of them to write rows.
_BUILD_RELEASE = """
import sys, unittest.mock, django, django.core.management
twilio = "twilio.base.exceptions twilio.http.http_client twilio.request_validator twilio.rest"
sys.modules |= {name: unittest.mock.Mock() for name in ["pi_heif", "pic_scale", *twilio.split()]}
django.setup()
django.core.management.call_command("migrate", verbosity=0)
from benchmarks.dashboard_rows import build
build("bench", int(sys.argv[1]))
"""
FILES_A_PLOT, FILE_BYTES = 2, 30_000
PLOTS_A_REVIEW = 25
Results = dict[str, tuple[int, Timing]]  # with the size of the input


def build(folder: Path, plots: int) -> None:
    with rig.services("one-machine", folder):
        from django.db import connection

        from benchmarks import cooperative
        from detection.models import Photo
        from farm.access import working_for

        with working_for(cooperative.build("bench", plots)):
            photos = list(Photo.objects.order_by("pk").only("pk")[: FILES_A_PLOT * plots])
            for photo in photos:
                photo.image = f"photos/{photo.pk // 500}/{photo.pk}.jpg"
                (path := Path(photo.image.path)).parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(os.urandom(FILE_BYTES))
            Photo.objects.bulk_update(photos, ["image"], batch_size=200)
        connection.close()


def build_release(folder: Path, plots: int) -> None:
    """By the last release's own code, with 200 photos a plot."""
    (source := folder / "source").mkdir(parents=True)
    archive = subprocess.run(["git", "archive", RELEASE], cwd=ROOT, capture_output=True, check=True)
    subprocess.run(["tar", "-x", "-C", source], input=archive.stdout, check=True)
    env = _at(folder) | {"DJANGO_SETTINGS_MODULE": "paddywatch.settings", "PYTHONPATH": str(source)}
    command = [sys.executable, "-c", _BUILD_RELEASE, str(plots)]
    subprocess.run(command, cwd=source, env=os.environ | env, check=True)
    shutil.rmtree(source)


def upgrade(built: Path, scratch: Path, plots: int) -> Results:
    shutil.copytree(built, scratch)
    found = dict([_said("upgrade", 200 * plots, timed_command([*PADDYWATCH, "migrate"], _at(scratch)))])
    shutil.rmtree(scratch)
    return found


def measure(built: Path, scratch: Path, plots: int, only: str) -> Results:
    shutil.copytree(built, scratch / "site")
    with rig.services("one-machine", scratch / "site"):
        found = dict([*_commands(scratch, plots, only), *_pages(plots, only)])
    shutil.rmtree(scratch)
    return found


def _commands(scratch: Path, plots: int, only: str) -> Iterator[tuple[str, Any]]:
    if fnmatch("backup", only) or fnmatch("restore", only):
        for name, folder in (("backup", "site"), ("restore", "restored")):
            command = [*PADDYWATCH, name, scratch / "site.tar"]
            yield _said(name, 200 * plots, timed_command(command, _at(scratch / folder)))
        shutil.rmtree(scratch / "restored")
        (scratch / "site.tar").unlink()


def _pages(plots: int, only: str) -> Iterator[tuple[str, Any]]:
    from django.db import connection

    from benchmarks.jobs import pages
    from farm.access import working_for
    from farm.models.cooperative import Cooperative
    from farm.models.people import Member
    from tests.support import world

    world.jobs()
    for slug, jobs in (
        ("bench", partial(pages.downloads, plots=plots)),
        ("imports", partial(pages.imports, plots=plots)),
        ("sending", partial(pages.sending, count=plots)),
        ("reviews", partial(pages.reviews, count=max(20, plots // PLOTS_A_REVIEW))),
        ("bench", pages.every_season),
        ("bench", pages.queueing),
    ):
        cooperative = Cooperative.objects.get_or_create({"name": slug}, slug=slug)[0]
        with working_for(cooperative):
            admin = Member.objects.filter(role="admin").first() or world.make_member(cooperative, "admin")
            world.logged_in(admin).get(f"/c/{slug}/imports/", SERVER_NAME="localhost")  # to warm it
            gc.freeze()  # as the server and the workers do
            for name, size, job in jobs(admin):
                if fnmatch(name, only):
                    connection.close()
                    yield _said(name, size, timed(job))


def _at(folder: Path) -> dict[str, str]:
    return {"PADDYWATCH_DATA": str(folder), **dict.fromkeys(("DATABASE_URL", "REDIS_URL", "S3_BUCKET"), "")}


def _said(name: str, size: int, timing: Timing) -> tuple[str, tuple[int, Timing]]:
    wait = "" if timing.wait_seconds is None else f", answers in {timing.wait_seconds:.2f} s"
    click.echo(
        f"{name:<52}{size:>9,} {timing.seconds:7.2f} s ({timing.processor_seconds:6.2f} s of processor), "
        f"{timing.peak_megabytes:4} MB{wait}"
    )
    return name, (size, timing)
