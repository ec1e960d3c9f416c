"""Train variants at one budget and score each on the test splits of ../shared/data.

`papers` is the ablation of both papers' changes. `sources` leaves one source of photos out of training and
calibration, and scores on it. Stop at any time: the same command resumes, and keeps finished runs.
"""

import json
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from benchmarks import lacking
from benchmarks.accuracy import DATA, summary
from paddyvision.datasets import Example, photos_under, read_split, with_scenes
from paddyvision.detector import Detector
from paddyvision.evaluation.lesions import LesionScores
from paddyvision.evaluation.trials import bootstrap, run_trials
from paddyvision.labels import NOT_CROP
from paddyvision.training.recipes import RECIPES
from tests.support import needs

if TYPE_CHECKING:
    from paddyvision.training.job import Job

FOLDERS = ("lesions", "canopy", "leaves")
TRANSFER = (DATA / "transfer" / "coco128", DATA / "transfer" / "coffee")
OURS = RECIPES["pretrain"]
# The papers' SGD needs hundreds of epochs. In tens, AdamW gets much further from random weights.
BASE = replace(RECIPES["yolov8n"], optimiser="adamw", rate=3e-3, weight_decay=0.05, clip=10, hold=0.3)
VARIANTS = {
    "yolov8n": (BASE, ()),
    "reseeded": (replace(BASE, seed=1), ()),  # shows how far chance alone moves a score
    "eiou": (replace(BASE, box_loss="eiou"), ()),
    "alpha-eiou": (replace(BASE, box_loss="alpha-eiou"), ()),
    "wiou": (replace(BASE, box_loss="wiou"), ()),
    "stride-4": (replace(BASE, network="yolov8n-p2"), ()),
    "irmb": (replace(BASE, network="yolov8n-irmb"), ()),
    "transfer": (BASE, TRANSFER),
    "tli-yolo": (replace(BASE, network="tli-yolo", box_loss="wiou"), TRANSFER),
    "ours": (OURS, ()),
}
SOURCES = ("close-ups", "leaves", "paddy-doctor")
CONTROL = "none"  # leaves nothing out, so that a short budget is not mistaken for a new source
BUDGETS = {"papers": (700, 128), "sources": (900, 192)}  # batches of 16, and the side of their pictures


def source_of(example: Example) -> str:
    name = example.path.name
    return (
        "paddy-doctor" if name.startswith("PDD") else "close-ups" if name.startswith("closeup") else "leaves"
    )


def photos(split: str, folders: tuple[str, ...], without: str = "") -> list[list[Example]]:
    sets = [with_scenes(read_split(DATA / name, split), DATA / "photos.csv") for name in folders]
    sets = [[example for example in each if source_of(example) != without] for each in sets]
    if folders == FOLDERS:
        others = photos_under(TRANSFER[0] / "images" / "train")
        kept = others[::4] if split == "val" else [path for number, path in enumerate(others) if number % 4]
        sets.append([Example(path, frozenset([NOT_CROP])) for path in kept])
    return sets


def trained(job: "Job", folders: tuple[str, ...], without: str = "") -> Detector:
    model = job.folder / "model.onnx"
    if not model.exists():
        train = [example for each in photos("train", folders, without) for example in each]
        job.run(train, photos("val", folders, without))
    return Detector(model)


def ablate(name: str, job: "Job", scored: dict[str, LesionScores]) -> dict[str, Any]:
    detector = trained(job, FOLDERS if name == "ours" else FOLDERS[:1])
    scores = scored[name] = LesionScores(run_trials(detector, read_split(DATA / "lesions", "test")))
    figures = {"map50": scores.map50().as_json()}
    if (base := scored.get("yolov8n")) and name != "yolov8n":
        # Both see the same resampled photos, which narrows the interval of their difference.
        gain = bootstrap(lambda counts: scores.mean_ap(counts) - base.mean_ap(counts), scores.photos)
        figures["gain"] = gain.as_json()
    return figures


def leave_out(source: str, job: "Job") -> dict[str, Any]:
    detector = trained(job, FOLDERS, source)
    test = [example for name in FOLDERS for example in read_split(DATA / name, "test")]
    return {
        name: summary(run_trials(detector, (example for example in test if source_of(example) == name)))
        for name in (SOURCES if source == CONTROL else [source])
    }


@click.command()
@click.argument("study", type=click.Choice(list(BUDGETS)), default="papers")
@click.option("--steps", type=int, help="Batches of 16 for each variant. A transfer stage gets a third.")
@click.option("--size", type=int)
@click.option("--only", multiple=True, type=click.Choice([*VARIANTS, *SOURCES, CONTROL]))
@click.option("--threads", type=int)
@click.option("--out", type=click.Path(path_type=Path), default="runs/ablation")
def main(
    study: str, steps: int | None, size: int | None, only: tuple[str, ...], threads: int | None, out: Path
) -> None:
    lacking.say(*lacking.TRAINING, needs.shared_data)
    from paddyvision.training.job import Job, choose_device

    device, workers = choose_device(None, threads)
    steps, size = steps or BUDGETS[study][0], size or BUDGETS[study][1]
    figures: dict[str, Any] = {"steps": steps, "size": size}
    scored: dict[str, LesionScores] = {}
    for name in VARIANTS if study == "papers" else (*SOURCES, CONTROL):
        if only and name not in only:
            continue
        recipe, transfer = VARIANTS.get(name, VARIANTS["ours"])
        recipe = replace(recipe, steps=steps, epochs=0, side=size)
        job = Job(recipe, out / f"{steps}-{size}" / name, None, transfer, device, workers, steps // 3)
        figures[name] = ablate(name, job, scored) if study == "papers" else leave_out(name, job)
        click.echo(f"{name}: {json.dumps(figures[name])}", err=True)
    print(json.dumps(figures))


if __name__ == "__main__":
    main()
