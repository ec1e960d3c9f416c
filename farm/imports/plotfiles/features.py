"""What every format is read into."""

import math
import unicodedata
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import shapely
from django.utils.translation import gettext as _
from shapely.geometry.base import BaseGeometry

MAX_FEATURES = 20_000


class UnreadableFile(ValueError):
    """Nothing can be taken from the file. The message names the cause."""


@dataclass
class Feature:
    """One shape with its columns. `shape` is None where the file has none, or a broken one."""

    shape: BaseGeometry | None
    columns: dict[str, str]


@dataclass
class Layer:
    features: list[Feature]
    warnings: list[str] = field(default_factory=list)


def check_count(count: int) -> None:
    if count > MAX_FEATURES:
        raise UnreadableFile(
            _("The file holds more than %(limit)d shapes. Split it.") % {"limit": MAX_FEATURES}
        )


def as_text(value: Any) -> str:
    """A column's value as a person would type it: 12 and not 12.0, with accents in one form."""
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    words = unicodedata.normalize("NFC", str(value)).split()
    return "".join(letter for letter in " ".join(words) if letter.isprintable())


def in_wgs84(features: list[Feature], crs: str) -> Layer:
    import pyproj  # Large, and needed only while a file is read.

    warnings = []
    try:
        try:
            transformer = pyproj.Transformer.from_crs(crs, 4326, always_xy=True, allow_ballpark=False)
        except pyproj.exceptions.ProjError:
            transformer = pyproj.Transformer.from_crs(crs, 4326, always_xy=True)
            warnings.append(
                _(
                    "The datum of the file's coordinate system is not known, so the plots may lie a few "
                    "hundred metres from their true place. Check them on the map."
                )
            )
    except pyproj.exceptions.ProjError:
        raise UnreadableFile(
            _("The file's coordinate system is not known. Save it in WGS 84, UTM or VN-2000.")
        ) from None

    def move(corners: np.ndarray) -> np.ndarray:
        return np.column_stack(transformer.transform(corners[:, 0], corners[:, 1]))

    shapes = shapely.transform(np.array([feature.shape for feature in features], dtype=object), move)
    return Layer([Feature(s, f.columns) for s, f in zip(shapes, features, strict=True)], warnings)
