"""Which plots lie at or near a place. Archived plots are never found."""

from collections.abc import Collection, Sequence

import shapely
from django.db.models import F, QuerySet
from shapely.geometry import Point, shape
from shapely.geometry.base import BaseGeometry

from farm.land.geometry import metres_between, metres_per_degree
from farm.land.outlines import boundary_text
from farm.models.cooperative import Cooperative
from farm.models.land import Plot


def plot_at(cooperative: Cooperative, *, lon: float, lat: float, within_metres: float = 25) -> Plot | None:
    """The plot that holds a position, or else the nearest: people stand on the bund, and GPS wanders."""
    if not (abs(lon) <= 180 and abs(lat) < 90):
        return None
    return next(iter(_near(cooperative.pk, Point(lon, lat), within_metres)), None)


def plots_near(plot: Plot, metres: float) -> list[Plot]:
    """The other plots within this distance, edge to edge, nearest first."""
    return [other for other in _near(plot.cooperative_id, shape(plot.boundary), metres) if other != plot]


def nearest_of(plot_ids: Collection[int], metres: float) -> dict[int, int]:
    """By id, the other plots within this distance of any of these, nearest first, each with its nearest."""
    sources = dict(Plot.objects.filter(pk__in=plot_ids).values_list("pk", boundary_text()))
    outlines = shapely.from_geojson(list(sources.values()))
    bounds = shapely.total_bounds(outlines).tolist()
    around = _around(Plot.objects.all(), bounds, metres).values_list("pk", boundary_text())
    others = [plot for plot in around if plot[0] not in sources]
    if not others:
        return {}
    scale = metres_per_degree((bounds[1] + bounds[3]) / 2)
    flat = shapely.transform(
        [*outlines, *shapely.from_geojson([text for _, text in others])], lambda corners: corners * scale
    )
    (found, nearest), distances = shapely.STRtree(flat[: len(outlines)]).query_nearest(
        flat[len(outlines) :], max_distance=metres, return_distance=True, all_matches=False
    )
    ids = list(sources)
    return {
        others[other][0]: ids[source]
        for _, other, source in sorted(zip(distances, found, nearest, strict=True))
    }


def _around(plots: QuerySet[Plot], bounds: Sequence[float], metres: float) -> QuerySet[Plot]:
    """Those that may lie within this distance of a rectangle."""
    west, south, east, north = bounds
    margin = F("reach") + metres / metres_per_degree(max(abs(south), abs(north)))[0]
    return plots.filter(
        archived_at=None,
        longitude__gte=west - margin,
        longitude__lte=east + margin,
        latitude__gte=south - margin,
        latitude__lte=north + margin,
    )


def _near(cooperative_id: int, place: BaseGeometry, metres: float) -> list[Plot]:
    candidates = _around(Plot.objects.filter(cooperative_id=cooperative_id), place.bounds, metres)
    distances = {plot: metres_between(place, shape(plot.boundary)) for plot in candidates}
    # Where plots overlap, the smaller is the more exact answer.
    nearest = sorted(distances, key=lambda plot: (distances[plot], plot.hectares))
    return [plot for plot in nearest if distances[plot] <= metres]
