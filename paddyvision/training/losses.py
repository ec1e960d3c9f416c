"""The training loss: boxes where someone drew them, and labels of whole regions everywhere."""

import math
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from paddyvision.labels import CONDITIONS
from paddyvision.training.assignment import assign
from paddyvision.training.boxlosses import box_loss
from paddyvision.training.canvas import ABSENT, CROP, PRESENT
from paddyvision.training.heads import Prediction, decode_sides
from paddyvision.training.recipes import Recipe

_NOWHERE = -1e4
_HINTED, _UNHINTED = 0.2, 0.08
_DOUBT = 0.02  # the share of labels taken to be wrong, which keeps the logits from running away


class Batch(NamedTuple):
    photos: Tensor  # (photos, height, width, 3), bytes
    boxes: Tensor  # (boxes, 6): photo, class, x0, y0, x1, y1
    regions: Tensor  # (photos, regions, height / 8, width / 8): the share of each cell that a region covers
    labels: Tensor  # (photos, regions, findings + crop + near): PRESENT, ABSENT or UNKNOWN
    boxed: Tensor  # (photos, regions): whether the region's lesions have boxes
    hints: Tensor  # (photos, height / 16, width / 16): where a teacher sees the damage, 0 to 1, or UNKNOWN

    def of(self, chosen: Tensor) -> "Batch":
        """The batch of these photos alone."""
        place, row = (chosen[:, None] == self.boxes[:, 0]).nonzero(as_tuple=True)
        boxes = torch.cat([place[:, None], self.boxes[row, 1:]], 1)
        return Batch(self.photos[chosen], boxes, *(part[chosen] for part in self[2:]))


def distribution_focal_loss(logits: Tensor, distance: Tensor) -> Tensor:
    """Cross-entropy with the two bins either side of the true distance, each weighted by its nearness."""
    distance = distance.clamp(0, logits.shape[-1] - 1.01)
    nearness = (1 - (torch.arange(logits.shape[-1], device=logits.device) - distance[..., None]).abs()).relu()
    return -(logits.log_softmax(-1) * nearness).sum(-1).mean(-1)


class Loss(nn.Module):
    def __init__(self, recipe: Recipe) -> None:
        super().__init__()
        self.recipe = recipe
        self.overlap = box_loss(recipe.box_loss)

    def forward(self, prediction: Prediction, batch: Batch) -> dict[str, Tensor]:
        parts = self._detection(prediction, batch)
        if prediction.evidence is not None:
            parts["photo"] = self.recipe.photo_gain * region_loss(prediction.evidence, batch)
        return parts

    def _detection(self, prediction: Prediction, batch: Batch) -> dict[str, Tensor]:
        found = assign(prediction, batch.boxes)
        total = found.quality.sum().clamp(min=len(batch.photos))
        wanted = torch.zeros_like(prediction.lesions)
        wanted[found.photo, found.cell, found.kind] = found.quality
        errors = functional.binary_cross_entropy_with_logits(prediction.lesions, wanted, reduction="none")
        if prediction.evidence is not None:
            errors = errors * (_known(prediction, batch) | (wanted > 0))

        sides = prediction.sides[found.photo, found.cell]
        centres, strides = prediction.centres[found.cell], prediction.strides[found.cell]
        overlap = self.overlap(decode_sides(sides, centres, strides), found.box)
        distances = torch.cat([centres - found.box[:, :2], found.box[:, 2:] - centres], 1) / strides
        return {
            "class": self.recipe.class_gain * errors.sum() / total,
            "box": self.recipe.box_gain * (overlap * found.quality).sum() / total,
            "dfl": 1.5 * (distribution_focal_loss(sides, distances) * found.quality).sum() / total,
        }


def _covered(regions: Tensor, flags: Tensor) -> Tensor:
    """For each class, the cells that touch a region flagged for it."""
    return torch.einsum("prhw,prc->pchw", regions, flags.float()) > 0


def _known(prediction: Prediction, batch: Batch) -> Tensor:
    """Where a missing box means no lesion. A diseased photo without boxes is no negative for its disease."""
    unboxed = (batch.labels[..., : len(CONDITIONS)] != ABSENT) & ~batch.boxed[..., None]
    column, row = (prediction.centres // 8).long().unbind(1)
    return ~_covered(batch.regions, unboxed)[:, :, row, column].transpose(1, 2)


def region_loss(evidence: Tensor, batch: Batch) -> Tensor:
    """Some cell of a labelled region must show its label, and no cell elsewhere may."""
    regions = functional.avg_pool2d(batch.regions, 2)
    in_box = _box_cells(batch.boxes, evidence)
    has_boxes = in_box.flatten(2).any(2)

    photo, region, kind = (batch.labels == PRESENT).nonzero(as_tuple=True)
    cells = regions[photo, region] > 0.1
    narrowed = (batch.boxed[photo, region] & has_boxes[photo, kind])[:, None, None]
    cells = cells & (in_box[photo, kind] | ~narrowed)
    hints = batch.hints[photo]
    hinted = cells & (hints > _HINTED) & (kind < CROP)[:, None, None]
    taught = hinted.flatten(1).any(1)[:, None, None]
    # Where the teacher sees nothing is the field's look, which must not name the damage.
    elsewhere = cells & taught & (functional.max_pool2d(hints, 3, 1, 1) < _UNHINTED)
    shortcuts = (functional.softplus(evidence[photo, kind] + 1) * elsewhere).mean((1, 2)).sum()
    cells = torch.where(taught, hinted, cells)
    shown = _pooled(evidence[photo, kind], cells)[cells.flatten(1).any(1)]
    possible = _covered(regions, batch.labels != ABSENT)
    absent = _pooled(evidence, ~possible)[(~possible).flatten(2).any(2)]
    loss = 1.5 * _surprise(shown).sum() + _surprise(-absent).sum() + 2 * shortcuts

    # The rest of a boxed leaf is averaged, not pooled, because boxes miss some lesions.
    around = (
        _covered(regions, (batch.labels == PRESENT) & batch.boxed[..., None]) & has_boxes[..., None, None]
    )
    around = around & (functional.max_pool2d(in_box.float(), 3, 1, 1) == 0)
    loss = loss + 2 * (functional.softplus(evidence + 1) * around).mean((2, 3)).sum()
    return loss / len(evidence)


def _surprise(logits: Tensor) -> Tensor:
    return functional.softplus(-logits) + _DOUBT * logits.relu()


def _pooled(evidence: Tensor, cells: Tensor) -> Tensor:
    """The log of the mean odds, as the exported model takes it over a whole photo."""
    flat = evidence.masked_fill(~cells, _NOWHERE).flatten(-2)
    return flat.logsumexp(-1) - math.log(flat.shape[-1])


def _box_cells(boxes: Tensor, evidence: Tensor) -> Tensor:
    photos, classes, rows, columns = evidence.shape
    x0, y0, x1, y1 = (boxes[:, 2:, None] / 16).unbind(1)
    y, x = torch.arange(rows, device=boxes.device), torch.arange(columns, device=boxes.device)
    cells = ((y + 1 > y0) & (y < y1))[:, :, None] & ((x + 1 > x0) & (x < x1))[:, None, :]
    slots = (boxes[:, 0] * classes + boxes[:, 1]).long()
    counts = evidence.new_zeros(photos * classes, rows, columns).index_add_(0, slots, cells.float())
    return counts.view_as(evidence) > 0
