"""Plots as files. GeoJSON and KML can be imported again, and then change nothing."""

import json
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element, SubElement, tostring

import shapely
from shapely.geometry import shape

from farm.imports.spreadsheets import csv_bytes

COLUMNS = ("name", "field", "hectares", "longitude", "latitude")


class ExportedPlot(NamedTuple):
    name: str
    field: str
    hectares: float
    longitude: float
    latitude: float
    boundary: dict[str, Any]

    @property
    def columns(self) -> dict[str, Any]:
        return {column: getattr(self, column) for column in COLUMNS}


def as_geojson(plots: Iterable[ExportedPlot]) -> bytes:
    features = [{"type": "Feature", "properties": plot.columns, "geometry": plot.boundary} for plot in plots]
    return json.dumps({"type": "FeatureCollection", "features": features}, ensure_ascii=False).encode()


def as_csv(plots: Iterable[ExportedPlot]) -> bytes:
    rows = [[*plot.columns.values(), shape(plot.boundary).wkt] for plot in plots]
    return csv_bytes([[*COLUMNS, "WKT"], *rows])


def as_kml(plots: Iterable[ExportedPlot]) -> bytes:
    root = Element("kml", xmlns="http://www.opengis.net/kml/2.2")
    document = _nested(root, "Document")
    # Google Earth would otherwise fill each plot with solid white.
    _nested(SubElement(document, "Style", id="plot"), "PolyStyle", "fill").text = "0"
    folders: dict[str, Element] = {}
    for plot in plots:
        if plot.field not in folders:
            folders[plot.field] = _nested(document, "Folder")
            _nested(folders[plot.field], "name").text = plot.field
        placemark = _nested(folders[plot.field], "Placemark")
        _nested(placemark, "name").text = plot.name
        _nested(placemark, "styleUrl").text = "#plot"
        hectares = SubElement(_nested(placemark, "ExtendedData"), "Data", name="hectares")
        _nested(hectares, "value").text = str(plot.hectares)
        parts = shapely.get_parts(shape(plot.boundary))
        parent = _nested(placemark, "MultiGeometry") if len(parts) > 1 else placemark
        for part in parts:
            polygon = _nested(parent, "Polygon")
            for index, ring in enumerate(shapely.get_rings(part)):
                side = "innerBoundaryIs" if index else "outerBoundaryIs"
                corners = " ".join(f"{lon},{lat}" for lon, lat in ring.coords)
                _nested(polygon, side, "LinearRing", "coordinates").text = corners
    return tostring(root, encoding="utf-8", xml_declaration=True)


def _nested(parent: Element, *tags: str) -> Element:
    for tag in tags:
        parent = SubElement(parent, tag)
    return parent


FORMATS: dict[str, tuple[str, Callable[[Iterable[ExportedPlot]], bytes]]] = {
    "geojson": ("application/geo+json", as_geojson),
    "kml": ("application/vnd.google-earth.kml+xml", as_kml),
    "csv": ("text/csv; charset=utf-8", as_csv),
}
