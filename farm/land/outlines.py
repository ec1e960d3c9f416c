"""The boundaries of many plots as arrays, for drawing them all at once."""

import hashlib
import json
import marshal
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from typing import Any, Self

import numpy as np
from django.db.models import QuerySet, TextField
from django.db.models.functions import Cast

from farm.land.geometry import metres_per_degree
from farm.models.land import Plot
from farm.models.skimming import plain


def rings(boundary: dict[str, Any]) -> list[list[tuple[float, float]]]:
    polygons = boundary["coordinates"] if boundary["type"] == "MultiPolygon" else [boundary["coordinates"]]
    return [ring for polygon in polygons for ring in polygon]


def boundary_text() -> Cast:
    """For a query that only passes the boundary on, or that parses many together."""
    return Cast("boundary", TextField())


def version() -> str:
    """Changes with any plot. The latest time alone would miss a change that was committed late."""
    rows = Plot.objects.order_by("pk").values_list(
        "pk", Cast("updated_at", TextField()), "hectares", "longitude"
    )
    return hashlib.sha256(marshal.dumps(plain(rows), 2)).hexdigest()[:20]


@dataclass(frozen=True, eq=False)
class Outlines:
    """Each array has an entry for every corner, plot by plot and ring by ring. No ring repeats its first."""

    corners: np.ndarray  # longitude and latitude
    plots: np.ndarray  # ids, rising
    begins_ring: np.ndarray

    @classmethod
    def of(cls, plots: QuerySet[Plot]) -> Self:
        rows = plots.order_by("pk").values_list("pk", boundary_text())
        owned = [(pk, ring[:-1]) for pk, text in rows for ring in rings(json.loads(text))]
        sizes = np.array([len(ring) for _, ring in owned], int)
        corners = np.fromiter(chain.from_iterable(c[:2] for _, ring in owned for c in ring), float)
        begins_ring = np.zeros(sizes.sum(), bool)
        begins_ring[sizes.cumsum() - sizes] = True
        return cls(corners.reshape(-1, 2), np.repeat([pk for pk, _ in owned], sizes), begins_ring)

    @staticmethod
    def current(known_version: str = "") -> "Outlines":
        """Of all the cooperative's plots, archived or not. They are parsed again only after a change."""
        return _outlines_at(known_version or version())

    def only(self, plot_ids: Iterable[int]) -> "Outlines":
        kept = np.isin(self.plots, np.fromiter(plot_ids, int))
        return Outlines(self.corners[kept], self.plots[kept], self.begins_ring[kept])

    @property
    def starts(self) -> np.ndarray:
        """The index of each plot's first corner."""
        return np.flatnonzero(np.diff(self.plots, prepend=-1))

    def lie(self) -> tuple[np.ndarray, np.ndarray]:
        """For each plot, how many times longer than wide it is, and its length's radians north of east."""
        starts = self.starts
        sizes = np.diff(starts, append=len(self.plots))
        points = self.corners * metres_per_degree(self.corners[0, 1]) @ [1, 1j]
        points -= np.repeat(np.add.reduceat(points, starts) / sizes, sizes)
        spread, lean = np.add.reduceat(abs(points) ** 2, starts), np.add.reduceat(points**2, starts)
        return np.sqrt((spread + abs(lean)) / np.maximum(spread - abs(lean), 1e-3)), np.angle(lean) / 2


@lru_cache(maxsize=16)
def _outlines_at(_version: str) -> Outlines:
    """A version holds plots' ids, so no two cooperatives that have any share one."""
    return Outlines.of(Plot.objects.all())
