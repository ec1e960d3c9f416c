"""The outlines of the demo's plots: six fields of uneven strips, round a village and along a river."""

import math
import random
from collections.abc import Iterator
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray
from shapely.geometry import LineString, Point, Polygon
from shapely.geometry.base import BaseGeometry

from farm.land.geometry import metres_per_degree

# Rice land in Thanh Oai, south-west of Hanoi. All other places are in metres east and south of here.
WEST, NORTH = 105.7815, 20.8425
FIELDS = {
    "A": ("Đồng Trên", [(40, 60), (540, 0), (570, 400), (0, 440)]),
    "B": ("Đồng Chùa", [(556, 0), (1010, 50), (1050, 380), (586, 400)]),
    "C": ("Đồng Bãi", [(1026, 70), (1480, 170), (1540, 500), (1066, 400)]),
    "D": ("Đồng Dưới", [(0, 458), (500, 424), (520, 850), (90, 800)]),
    "E": ("Đồng Giữa", [(516, 424), (1050, 398), (1010, 860), (536, 870)]),
    "F": ("Đồng Cầu", [(1066, 418), (1540, 518), (1430, 900), (1026, 860)]),
}
VILLAGE = Point(790, 410).buffer(105, quad_segs=2)
RIVER = LineString([(1120, 960), (1300, 800), (1450, 740), (1600, 560)]).buffer(28, quad_segs=2)
SMALLEST = 900  # square metres


class Parcel(NamedTuple):
    code: str
    field: str
    shape: Polygon


def parcels() -> Iterator[Parcel]:
    """The same every time. Numbers run along each strip and back along the next."""
    for letter, (name, corners) in FIELDS.items():
        pieces = (_on_the_ground(cell, np.array(corners)) for cell in _cells(random.Random(letter)))
        kept = (piece for piece in pieces if isinstance(piece, Polygon) and piece.area > SMALLEST)
        for number, piece in enumerate(kept, 1):
            yield Parcel(f"{letter}{number}", name, shapely.transform(piece, _in_degrees))


def _cuts(chance: random.Random, count: int, narrowest: float) -> list[float]:
    edges = [0.0, *accumulate(chance.uniform(narrowest, 1) for _ in range(count))]
    return [edge / edges[-1] for edge in edges]


def _cells(chance: random.Random) -> Iterator[BaseGeometry]:
    """Plots in a unit square."""
    for row, (top, foot) in enumerate(pairwise(_cuts(chance, 5, 0.65))):
        cuts = _cuts(chance, chance.randint(8, 11), 0.35)
        dykes = [(cut, cut + (chance.uniform(-0.018, 0.018) if 0 < cut < 1 else 0)) for cut in cuts]
        for (a, d), (b, c) in list(pairwise(dykes))[:: -1 if row % 2 else 1]:
            cell = Polygon([(a, top), (b, top), (c, foot), (d, foot)])
            if b - a > 0.11 and chance.random() < 0.4:  # shared out between heirs
                middle = top + (foot - top) * chance.uniform(0.4, 0.6)
                yield from (shapely.clip_by_rect(cell, 0, y, 1, z) for y, z in ((0, middle), (middle, 1)))
            else:
                yield cell


def _on_the_ground(cell: BaseGeometry, corners: NDArray) -> shapely.Geometry:
    def place(points: NDArray) -> NDArray:
        u, v = points.T
        x, y = (np.column_stack([(1 - u) * (1 - v), u * (1 - v), u * v, (1 - u) * v]) @ corners).T
        return np.column_stack([x + 16 * np.sin(y / 95), y + 18 * np.sin(x / 130 + math.pi / 3)])

    shape = shapely.transform(cell.segmentize(0.06), place).difference(VILLAGE).difference(RIVER)
    return shape.buffer(-1.2, join_style="mitre").simplify(0.4)


def _in_degrees(points: NDArray) -> NDArray:
    across, up = metres_per_degree(NORTH)
    return np.column_stack([WEST + points[:, 0] / across, NORTH - points[:, 1] / up])
