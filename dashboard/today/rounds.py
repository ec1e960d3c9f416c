"""Which plots are due for scouting, and an order in which to walk them."""

import math
from collections.abc import Sequence
from datetime import date, timedelta
from typing import NamedTuple

import numpy as np
import shapely

from alerts.models.outbreaks import Visit
from alerts.overview.states import RECENT_DAYS, Standing
from farm.land.geometry import metres_per_degree
from surveys.results import standing_surveys

NEAR_METRES = 500
DUE_NEAR_DAYS = 3
# Beyond this, more days unseen add nothing, so that forgotten plots do not bury those beside an outbreak.
LONGEST_DAYS = 21
# Bordering an outbreak weighs as much as this many days unseen. It fades to nothing at NEAR_METRES.
NEAR_DAYS = 40


class Due(NamedTuple):
    plot: Standing
    days_unseen: int | None
    near: Standing | None
    metres: int

    @property
    def long_unseen(self) -> bool:
        """Older visits are not looked up, so the exact number of days is not known."""
        return self.days_unseen is None or self.days_unseen > LONGEST_DAYS

    @property
    def priority(self) -> float:
        days = LONGEST_DAYS if self.days_unseen is None else min(self.days_unseen, LONGEST_DAYS)
        nearness = 1 - self.metres / NEAR_METRES if self.near else 0
        return days + NEAR_DAYS * nearness


def _last_looks(since: date) -> dict[int, date]:
    """When a person last looked at each plot. A treatment is not a look."""
    visits = Visit.objects.filter(kind=Visit.Kind.VISIT, on__gte=since).values_list("plot", "on")
    counts = standing_surveys().filter(day__gte=since).values_list("plot", "day")
    return dict(sorted([*visits, *counts]))


def due_for_scouting(plots: Sequence[Standing], today: date) -> list[Due]:
    """Most pressing first. A plot is seen by a usable photo, a survey or a logged visit."""
    unseen, visited = [], _last_looks(today - timedelta(days=LONGEST_DAYS))
    for plot in plots:
        days = plot.days_since_usable
        if visit := visited.get(plot.id):
            days = (today - visit).days if days is None else min(days, (today - visit).days)
        if (days is None or days >= DUE_NEAR_DAYS) and not (plot.resting or plot.outbreaks):
            unseen.append((plot, days))
    nearest = _nearest([plot for plot, _ in unseen], [plot for plot in plots if plot.outbreaks])
    due = [
        Due(plot, days, *nearest.get(index, (None, 0)))
        for index, (plot, days) in enumerate(unseen)
        if index in nearest or days is None or days >= RECENT_DAYS
    ]
    return sorted(due, key=lambda entry: -entry.priority)


def _in_metres(plots: Sequence[Standing], latitude: float) -> np.ndarray:
    return np.array([(plot.longitude, plot.latitude) for plot in plots]) * metres_per_degree(latitude)


def _nearest(plots: Sequence[Standing], sources: Sequence[Standing]) -> dict[int, tuple[Standing, int]]:
    """For each index into `plots` with a source near: that source, and the distance between centres."""
    if not plots or not sources:
        return {}
    here, there = (shapely.points(_in_metres(group, sources[0].latitude)) for group in (plots, sources))
    pairs, metres = shapely.STRtree(np.asarray(there)).query_nearest(
        here, max_distance=NEAR_METRES, return_distance=True, all_matches=False
    )
    found = zip(*pairs.tolist(), metres.round(-1).tolist(), strict=True)
    return {index: (sources[source], int(distance)) for index, source, distance in found}


def as_a_walk(due: Sequence[Due]) -> list[Due]:
    """Starts at the most pressing plot, and always goes on to the nearest one left."""
    if not due:
        return []
    places = _in_metres([entry.plot for entry in due], due[0].plot.latitude).tolist()
    order, left = [0], list(range(1, len(due)))
    while left:
        order.append(min(left, key=lambda index: math.dist(places[index], places[order[-1]])))
        left.remove(order[-1])
    return [due[index] for index in order]
