"""Train variants at one budget and score each on the test splits of ../shared/data.

`papers` is the ablation of both papers' changes. `sources` trains both models with one source of photos left
out, and scores on it. Stop at any time: the same command resumes, and keeps finished runs.
"""

import json
import random
from copy import deepcopy
from dataclasses import replace
from functools import cache, partial
from itertools import chain
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING, Any

import click
from numpy.typing import NDArray

from benchmarks import lacking
from benchmarks.accuracy import DATA, SETS, TAUGHT, summary
from paddyvision.datasets import Example, photos_under, read_split, with_scenes
from paddyvision.detector import Detector
from paddyvision.evaluation.lesions import LesionScores
from paddyvision.evaluation.trials import bootstrap, run_trials
from paddyvision.labels import NOT_CROP
from paddyvision.learning.lessons import Lesson, learn
from paddyvision.modelfile import FIRST_CLASSES
from paddyvision.opinion import SECOND_MODEL, SecondOpinion
from paddyvision.training.recipes import OPINION, RECIPES

if TYPE_CHECKING:
    from paddyvision.training.job import Job
    from paddyvision.training.loop import Run

TRANSFER = (DATA / "transfer" / "coco128", DATA / "transfer" / "coffee")
# The papers' SGD needs hundreds of epochs. In tens, AdamW gets much further from random weights.
BASE = replace(
    RECIPES["yolov8n"], optimiser="adamw", rate=3e-3, weight_decay=0.05, clip=10, hold=0.3, closing=0.3
)
BASELINE = "yolov8n"
VARIANTS = {
    BASELINE: (BASE, ()),
    "eiou": (replace(BASE, box_loss="eiou"), ()),
    "alpha-eiou": (replace(BASE, box_loss="alpha-eiou"), ()),
    "wiou": (replace(BASE, box_loss="wiou"), ()),
    "stride-4": (replace(BASE, network="yolov8n-p2"), ()),
    "irmb": (replace(BASE, network="yolov8n-irmb"), ()),
    "transfer": (BASE, TRANSFER),
    "tli-yolo": (replace(BASE, network="tli-yolo", box_loss="wiou"), TRANSFER),
    "ours": (RECIPES["pretrain"], ()),
}
FULL_MODELS = (BASELINE, "alpha-eiou", "tli-yolo")
STAGES = 6
SOURCES = ("close-ups", "leaves", "paddy-doctor", "bangladesh")
CONTROL = "none"  # leaves nothing out, so that a short budget is not mistaken for a new source
BUDGETS = {"papers": (4000, 320), "sources": (3000, 256)}  # batches of 16, and the side of their pictures


def source_of(example: Example) -> str:
    folder = example.path.relative_to(DATA).parts[0]
    if folder == "lesions":
        return "paddy-doctor" if example.path.name.startswith("PDD") else "close-ups"
    return {"canopy": "paddy-doctor", "leaves": "leaves", "closeups": "bangladesh"}[folder]


@cache
def read(folder: str, split: str) -> list[Example]:
    return with_scenes(read_split(DATA / folder, split), DATA / "photos.csv")


def photos(split: str, folders: tuple[str, ...], without: str = "") -> list[list[Example]]:
    sets = [[each for each in read(name, split) if source_of(each) != without] for name in folders]
    if folders == SETS:
        others = photos_under(TRANSFER[0] / "images" / "train")
        kept = others[::4] if split == "val" else [path for number, path in enumerate(others) if number % 4]
        sets.append([Example(path, frozenset([NOT_CROP])) for path in kept])
    return sets


def trained(job: "Job", folders: tuple[str, ...], without: str = "") -> Detector:
    model = job.folder / "model.onnx"
    if not model.exists():
        job.run(list(chain(*photos("train", folders, without))), photos("val", folders, without))
    return Detector(model)


def note_progress(run: "Run") -> None:
    """Val mAP@50 at even stages of a run, to show whether it has levelled off."""
    from paddyvision.training.deployed import BOX_THRESHOLD, Calibration
    from paddyvision.training.exporting import to_onnx

    if run.step * STAGES % run.recipe.steps < STAGES:
        calibration = Calibration(run.recipe.side, box_thresholds=dict.fromkeys(FIRST_CLASSES, BOX_THRESHOLD))
        detector = Detector(to_onnx(deepcopy(run.average).cpu(), run.recipe.network, calibration))
        score = LesionScores(run_trials(detector, read("lesions", "val"))).map50().value
        run.save()
        run.checkpoint.with_name(f"val-{run.step:06}.json").write_text(json.dumps(round(score, 3)))


