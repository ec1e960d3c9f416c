"""The second opinion: a larger model of another family, which only the server runs."""

import hashlib
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from paddyvision.labels import EVIDENCE, FINDINGS
from paddyvision.modelfile import ModelFile
from paddyvision.views import resized

SECOND_MODEL = Path(__file__).with_name("second-opinion.onnx")
PHOTO_LENGTH = 640  # a photo is decoded at least this long for it
_WIDEST_VIEW = 1.45


class SecondOpinion:
    def __init__(self, model: Path | bytes = SECOND_MODEL, threads: int = 1) -> None:
        self._file = ModelFile(model, threads)
        self.checksum = self._file.checksum
        self._side = self._file.input.shape[1]

    def features(self, image: Image.Image) -> NDArray:
        """A logit for each of EVIDENCE, what the most suspect patches look like, and last how like they are
        to the exemplars of each condition."""
        each = np.array([self.run("features", part) for part in _parts(image)])
        logits, looks = np.split(each, [len(EVIDENCE)], 1)
        damage = np.logaddexp.reduce(logits[:, : len(FINDINGS)], 1)
        suspicion = np.exp(damage - np.logaddexp.reduce(damage))
        return np.concatenate([np.logaddexp.reduce(logits) - np.log(len(each)), suspicion @ looks]).astype(
            "f"
        )

    def run(self, output: str, view: Image.Image) -> NDArray:
        """`features`, or the map of `evidence` that they were pooled from."""
        return self._file.run([output], np.asarray(resized(view, (self._side, self._side)))[None])[0][0]


def _parts(image: Image.Image) -> list[Image.Image]:
    """The model reads squares. A wide or tall photo is read as two overlapping halves, and not squeezed."""
    width, height = image.size
    if max(image.size) <= _WIDEST_VIEW * min(image.size):
        return [image]
    length = max(min(image.size), max(image.size) * 11 // 20)
    if width > height:
        return [image.crop((left, 0, left + length, height)) for left in (0, width - length)]
    return [image.crop((0, top, width, top + length)) for top in (0, height - length)]


@cache
def shipped_checksum() -> str | None:
    """None on a node, which is installed without the file."""
    if not SECOND_MODEL.exists():
        return None
    with SECOND_MODEL.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@cache
def shipped_opinion(threads: int = 1) -> SecondOpinion:
    """Loaded when first needed, and shared by every model of a process."""
    return SecondOpinion(threads=threads)
