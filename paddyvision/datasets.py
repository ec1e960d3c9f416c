"""Labelled photos for training and scoring, from YOLO folders, COCO files and class-named folders."""

import csv
import hashlib
import logging
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from paddyvision.decoding import SUFFIXES
from paddyvision.labels import CONDITIONS, HEALTHY, NOT_CROP, OTHER, label_for
from paddyvision.photosets.found import DatasetError, LabelledBox, Photo
from paddyvision.photosets.names import SPLITS, class_of
from paddyvision.photosets.scanning import ANY_SPLIT, files_under, scan
from paddyvision.photosets.yolo import class_names

__all__ = ["SPLITS", "DatasetError", "Example", "LabelledBox", "class_names"]

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Example:
    path: Path
    labels: frozenset[str]  # conditions, "other" or "not_crop"; empty for a healthy photo
    boxes: tuple[LabelledBox, ...] | None = None  # None where nobody drew any, which is not "no lesions"
    scene: str | None = None  # shared by shots of one plant, where that is known


def photos_under(folder: Path) -> list[Path]:
    return [path for path in files_under(folder) if path.suffix.lower() in SUFFIXES]


def read_split(root: Path, split: str, *, any_lesion: bool = False) -> list[Example]:
    """One split of a data set, which may mix layouts. Whatever is not used or not understood is logged.

    With `any_lesion`, boxes of another crop or subject keep their class numbers, for pre-training.
    """
    found = scan(root, only=split)
    if errors := [message for where, message in found.errors if where in (split, ANY_SPLIT)]:
        raise DatasetError(errors[0])
    photos = sorted((photo for photo in found.photos if photo.split == split), key=lambda p: p.boxes is None)
    names = {name for photo in photos if photo.boxes is None or not any_lesion for name in photo.names}
    unknown, notes = remarks_on_names({name: class_of(name) for name in names})
    for remark in (*found.problems, *unknown, *notes):
        _report(remark)
    labels = {name: label_for(name) for name in names}
    return [
        Example(photo.path, frozenset(), photo.boxes)
        if any_lesion and photo.boxes is not None
        else _example(photo, labels)
        for photo in photos
    ]


def read_unsplit(root: Path) -> list[Example]:
    """The photos of a data set that belong to no split."""
    return read_split(root, "")


def remarks_on_names(meanings: Mapping[str, str | None]) -> tuple[list[str], list[str]]:
    """On the class names that mean nothing here, and on those that the models do not name."""
    unknown = sorted(name for name, meaning in meanings.items() if meaning is None)
    unnamed = sorted(
        name for name, meaning in meanings.items() if meaning and name != OTHER == label_for(name)
    )
    return (
        [
            f"The class “{name}” is not known, so it counts as other damage. Rename it, if only to “other”."
            for name in unknown
        ],
        [f"These count as other damage, which the models do not name: {', '.join(unnamed)}."]
        if unnamed
        else [],
    )


def read_for_training(root: Path) -> tuple[list[Example], list[Example]]:
    """The train and val photos. Where the set names no val photos, about one in seven is set aside."""
    train, val = read_split(root, "train") or read_unsplit(root), read_split(root, "val")
    if not train:
        raise DatasetError(
            f"{root} holds no training photos: expected images/train with labels/train, "
            "train/images with train/labels, a COCO file, or folders named for their class."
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


def _digest(path: Path) -> bytes:
    return hashlib.sha256(path.read_bytes()).digest()


def _identities(path: Path) -> list[bytes | str]:
    original, marker, _ = path.name.partition(".rf.")
    return [_digest(path), original] if marker else [_digest(path)]


def _example(photo: Photo, labels: Mapping[str, str]) -> Example:
    named = [labels[name] for name in photo.names]
    if photo.boxes is None:
        return Example(photo.path, frozenset(named) - {HEALTHY})
    pairs = zip(named, photo.boxes, strict=True)
    boxes = tuple(box._replace(kind=CONDITIONS.index(name)) for name, box in pairs if name in CONDITIONS)
    return Example(photo.path, frozenset(named) - {HEALTHY, NOT_CROP}, boxes)


@cache
def _report(remark: str) -> None:
    """Once, though every split gives it."""
    logger.warning(remark)
