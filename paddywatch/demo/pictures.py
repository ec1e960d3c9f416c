"""Where the demo's pictures come from: a folder of photos, or drawings."""

import hashlib
import random
from collections import defaultdict
from pathlib import Path
from typing import Protocol

import click

from detection.models import Photo
from paddyvision.decoding import SUFFIXES
from paddyvision.labels import CONDITIONS
from paddyvision.sketches import sketch_jpeg

HEALTHY = "healthy"


class Pictures(Protocol):
    name: str
    drawn: bool
    labelled: bool

    def take(self, condition: str | None, seed: int) -> bytes | None:
        """A picture of the condition, or of healthy rice for None. None when they have run out."""


class Drawings:
    name = "drawings"
    drawn = labelled = True

    def take(self, condition: str | None, seed: int) -> bytes:
        return sketch_jpeg(condition, seed)


class Folder:
    """Photos in folders named after conditions can stage a story. Any others are dealt out as they come."""

    drawn = False

    def __init__(self, folder: Path) -> None:
        self.name = str(folder.resolve())
        paths = [p for p in sorted(folder.rglob("*")) if p.suffix.lower() in SUFFIXES and p.is_file()]
        random.Random(0).shuffle(paths)
        if not paths:
            raise click.ClickException(f"There is no JPEG, PNG, WebP or HEIC file under {folder}.")
        self._piles: dict[str | None, list[Path]] = defaultdict(list)
        for path in paths:
            self._piles[path.parent.name.lower().replace(" ", "_").replace("-", "_")].append(path)
        self.labelled = HEALTHY in self._piles and any(name in self._piles for name in CONDITIONS)
        if not self.labelled:
            self._piles = defaultdict(list, {None: paths})

    def take(self, condition: str | None, seed: int) -> bytes | None:
        pile = self._piles[(condition or HEALTHY) if self.labelled else None]
        while pile:
            data = pile.pop().read_bytes()
            # Identical bytes count once, so a photo that an earlier run used would add nothing.
            if not Photo.objects.filter(sha256=hashlib.sha256(data).hexdigest()).exists():
                return data
        return None