def ablate(
    name: str, job: "Job", seeds: tuple[int, ...], scored: dict[str, list[LesionScores]]
) -> dict[str, Any]:
    """The mean and the gain are over the seeds."""
    jobs = [
        replace(
            job, recipe=replace(job.recipe, seed=seed), folder=job.folder / str(seed), watch=note_progress
        )
        for seed in seeds
    ]
    detectors = [trained(each, SETS if name == "ours" else SETS[:1]) for each in jobs]
    runs = scored[name] = [LesionScores(run_trials(each, read("lesions", "test"))) for each in detectors]
    figures = {
        "val": [
            [json.loads(file.read_text()) for file in sorted(each.folder.glob("val-*.json"))] for each in jobs
        ],
        "seeds": [each.map50().as_json() for each in runs],
        "map50": bootstrap(partial(mean_ap, runs), runs[0].photos).as_json(),
    }
    if (base := scored.get(BASELINE)) and name != BASELINE:
        # Both see the same resampled photos, which narrows the interval of their difference.
        gain = bootstrap(lambda counts: mean_ap(runs, counts) - mean_ap(base, counts), runs[0].photos)
        figures["gain"] = gain.as_json()
    return figures


def mean_ap(runs: list[LesionScores], counts: NDArray) -> float:
    return fmean(each.mean_ap(counts) for each in runs)


def leave_out(source: str, job: "Job") -> dict[str, Any]:
    from paddyvision.training.opinion.job import OpinionJob

    file = job.folder / "opinion" / SECOND_MODEL.name
    if not file.exists():
        recipe = replace(RECIPES[OPINION], steps=job.recipe.steps)
        OpinionJob(recipe, file.parent).run(list(chain(*photos("train", SETS, source))))
    opinion = SecondOpinion(file)
    detector = trained(replace(job, opinion=file), SETS, source).with_second_opinion(opinion)
    test = {name: of_source(name, "test") for name in (SOURCES if source == CONTROL else [source])}
    figures = {name: summary(run_trials(detector, examples)) for name, examples in test.items()}
    # Healthy reviews alone might teach that everything on this farm is healthy.
    if healthy := [example for example in of_source(source, "train") if not example.labels]:
        chosen = random.Random(0).sample(healthy, TAUGHT)
        lessons = [Lesson(detector.read(each.path)[1].features, each.labels, each.scene) for each in chosen]
        outcome = learn(lessons, job.folder / "model.onnx", job.folder / "reference.npz")
        learnt = Detector(outcome.model).with_second_opinion(opinion) if outcome.model else detector
        figures["learnt"] = {"finding": outcome.finding, **summary(run_trials(learnt, test[source]))}
    return figures


def of_source(source: str, split: str) -> list[Example]:
    return [example for name in SETS for example in read(name, split) if source_of(example) == source]


@click.command()
@click.argument("study", type=click.Choice(list(BUDGETS)), default="papers")
@click.option("--steps", type=int, help="Batches of 16 for each variant. A transfer stage gets a sixth.")
@click.option("--size", type=int)
@click.option("--only", multiple=True, type=click.Choice([*VARIANTS, *SOURCES, CONTROL]))
@click.option("--seed", "seeds", type=int, multiple=True, default=(0, 1), help="For `papers`.")
@click.option("--threads", type=int)
@click.option("--out", type=click.Path(path_type=Path), default="runs/ablation")
def main(
    study: str,
    steps: int | None,
    size: int | None,
    only: tuple[str, ...],
    seeds: tuple[int, ...],
    threads: int | None,
    out: Path,
) -> None:
    lacking.say(*lacking.TRAINING, *lacking.data(*SETS, "transfer/coco128", "transfer/coffee", "photos.csv"))
    from paddyvision.training.job import Job, choose_device

    device, workers = choose_device(None, threads)
    steps, size = steps or BUDGETS[study][0], size or BUDGETS[study][1]
    figures: dict[str, Any] = {"steps": steps, "size": size}
    scored: dict[str, list[LesionScores]] = {}
    chosen = only or (*FULL_MODELS, *SOURCES, CONTROL)
    for name in VARIANTS if study == "papers" else (*SOURCES, CONTROL):
        if name not in chosen:
            continue
        recipe, transfer = VARIANTS.get(name, (RECIPES["shipped"], ()))
        recipe = replace(recipe, steps=steps, epochs=0, side=size)
        job = Job(recipe, out / f"{steps}-{size}" / name, None, transfer, device, workers, steps // 6)
        figures[name] = ablate(name, job, seeds, scored) if study == "papers" else leave_out(name, job)
        click.echo(f"{name}: {json.dumps(figures[name])}", err=True)
    print(json.dumps(figures))


if __name__ == "__main__":
    main()
