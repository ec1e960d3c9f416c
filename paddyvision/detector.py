"""From a photo to a verdict."""

import copy
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from PIL import ImageOps

from paddyrules.protocol.faults import gettext_noop
from paddyrules.verdicts import Verdict
from paddyvision.boxes import agreed, inside, suppress
from paddyvision.decoding import Picture, decode
from paddyvision.labels import OTHER
from paddyvision.modelfile import METADATA_KEY, OURS, SHIPPED_MODEL, Fusion, ModelError, ModelFile
from paddyvision.opinion import PHOTO_LENGTH, SecondOpinion, shipped_checksum, shipped_opinion
from paddyvision.readers import PaddyReader, Reading, YoloReader
from paddyvision.results import Box, Result, decide
from paddyvision.scenes import fingerprint, texture
from paddyvision.scoring import VIEW_FAULTS
from paddyvision.views import TILED_LENGTH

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
        self._settings, self._threads = self._reader.settings, threads
        self.kind, self.class_names, self.checksum = file.kind, file.class_names, file.checksum
        self.format, self.conditions = self._settings.format, self._settings.classes
        self.thresholds = self._settings.thresholds
        self.box_thresholds = self._settings.box_thresholds
        self.fusion = (
            Fusion.parse(file.metadata[METADATA_KEY]) if self.kind == OURS and self.format > 1 else None
        )
        self._opinion: SecondOpinion | None = None

    @property
    def spec(self) -> dict[str, Any]:
        """What another runtime needs besides the file, as JSON."""
        settings = {
            name: list(v) if isinstance(v, tuple) else v for name, v in asdict(self._settings).items()
        }
        return {"kind": self.kind, **settings, **self._reader.spec}

    @property
    def takes_second_opinion(self) -> bool:
        """Only a model that was calibrated together with this version's second opinion does."""
        return self.fusion is not None and self.fusion.opinion == shipped_checksum()

    def with_second_opinion(self, opinion: SecondOpinion | None = None) -> Self:
        """A detector that gives the answer of both models, or this one if it takes no second opinion."""
        if not self.fusion or not (opinion or self.takes_second_opinion):
            return self
        both = copy.copy(self)
        both._opinion = opinion or shipped_opinion(self._threads)
        both.thresholds = self.fusion.scorer.named_thresholds(self.conditions)
        return both

    def detect(
        self, source: bytes | Path | Picture, min_confidence: float | None = None, tiled: bool = False
    ) -> Result:
        """Raises PhotoError for a file that is not a photo.

        By default the boxes are the evidence for the suspected conditions. With `min_confidence` they are
        all that reach it, whatever the verdict. `tiled` looks for smaller lesions, at several times the cost.
        """
        picture, reading = self.read(source, tiled)
        strongest = np.maximum(reading.scores, reading.tiled)
        scores = {name: _rounded(s) for name, s in zip((*self.conditions, OTHER), strongest, strict=True)}
        faults = zip(self._settings.reasons, reading.faults, strict=True)
        reason = next((reason for reason, flag in faults if flag >= 0.5), None)
        verdict, conditions = decide(scores, self.thresholds, usable=reason is None)
        rows = inside(reading.rows)
        if self._opinion and (conditions or min_confidence is not None):
            rows = agreed([rows, self._mirrored(picture, tiled)], self._settings.overlap)
        boxes = self._boxes(rows, conditions, min_confidence, picture.size)
        scene, fused = fingerprint(picture.image), self._opinion is not None
        grain = texture(picture.image) if verdict in (Verdict.SUSPECTED, Verdict.OTHER) else ""
        return Result(
            verdict, conditions, boxes, scores, self.thresholds, picture.size, scene, reason, fused, grain
        )

    def read(self, source: bytes | Path | Picture, tiled: bool = False) -> tuple[Picture, Reading]:
        """The numbers behind a verdict. With a second opinion, its features follow the model's own."""
        longest = max(self._reader.length, TILED_LENGTH * tiled, PHOTO_LENGTH * bool(self._opinion))
        picture = source if isinstance(source, Picture) else decode(source, longest)
        reading = self._reader.read(picture.image, _FAINTEST, tiled)
        if self._opinion and self.fusion:
            features, scorer = (
                np.append(reading.features, self._opinion.features(picture.image)),
                self.fusion.scorer,
            )
            if scorer.weight.shape != (len(features) + 1, len(self.thresholds) + VIEW_FAULTS):
                raise ModelError(gettext_noop("The model's weights for the second opinion do not fit it."))
            faults = np.append(reading.faults[:-VIEW_FAULTS], scorer.faults(features))
            reading = reading._replace(scores=scorer.scores(features), faults=faults, features=features)
        return picture, reading

    def _mirrored(self, picture: Picture, tiled: bool) -> NDArray:
        """The boxes of a second look, which the slower answer has time for."""
        rows = self._reader.read(ImageOps.mirror(picture.image), _FAINTEST, tiled).rows
        rows[:, [0, 2]] = 1 - rows[:, [2, 0]]
        return inside(rows)

    def _boxes(
        self, rows: NDArray, conditions: tuple[str, ...], min_confidence: float | None, size: tuple[int, int]
    ) -> tuple[Box, ...]:
        floors = np.full(len(self.thresholds), np.inf)
        if min_confidence is not None:
            floors[:-1] = min_confidence
        else:
            for condition in conditions:
                kind = self.conditions.index(condition)
                # The best box shows even when it is faint: a verdict should point at something.
                floors[kind] = min(self.box_thresholds[condition], rows[rows[:, 5] == kind, 4].max(initial=0))
        kept = suppress(rows[rows[:, 4] >= floors[rows[:, 5].astype(int)]], self._settings.overlap)
        corners = (kept[:, :4] * (*size, *size)).round(1).tolist()
        return tuple(
            Box(self.conditions[int(row[5])], _rounded(row[4]), (x0, y0, x1, y1))
            for row, (x0, y0, x1, y1) in zip(kept, corners, strict=True)
        )


def _rounded(score: float) -> float:
    return round(min(max(float(score), 0), 1), 4)
