"""When and where a camera says that it took a photo."""

import re
import struct
from dataclasses import dataclass
from datetime import datetime, tzinfo
from typing import Any

from PIL import ExifTags, Image

from paddyvision.bounded import TooHeavy, bounded
from paddyvision.decoding import inspect

Tag, GPS = ExifTags.Base, ExifTags.GPS


@dataclass(frozen=True)
class Capture:
    taken_at: datetime | None = None
    position: tuple[float, float] | None = None  # longitude, latitude


def read_capture(data: bytes, zone: tzinfo) -> Capture:
    """A time with no offset is read in `zone`. Damaged tags count as absent; a bad file raises."""
    block = inspect(data).exif
    try:
        return bounded(_read_tags, block, zone, seconds=2) if block else Capture()
    except TooHeavy:
        return Capture()


def _read_tags(block: bytes, zone: tzinfo) -> Capture:
    exif = Image.Exif()
    try:
        exif.load(block)
        details, gps = exif.get_ifd(ExifTags.IFD.Exif), exif.get_ifd(ExifTags.IFD.GPSInfo)
        # Not Tag.DateTime, which says when the file was last edited.
        taken_at = _time(
            details.get(Tag.DateTimeOriginal), details.get(Tag.OffsetTimeOriginal), zone
        ) or _time(details.get(Tag.DateTimeDigitized), details.get(Tag.OffsetTimeDigitized), zone)
    except (OSError, SyntaxError, ValueError, TypeError, OverflowError, struct.error):
        return Capture()
    return Capture(taken_at, _position(gps))


def _time(text: object, offset: object, zone: tzinfo) -> datetime | None:
    found = re.match(r"\s*(\d{4})[:/-](\d\d)[:/-](\d\d)[ T](\d\d:\d\d:\d\d)", str(text))
    if not found:
        return None
    named = re.match(r"[+-](0\d|1[0-4]):[0-5]\d", str(offset))
    # Some cameras count the hours from 1 to 24, and so write the first hour of a day as its 24th.
    written = found.expand(r"\1-\2-\3T\4").replace("T24:", "T00:")
    try:
        moment = datetime.fromisoformat(written + (named[0] if named else ""))
    except ValueError:  # cameras with no clock write zeros
        return None
    return moment if moment.tzinfo else moment.replace(tzinfo=zone)


def _position(gps: dict[int, Any]) -> tuple[float, float] | None:
    try:
        longitude = _degrees(gps[GPS.GPSLongitude], gps.get(GPS.GPSLongitudeRef))
        latitude = _degrees(gps[GPS.GPSLatitude], gps.get(GPS.GPSLatitudeRef))
    except (KeyError, TypeError, ValueError, ZeroDivisionError):
        return None
    # Phones with no fix write zeros, or 0/0, which is read as NaN and fails these comparisons.
    known = abs(longitude) <= 180 and abs(latitude) <= 90 and (longitude or latitude)
    return (longitude, latitude) if known else None


def _degrees(parts: Any, side: object) -> float:
    degrees, minutes, seconds = map(float, parts)
    return (degrees + minutes / 60 + seconds / 3600) * (-1 if str(side).startswith(("S", "W")) else 1)
