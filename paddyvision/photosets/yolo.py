"""YOLO's layout: a text file of boxes for each photo, in a folder beside the photos' or in the same one."""

import math
import re
import unicodedata
from collections import defaultdict
from pathlib import Path

import yaml

from paddyvision.photosets.found import DatasetError, Found, LabelledBox, Photo, box_of, some

_NAME_LISTS = ("classes.txt", "obj.names", "_darknet.labels")
_NOT_LABELS = re.compile(r"classes|readme.*|licen[cs]e|notes?|train|val|valid|test|\..*", re.IGNORECASE)
_PHOTO_ENDING = re.compile(r"([._](jpe?g|jfif|png|bmp|webp|avif|hei[cf]|txt))*(\.rf\.\w+)?$")


def class_names(root: Path, *near: Path) -> dict[int, str]:
    """From data.yaml, or from the list that labelling programs keep, in the nearest folder that has one."""
    for folder in (*near, root):
        files = sorted([*folder.glob("*.yaml"), *folder.glob("*.yml")], key=lambda file: file.stem != "data")
        if files:
            return _from_yaml(files[0])
    for file in (folder / name for folder in (*near, root) for name in _NAME_LISTS):
        if file.is_file():
            return dict(enumerate(filter(None, map(str.strip, _lines(file)))))
    raise DatasetError(f"{root} has YOLO folders but no data.yaml to name their classes.")


def labels_folder(root: Path, folder: Path) -> Path | None:
    """Where the labels of a folder of photos are, or should be. None if it is not laid out for YOLO."""
    for images in (folder, *folder.parents[: len(folder.relative_to(root).parts)]):
        if images.name.lower() == "images" and images != root:
            labels = _child(images.parent, "labels")
            if labels.is_dir() or any(root.glob("*.y*ml")):
                for part in folder.relative_to(images).parts:
                    labels = _child(labels, part)
                return labels if labels.is_dir() or not _label_files(folder) else folder
    has_names = any(
        (place / name).is_file() for place in (folder, root) for name in (*_NAME_LISTS, "data.yaml")
    )
    return folder if has_names and _label_files(folder) else None


def read(root: Path, photos: list[Path], labels: Path, split: str, found: Found) -> None:
    """The photos of one folder. Raises DatasetError."""
    files = _label_files(labels)
    # A folder of backgrounds has no label files, but the data set as a whole has.
    holder = next((folder for folder in (labels, *labels.parents) if folder.name.lower() == "labels"), labels)
    is_nested = labels.parent not in (holder, holder.parent) and labels.parent.is_dir()
    if not files and not is_nested and not (labels.is_dir() and not any(labels.iterdir())):
        raise DatasetError(
            f"{labels} is missing, or has no YOLO files, "
            f"so every photo in {photos[0].parent} would count as healthy."
        )
    above = [folder for folder in labels.parents if folder.is_relative_to(root)]
    names, paired = class_names(root, labels, *above), _pairs(photos, files, found)
    stray = [file for file in sorted(set(files) - set(paired.values())) if any(map(str.strip, _lines(file)))]
    unlabelled = [photo for photo in photos if photo not in paired]
    if stray and unlabelled:
        found.errors.append(
            (
                split,
                (
                    f"Label files in {labels} match no photo: {some(file.name for file in stray)}. "
                    f"These photos would count as healthy: {some(photo.name for photo in unlabelled)}. "
                    "Rename them alike."
                ),
            )
        )
    elif stray:
        found.problems.append(f"Label files in {labels} match no photo: {some(file.name for file in stray)}.")
    elif unlabelled:
        found.notes.append(f"Photos with no label file count as healthy: {some(unlabelled)}.")
    for photo in photos:
        if photo in paired or not stray:
            boxes = _read_labels(paired[photo], names) if photo in paired else ()
            found.photos.append(Photo(photo, split, tuple(names[box.kind] for box in boxes), boxes))


def _pairs(photos: list[Path], files: list[Path], found: Found) -> dict[Path, Path]:
    """By name, or else by the name without its case and its endings, where that fits only one."""
    by_stem = {file.stem: file for file in files}
    paired = {photo: by_stem[photo.stem] for photo in photos if photo.stem in by_stem}
    taken = set(paired.values())
    alike: dict[str, tuple[list[Path], list[Path]]] = defaultdict(lambda: ([], []))
    for photo in photos:
        if photo not in paired:
            alike[_loosely(photo)][0].append(photo)
    for file in files:
        if file not in taken:
            alike[_loosely(file)][1].append(file)
    loose = {one[0]: other[0] for one, other in alike.values() if len(one) == len(other) == 1}
    if loose:
        pairs = (f"{file.name} for {photo.name}" for photo, file in loose.items())
        found.notes.append(f"Label files that are named only nearly as their photos are used: {some(pairs)}.")
    return paired | loose


def _loosely(path: Path) -> str:
    stem = _PHOTO_ENDING.sub("", unicodedata.normalize("NFC", path.stem).casefold().strip(), count=1)
    return re.sub(r"[\s_-]+", "_", stem)


def _child(folder: Path, name: str) -> Path:
    """In any letter case."""
    if (folder / name).exists() or not folder.is_dir():
        return folder / name
    return next((child for child in folder.iterdir() if child.name.lower() == name.lower()), folder / name)


def _label_files(folder: Path) -> list[Path]:
    return sorted(file for file in folder.glob("*.[tT][xX][tT]") if not _NOT_LABELS.fullmatch(file.stem))


def _lines(file: Path) -> list[str]:
    return file.read_text("utf-8-sig", errors="replace").replace("\x1a", "").splitlines()


def _from_yaml(file: Path) -> dict[int, str]:
    try:
        names = yaml.safe_load(file.read_bytes())["names"]
        pairs = names.items() if isinstance(names, dict) else enumerate(names)
        return {int(number): str(name) for number, name in pairs}
    except yaml.YAMLError as error:
        raise DatasetError(f"{file} is not valid YAML: {error}") from error
    except (KeyError, TypeError, ValueError) as error:
        raise DatasetError(f"{file} must have a list of class `names`.") from error


def _read_labels(file: Path, names: dict[int, str]) -> tuple[LabelledBox, ...]:
    boxes = []
    for number, line in enumerate(_lines(file), 1):
        if line.strip():
            try:
                boxes.append(_parse(line, names))
            except ValueError as error:
                raise DatasetError(f"{file}, line {number}: {error}") from error
    return tuple(boxes)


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
        return box_of(int(kind), [x - width / 2, y - height / 2, x + width / 2, y + height / 2])
    if len(values) >= 6 and len(values) % 2 == 0:
        return box_of(int(kind), [min(values[::2]), min(values[1::2]), max(values[::2]), max(values[1::2])])
    raise ValueError("expected a class and then x, y, width and height, or a polygon's x y pairs.")
