"""Which plots lie at or near a place. Archived plots are never found."""

from django.db.models import F
from shapely.geometry import Point, shape
from shapely.geometry.base import BaseGeometry

from farm.land.geometry import metres_between, metres_per_degree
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


def _near(cooperative_id: int, place: BaseGeometry, metres: float) -> list[Plot]:
    west, south, east, north = place.bounds
    margin = F("reach") + metres / metres_per_degree(max(abs(south), abs(north)))[0]
    candidates = Plot.objects.filter(
        cooperative_id=cooperative_id,
        archived_at=None,
        longitude__gte=west - margin,
        longitude__lte=east + margin,
        latitude__gte=south - margin,
        latitude__lte=north + margin,
    )
    distances = {plot: metres_between(place, shape(plot.boundary)) for plot in candidates}
    # Where plots overlap, the smaller is the more exact answer.
    nearest = sorted(distances, key=lambda plot: (distances[plot], plot.hectares))
    return [plot for plot in nearest if distances[plot] <= metres]
