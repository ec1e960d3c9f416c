"""Task-aligned assignment: each true box goes to the cells that already score and place it best."""

from typing import NamedTuple

import torch
from torch import Tensor

from paddyvision.training.boxlosses import iou
from paddyvision.training.heads import Prediction, decode_sides

CELLS_PER_BOX = 10
SCORE_POWER, OVERLAP_POWER = 0.5, 6


class Matches(NamedTuple):
    """One entry for each cell that was given a box."""

    photo: Tensor
    cell: Tensor
    kind: Tensor
    box: Tensor
    quality: Tensor  # the score that the cell should give, from 0 to 1


@torch.no_grad()
def assign(prediction: Prediction, truth: Tensor) -> Matches:
    """`truth` has one row a box in the batch: photo, class, x0, y0, x1, y1."""
    photos, kinds, boxes = truth[:, 0].long(), truth[:, 1].long(), truth[:, 2:]
    # A spot smaller than a cell may cover no cell's centre, and would never be learnt.
    reach = ((boxes[:, 2:] - boxes[:, :2]) / 2).clamp(min=float(prediction.strides.min()) * 0.55)
    middles = (boxes[:, :2] + boxes[:, 2:]) / 2
    inside = ((prediction.centres - middles[:, None]).abs() < reach[:, None]).all(-1)

    # Only the pairs with the cell inside the box are worked out: about one in twenty.
    row, cell = inside.nonzero(as_tuple=True)
    guesses = decode_sides(
        prediction.sides[photos[row], cell], prediction.centres[cell], prediction.strides[cell]
    )
    overlap = iou(guesses, boxes[row])
    score = prediction.lesions[photos[row], cell, kinds[row]].sigmoid()
    alignment = score**SCORE_POWER * overlap**OVERLAP_POWER + 1e-30

    table = alignment.new_zeros(inside.shape).index_put_((row, cell), alignment)
    chosen = alignment >= table.topk(min(CELLS_PER_BOX, table.shape[1])).values[row, -1]
    row, cell, overlap, alignment = (values[chosen] for values in (row, cell, overlap, alignment))

    # A cell that two boxes want keeps the one it overlaps more.
    slot = photos[row] * inside.shape[1] + cell
    kept = overlap >= _group_max(overlap, slot)
    row, cell, overlap, alignment = (values[kept] for values in (row, cell, overlap, alignment))

    quality = alignment / _group_max(alignment, row) * _group_max(overlap, row)
    return Matches(photos[row], cell, kinds[row], boxes[row], quality)


def _group_max(values: Tensor, groups: Tensor) -> Tensor:
    """For each value, the largest in its group."""
    distinct, index = groups.unique(return_inverse=True)
    return values.new_zeros(len(distinct)).scatter_reduce(0, index, values, "amax")[index]
