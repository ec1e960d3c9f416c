"""What every format is read into."""

import math
import unicodedata
from dataclasses import dataclass, field
from typing import Any

from django.utils.translation import gettext as _
from shapely.geometry.base import BaseGeometry

from farm.imports.tables.grid import UnreadableFile

MAX_FEATURES = 20_000


@dataclass
class Feature:
    """One shape with its columns. `shape` is None where the file has none, or a broken one."""

    shape: BaseGeometry | None
    columns: dict[str, str]
    on_national_datum: BaseGeometry | None = None  # where it lies if the file's stated datum is wrong


@dataclass
class Layer:
    features: list[Feature]
    warnings: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    names_national_datum: bool = False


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
