"""The network as it ships: bytes in, calibrated answers out. docs/model-format.md describes the outputs."""

from dataclasses import dataclass, field

import torch
from torch import Tensor, nn
from torch.nn import functional

from paddyvision.labels import CONDITIONS, FINDINGS
from paddyvision.training.heads import Prediction, gather
from paddyvision.training.paddynet import PaddyNet

OUTPUTS = ("boxes", "scores", "faults", "fine_boxes", "fine_scores")
DETAIL = 640
OVERLAP = 0.45
_WINDOW = 160
_VOTERS = 128
_FINE_LESION = 32  # pixels; anything longer is large enough to be seen in the overview

# Grey levels out of 255. About one real training photo in a hundred falls under one of these limits.
_DARKEST_HIGHLIGHT, _DARKEST_MEAN = 64, 14
_LEAST_CONTRAST = 5
_LEAST_SHARPNESS, _SHARPNESS_PER_CONTRAST = 8, 0.11


@dataclass(frozen=True)
class Calibration:
    """The logits at which each answer turns. The model subtracts them, so that all its thresholds are 0.5."""

    overview: int = 256  # they hold for photos read at this size, which is the size that was trained
    findings: list[float] = field(default_factory=lambda: [0.0] * len(FINDINGS))
    fine: list[float] = field(default_factory=lambda: [0.0] * len(CONDITIONS))
    crop: float = 0.0
    box_thresholds: list[float] = field(default_factory=lambda: [0.25] * len(CONDITIONS))


def photo_logits(evidence: Tensor) -> Tensor:
    """The log of the mean odds: one strong cell can carry a photo, and a larger photo gains nothing."""
    cells = evidence.flatten(2)
    peak = cells.amax(2, keepdim=True)
    return ((cells - peak).exp().mean(2, keepdim=True).log() + peak).squeeze(2)


def _contested(findings: Tensor) -> Tensor:
    """A faint finding gives way to a strong one, since it is mostly the same damage by another name."""
    return findings - (findings.amax(1, keepdim=True) - findings.relu()).relu() / 2


def _voted(corners: Tensor, confidences: Tensor) -> Tensor:
    """Move each confident box to the mean of those that agree with it, which steadies long lesions."""
    count = torch.minimum(torch._shape_as_tensor(corners)[0], torch.tensor(_VOTERS))
    best, voters = confidences.amax(1).topk(count)
    # The last voter has no say and does not move, so it does not matter which of two equals gets the place.
    boxes, scores = corners[voters], (confidences[voters] - best[-1]).relu()
    x0, y0, x1, y1 = boxes.split(1, 1)
    widths = (torch.minimum(x1, x1.T) - torch.maximum(x0, x0.T)).relu()
    shared = widths * (torch.minimum(y1, y1.T) - torch.maximum(y0, y0.T)).relu()
    areas = (x1 - x0) * (y1 - y0)
    weights = (shared / (areas + areas.T - shared + 1e-6)).square().square() * (scores @ scores.T)
    moved = (weights @ boxes + 1e-4 * boxes) / (weights.sum(1, keepdim=True) + 1e-4)
    return corners.scatter(0, voters[:, None].expand(-1, 4), moved)


class Deployed(nn.Module):
    def __init__(self, network: nn.Module, calibration: Calibration) -> None:
        super().__init__()
        self.network, self.calibration = network, calibration
        self.register_buffer("laplacian", torch.tensor([[[[0.0, 1, 0], [1, -4, 1], [0, 1, 0]]]]))

    def forward(self, photo: Tensor) -> tuple[Tensor, ...]:
        pixels = photo.permute(0, 3, 1, 2).float()
        prediction, origin, pixels = self._predict(pixels)
        corners = prediction.corners()
        if isinstance(self.network, PaddyNet):
            corners = _voted(corners[0], prediction.lesions[0].sigmoid())[None]
        corners = (corners + origin.repeat(2)).transpose(1, 2)
        sizes = corners[:, 2:] - corners[:, :2]
        places = torch.cat([(corners[:, :2] + corners[:, 2:]) / 2, sizes], 1)
        lesions = prediction.lesions.transpose(1, 2)
        if prediction.evidence is None:  # the papers' networks: the best box speaks for the photo
            best = lesions.amax(2)
            findings, crop = torch.cat([best, best[:, :1] * 0 - 20], 1), best[:, :1] * 0 + 20
        else:
            logits = photo_logits(prediction.evidence)
            findings, crop = _contested(logits[:, : len(FINDINGS)]), logits[:, len(FINDINGS) :]
        scores = (findings - findings.new_tensor(self.calibration.findings)).sigmoid()

        fine = lesions - 20 * (sizes.amax(1, keepdim=True) > _FINE_LESION)
        fine_scores = (fine.amax(2) - fine.new_tensor(self.calibration.fine)).sigmoid()
        return (
            torch.cat([places, lesions.sigmoid()], 1),
            scores,
            torch.cat([self._poor(pixels), (self.calibration.crop - crop).sigmoid()], 1),
            torch.cat([places, fine.sigmoid() * fine_scores[..., None]], 1),
            torch.cat([fine_scores, fine_scores[:, :1] * 0], 1),
        )

    def _predict(self, pixels: Tensor) -> tuple[Prediction, Tensor, Tensor]:
        """The prediction for a window, the window's corner and its pixels.

        An overview's window is all of it. A detail view goes whole through the early layers, and only the
        window around its likeliest spot goes through the rest, which halves its cost.
        """
        if not isinstance(self.network, PaddyNet):
            return self.network(pixels / 255), torch.zeros(2), pixels
        features = self.network.early(pixels, white=255)
        cells = torch._shape_as_tensor(features)[2:]  # a tensor, so that the choice is made inside the graph
        largest = (self.calibration.overview + 64) ** 2 // 64  # no overview has more cells, however it rounds
        size = torch.where(cells.prod() > largest, torch.minimum(cells, torch.tensor(_WINDOW // 8)), cells)
        peak, across = self.network.spotter(features).flatten().argmax(), cells[1] // 2
        centre = 2 * torch.stack([peak // across, peak % across]) + 1
        start = torch.minimum(torch.maximum(centre - size // 2, torch.tensor(0)), cells - size)
        top, left, bottom, right = start[0], start[1], start[0] + size[0], start[1] + size[1]
        prediction = gather(*self.network.late(features[:, :, top:bottom, left:right]), self.network.strides)
        window = pixels[:, :, 8 * top : 8 * bottom, 8 * left : 8 * right]
        return prediction, 8 * torch.stack([left, top]).float(), window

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
