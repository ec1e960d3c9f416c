"""Plots laid flat on a rectangle, for paper and for pages that need no moving map."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from django.db.models import QuerySet
from numpy.typing import ArrayLike

from alerts.overview.states import Standing
from dashboard.legend import LOOKS, Look, counted
from farm.land.geometry import metres_per_degree
from farm.land.outlines import Outlines
from farm.models.land import Plot

Point = tuple[float, float]
MOST_PER_METRE = 1.5  # a tiny plot is still shown among its neighbours
LETTER_WIDTH = 7
MOST_LABELS = 80
SCALE_BARS = [step * 10**power for power in range(7) for step in (1, 2, 5)]


@dataclass(frozen=True)
class Frame:
    """North is up and y runs down, as in SVG."""

    width: int
    height: int
    centre: Point
    per_degree: Point
    per_metre: float

    @classmethod
    def around(cls, outlines: Outlines, width: int, height: int, fill: float) -> Self:
        """The outlines take up `fill` of the width or the height."""
        (west, south), (east, north) = outlines.corners.min(0).tolist(), outlines.corners.max(0).tolist()
        across, up = metres_per_degree((south + north) / 2)
        per_metre = fill / max((east - west) * across / width, (north - south) * up / height)
        per_metre = min(per_metre, MOST_PER_METRE)
        centre = (west + east) / 2, (south + north) / 2
        return cls(width, height, centre, (across * per_metre, up * per_metre), per_metre)

    def places(self, points: ArrayLike) -> np.ndarray:
        """Of longitudes and latitudes."""
        offsets = (np.asarray(points) - self.centre) * self.per_degree * (1, -1)
        return np.round(offsets + np.array([self.width, self.height]) / 2, 1)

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

    @property
    def width(self) -> float:
        xs = [x for x, _ in self.rings[0]]
        return max(xs) - min(xs)

    @property
    def label(self) -> str:
        """Its sign and code, or as much as fits."""
        texts = f"{self.look.sign} {self.plot.code}".strip(), self.look.sign
        return next((text for text in texts if LETTER_WIDTH * (len(text) + 1) <= self.width), "")


@dataclass(frozen=True)
class Sketch:
    """What dashboard/_sketch.html draws. `outlines` are those of `plots`."""

    frame: Frame
    outlines: Outlines
    plots: Sequence[tuple[Standing, Look]]

    @cached_property
    def _points(self) -> np.ndarray:
        return self.frame.places(self.outlines.corners)

    @cached_property
    def key(self) -> list[tuple[Look, int]]:
        return counted(look for _, look in self.plots)

    def layers(self) -> list[tuple[Look, str]]:
        """One path for all the plots of each look. The worst come last, and so are drawn on top."""
        ids = defaultdict(list)
        for plot, look in self.plots:
            ids[look.key].append(plot.id)
        return [(look, self.path(ids[look.key])) for look, _count in reversed(self.key)]

    def path(self, plot_ids: Sequence[int]) -> str:
        """In steps from corner to corner, of which so few differ that each is written out only once."""
        chosen = np.isin(self.outlines.plots, plot_ids)
        tenths, begins = np.rint(self._points[chosen] * 10).astype(int), self.outlines.begins_ring[chosen]
        steps = np.where(begins[:, None], tenths, np.diff(tenths, axis=0, prepend=0))
        numbers, places = np.unique(steps, return_inverse=True)
        words = np.array([f" {number / 10:g}" for number in numbers.tolist()], object)[places.reshape(-1, 2)]
        words[begins, 0] = "zM" + words[begins, 0]
        words[begins, 1] += "l"
        return "".join(words.ravel().tolist())[1:] + "z"

    def labelled(self) -> list[Shape]:
        """Among many, only those that must show."""
        xs, starts = self._points[:, 0], self.outlines.starts
        wide = np.maximum.reduceat(xs, starts) - np.minimum.reduceat(xs, starts) >= 2 * LETTER_WIDTH
        roomy = set(self.outlines.plots[starts[wide]].tolist())
        few = len(self.plots) <= MOST_LABELS
        shapes = (
            self._shape(plot, look) for plot, look in self.plots if (few or look.loud) and plot.id in roomy
        )
        return [shape for shape in shapes if shape.label]

    def shapes(self) -> list[Shape]:
        """The worst last."""
        return sorted((self._shape(*plot) for plot in self.plots), key=lambda shape: -LOOKS.index(shape.look))

    def _shape(self, plot: Standing, look: Look) -> Shape:
        own = slice(*self.outlines.plots.searchsorted([plot.id, plot.id + 1]))
        rings: list[list[Point]] = []
        for (x, y), begins in zip(self._points[own].tolist(), self.outlines.begins_ring[own], strict=True):
            if begins:
                rings.append([])
            rings[-1].append((x, y))
        x, y = self.frame.places((plot.longitude, plot.latitude)).tolist()
        return Shape(plot, look, [[*ring, ring[0]] for ring in rings], (x, y))
