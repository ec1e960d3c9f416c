"""From a photo to a verdict."""

from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from paddyrules.verdicts import Verdict
from paddyvision.boxes import suppress
from paddyvision.decoding import Picture, decode
from paddyvision.labels import CONDITIONS, FINDINGS, OTHER
from paddyvision.modelfile import OURS, SHIPPED_MODEL, ModelError, ModelFile
from paddyvision.readers import TILED_LENGTH, PaddyReader, YoloReader
from paddyvision.results import Box, Result
from paddyvision.scenes import fingerprint

__all__ = ["SHIPPED_MODEL", "Detector", "ModelError"]

_FAINTEST = 0.001


class Detector:
    """A loaded model, which threads may share. Raises ModelError for a file that is not one.

    `class_map` gives each class of an Ultralytics model a condition, "other", or None to ignore it.
    Without one, classes are matched by name.
    """

    def __init__(
        self,
        model: Path | bytes | None = None,
        threads: int = 1,
        class_map: Mapping[str, str | None] | None = None,
    ) -> None:
        file = ModelFile(SHIPPED_MODEL if model is None else model, threads)
        self._reader = PaddyReader(file) if file.kind == OURS else YoloReader(file, class_map, threads)
        self._settings = self._reader.settings
        self.kind, self.class_names, self.checksum = file.kind, file.class_names, file.checksum
        self.thresholds = self._settings.thresholds
        self.box_thresholds = self._settings.box_thresholds

    @property
    def spec(self) -> dict[str, Any]:
        """What another runtime needs besides the file, as JSON."""
        return {"kind": self.kind, **asdict(self._settings), **self._reader.spec}

    def detect(
        self, source: bytes | Path | Picture, min_confidence: float | None = None, tiled: bool = False
    ) -> Result:
        """Raises PhotoError for a file that is not a photo.

        By default the boxes are the evidence for the suspected conditions. With `min_confidence` they are
        all that reach it, whatever the verdict. `tiled` looks for smaller lesions, at several times the cost.
        """
        longest = TILED_LENGTH if tiled else self._settings.detail
        picture = source if isinstance(source, Picture) else decode(source, longest)
        reading = self._reader.read(picture.image, _FAINTEST, tiled)
        scores = {name: _rounded(score) for name, score in zip(FINDINGS, reading.scores, strict=True)}
        found = [name for name in FINDINGS if scores[name] >= self.thresholds[name] and not reading.reason]
        conditions = tuple(sorted(set(found) - {OTHER}, key=lambda name: (-scores[name], name)))
        if reading.reason:
            verdict = Verdict.UNUSABLE
        else:
            verdict = Verdict.SUSPECTED if conditions else Verdict.OTHER if found else Verdict.CLEAR
        boxes = self._boxes(reading.rows, conditions, min_confidence, picture.size)
        scene = fingerprint(picture.image)
        return Result(
            verdict, conditions, boxes, scores, self.thresholds, picture.size, scene, reading.reason
        )

    def _boxes(
        self, rows: NDArray, conditions: tuple[str, ...], min_confidence: float | None, size: tuple[int, int]
    ) -> tuple[Box, ...]:
        rows[:, :4] = rows[:, :4].clip(0, 1)
        rows = rows[(rows[:, 2] > rows[:, 0]) & (rows[:, 3] > rows[:, 1])]
        floors = np.full(len(FINDINGS), np.inf)
        if min_confidence is not None:
            floors[: len(CONDITIONS)] = min_confidence
        else:
            for condition in conditions:
                kind = CONDITIONS.index(condition)
                # The best box shows even when it is faint: a verdict must point at something.
                floors[kind] = min(self.box_thresholds[condition], rows[rows[:, 5] == kind, 4].max(initial=0))
        kept = suppress(rows[rows[:, 4] >= floors[rows[:, 5].astype(int)]], self._settings.overlap)
        corners = (kept[:, :4] * (*size, *size)).round(1).tolist()
        return tuple(
            Box(CONDITIONS[int(row[5])], _rounded(row[4]), (x0, y0, x1, y1))
            for row, (x0, y0, x1, y1) in zip(kept, corners, strict=True)
        )


def _rounded(score: float) -> float:
    return round(min(max(float(score), 0), 1), 4)
