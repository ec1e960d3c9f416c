"""The pictures of an evaluation: PR curves, the confusion matrix and the worst mistakes."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from PIL import Image, ImageDraw

from paddyrules.catalogue import condition_colour
from paddyvision.decoding import decode
from paddyvision.drawing import draw_boxes
from paddyvision.evaluation.lesions import RECALLS, LesionScores
from paddyvision.evaluation.trials import Trial
from paddyvision.evaluation.verdicts import ANSWERS, LABELS, confusion, labels_of, said, wrongness
from paddyvision.labels import CONDITIONS

_CELL, _CAPTION, _COLUMNS, _MISTAKES = 320, 56, 6, 24


def _words(names: Sequence[str]) -> list[str]:
    return [name.replace("_", " ") for name in names]


def save_curves(trials: Sequence[Trial], lesions: LesionScores, path: Path) -> None:
    figure = Figure((11 if lesions.rankings else 5.5, 5), layout="constrained")
    panels = figure.subplots(1, 2 if lesions.rankings else 1, squeeze=False)[0]
    for name, words in zip(CONDITIONS, _words(CONDITIONS), strict=True):
        ranked = sorted(trials, key=lambda trial: -trial.result.scores[name])
        hits = np.cumsum([name in trial.example.labels for trial in ranked])
        if hits[-1]:
            panels[0].plot(
                hits / hits[-1], hits / np.arange(1, len(hits) + 1), color=condition_colour(name), label=words
            )
        if name in lesions.rankings:
            panels[1].plot(RECALLS, lesions.rankings[name].curve(), color=condition_colour(name), label=words)
    for panel, title in zip(panels, ("Whole photos", "Boxes, at IoU 0.5"), strict=False):
        panel.set(title=title, xlabel="Recall", ylabel="Precision", xlim=(0, 1.01), ylim=(0, 1.01))
        if panel.lines:
            panel.legend(loc="lower left")
    figure.savefig(path)


def save_confusion(trials: Sequence[Trial], path: Path) -> None:
    table = np.array([list(row.values()) for row in confusion(trials).values()])
    shares = table / np.maximum(table.sum(1, keepdims=True), 1)
    figure = Figure((7, 6.5), layout="constrained")
    panel = figure.subplots()
    panel.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    panel.set_xticks(range(len(ANSWERS)), _words(ANSWERS), rotation=35, ha="right")
    panel.set_yticks(range(len(LABELS)), _words(LABELS))
    panel.set(xlabel="The model's strongest answer", ylabel="Label")
    for (row, column), count in np.ndenumerate(table):
        colour = "white" if shares[row, column] > 0.5 else "black"
        panel.text(column, row, str(count), ha="center", va="center", color=colour)
    figure.savefig(path)


def save_mistakes(trials: Sequence[Trial], box_thresholds: Mapping[str, float], path: Path) -> None:
    """The most confident wrong verdicts, with the model's boxes in colour and the labelled ones in yellow."""
    worst = sorted(filter(wrongness, trials), key=wrongness, reverse=True)[:_MISTAKES]
    rows = max(1, -(-len(worst) // _COLUMNS))
    sheet = Image.new("RGB", (_COLUMNS * _CELL, rows * (_CELL + _CAPTION)), "white")
    pen = ImageDraw.Draw(sheet)
    if not worst:
        pen.text((8, 8), "Every verdict is right.", fill="black", font_size=20)
    for number, trial in enumerate(worst):
        x, y = number % _COLUMNS * _CELL, number // _COLUMNS * (_CELL + _CAPTION)
        image = decode(trial.example.path, _CELL).image
        image.thumbnail((_CELL - 6, _CELL - 6))
        boxes = [box for box in trial.result.boxes if box.confidence >= box_thresholds[box.condition]]
        image = draw_boxes(image, boxes, trial.result.size)
        for box in trial.example.boxes or ():
            corners = np.multiply(box[1:], (*image.size, *image.size)).tolist()
            ImageDraw.Draw(image).rectangle(corners, outline="yellow")
        sheet.paste(image, (x + 3, y + _CAPTION))
        label, answer = (", ".join(_words(names)) for names in (labels_of(trial), said(trial.result)))
        caption = f"{trial.example.path.name[-40:]}\nLabel: {label}\nModel: {answer}"
        pen.text((x + 3, y + 2), caption, fill="black", font_size=14, spacing=2)
    sheet.save(path, quality=90)
