"""Finds every photo of a data set, with its split and its classes, and says what it could not use."""

from collections import defaultdict
from pathlib import Path

from paddyvision.decoding import SUFFIXES
from paddyvision.photosets import coco, yolo
from paddyvision.photosets.found import DatasetError, Found, Photo, some
from paddyvision.photosets.names import class_of, split_of

_OTHER_PICTURES = {".tif", ".tiff", ".gif", ".dng", ".cr2", ".cr3", ".nef", ".arw", ".jp2", ".jxl", ".psd"}
_OTHER_LABELS = {".xml", ".csv"}
ANY_SPLIT = "*"


def files_under(folder: Path) -> list[Path]:
    """Without the hidden twins that macOS leaves in archives. Links to folders are followed one step."""
    tops = [folder, *(child for child in folder.glob("*/") if child.is_symlink())]
    paths = {path for top in tops for path in top.rglob("*")}
    return sorted(
        path
        for path in paths
        if not any(part.startswith(".") for part in path.relative_to(folder).parts) and path.is_file()
    )


def scan(root: Path, only: str | None = None) -> Found:
    """With `only`, the labels of other splits may be left unread."""
    found, files = Found(), files_under(root)
    folders: dict[Path, list[Path]] = defaultdict(list)
    for photo in (file for file in files if file.suffix.lower() in SUFFIXES):
        folders[photo.parent].append(photo)
    splits = {
        folder: next(filter(None, map(split_of, folder.relative_to(root).parts)), "") for folder in folders
    }
    of_photos = {photo: splits[folder] for folder, photos in folders.items() for photo in photos}
    for file in (file for file in files if file.suffix.lower() == ".json"):
        try:
            coco.read(file, of_photos, found)
        except DatasetError as error:
            found.errors.append((ANY_SPLIT, str(error)))
    in_coco = {photo.path for photo in found.photos}
    for folder, photos in folders.items():
        rest = [photo for photo in photos if photo not in in_coco]
        if not rest or only not in (None, splits[folder]):
            continue
        try:
            if len(rest) < len(photos):
                found.problems.append(f"Photos that the COCO file does not list are not used: {some(rest)}.")
            else:
                _read_folder(root, rest, splits[folder], found)
        except DatasetError as error:
            found.errors.append((splits[folder], str(error)))
    if pictures := [file for file in files if file.suffix.lower() in _OTHER_PICTURES]:
        found.problems.append(f"Pictures of a kind that is not read: {some(pictures)}. Save them as JPEG.")
    if labels := [file for file in files if file.suffix.lower() in _OTHER_LABELS]:
        found.notes.append(f"Files that are not read for labels: {some(labels)}.")
    return found


def _read_folder(root: Path, photos: list[Path], split: str, found: Found) -> None:
    folder = photos[0].parent
    if labels := yolo.labels_folder(root, folder):
        yolo.read(root, photos, labels, split, found)
        return
    parts = folder.relative_to(root).parts
    named = [part for part in parts if not split_of(part) and part.lower() not in ("images", "labels")]
    if any(part.startswith("_") for part in parts):
        found.notes.append(f"{folder} is not read, because a folder's name begins with _.")
    elif not named:
        found.problems.append(f"Photos that have no label file and are in no class's folder: {some(photos)}.")
    else:
        found.photos += (Photo(photo, split, _classes(folder, named)) for photo in photos)


def _classes(folder: Path, parts: list[str]) -> tuple[str, ...]:
    """A class's folder may lie in one for the whole set, and hold others for days or cameras."""
    meanings = {part: frozenset(map(class_of, part.split("+"))) for part in parts}
    known = [part for part in parts if meanings[part] != {None}]
    specific = [part for part in known if meanings[part] != {"other"}] or known
    if len({meanings[part] for part in specific}) > 1:
        raise DatasetError(f"{folder} lies in folders of different classes: {', '.join(specific)}.")
    return tuple((specific or parts[-1:])[0].split("+"))
