"""The area that a walk around a plot encloses. A walker stops short of the start, or passes it."""

import re

import numpy as np
import shapely
from shapely.geometry import LineString, MultiPolygon, Point, Polygon
from shapely.geometry.base import BaseGeometry

from farm.land.geometry import MAX_CORNERS, metres_per_degree

# The ends of a line may lie this far apart, as a part of its length, and a little more for a phone's error.
_GAP, _GAP_METRES = 0.08, 3
# What is cut off, as a part of the area and of the walk. Beyond either, the outline has two meanings.
_MOST_LOST, _LEAST_WALKED = 0.03, 0.6
_CORNER = re.compile(r"\s*(-?\d+\.\d+) +(-?\d+\.\d+)(?: +[-\d.E]+){0,2}\s*")
_WKT = re.compile(r"\s*(?:SRID=4326;)?((?:MULTI)?(?:POLYGON|LINESTRING)\b.*)", re.IGNORECASE | re.DOTALL)


def enclosed(shape: BaseGeometry) -> BaseGeometry | None:
    """The area within lines that close, or within an outline that crosses itself only slightly."""
    corners = shapely.get_coordinates(shape)
    if not 2 < len(corners) <= MAX_CORNERS or not np.isfinite(corners).all() or np.abs(corners).max() > 180:
        return None
    parts = shapely.get_parts(shapely.get_parts(shapely.force_2d(shape)))
    if polygons := [part for part in parts if isinstance(part, Polygon) and not part.is_empty]:
        areas = [part if part.is_valid else _mended(part) for part in polygons]
    else:
        lines = [part for part in parts if isinstance(part, LineString)]
        areas = [_within(line) for line in lines]
        if None in areas and len(walk := shapely.get_coordinates(lines)) > 2:  # a track that was paused
            areas = [_within(LineString(walk))]
    return shapely.union_all(areas) if areas and None not in areas else None


def from_cell(text: str) -> BaseGeometry | None:
    """WKT, or the "latitude longitude height accuracy; …" of ODK and Kobo."""
    if match := _WKT.fullmatch(text):
        return shapely.from_wkt(match[1], on_invalid="ignore")
    corners = [_CORNER.fullmatch(corner) for corner in text.strip("; ").split(";")]
    points = [(float(corner[2]), float(corner[1])) for corner in corners if corner]
    if len(points) < len(corners):
        return None
    if len(points) > 3 and points[0] == points[-1]:
        return Polygon(points)
    return LineString(points) if len(points) > 1 else Point(points[0])


def are_outlines(cells: list[str]) -> bool:
    return sum(bool(_WKT.match(cell) or (";" in cell and _CORNER.match(cell))) for cell in cells) * 2 > len(
        cells
    )


def _within(line: LineString) -> Polygon | None:
    corners = shapely.get_coordinates(line)
    if len(corners) < 3:
        return None
    metres = LineString(corners * metres_per_degree(corners[0][1]))
    gap = Point(metres.coords[0]).distance(Point(metres.coords[-1]))
    if gap <= min(_GAP * metres.length + _GAP_METRES, metres.length / 5):
        return _loop(LineString([*corners, corners[0]]))
    return _loop(line)


def _mended(polygon: Polygon) -> BaseGeometry | None:
    holes = [Polygon(ring) for ring in polygon.interiors]
    outer = None if Polygon(polygon.exterior).is_valid else _loop(polygon.exterior)
    if outer is None or not all(hole.is_valid and outer.contains(hole) for hole in holes):
        return None
    return outer.difference(shapely.union_all(holes))


def _loop(line: LineString) -> Polygon | None:
    faces = shapely.union_all(shapely.get_parts(shapely.polygonize([shapely.union_all([line])])))
    if not isinstance(faces, Polygon | MultiPolygon):
        return None
    main = max(shapely.get_parts(faces), key=lambda part: part.area)
    is_clear = main.area >= faces.area * (1 - _MOST_LOST) and main.length >= line.length * _LEAST_WALKED
    return main if is_clear else None
