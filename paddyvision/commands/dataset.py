"""`paddywatch dataset`."""

import json
from collections import Counter
from pathlib import Path

import click

from paddyvision.datasets import remarks_on_names
from paddyvision.labels import HEALTHY, OTHER
from paddyvision.photosets.names import class_of
from paddyvision.photosets.scanning import scan


@click.group()
def command() -> None:
    """Work with folders of labelled photos."""


@command.command()
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
def check(folder: Path, as_json: bool) -> None:
    """Count the photos of each label in FOLDER. Exits with 1 if a file or a name is not understood."""
    found = scan(folder)
    meanings = {name: class_of(name) for name in {name for photo in found.photos for name in photo.names}}
    counts: Counter[str] = Counter()
    for photo in found.photos:
        counts.update({meanings[name] or OTHER for name in photo.names} - {HEALTHY} or [HEALTHY])
    unknown, notes = remarks_on_names(meanings)
    problems = [*(message for _split, message in found.errors), *found.problems, *unknown]
    if not found.photos and not problems:
        problems.append(f"{folder} holds no labelled photos.")
    notes += found.notes
    if as_json:
        report = {"photos": dict(sorted(counts.items())), "problems": problems, "notes": notes}
        click.echo(json.dumps(report, ensure_ascii=False))
    else:
        for line in (*(f"{count:7} {label}" for label, count in sorted(counts.items())), *notes):
            click.echo(line)
        for problem in problems:
            click.echo(problem, err=True)
    if problems:
        raise SystemExit(1)
