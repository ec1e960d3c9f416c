"""Plots laid flat on a rectangle, for paper and for pages that need no moving map."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Self

from django.db.models import QuerySet

from alerts.overview.states import Standing
from dashboard.legend import Look
from farm.land.geometry import metres_per_degree
from farm.models.land import Plot

Point = tuple[float, float]
MOST_PER_METRE = 1.5  # a tiny plot is still shown among its neighbours
LETTER_WIDTH = 7
SCALE_BARS = [step * 10**power for power in range(7) for step in (1, 2, 5)]


def rings(boundary: dict[str, Any]) -> list[list[Point]]:
    polygons = boundary["coordinates"] if boundary["type"] == "MultiPolygon" else [boundary["coordinates"]]
    return [ring for polygon in polygons for ring in polygon]


@dataclass(frozen=True)
class Frame:
    """North is up and y runs down, as in SVG."""

    width: int
    height: int
    centre: Point
    per_degree: Point
    per_metre: float

    @classmethod
    def around(cls, boundaries: Iterable[dict[str, Any]], width: int, height: int, fill: float) -> Self:
        """The boundaries take up `fill` of the width or the height."""
        corners = [corner for boundary in boundaries for ring in rings(boundary) for corner in ring]
        lons, lats = [corner[0] for corner in corners], [corner[1] for corner in corners]
        west, east, south, north = min(lons), max(lons), min(lats), max(lats)
        across, up = metres_per_degree((south + north) / 2)
        per_metre = fill / max((east - west) * across / width, (north - south) * up / height)
        per_metre = min(per_metre, MOST_PER_METRE)
        centre = (west + east) / 2, (south + north) / 2
        return cls(width, height, centre, (across * per_metre, up * per_metre), per_metre)

    def place(self, lon: float, lat: float) -> Point:
        x = self.width / 2 + (lon - self.centre[0]) * self.per_degree[0]
        y = self.height / 2 - (lat - self.centre[1]) * self.per_degree[1]
        return round(x, 1), round(y, 1)

    def plots_in_view(self) -> QuerySet[Plot]:
        """With a margin, for plots whose centre lies outside."""
        lon, lat = self.centre
        across, up = 0.7 * self.width / self.per_degree[0], 0.7 * self.height / self.per_degree[1]
        return Plot.objects.filter(
            archived_at=None,
            longitude__range=(lon - across, lon + across),
            latitude__range=(lat - up, lat + up),
        )

    @property
    def bar_metres(self) -> int:
        return max((m for m in SCALE_BARS if m * self.per_metre <= self.width / 4), default=1)

    @property
    def bar_length(self) -> int:
        return round(self.bar_metres * self.per_metre)


@dataclass(frozen=True)
class Shape:
    plot: Standing
    look: Look
    rings: Sequence[Sequence[Point]]
    centre: Point

    @classmethod
    def of(cls, plot: Standing, boundary: dict[str, Any], look: Look, frame: Frame) -> Self:
        placed = [[frame.place(*corner) for corner in ring] for ring in rings(boundary)]
        return cls(plot, look, placed, frame.place(plot.longitude, plot.latitude))

    @property
    def path(self) -> str:
        return "".join("M" + "L".join(f"{x} {y}" for x, y in ring) + "Z" for ring in self.rings)

    @property
    def width(self) -> float:
        xs = [x for x, _ in self.rings[0]]
        return max(xs) - min(xs)

    @property
    def label(self) -> str:
        """Its sign and code, or as much as fits."""
        texts = f"{self.look.sign} {self.plot.code}".strip(), self.look.sign
        return next((text for text in texts if LETTER_WIDTH * (len(text) + 1) <= self.width), "")
