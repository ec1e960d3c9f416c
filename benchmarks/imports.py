"""A farmer import at two sizes: its preview, save and undo, and how long another cooperative's STOP waits."""

import json
import subprocess
import tempfile
import time
from itertools import count
from pathlib import Path
from typing import Any

import click

from benchmarks import rig
from benchmarks.jobs import files
from tests.support.site import PADDYWATCH

PLOTS = 500


@click.command()
@click.option("--rows", default=20_000, show_default=True, type=click.IntRange(10, 20_000))
def main(rows: int) -> None:
    with tempfile.TemporaryDirectory() as folder, rig.services("one-machine", Path(folder)):
        worker = subprocess.Popen([*PADDYWATCH, "run", "messages"])
        try:
            _, small, large = measure([rows // 10, rows // 10, rows])  # the first warms the worker
        finally:
            worker.kill()
            worker.wait()
    for run in (small, large):
        click.echo(", ".join(f"{name} {value}" for name, value in run.items()))
    growth = round(large["preview_seconds"] / small["preview_seconds"], 1)
    click.echo(json.dumps(large | {"preview_growth_for_ten_times_the_rows": growth}))


def measure(sizes: list[int]) -> list[dict[str, Any]]:
    from django.core.files.base import ContentFile
    from django.utils import timezone

    from alerts.farmers.consent import stop_phone
    from alerts.models.farmers import Farmer, How
    from farm.access import working_for
    from farm.imports import running
    from farm.models.people import Member

    running.SMALL_BYTES = 0  # every size goes to the worker
    cooperative, _ = rig.make_fleet(PLOTS)
    neighbour, _ = rig.make_fleet(1, "neighbour", first_phone=PLOTS)
    strangers, waits = count(), [0.0]

    def waited(source: Any, began: float) -> float:
        while type(source).objects.only("stage").get(pk=source.pk).is_busy:
            if time.perf_counter() - began > 600:
                raise click.ClickException("The worker did not finish.")
            asked = time.perf_counter()
            with working_for(neighbour):
                stop_phone(neighbour, f"+84987{next(strangers):06}", How.KEYWORD, timezone.now())
            waits.append(time.perf_counter() - asked)
            time.sleep(0.05)
        source.refresh_from_db()
        return round(time.perf_counter() - began, 2)

    def run(size: int) -> dict[str, Any]:
        member = Member.objects.get()
        file = ContentFile(files.farmers(PLOTS, count=size).content, name="farmers.csv")
        waits[:] = [0.0]
        began = time.perf_counter()
        previewing = waited(source := running.begin(member, "farmers", file), began)
        running.save(member, source, {}, source.preview["digest"])
        saving = waited(source, time.perf_counter())
        saved = Farmer.objects.count() - PLOTS
        running.undo(member, source)
        undoing = waited(source, time.perf_counter())
        if (saved, Farmer.objects.count()) != (size, PLOTS):
            raise click.ClickException(f"{saved} of {size} rows were saved, or not all were undone.")
        seconds = {"preview_seconds": previewing, "save_seconds": saving, "undo_seconds": undoing}
        return {"rows": size, **seconds, "longest_stop_seconds": round(max(waits), 2)}

    with working_for(cooperative):
        return list(map(run, sizes))


if __name__ == "__main__":
    main()
