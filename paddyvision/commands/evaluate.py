"""`paddywatch evaluate`"""

import json
from pathlib import Path
from typing import Any

import click
from tqdm import tqdm

from paddyvision.datasets import SPLITS, DatasetError, Example, read_split, read_unsplit
from paddyvision.detector import Detector, ModelError
from paddyvision.evaluation import charts
from paddyvision.evaluation.lesions import LesionScores
from paddyvision.evaluation.trials import Estimate, run_trials
from paddyvision.evaluation.verdicts import verdict_scores

_HEADLINES = {
    "mean_recall": "Mean recall",
    "names_right": "Names that are right",
    "damage_found": "Damage not missed, named or not",
    "healthy_clear": "Healthy photos called clear",
    "healthy_suspected": "Healthy photos called suspected",
    "healthy_other": "Healthy photos called damaged, with no name",
    "other_suspected": "Damage, not named called suspected",
    "rice_unusable": "Rice photos called unusable",
    "not_crop_unusable": "Non-crop photos called unusable",
}


@click.command("evaluate")
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.option("--split", type=click.Choice(list(SPLITS)), help="[default: test, else val, else all photos]")
@click.option("--model", type=click.Path(dir_okay=False, path_type=Path), help="ONNX file to score.")
@click.option("--out", type=click.Path(file_okay=False, path_type=Path), help="Folder for the charts.")
@click.option("--json", "as_json", is_flag=True, help="Print the scores as one JSON object.")
@click.option("--quick", is_flag=True, help="The small model alone, as nodes and phones run it.")
@click.option("--threads", type=click.IntRange(1, 256), default=1, show_default=True)
def command(
    data: Path,
    split: str | None,
    model: Path | None,
    out: Path | None,
    as_json: bool,
    quick: bool,
    threads: int,
) -> None:
    """Score a model on DATA: YOLO folders, or folders named for their class.

    With --out, also write PR curves, a confusion matrix and a sheet of the worst mistakes.
    """
    try:
        split, examples = _examples(data.parent if data.is_file() else data, split)
        detector = Detector(model, threads)
        detector = detector if quick else detector.with_second_opinion()
        if out:
            out.mkdir(parents=True, exist_ok=True)
        trials = run_trials(detector, tqdm(examples, unit="photo", leave=False, disable=None))
    except (DatasetError, ModelError, OSError) as error:
        raise click.ClickException(str(error)) from error
    lesions = LesionScores(trials)
    report = {
        "model": detector.checksum,
        "split": split,
        "boxes": lesions.as_json(detector.box_thresholds),
        "verdicts": verdict_scores(trials),
    }
    click.echo(json.dumps(report) if as_json else _text(report))
    if out:
        (out / "scores.json").write_text(json.dumps(report, indent=1))
        charts.save_curves(trials, lesions, out / "pr-curves.png")
        charts.save_confusion(trials, out / "confusion.png")
        charts.save_mistakes(trials, detector.box_thresholds, out / "mistakes.jpg")
        click.echo(f"Charts and scores are in {out}.", err=True)


def _examples(root: Path, split: str | None) -> tuple[str, list[Example]]:
    for name in [split] if split else ["test", "val"]:
        if examples := read_split(root, name):
            return name, examples
    if not split and (examples := read_unsplit(root)):
        return "all", examples
    raise DatasetError(f"{root} holds no labelled {split or 'test or val'} photos.")


def _text(report: dict[str, Any]) -> str:
    verdicts, boxes = report["verdicts"], report["boxes"]
    lines = [f"{verdicts['photos']} photos ({report['split']}). Brackets hold 95% intervals.", ""]
    if boxes:
        lines += _table("Boxes", boxes["conditions"])
        lines += [f"mAP@50: {Estimate(**boxes['map50'])}", f"mAP@50-95: {boxes['map50_95']:.2f}", ""]
    lines += _table("Whole photos", verdicts["conditions"])
    lines += [f"{title}: {Estimate(**verdicts[key])}" for key, title in _HEADLINES.items() if verdicts[key]]
    return "\n".join(lines)


def _table(title: str, rows: dict[str, dict[str, Any]]) -> list[str]:
    def cell(value: Any) -> str:
        return ("-" if value is None else f"{value:.2f}" if isinstance(value, float) else str(value)).rjust(
            11
        )

    header = title.ljust(18) + "".join(map(cell, next(iter(rows.values()))))
    return [header, *(name.ljust(18) + "".join(map(cell, row.values())) for name, row in rows.items())]
