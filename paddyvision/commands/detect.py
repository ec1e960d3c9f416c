"""`paddywatch detect`"""

import json
from pathlib import Path

import click

from paddyrules.catalogue import condition_name
from paddyrules.languages import verdict_name
from paddyvision.datasets import photos_under
from paddyvision.decoding import PhotoError, decode
from paddyvision.detector import Detector, ModelError
from paddyvision.drawing import draw_boxes
from paddyvision.labels import FAR, NOT_CROP
from paddyvision.results import Result

_DRAWN_LENGTH = 1920
_REASONS = {NOT_CROP: "not a crop", FAR: "too far away to show a lesion: move closer"}


@click.command("detect")
@click.argument("paths", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object a photo.")
@click.option("--model", type=click.Path(dir_okay=False, path_type=Path), help="ONNX file to use.")
@click.option(
    "--min-confidence",
    type=click.FloatRange(0, 1),
    help="List every box that reaches this. The verdict does not change.",
)
@click.option("--quick", is_flag=True, help="The small model alone, as nodes and phones run it.")
@click.option("--threads", type=click.IntRange(1, 256), default=1, show_default=True)
@click.option("--tiled", is_flag=True, help="Also read wide views in tiles: slower, finds smaller lesions.")
@click.option(
    "--draw", type=click.Path(file_okay=False, path_type=Path), help="Folder for copies with boxes."
)
def command(
    paths: tuple[Path, ...],
    as_json: bool,
    model: Path | None,
    min_confidence: float | None,
    quick: bool,
    threads: int,
    tiled: bool,
    draw: Path | None,
) -> None:
    """Look for disease in photos, or in folders of them.

    A file that cannot be read is reported and skipped, and the exit status is then 1.
    """
    photos = [photo for path in paths for photo in (photos_under(path) if path.is_dir() else [path])]
    if not photos:
        raise click.ClickException("Found no JPEG, PNG, WebP or HEIC photos there.")
    failed = False
    try:
        detector = Detector(model, threads)
        detector = detector if quick else detector.with_second_opinion()
        for photo in photos:
            name = click.format_filename(photo)
            try:
                result = detector.detect(photo, min_confidence, tiled)
            except PhotoError as error:
                failed = True
                if as_json:
                    click.echo(json.dumps({"file": name, "error": str(error)}))
                click.echo(f"{name}: {error}", err=True)
                continue
            click.echo(
                json.dumps({"file": name, **result.as_json()}) if as_json else f"{name}: {_words(result)}"
            )
            if draw:
                _save_drawn(photo, result, draw)
    except ModelError as error:
        raise click.ClickException(str(error)) from error
    if failed:
        raise SystemExit(1)


def _words(result: Result) -> str:
    if result.likeliest:
        return (
            f"{verdict_name(result.verdict)} (perhaps {' or '.join(map(condition_name, result.likeliest))})"
        )
    found = [f"{condition_name(name)} ({result.scores[name]:.2f})" for name in result.conditions]
    why = f"({_REASONS.get(result.reason, result.reason)})" if result.reason else ", ".join(found)
    return f"{verdict_name(result.verdict)} {why}".strip()


def _save_drawn(photo: Path, result: Result, folder: Path) -> None:
    """Never over an existing file: photos in different folders share names, and `folder` may be their own."""
    target, copies = folder / f"{photo.stem}.jpg", 1
    while target.exists():
        copies += 1
        target = folder / f"{photo.stem}-{copies}.jpg"
    drawn = draw_boxes(decode(photo, _DRAWN_LENGTH).image, result.boxes, result.size)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        drawn.save(target, quality=90)
    except OSError as error:
        raise click.ClickException(f"Cannot write {target}: {error.strerror}.") from error
