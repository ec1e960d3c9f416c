"""KML, read without GDAL, which would parse the whole file again for each of its folders."""

import html
import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element, ParseError

from defusedxml import ElementTree
from django.utils.translation import gettext as _
from shapely.errors import ShapelyError
from shapely.geometry import GeometryCollection, LineString, Point, Polygon
from shapely.geometry.base import BaseGeometry

from farm.imports.plotfiles.features import Feature, Layer, as_text, check_count
from farm.imports.tables.grid import UnreadableFile

# Files from ArcGIS often have this without declaring its prefix, which Google Earth forgives.
SCHEMA_LOCATION = re.compile(rb'xsi:schemaLocation="[^"<]*"')
LINE_END = re.compile(r"</?tr\b[^<>]*>|<br\b[^<>]*>|</(?:p|li|div)>|\n", re.IGNORECASE)
CELL_END = re.compile("</t[dh]>", re.IGNORECASE)
TAG = re.compile("<[^<>]*>")


def read(data: bytes) -> list[Layer]:
    try:
        root = ElementTree.fromstring(SCHEMA_LOCATION.sub(b"", data.lstrip()))
    except (ParseError, ValueError, LookupError) as error:
        raise UnreadableFile(_("The file is not valid KML: %(cause)s") % {"cause": error}) from None
    if root.tag.rpartition("}")[2] not in ("kml", "Document", "Folder"):
        raise UnreadableFile(_("The file is XML, but not KML."))
    placemarks = list(_placemarks(root))
    check_count(len(placemarks))
    layer = Layer([Feature(_shape(mark), _columns(mark, folder)) for mark, folder in placemarks])
    if root.find(".//{*}NetworkLink") is not None:
        layer.warnings.append(_("The file links to other files, which are not read."))
    return [layer]


def _placemarks(root: Element) -> Iterator[tuple[Element, str]]:
    """Each placemark in the file's order, with the name of its innermost folder."""
    waiting = [(root, "")]
    while waiting:
        element, folder = waiting.pop()
        tag = element.tag.rpartition("}")[2]
        if tag == "Placemark":
            yield element, folder
            continue
        if tag == "Folder":
            folder = as_text(element.findtext("{*}name")) or folder
        waiting.extend((child, folder) for child in reversed(element))


def _columns(placemark: Element, folder: str) -> dict[str, str]:
    name = as_text(placemark.findtext("{*}name"))
    columns = {
        "name": name,
        "folder": folder,
        "folder and name": f"{folder} {name}" if folder and name else "",
    }
    for key, value in _described(placemark.findtext("{*}description") or ""):
        columns[f"{key} (description)" if key in ("name", "folder") else key] = value
    for data in placemark.iterfind(".//{*}Data"):
        columns[as_text(data.get("name"))] = as_text(data.findtext("{*}value"))
    for data in placemark.iterfind(".//{*}SimpleData"):
        columns[as_text(data.get("name"))] = as_text(data.text)
    return columns


def _described(description: str) -> Iterator[tuple[str, str]]:
    """ArcGIS and others put the columns in the description, as an HTML table or as lines of "name: value"."""
    for line in LINE_END.split(
        description.replace("\n", " ") if "</t" in description.lower() else description
    ):
        cells = [as_text(html.unescape(TAG.sub("", cell))) for cell in CELL_END.split(line)]
        pair = cells[:2] if len(cells) == 3 else re.split(" ?[:=] ?", cells[0], maxsplit=1)
        if len(cells) in (1, 3) and len(pair) == 2 and 0 < len(pair[0]) <= 40:
            yield pair[0].rstrip(":"), pair[1]


def _shape(placemark: Element) -> BaseGeometry | None:
    try:
        parts: list[BaseGeometry] = [
            Polygon(
                _rings(polygon, "outerBoundaryIs")[0],
                _rings(polygon, "innerBoundaryIs"),
            )
            for polygon in placemark.iterfind(".//{*}Polygon")
        ]
        parts += [LineString(ring) for ring in _rings(placemark, "LineString")]
        parts += [] if parts else [LineString(ring) for ring in _rings(placemark, "LinearRing")]
        parts += [LineString(track) for track in _tracks(placemark) if len(track) > 1]
        parts += [Point(ring[0]) for ring in _rings(placemark, "Point")]
    except (ShapelyError, ValueError, IndexError):
        return None
    return GeometryCollection(parts)


def _tracks(placemark: Element) -> Iterator[list[tuple[float, float]]]:
    for track in placemark.iterfind(".//{*}Track"):
        fixes = ((coord.text or "").replace(",", " ").split() for coord in track.iterfind("{*}coord"))
        yield [(float(fix[0]), float(fix[1])) for fix in fixes if fix]  # a moment with no fix is empty


def _rings(element: Element, parent: str) -> list[list[tuple[float, float]]]:
    rings = []
    for coordinates in element.iterfind(f".//{{*}}{parent}//{{*}}coordinates"):
        # The standard forbids spaces beside commas, but Google Earth reads them and so people leave them.
        corners = re.sub(" ?, ?", ",", " ".join((coordinates.text or "").split())).split()
        rings.append([(float(lon), float(lat)) for lon, lat, *_height in (c.split(",") for c in corners)])
    return rings
