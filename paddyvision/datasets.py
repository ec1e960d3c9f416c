"""Read labelled photos from YOLO folders and class-named folders."""

import csv
import hashlib
import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import yaml

from paddyvision.decoding import SUFFIXES
from paddyvision.labels import CONDITIONS, HEALTHY, NOT_CROP, label_for

SPLITS = {"train": ("train",), "val": ("val", "valid", "validation"), "test": ("test",)}
_SPLIT_FOLDERS = {folder for folders in SPLITS.values() for folder in folders}


class DatasetError(Exception):
    """A folder or label that cannot be read. The message names the file, and the line if there is one."""


class LabelledBox(NamedTuple):
    """Corners as shares of the upright photo's width and height."""

    kind: int  # index into CONDITIONS
    x0: float
    y0: float
    x1: float
    y1: float


@dataclass(frozen=True)
class Example:
    path: Path
    labels: frozenset[str]  # conditions, "other" or "not_crop"; empty for a healthy photo
    boxes: tuple[LabelledBox, ...] | None = None  # None where nobody drew any, which is not "no lesions"
    scene: str | None = None  # shared by shots of one plant, where that is known


def photos_under(folder: Path) -> list[Path]:
    """Every photo in a folder and below it, without the hidden twins that macOS leaves in archives."""
    return sorted(
        path
        for path in folder.rglob("*")
        if path.suffix.lower() in SUFFIXES
        and path.is_file()
        and not any(part.startswith(".") for part in path.relative_to(folder).parts)
    )


def read_split(root: Path, split: str, *, any_lesion: bool = False) -> list[Example]:
    """One split of a data set, which may hold both layouts.

    With `any_lesion`, boxes of another crop or subject keep their class numbers, for pre-training.
    """
    examples: list[Example] = []
    for name in SPLITS[split]:
        for images, labels in (
            (root / "images" / name, root / "labels" / name),
            (root / name / "images", root / name / "labels"),  # Roboflow's order
        ):
            if images.is_dir():
                examples += _boxed(images, labels, class_names(root), any_lesion)
        examples += _class_folders(root / name)
    return examples


def read_unsplit(root: Path) -> list[Example]:
    """The photos of a data set that belong to no split."""
    images = root / "images"
    if images.is_dir() and not any((images / name).is_dir() for name in _SPLIT_FOLDERS):
        return [*_boxed(images, root / "labels", class_names(root), False), *_class_folders(root)]
    return list(_class_folders(root))


def read_for_training(root: Path) -> tuple[list[Example], list[Example]]:
    """The train and val photos. Where the set names no val photos, about one in seven is set aside."""
    train, val = read_split(root, "train") or read_unsplit(root), read_split(root, "val")
    if not train:
        raise DatasetError(
            f"{root} holds no training photos: expected images/train with labels/train, "
            "train/images with train/labels, or folders named for their class."
        )
    if not val:
        # By content, so that a photo stays on its side when the set grows, and copies stay together.
        aside = {example for example in train if _digest(example.path)[0] % 7 == 0}
        train, val = [e for e in train if e not in aside], [e for e in train if e in aside]
    return train, val


def with_scenes(examples: Iterable[Example], table: Path) -> list[Example]:
    """Name each photo's scene from a CSV with the columns `file`, relative to the CSV, and `scene`."""
    lines = iter(table.read_text("utf-8-sig", errors="replace").splitlines())
    for header in lines:  # a title may stand above it
        delimiter = max(",;\t", key=header.count)
        columns = [name.strip(' "').lower() for name in header.split(delimiter)]
        if {"file", "scene"} <= set(columns):
            break
    else:
        raise DatasetError(f"{table} must be UTF-8 text with the columns `file` and `scene`.")
    scenes = {
        (table.parent / row["file"].strip().replace("\\", "/")).resolve(): row["scene"].strip()
        for row in csv.DictReader(lines, columns, restval="", delimiter=delimiter)
    }
    named = [replace(example, scene=scenes.get(example.path.resolve()) or None) for example in examples]
    if not any(example.scene for example in named):
        raise DatasetError(f"{table} names none of the photos. Give each file's path from {table.parent}.")
    return named


