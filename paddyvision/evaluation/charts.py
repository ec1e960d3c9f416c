"""The pictures of an evaluation: PR curves, the confusion matrix and the worst mistakes."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image, ImageDraw

from paddyrules.catalogue import condition_colour
from paddyvision.decoding import decode
from paddyvision.drawing import draw_boxes
from paddyvision.evaluation.lesions import RECALLS, LesionScores
from paddyvision.evaluation.trials import Trial
from paddyvision.evaluation.verdicts import ANSWERS, LABELS, confusion, labels_of, wrongness
from paddyvision.labels import CONDITIONS

_CELL, _CAPTION, _COLUMNS, _MISTAKES = 320, 56, 6, 24


def _words(names: Sequence[str]) -> list[str]:
    return [name.replace("_", " ") for name in names]


def save_curves(trials: Sequence[Trial], lesions: LesionScores, path: Path) -> None:
    photos = {}
    for name in CONDITIONS:
        ranked = sorted(trials, key=lambda trial: -trial.result.scores.get(name, 0))
        hits = np.cumsum([name in trial.example.labels for trial in ranked])
        if hits[-1]:
            photos[name] = (hits / hits[-1], hits / np.arange(1, len(hits) + 1))
    panels = [_curves("Whole photos", photos)]
    if boxes := {name: (RECALLS, ranking.curve()) for name, ranking in lesions.rankings.items()}:
        panels.append(_curves("Boxes, at IoU 0.5", boxes))
    Image.fromarray(np.hstack([np.asarray(panel) for panel in panels])).reduce(2).save(path)


def _curves(title: str, curves: Mapping[str, tuple[ArrayLike, ArrayLike]]) -> Image.Image:
    """Precision against recall, at twice its final size, since Pillow draws lines without smoothing."""
    left, top, side = 160, 100, 1000
    panel = Image.new("RGB", (left + side + 60, top + side + 140), "white")
    pen = ImageDraw.Draw(panel)
    write = partial(pen.text, fill="black", font_size=30, anchor="mm")
    for share in np.linspace(0, 1, 6):
        x, y = left + side * share, top + side * (1 - share)
        pen.line((x, top, x, top + side), "lightgrey", 2)
        pen.line((left, y, left + side, y), "lightgrey", 2)
        write((x, top + side + 35), f"{share:.1f}")
        write((left - 45, y), f"{share:.1f}")
    write((left + side / 2, 40), title, font_size=38)
    write((left + side / 2, top + side + 95), "Recall")
    write((left - 60, top - 50), "Precision")
    for number, (name, (recall, precision)) in enumerate(curves.items()):
        points = np.column_stack((recall, precision)) * (side, -side) + (left, top + side)
        pen.line(points.ravel().tolist(), condition_colour(name), 5, joint="curve")
        y = top + side - 40 * (len(curves) - number)
        pen.line((left + 25, y, left + 85, y), condition_colour(name), 8)
        write((left + 100, y), _words([name])[0], anchor="lm")
    return panel


def save_confusion(trials: Sequence[Trial], path: Path) -> None:
    table = np.array([list(row.values()) for row in confusion(trials).values()])
    shares = table / np.maximum(table.sum(1, keepdims=True), 1)
    left, top, cell = 160, 100, 80
    sheet = Image.new("RGB", (left + cell * len(ANSWERS) + 20, top + cell * len(LABELS) + 20), "white")
    pen = ImageDraw.Draw(sheet)
    write = partial(pen.text, fill="black", font_size=15, anchor="mm", align="center")
    write((left + cell * len(ANSWERS) / 2, 22), "The model's strongest answer", font_size=18)
    write((left - 12, top - 20), "Label", font_size=18, anchor="rm")
    for column, words in enumerate(_words(ANSWERS)):
        write((left + cell * (column + 0.5), top - 28), words.replace(" ", "\n", 1))
    for row, words in enumerate(_words(LABELS)):
        write((left - 12, top + cell * (row + 0.5)), words, anchor="rm")
    for (row, column), count in np.ndenumerate(table):
        x, y, share = left + cell * column, top + cell * row, shares[row, column]
        pen.rectangle((x, y, x + cell, y + cell), f"hsl(212, 70%, {97 - 72 * share:.0f}%)", "white")
        write((x + cell / 2, y + cell / 2), str(count), fill="white" if share > 0.6 else "black")
    sheet.save(path)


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
        label, answer = (", ".join(_words(names)) for names in (labels_of(trial), trial.result.answer))
        caption = f"{trial.example.path.name[-40:]}\nLabel: {label}\nModel: {answer}"
        pen.text((x + 3, y + 2), caption, fill="black", font_size=14, spacing=2)
    sheet.save(path, quality=90)
