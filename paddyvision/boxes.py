"""From a network's thousands of candidate boxes to one box a lesion."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

MAX_BOXES = 300
_MAX_CANDIDATES = 3000
_THINNEST = 1e-4  # of the photo


def candidates(
    output: NDArray, floor: float, scale: NDArray, offset: tuple[float, float] = (0, 0)
) -> NDArray:
    """Rows of x0, y0, x1, y1, confidence and class, from columns of x, y, width, height and class scores."""
    kinds, cells = np.nonzero(output[4:] >= floor)
    middles, halves = output[:2, cells].T, output[2:4, cells].T / 2
    low, high = (middles - halves + offset) * scale, (middles + halves + offset) * scale
    return np.column_stack([low, high, output[4 + kinds, cells], kinds])


def overlaps(box: NDArray, others: NDArray) -> NDArray:
    """Intersection over union of one box with each of the others."""
    width = np.minimum(box[2], others[:, 2]) - np.maximum(box[0], others[:, 0])
    height = np.minimum(box[3], others[:, 3]) - np.maximum(box[1], others[:, 1])
    shared = np.maximum(width, 0) * np.maximum(height, 0)
    areas = (others[:, 2] - others[:, 0]) * (others[:, 3] - others[:, 1])
    return shared / ((box[2] - box[0]) * (box[3] - box[1]) + areas - shared + 1e-12)


def suppress(rows: NDArray, overlap: float) -> NDArray:
    """Keep the most confident of each group of overlapping boxes of one class, best first."""
    rows = rows[np.argsort(-rows[:, 4], kind="stable")[:_MAX_CANDIDATES]]
    kept: list[NDArray] = []
    while len(rows) and len(kept) < MAX_BOXES:
        kept.append(rows[0])
        rows = rows[1:][(overlaps(rows[0], rows[1:]) <= overlap) | (rows[1:, 5] != rows[0, 5])]
    return np.array(kept).reshape(-1, 6)


def agreed(views: Sequence[NDArray], overlap: float) -> NDArray:
    """One box a lesion from several views of a photo: their mean, less sure where a view lacks it."""
    views = [suppress(rows, overlap) for rows in views]
    merged = suppress(np.concatenate(views), overlap)
    for row in merged:
        same = np.concatenate(
            [rows[(rows[:, 5] == row[5]) & (overlaps(row, rows) > overlap)][:1] for rows in views]
        )
        row[:4], row[4] = np.average(same[:, :4], 0, same[:, 4]), same[:, 4].sum() / len(views)
    return merged


def inside(rows: NDArray) -> NDArray:
    """Clipped to the photo, without those that leave nothing."""
    rows = np.column_stack([rows[:, :4].clip(0, 1), rows[:, 4:]])
    return rows[(rows[:, 2] - rows[:, 0] > _THINNEST) & (rows[:, 3] - rows[:, 1] > _THINNEST)]