def repeats(first: Iterable[Example], second: Iterable[Example]) -> list[tuple[Path, Path]]:
    """Pairs that are one photo: the same bytes, or Roboflow's variants of one original."""
    seen = {key: example.path for example in first for key in _identities(example.path)}
    pairs = (
        next(((seen[key], example.path) for key in _identities(example.path) if key in seen), None)
        for example in second
    )
    return [pair for pair in pairs if pair]


def class_names(root: Path) -> dict[int, str]:
    files = sorted([*root.glob("*.yaml"), *root.glob("*.yml")], key=lambda file: file.stem != "data")
    if not files:
        raise DatasetError(f"{root} has YOLO folders but no data.yaml to name their classes.")
    try:
        names = yaml.safe_load(files[0].read_bytes())["names"]
        pairs = names.items() if isinstance(names, dict) else enumerate(names)
        return {int(number): str(name) for number, name in pairs}
    except yaml.YAMLError as error:
        raise DatasetError(f"{files[0]} is not valid YAML: {error}") from error
    except (KeyError, TypeError, ValueError) as error:
        raise DatasetError(f"{files[0]} must have a list of class `names`.") from error


def _digest(path: Path) -> bytes:
    return hashlib.sha256(path.read_bytes()).digest()


def _identities(path: Path) -> list[bytes | str]:
    original, marker, _ = path.name.partition(".rf.")
    return [_digest(path), original] if marker else [_digest(path)]


def _class_folders(parent: Path) -> Iterator[Example]:
    for folder in sorted(parent.glob("[!._]*/")):
        if folder.name not in {"images", "labels", *_SPLIT_FOLDERS}:
            labels = frozenset(map(label_for, folder.name.split("+"))) - {HEALTHY}
            yield from (Example(path, labels) for path in photos_under(folder))


def _boxed(images: Path, labels: Path, names: dict[int, str], any_lesion: bool) -> Iterator[Example]:
    if not labels.is_dir():
        raise DatasetError(f"{labels} is missing, so every photo in {images} would count as healthy.")
    for path in photos_under(images):
        drawn = _read_labels(labels / path.relative_to(images).with_suffix(".txt"), names)
        if any_lesion:
            yield Example(path, frozenset(), tuple(drawn))
            continue
        named = [(label_for(names[box.kind]), box) for box in drawn]
        boxes = tuple(box._replace(kind=CONDITIONS.index(name)) for name, box in named if name in CONDITIONS)
        yield Example(path, frozenset(name for name, _ in named) - {HEALTHY, NOT_CROP}, boxes)


def _read_labels(file: Path, names: dict[int, str]) -> list[LabelledBox]:
    if not file.exists():  # YOLO's way of marking a background photo
        return []
    boxes = []
    for number, line in enumerate(file.read_text("utf-8-sig", errors="replace").splitlines(), 1):
        if line.strip(" \t\x1a"):
            try:
                boxes.append(_parse(line, names))
            except ValueError as error:
                raise DatasetError(f"{file}, line {number}: {error}") from error
    return boxes


def _parse(line: str, names: dict[int, str]) -> LabelledBox:
    try:
        kind, *values = map(float, line.split())
    except ValueError:
        raise ValueError("expected only numbers, in a UTF-8 text file.") from None
    if kind not in names:
        raise ValueError(f"class {kind:g} is not among the {len(names)} names in data.yaml.")
    if not all(math.isfinite(value) and -0.01 <= value <= 1.01 for value in values):
        raise ValueError("coordinates must be shares of the photo, from 0 to 1.")
    if len(values) == 4:
        x, y, width, height = values
        corners = [x - width / 2, y - height / 2, x + width / 2, y + height / 2]
    elif len(values) >= 6 and len(values) % 2 == 0:
        corners = [min(values[::2]), min(values[1::2]), max(values[::2]), max(values[1::2])]
    else:
        raise ValueError("expected a class and then x, y, width and height, or a polygon's x y pairs.")
    box = LabelledBox(int(kind), *(min(max(corner, 0.0), 1.0) for corner in corners))
    if box.x1 <= box.x0 or box.y1 <= box.y0:
        raise ValueError("the box has no area.")
    return box
