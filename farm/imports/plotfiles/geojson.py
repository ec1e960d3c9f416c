"""GeoJSON, read without GDAL, which would fetch a coordinate system that the file gives as a link."""

import json
import re
from typing import Any

from django.utils.translation import gettext as _

from farm.imports.plotfiles.datums import in_wgs84
from farm.imports.plotfiles.features import Feature, Layer, as_text, check_count
from farm.imports.tables.grid import UnreadableFile
from farm.land.geometry import BadOutline, from_geojson


def read(data: bytes) -> list[Layer]:
    try:
        document = json.loads(data)
    except (ValueError, RecursionError) as error:
        raise UnreadableFile(_("The file is not valid GeoJSON: %(cause)s") % {"cause": error}) from None
    # Kobo writes a list, with a collection for each form that was sent in.
    documents = document if isinstance(document, list) and document else [document]
    check_count(len(documents))
    return [_layer(document) for document in documents]


def _layer(document: Any) -> Layer:
    if not isinstance(document, dict) or "type" not in document:
        raise UnreadableFile(_("The file is JSON, but not GeoJSON."))
    items = document.get("features", [document])
    if not isinstance(items, list) or not all(isinstance(item, dict) for item in items):
        raise UnreadableFile(_("The file is JSON, but not GeoJSON."))
    check_count(len(items))
    features = [_feature(item) for item in items]
    crs = json.dumps(document.get("crs") or "CRS84")
    if "CRS84" in crs:
        return Layer(features)
    code = re.search(r"EPSG\b.*?(\d{4,6})\b", crs, re.IGNORECASE)
    return in_wgs84(features, f"EPSG:{code[1]}" if code else "")


def _feature(item: dict[str, Any]) -> Feature:
    properties = item.get("properties")
    columns = dict(properties) if isinstance(properties, dict) else {}
    if "id" in item:
        columns.setdefault("id", item["id"])
    try:
        shape = from_geojson(item.get("geometry", item))
    except BadOutline:
        shape = None
    return Feature(shape, {as_text(name): as_text(value) for name, value in columns.items()})
