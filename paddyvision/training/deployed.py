"""The network as it ships: bytes in, calibrated answers out. docs/model-format.md describes the outputs."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from paddyvision.labels import CONDITIONS, EVIDENCE, FINDINGS
from paddyvision.modelfile import Fusion
from paddyvision.scoring import VIEW_FAULTS, Scorer
from paddyvision.training.paddynet import WIDTH, PaddyNet

OUTPUTS = ("boxes", "scores", "faults", "features")
FEATURES = len(EVIDENCE) + 2 * WIDTH
DETAIL = 640
OVERLAP = 0.45
BOX_THRESHOLD = 0.25
_VOTERS = 128

# Grey levels out of 255. About one real training photo in a hundred falls under one of these limits.
_DARKEST_HIGHLIGHT, _DARKEST_MEAN = 64, 14
_LEAST_CONTRAST = 5
_LEAST_SHARPNESS, _SHARPNESS_PER_CONTRAST = 8, 0.11


def plain_scorer() -> Scorer:
    """Takes the network at its word."""
    return Scorer(np.eye(FEATURES + 1, len(EVIDENCE), dtype=np.float32), np.full(len(FINDINGS), 0.5))


@dataclass(frozen=True)
class Calibration:
    overview: int = 256  # it holds for photos read at this size, which is the size that was trained
    scorer: Scorer = field(default_factory=plain_scorer)
    # Only the conditions that were ever trained on boxes. The model gives the others none.
    box_thresholds: dict[str, float] = field(default_factory=dict)
    fusion: Fusion | None = None

    def as_json(self) -> dict[str, Any]:
        return {"overview": self.overview, **self.scorer.as_json(), "box_thresholds": self.box_thresholds}


def photo_logits(evidence: Tensor) -> Tensor:
    """The log of the mean odds: one strong cell can carry a photo, and a larger photo gains nothing."""
    cells = evidence.flatten(2)
    peak = cells.amax(2, keepdim=True)
    return ((cells - peak).exp().mean(2, keepdim=True).log() + peak).squeeze(2)


def photo_features(evidence: Tensor, looks: Tensor) -> Tensor:
    """The photo's logits, and then what its most suspect cells look like."""
    suspicion = evidence[:, : len(FINDINGS)].amax(1, keepdim=True).flatten(2).softmax(2)
    return torch.cat([photo_logits(evidence), (looks.flatten(2) * suspicion).sum(2)], 1)


def _voted(corners: Tensor, confidences: Tensor) -> Tensor:
    """Move each confident box to the mean of those that agree with it, which steadies long lesions."""
    # Empty rows, since a tiny picture has fewer cells than there are voters.
    corners, confidences = (functional.pad(part, (0, 0, 0, _VOTERS)) for part in (corners, confidences))
    best, voters = confidences.amax(1).topk(_VOTERS)
    # The last voter has no say and does not move, so it does not matter which of two equals gets the place.
    boxes, scores = corners[voters], (confidences[voters] - best[-1]).relu()
    x0, y0, x1, y1 = boxes.split(1, 1)
    widths = (torch.minimum(x1, x1.T) - torch.maximum(x0, x0.T)).relu()
    shared = widths * (torch.minimum(y1, y1.T) - torch.maximum(y0, y0.T)).relu()
    areas = (x1 - x0) * (y1 - y0)
    weights = (shared / (areas + areas.T - shared + 1e-6)).square().square() * (scores @ scores.T)
    moved = (weights @ boxes + 1e-4 * boxes) / (weights.sum(1, keepdim=True) + 1e-4)
    return corners.scatter(0, voters[:, None].expand(-1, 4), moved)[:-_VOTERS]


class Deployed(nn.Module):
    def __init__(self, network: nn.Module, calibration: Calibration) -> None:
        super().__init__()
        self.network, self.calibration = network, calibration
        self.register_buffer("laplacian", torch.tensor([[[[0.0, 1, 0], [1, -4, 1], [0, 1, 0]]]]))
        self.register_buffer("scorer", torch.tensor(calibration.scorer.weight, dtype=torch.float32))
        boxed = [float(name in calibration.box_thresholds) for name in CONDITIONS]
        self.register_buffer("boxed", torch.tensor(boxed))

    def forward(self, photo: Tensor) -> tuple[Tensor, ...]:
        pixels = photo.permute(0, 3, 1, 2).float()
        ours = isinstance(self.network, PaddyNet)
        prediction = self.network(pixels, white=255) if ours else self.network(pixels / 255)
        corners, confidences = prediction.corners()[0], prediction.lesions[0].sigmoid() * self.boxed
        if ours:
            corners = _voted(corners, confidences)
            features = photo_features(prediction.evidence, prediction.looks)
        else:  # the papers' networks: the best box speaks for the photo, which is always a crop, and near
            rest = functional.pad(torch.tensor([[-20.0, 20, 20]]), (0, FEATURES - len(EVIDENCE)))
            features = torch.cat([prediction.lesions.amax(1), rest], 1)
        places = torch.cat([(corners[:, :2] + corners[:, 2:]) / 2, corners[:, 2:] - corners[:, :2]], 1)

        # As `Scorer` does it.
        logits = functional.pad(features, (0, 1), value=1) @ self.scorer
        shares = functional.pad(logits[:, :-VIEW_FAULTS], (0, 1)).softmax(1)
        return (
            torch.cat([places, confidences], 1).T[None],
            torch.cat([shares[:, :-2], 1 - shares[:, -1:]], 1),
            torch.cat([self._poor(pixels), (-logits[:, -VIEW_FAULTS:]).sigmoid()], 1),
            features,
        )

    def _poor(self, pixels: Tensor) -> Tensor:
        """Dark, blank and blurred. The brightest and sharpest patches count, since a good close-up may
        have a black or blurred background."""
        grey = functional.avg_pool2d(pixels, max(self.calibration.overview // 128, 1)).mean(1, keepdim=True)
        mean = grey.flatten(1).mean(1, keepdim=True)
        contrast = (grey.flatten(1) - mean).square().mean(1, keepdim=True).sqrt()
        highlight = functional.avg_pool2d(grey, 8).flatten(1).amax(1, keepdim=True)
        edges = functional.conv2d(grey, self.laplacian).square()
        sharpness = functional.avg_pool2d(edges, 8).flatten(1).amax(1, keepdim=True).sqrt()
        dark = (highlight < _DARKEST_HIGHLIGHT) | (mean < _DARKEST_MEAN)
        blurred = sharpness < _LEAST_SHARPNESS + _SHARPNESS_PER_CONTRAST * contrast
        return torch.cat([dark.float(), (contrast < _LEAST_CONTRAST).float(), blurred.float()], 1)
