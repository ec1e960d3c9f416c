"""From a file's coordinate system to WGS 84."""

import re
from typing import TYPE_CHECKING, Any

import numpy as np
import shapely
from django.utils.translation import gettext as _

from farm.imports.plotfiles.features import Feature, Layer
from farm.imports.tables.grid import UnreadableFile

if TYPE_CHECKING:
    from pyproj import CRS, Transformer

_VN_2000 = 4756
_NAMES_VN_2000 = re.compile(r"vn[\W_]*(2000|2k)|viet[\W_]*nam[\W_]*2000", re.IGNORECASE)
_PROVINCIAL_SCALE = 0.9999
_SAME_PLACE = 0.0003  # degrees: about 30 m, where the datums lie 225 m apart


def in_wgs84(features: list[Feature], system: str, described: str = "") -> Layer:
    """`described` is the file's own wording of the system, which GDAL may have replaced by a code."""
    import pyproj  # Large, and needed only while a file is read.

    layer = Layer([])
    try:
        crs = pyproj.CRS(system)
        try:
            as_stated, is_known = _between(crs, 4326, allow_ballpark=False), True
        except pyproj.exceptions.ProjError:
            as_stated, is_known = _between(crs, 4326), False
        shapes = _moved(features, as_stated)
        is_named = bool(_NAMES_VN_2000.search(f"{crs.name} {crs.datum and crs.datum.name} {described}"))
        national = _on_national_datum(features, crs, shapes) if is_named or _is_provincial(crs) else None
    except pyproj.exceptions.ProjError:
        raise UnreadableFile(
            _("The file's coordinate system is not known. Save it in WGS 84, UTM or VN-2000.")
        ) from None
    if national is not None:
        layer.names_national_datum = is_named
    elif not is_known:
        layer.warnings.append(
            _(
                "The datum of the file's coordinate system is not known, so the plots may lie a few "
                "hundred metres from their true place. Check them on the map."
            )
        )
    others = [None] * len(features) if national is None else national
    layer.features = [Feature(s, f.columns, o) for f, s, o in zip(features, shapes, others, strict=True)]
    return layer


def _on_national_datum(features: list[Feature], crs: "CRS", as_stated: np.ndarray) -> np.ndarray | None:
    """VN-2000 has the ellipsoid of WGS 84, and many files give that and leave out the shift between them.

    None if the file's own system has the shift, or its shapes are not in Vietnam.
    """
    import pyproj

    plain = crs.source_crs if crs.is_bound and crs.source_crs else crs
    shifted = _moved(features, _between(plain, plain.geodetic_crs), _between(_VN_2000, 4326))
    corners, country = shapely.get_coordinates(shifted)[:1], pyproj.CRS(_VN_2000).area_of_use
    if not (len(corners) and country and shapely.contains_xy(shapely.box(*country.bounds), *corners[0])):
        return None
    return shifted if np.abs(corners - shapely.get_coordinates(as_stated)[:1]).max() > _SAME_PLACE else None


def _is_provincial(crs: "CRS") -> bool:
    """Only the zones of Vietnam's provinces have this scale on this ellipsoid."""
    plain = crs.source_crs if crs.is_bound and crs.source_crs else crs
    parameters = plain.coordinate_operation.params if plain.coordinate_operation else []
    has_scale = any(parameter.value == _PROVINCIAL_SCALE for parameter in parameters)
    return has_scale and plain.ellipsoid is not None and plain.ellipsoid.semi_major_metre == 6_378_137


def _between(source: Any, target: Any, **options: Any) -> "Transformer":
    import pyproj

    return pyproj.Transformer.from_crs(source, target, always_xy=True, **options)


def _moved(features: list[Feature], *transformers: "Transformer") -> np.ndarray:
    def move(corners: np.ndarray) -> np.ndarray:
        for transformer in transformers:
            corners = np.column_stack(transformer.transform(corners[:, 0], corners[:, 1]))
        return corners

    return shapely.transform(np.array([feature.shape for feature in features], dtype=object), move)
