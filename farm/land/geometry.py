"""Plot outlines: what makes one valid, how large it is, and how it lies against others.

Positions are (longitude, latitude) on WGS 84, as in GeoJSON.
"""

import json
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import shapely
from django.utils.translation import gettext as _
from shapely.geometry import MultiPolygon, Polygon, shape
from shapely.geometry.base import BaseGeometry

MAX_CORNERS = 10_000
MAX_HECTARES = 10_000
MIN_SQUARE_METRES = 1
METRES_PER_DEGREE = 111_195
# Neighbours traced by hand nearly always share a sliver. Less than this part of the smaller plot is one.
SLIVER = 0.05


class BadOutline(ValueError):
    """The message names the cause, for the person who drew or brought the outline."""


class NotAnArea(BadOutline):
    """A point or a line."""


@dataclass(frozen=True)
class Outline:
    shape: Polygon | MultiPolygon
    hectares: float

    @property
    def geojson(self) -> dict[str, Any]:
        return json.loads(shapely.to_geojson(self.shape))

    @property
    def centre(self) -> tuple[float, float]:
        """The centroid, unless the plot bends around it: a marker there must stand on the plot."""
        point = self.shape.centroid
        if not self.shape.contains(point):
            point = self.shape.representative_point()
        return round(point.x, 7), round(point.y, 7)


def from_geojson(geometry: Any) -> BaseGeometry:
    try:
        with np.errstate(invalid="ignore"):
            return shape(geometry)
    except (shapely.errors.ShapelyError, AttributeError, LookupError, TypeError, ValueError, OverflowError):
        raise BadOutline(_("The outline is incomplete. It needs at least three corners.")) from None


def outline(geometry: BaseGeometry | None) -> Outline:
    """Check a shape, and bring it to the stored form: flat, to a centimetre, wound as GeoJSON asks."""
    if geometry is None or geometry.is_empty:
        raise BadOutline(_("There is no outline."))
    parts = list(_polygons(shapely.force_2d(geometry)))
    if not parts:
        if shapely.get_dimensions(geometry) == 0:
            raise NotAnArea(_("This is a point, not an area. A plot needs a polygon."))
        raise NotAnArea(_("This is a line, not an area. A plot needs a polygon."))
    _check_corners(shapely.get_coordinates(parts))
    valid = [_valid(part) for part in parts]
    whole = shapely.transform(valid[0] if len(valid) == 1 else shapely.union_all(valid), _to_centimetres)
    if not whole.is_valid:
        whole = _repaired(whole)
    # One order of corners and parts, so that the same outline from another file compares equal.
    whole = shapely.orient_polygons(whole.normalize())
    hectares = _hectares(whole)
    if hectares * 10_000 < MIN_SQUARE_METRES or not isinstance(whole, Polygon | MultiPolygon):
        raise BadOutline(_("The outline encloses less than a square metre."))
    if hectares > MAX_HECTARES:
        raise BadOutline(
            _("The outline covers %(hectares)d ha, and a plot may have at most %(limit)d.")
            % {"hectares": hectares, "limit": MAX_HECTARES}
        )
    return Outline(whole, round(hectares, 6))


def overlaps(shapes: Sequence[BaseGeometry], others: Sequence[BaseGeometry]) -> Iterator[tuple[int, int]]:
    """The indices, into `shapes` and `others`, of each pair that shares more than a sliver."""
    tree = shapely.STRtree(others)
    for index, one in enumerate(shapes):
        for found in sorted(tree.query(one, predicate="intersects")):
            other = others[found]
            if other is not one and one.intersection(other).area > SLIVER * min(one.area, other.area):
                yield index, int(found)


def metres_between(one: BaseGeometry, other: BaseGeometry) -> float:
    """Edge to edge, on a flat local map: good to under 1% across a cooperative."""
    scale = metres_per_degree(one.centroid.y)
    return float(shapely.distance(*shapely.transform([one, other], lambda corners: corners * scale)))


def metres_per_degree(latitude: float) -> tuple[float, float]:
    """Eastwards and northwards."""
    return METRES_PER_DEGREE * math.cos(math.radians(latitude)), METRES_PER_DEGREE


def _polygons(geometry: BaseGeometry) -> Iterator[Polygon]:
    if isinstance(geometry, Polygon) and not geometry.is_empty:
        yield geometry
    for part in getattr(geometry, "geoms", ()):
        yield from _polygons(part)


def _check_corners(corners: np.ndarray) -> None:
    if len(corners) > MAX_CORNERS:
        raise BadOutline(_("The outline has more than %(limit)d corners.") % {"limit": MAX_CORNERS})
    lon, lat = np.abs(corners).max(axis=0)
    if lon <= 90 < lat <= 180:
        raise BadOutline(_("Longitude and latitude seem to be swapped. Longitude comes first."))
    if not (lon <= 180 and lat <= 90):
        raise BadOutline(
            _("The corners are not longitudes and latitudes. Save the file with its coordinate system.")
        )


def _valid(part: Polygon) -> BaseGeometry:
    if part.is_valid:
        return part
    # An outline that only touches itself, as shapefiles allow, has one meaning. One that crosses has two.
    repaired = _repaired(part)
    if math.isclose(repaired.area, part.area, rel_tol=1e-6):
        return repaired
    reason, _bracket, place = shapely.is_valid_reason(part).rstrip("]").partition("[")
    lon, lat = (f"{float(value):.6f}" for value in place.split())
    if "intersection" in reason:
        message = _("The outline crosses itself at latitude %(lat)s, longitude %(lon)s.")
    else:
        message = _("A hole lies outside the plot's area at latitude %(lat)s, longitude %(lon)s.")
    raise BadOutline(message % {"lat": lat, "lon": lon})


def _repaired(geometry: BaseGeometry) -> BaseGeometry:
    return shapely.make_valid(geometry, method="structure", keep_collapsed=False)


def _to_centimetres(corners: np.ndarray) -> np.ndarray:
    return corners.round(7)


def _hectares(oriented: BaseGeometry) -> float:
    from pyproj import Geod  # Workers load this module but measure nothing, and pyproj is large.

    return abs(Geod(ellps="WGS84").geometry_area_perimeter(oriented)[0]) / 10_000
