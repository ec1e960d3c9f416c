"""What every layout is read into."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

_MOST_NAMED = 3


class DatasetError(Exception):
    """A folder or label that cannot be read. The message names the file, and the line if there is one."""


class LabelledBox(NamedTuple):
    """Corners as shares of the upright photo's width and height."""

    kind: int  # index into CONDITIONS, or in a `Photo`, the data set's own number
    x0: float
    y0: float
    x1: float
    y1: float


class Photo(NamedTuple):
    """With its classes as the data set names them: those of its folder, or one for each box."""

    path: Path
    split: str  # "" for none
    names: tuple[str, ...]
    boxes: tuple[LabelledBox, ...] | None = None


@dataclass
class Found:
    photos: list[Photo] = field(default_factory=list)
    # An error would teach something wrong, so it stops the use of its split. A problem leaves a file out.
    errors: list[tuple[str, str]] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def box_of(kind: int, corners: Iterable[float]) -> LabelledBox:
    box = LabelledBox(kind, *(min(max(corner, 0.0), 1.0) for corner in corners))
    if not (box.x1 > box.x0 and box.y1 > box.y0):
        raise ValueError("the box has no area.")
    return box


def some(paths: Iterable[Path | str]) -> str:
    """How many, and the first few."""
    names = list(map(str, paths))
    return f"{len(names)} ({', '.join(names[:_MOST_NAMED])}{', …' if len(names) > _MOST_NAMED else ''})"
