"""`paddywatch learn`"""

from collections.abc import Sequence
from pathlib import Path

import click
from tqdm import tqdm

from paddyrules.catalogue import condition_name
from paddyvision.datasets import DatasetError, Example, read_split, read_unsplit
from paddyvision.decoding import PhotoError
from paddyvision.detector import Detector, ModelError
from paddyvision.labels import OTHER
from paddyvision.learning.judging import CLEAR, DAMAGE, NAMES, UNNAMED, Finding, Row, checks_damage
from paddyvision.learning.lessons import FEWEST_REVIEWS, Lesson, learn
from paddyvision.scenes import fingerprint, scene_numbers

_MEASURES = {
    UNNAMED: "healthy, given no name",
    CLEAR: "healthy, called clear",
    DAMAGE: "damage, not missed",
    NAMES: "damage, no wrong name",
}
_FINDINGS = {
    Finding.BETTER: "Better than the shipped models on scenes that it was not taught.",
    Finding.NO_DIFFERENCE: "No clear difference from the shipped models on these photos.",
    Finding.TOO_FEW: "Too few reviews to tell whether it is better. It passes on the reference set.",
}


@click.command("learn")
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option(
    "--out", required=True, type=click.Path(dir_okay=False, path_type=Path), help="ONNX file to write."
)
@click.option("--threads", type=click.IntRange(1, 256), default=1, show_default=True)
def command(folder: Path, out: Path, threads: int) -> None:
    """Adapt the shipped models to the photos in FOLDER, whose folders are named for their class.

    Nothing is written if the result would be worse. Use the file with `detect --model`, or upload it.
    """
    try:
        examples = [*read_unsplit(folder), *read_split(folder, "train"), *read_split(folder, "val")]
        if len(examples) < FEWEST_REVIEWS:
            raise DatasetError(
                f"Too few reviews to tell: {folder} holds {len(examples)} labelled photos outside any test "
                f"split, and {FEWEST_REVIEWS} is the least. Put them in folders named for their class."
            )
        if others := sorted({example.path.parent.name for example in examples if OTHER in example.labels}):
            click.echo(f"Read as damage that is not named: {', '.join(others)}.")
        outcome = learn(_lessons(examples, Detector(threads=threads).with_second_opinion()))
        _table("Your photos, each judged without its scene", outcome.reviews)
        _table("The reference set", outcome.reference)
        if outcome.model is None:
            raise click.ClickException(
                "Learning from these photos makes the models worse. Check their labels."
            )
        out.parent.mkdir(parents=True, exist_ok=True)
        out.write_bytes(outcome.model)
    except (DatasetError, ModelError, OSError) as error:
        raise click.ClickException(str(error)) from error
    if not checks_damage(outcome.reviews):
        click.echo("Damage on your own fields is unchecked, and healthy photos alone can hide some.")
    click.echo(f"{_FINDINGS[outcome.finding]}\nWrote {out}.")


def _lessons(examples: Sequence[Example], detector: Detector) -> list[Lesson]:
    features, prints = [], []
    for example in tqdm(examples, unit="photo", leave=False, disable=None):
        try:
            picture, reading = detector.read(example.path)
        except PhotoError as error:
            raise DatasetError(f"{example.path}: {error}") from error
        features.append(reading.features)
        prints.append(fingerprint(picture.image))
    return list(map(Lesson, features, (example.labels for example in examples), scene_numbers(prints)))


def _table(title: str, rows: Sequence[Row]) -> None:
    if rows:
        click.echo(f"{title:44}photos  before   after  gain by scene (95%)")
    for row in rows:
        name = _MEASURES.get(row.measure) or f"{condition_name(row.measure)}, named"
        gain = f"{row.gain:+.2f} ({row.low:+.2f} to {row.high:+.2f}) {row.finding.replace('_', ' ')}"
        click.echo(f"  {name:42}{row.photos:6}{row.before:8}{row.after:8}  {gain}")
