"""COCO's layout: one JSON file that lists photos and their boxes, in pixels."""

import json
import re
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path, PurePosixPath
from typing import Any

from paddyvision.photosets.found import DatasetError, Found, LabelledBox, Photo, box_of, some
from paddyvision.photosets.names import split_of


def read(file: Path, splits: Mapping[Path, str], found: Found) -> None:
    """`splits` has every photo of the data set. Another kind of JSON is passed over. Raises DatasetError."""
    data = file.read_bytes()
    if b'"annotations"' not in data or b'"categories"' not in data:
        return
    try:
        document = json.loads(data)
        names = {category["id"]: str(category["name"]) for category in document["categories"]}
        sizes = {image["id"]: (image["width"], image["height"]) for image in document["images"]}
        boxes: dict[Any, list[LabelledBox]] = defaultdict(list)
        for annotation in document["annotations"]:
            boxes[annotation["image_id"]].append(_box(file, annotation, names, sizes))
        listed = {image["id"]: str(image["file_name"]) for image in document["images"]}
    except (ValueError, LookupError, TypeError, RecursionError) as error:
        raise DatasetError(f"{file} is not valid COCO JSON: {error!r}") from error
    own_split = next(filter(None, map(split_of, re.split("[._-]", file.stem))), "")
    by_name: dict[str, list[Path]] = defaultdict(list)
    for photo in splits:
        by_name[photo.name].append(photo)
    missing = []
    for image_id, name in listed.items():
        written = PurePosixPath(name.replace("\\", "/"))
        if path := _which(by_name[written.name], written, file.parent, own_split, splits):
            drawn = tuple(boxes[image_id])
            found.photos.append(
                Photo(path, splits[path] or own_split, tuple(names[b.kind] for b in drawn), drawn)
            )
        else:
            missing.append(name)
    if missing:
        found.problems.append(
            f"{file} lists photos that are missing, or that it does not tell apart: {some(missing)}."
        )


def _which(
    photos: list[Path], written: PurePosixPath, folder: Path, split: str, splits: Mapping[Path, str]
) -> Path | None:
    """Of the photos with that name, the one that is meant."""
    beside = [photo for photo in photos if photo.is_relative_to(folder)]
    photos = beside or ([] if split_of(folder.name) else photos)
    photos = [photo for photo in photos if not split or splits[photo] in ("", split)]
    if len(photos) > 1:
        photos = [photo for photo in photos if photo.parts[-len(written.parts) :] == written.parts]
    return photos[0] if len(photos) == 1 else None


def _box(file: Path, annotation: dict[str, Any], names: dict[Any, str], sizes: dict[Any, Any]) -> LabelledBox:
    try:
        if annotation["category_id"] not in names:
            raise ValueError(f"category {annotation['category_id']} is not among the file's categories.")
        across, down = map(float, sizes[annotation["image_id"]])
        x, y, width, height = map(float, annotation["bbox"])
        return box_of(
            annotation["category_id"], [x / across, y / down, (x + width) / across, (y + height) / down]
        )
    except (ValueError, ZeroDivisionError) as error:
        raise DatasetError(f"{file}, annotation {annotation.get('id')}: {error}") from error
