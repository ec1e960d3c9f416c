"""`paddywatch train`"""

from dataclasses import replace
from itertools import chain, combinations
from pathlib import Path

import click

from paddyvision.commands.extra import plain_errors
from paddyvision.datasets import (
    Example,
    photos_under,
    read_for_training,
    read_split,
    read_unsplit,
    repeats,
    with_scenes,
)
from paddyvision.labels import NOT_CROP
from paddyvision.modelfile import SHIPPED_MODEL
from paddyvision.opinion import SECOND_MODEL
from paddyvision.training.recipes import OPINION, RECIPES

_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
_REPEATS_SHOWN = 5


@click.command("train")
@click.argument("data", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option(
    "--out", type=click.Path(file_okay=False, path_type=Path), default="runs/train", show_default=True
)
@click.option("--recipe", "name", type=click.Choice(list(RECIPES)), default="fine-tune", show_default=True)
@click.option(
    "--start",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A model or checkpoint to begin with. [default for fine-tune: the shipped model]",
)
@click.option(
    "--opinion",
    type=click.Path(dir_okay=False, path_type=Path),
    default=SECOND_MODEL,
    help="The second opinion to learn from and be fused with. [default: the shipped one]",
)
@click.option(
    "--whole", type=_FOLDER, multiple=True, help="A data set of one scene, of which none is kept for val."
)
@click.option("--not-crop", type=_FOLDER, help="Photos of anything but rice. One in four is kept for val.")
@click.option(
    "--scenes",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A CSV of `file` and `scene`, so that a burst of shots counts little more than one.",
)
@click.option(
    "--transfer", type=_FOLDER, multiple=True, help="A YOLO data set to learn first. Can be repeated."
)
@click.option("--epochs", type=click.IntRange(1), help="Passes over the photos, in place of the recipe's.")
@click.option("--steps", type=click.IntRange(1), help="Batches, in place of --epochs.")
@click.option("--batch", type=click.IntRange(2))
@click.option("--size", "side", type=click.IntRange(64, 1280), help="Side of the pictures; a multiple of 32.")
@click.option("--seed", type=click.IntRange(0, 2**31))
@click.option("--device", help="cpu, cuda, cuda:1 or mps. [default: a GPU if there is one]")
@click.option("--threads", type=click.IntRange(1, 256), help="[default: every core]")
def command(
    data: tuple[Path, ...],
    out: Path,
    name: str,
    start: Path | None,
    opinion: Path,
    whole: tuple[Path, ...],
    not_crop: Path | None,
    scenes: Path | None,
    transfer: tuple[Path, ...],
    device: str | None,
    threads: int | None,
    **numbers: int | None,
) -> None:
    """Train on DATA: one or more sets of YOLO folders, or of folders named for their class.

    Stop with Ctrl-C at any time. The same command resumes from the last checkpoint in --out.
    """
    changes: dict = {key: value for key, value in numbers.items() if value is not None}
    if changes.get("side", 0) % 32:
        raise click.BadParameter("must be a multiple of 32.", param_hint="--size")
    if "steps" in changes:
        changes["epochs"] = 0
    with plain_errors():
        train, val = _read([path.parent if path.is_file() else path for path in data], not_crop)
        train += [example for root in whole for example in read_unsplit(root)]
        if scenes:
            named = {each.path: each for each in with_scenes([*train, *chain(*val)], scenes)}
            train, *val = ([named[each.path] for each in part] for part in (train, *val))
        from paddyvision.training.job import Job, choose_device
        from paddyvision.training.opinion.job import OpinionJob

        device, workers = choose_device(device, threads)
        start = start or (SHIPPED_MODEL if name == "fine-tune" else None)
        click.echo(f"{len(train)} photos to train on and {sum(map(len, val))} to calibrate on, on {device}.")
        recipe = replace(RECIPES[name], **changes)
        if name == OPINION:
            click.echo(
                f"Wrote {OpinionJob(recipe, out).run(train)}. Give it to `--recipe shipped` as --opinion."
            )
            return
        model = Job(recipe, out, start, transfer, device, workers, opinion=opinion).run(train, val)
    click.echo(f"Wrote {model}. Score it with: paddywatch evaluate {data[0]} --model {model}")


def _read(roots: list[Path], not_crop: Path | None) -> tuple[list[Example], list[list[Example]]]:
    splits: dict[str, list[Example]] = {"train": [], "val": [], "test": []}
    val = []
    for root in roots:
        its_train, its_val = read_for_training(root)
        splits["train"] += its_train
        splits["val"] += its_val
        splits["test"] += read_split(root, "test")
        val.append(its_val)
    for first, second in combinations(splits, 2):
        if pairs := repeats(splits[first], splits[second]):
            click.echo(
                f"Warning: {len(pairs)} photos are in both {first} and {second}, which inflates scores:",
                err=True,
            )
            for one, other in pairs[:_REPEATS_SHOWN]:
                click.echo(f"  {one} and {other}", err=True)
    if not_crop:
        others = [Example(path, frozenset([NOT_CROP])) for path in photos_under(not_crop)]
        splits["train"] += [example for number, example in enumerate(others) if number % 4]
        val.append(others[::4])
    return splits["train"], val
