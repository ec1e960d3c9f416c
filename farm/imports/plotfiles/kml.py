"""KML, read without GDAL, so that no link in the file is ever followed."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element, ParseError

from defusedxml import ElementTree
from django.utils.translation import gettext as _
from shapely.errors import ShapelyError
from shapely.geometry import GeometryCollection, LineString, Point, Polygon
from shapely.geometry.base import BaseGeometry

from farm.imports.plotfiles.features import Feature, Layer, UnreadableFile, as_text, check_count

# Files from ArcGIS often have this without declaring its prefix, which Google Earth forgives.
SCHEMA_LOCATION = re.compile(rb'xsi:schemaLocation="[^"<]*"')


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
    for data in placemark.iterfind(".//{*}Data"):
        columns[as_text(data.get("name"))] = as_text(data.findtext("{*}value"))
    for data in placemark.iterfind(".//{*}SimpleData"):
        columns[as_text(data.get("name"))] = as_text(data.text)
    return columns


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
        parts += [Point(ring[0]) for ring in _rings(placemark, "Point")]
    except (ShapelyError, ValueError, IndexError):
        return None
    return GeometryCollection(parts)


def _rings(element: Element, parent: str) -> list[list[tuple[float, float]]]:
    rings = []
    for coordinates in element.iterfind(f".//{{*}}{parent}//{{*}}coordinates"):
        # The standard forbids spaces beside commas, but Google Earth reads them and so people leave them.
        corners = re.sub(" ?, ?", ",", " ".join((coordinates.text or "").split())).split()
        rings.append([(float(lon), float(lat)) for lon, lat, *_height in (c.split(",") for c in corners)])
    return rings
