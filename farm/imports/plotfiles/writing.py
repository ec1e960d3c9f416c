"""Plots as files. GeoJSON and KML can be imported again, and then change nothing."""

import json
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element, SubElement, tostring

from shapely.geometry import shape

from farm.imports.spreadsheets import csv_lines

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


def as_geojson(plots: Iterable[ExportedPlot]) -> Iterator[bytes]:
    yield b'{"type": "FeatureCollection", "features": ['
    for number, plot in enumerate(plots):
        feature = {"type": "Feature", "properties": plot.columns, "geometry": plot.boundary}
        yield b", " * bool(number) + json.dumps(feature, ensure_ascii=False).encode()
    yield b"]}"


def as_csv(plots: Iterable[ExportedPlot]) -> Iterator[bytes]:
    rows = ([*plot.columns.values(), shape(plot.boundary).wkt] for plot in plots)
    return csv_lines(chain([[*COLUMNS, "WKT"]], rows))


def as_kml(plots: Iterable[ExportedPlot]) -> Iterator[bytes]:
    yield b'<?xml version="1.0" encoding="utf-8"?>\n<kml xmlns="http://www.opengis.net/kml/2.2"><Document>'
    # Google Earth would otherwise fill each plot with solid white.
    yield b'<Style id="plot"><PolyStyle><fill>0</fill></PolyStyle></Style>'
    fields: dict[str, list[ExportedPlot]] = {}
    for plot in plots:
        fields.setdefault(plot.field, []).append(plot)
    for field, within in fields.items():
        folder = Element("Folder")
        _nested(folder, "name").text = field
        for plot in within:
            _add_placemark(folder, plot)
        yield tostring(folder, encoding="unicode").encode()
    yield b"</Document></kml>"


def _add_placemark(folder: Element, plot: ExportedPlot) -> None:
    placemark = _nested(folder, "Placemark")
    _nested(placemark, "name").text = plot.name
    _nested(placemark, "styleUrl").text = "#plot"
    hectares = SubElement(_nested(placemark, "ExtendedData"), "Data", name="hectares")
    _nested(hectares, "value").text = str(plot.hectares)
    drawn = plot.boundary["coordinates"]
    parts = [drawn] if plot.boundary["type"] == "Polygon" else drawn
    parent = _nested(placemark, "MultiGeometry") if len(parts) > 1 else placemark
    for rings in parts:
        polygon = _nested(parent, "Polygon")
        for index, ring in enumerate(rings):
            side = "innerBoundaryIs" if index else "outerBoundaryIs"
            corners = " ".join(f"{lon},{lat}" for lon, lat in ring)
            _nested(polygon, side, "LinearRing", "coordinates").text = corners


def _nested(parent: Element, *tags: str) -> Element:
    for tag in tags:
        parent = SubElement(parent, tag)
    return parent


FORMATS = {"geojson": as_geojson, "kml": as_kml, "csv": as_csv}
