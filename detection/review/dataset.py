"""Reviewed photos as a zip that `paddywatch train` takes once it is unpacked."""

import io
import zipfile
from collections.abc import Iterable, Iterator, Sequence

import yaml

from detection import pictures
from detection.models import Photo
from detection.models.photos import PhotoQuerySet
from paddyrules.catalogue import CATALOGUE
from paddyrules.verdicts import Verdict
from paddyvision.decoding import PhotoError

ROOT = "reviewed"
LONGEST = 1280
VAL_EVERY = 5
_FOLDERS: dict[str, str] = {Verdict.CLEAR: "healthy", Verdict.OTHER: "other"}


def exportable() -> PhotoQuerySet:
    # "Unusable" does not say whether a photo was dark or showed no crop, so it is no label to learn from.
    reviewed = Photo.objects.with_pixels().reviewed().filter(is_repeat=False, is_drawing=False)
    return reviewed.exclude(verdict=Verdict.UNUSABLE).select_related("review")


def archive(photos: Iterable[Photo]) -> Iterator[bytes]:
    """Yields the zip piece by piece, so that a download starts at once and holds one photo in memory."""
    pipe = _Pipe()
    with zipfile.ZipFile(pipe, "w") as zipped:
        for name, content in _files(photos):
            zipped.writestr(f"{ROOT}/{name}", content)
            yield pipe.drain()
    yield pipe.drain()


def _files(listed: Iterable[Photo]) -> Iterator[tuple[str, bytes | str]]:
    photos = list({photo.sha256: photo for photo in listed}.values())
    held_out = _held_out(photos)
    any_boxed = False
    for photo in photos:
        try:
            # Upright and without metadata, so that any tool reads the boxes right and no position leaks.
            jpeg = pictures.as_jpeg(pictures.fitted(photo, LONGEST), quality=95)
        except PhotoError:
            continue
        split = "val" if photo.pk in held_out else "train"
        if labels := _box_labels(photo):
            any_boxed = True
            yield f"images/{split}/{photo.uuid}.jpg", jpeg
            yield f"labels/{split}/{photo.uuid}.txt", labels
        else:
            yield f"{split}/{'+'.join(photo.conditions) or _FOLDERS[photo.verdict]}/{photo.uuid}.jpg", jpeg
    if any_boxed:
        yield (
            "data.yaml",
            yaml.safe_dump({"train": "images/train", "val": "images/val", "names": list(CATALOGUE)}),
        )


def _held_out(photos: Sequence[Photo]) -> set[int]:
    """About a fifth. One plot's photos look alike, so they stay on one side; with a single plot, days do."""
    one_plot = len({photo.plot_id for photo in photos}) == 1
    groups: dict[object, set[int]] = {}
    for photo in photos:
        groups.setdefault(photo.day if one_plot else photo.plot_id, set()).add(photo.pk)
    smallest_first = sorted(groups.values(), key=len)
    if len(smallest_first) == 1:
        smallest_first = [{photo.pk} for photo in photos]
    held_out: set[int] = set()
    for group in smallest_first[:-1]:
        if held_out and len(held_out | group) * VAL_EVERY > len(photos):
            break
        held_out |= group
    return held_out


def _box_labels(photo: Photo) -> str:
    """Empty unless a person vouched for the boxes, and every condition has one."""
    lines, boxed = [], set()
    for found in photo.review.boxes if photo.review.boxes_checked else []:
        x0, y0, x1, y1 = found["box"]
        if x0 < x1 and y0 < y1:
            across, down = photo.width, photo.height
            shares = ((x0 + x1) / 2 / across, (y0 + y1) / 2 / down, (x1 - x0) / across, (y1 - y0) / down)
            lines.append(
                f"{list(CATALOGUE).index(found['condition'])} {' '.join(f'{n:.6f}' for n in shares)}\n"
            )
            boxed.add(found["condition"])
    return "".join(lines) if boxed == set(photo.conditions) else ""


class _Pipe(io.RawIOBase):
    """It cannot seek, which makes zipfile write strictly forwards."""

    def __init__(self) -> None:
        self.pieces: list[bytes] = []

    def write(self, data: bytes) -> int:  # type: ignore[override]
        self.pieces.append(bytes(data))
        return len(data)

    def drain(self) -> bytes:
        data, self.pieces = b"".join(self.pieces), []
        return data
