"""From the counts at sample points to a value, its interval and its level. Needs no database."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from paddyrules.catalogue.entries import GRADES, Unit

GRADE_KEYS = tuple(f"grade{grade}" for grade in GRADES)
POINT_KEYS = ("examined", "affected", *GRADE_KEYS, "count", "area_m2")
MOST_POINTS = 200
LARGEST = 1_000_000

Point = dict[str, float]

_Z = 1.96
# Student's t at 95%, for one degree of freedom and upwards.
_T = (12.71, 4.30, 3.18, 2.78, 2.57, 2.45, 2.36, 2.31, 2.26, 2.23)


@dataclass(frozen=True)
class Sums:
    unit: Unit
    value: float
    low: float
    high: float
    index: float | None  # the disease index, if everything affected was graded


def clean_point(given: Mapping[str, Any]) -> Point:
    """One point's numbers, checked. `affected` may be left out where grades add up to it."""
    point = {key: given[key] for key in POINT_KEYS if given.get(key) is not None}
    for key, number in point.items():
        if type(number) not in (int, float) or not 0 <= number <= LARGEST:
            raise ValidationError(_("“%(name)s” must be a number from 0 to a million.") % {"name": key})
        if key != "area_m2":
            if number != int(number):
                raise ValidationError(_("“%(name)s” must be a whole number.") % {"name": key})
            point[key] = int(number)
    if point.keys() == {"count", "area_m2"}:
        if point["area_m2"] < 0.001:
            raise ValidationError(_("The area examined must be more than 0 m²."))
        return point
    grades = [point[key] for key in GRADE_KEYS if key in point]
    if grades:
        point.setdefault("affected", sum(grades))
    if point.keys() - set(GRADE_KEYS) != {"examined", "affected"}:
        raise ValidationError(_("Give the numbers examined and affected, or else a count and its area."))
    if not point["examined"]:
        raise ValidationError(_("The number examined must be at least 1."))
    if point["affected"] > point["examined"]:
        raise ValidationError(
            _("More are affected (%(affected)d) than were examined (%(examined)d).") % point
        )
    if grades and sum(grades) != point["affected"]:
        message = _("The grades add up to %(graded)d, but %(affected)d are affected.")
        raise ValidationError(message % {"graded": sum(grades), "affected": point["affected"]})
    return point


def unit_of(point: Point) -> Unit:
    return Unit.PER_M2 if "count" in point else Unit.PERCENT


def clean_points(given: Sequence[Mapping[str, Any]]) -> list[Point]:
    if not 1 <= len(given) <= MOST_POINTS:
        raise ValidationError(_("A survey has from 1 to %(most)d points.") % {"most": MOST_POINTS})
    points = []
    for number, point in enumerate(given, 1):
        try:
            points.append(clean_point(point))
        except ValidationError as error:
            values = {"number": number, "fault": error.messages[0]}
            raise ValidationError(_("Point %(number)d: %(fault)s") % values) from None
    if len(set(map(unit_of, points))) > 1:
        raise ValidationError(_("All points of a survey must be counted in the same way."))
    return points


def pool(points: Sequence[Point]) -> Sums:
    """Totals are divided, rather than the points' ratios averaged. The points are clean, and of one unit."""
    unit = unit_of(points[0])
    keys = ("affected", "examined") if unit == Unit.PERCENT else ("count", "area_m2")
    pairs = [(point[keys[0]], point[keys[1]]) for point in points]
    found, looked = (math.fsum(column) for column in zip(*pairs, strict=True))
    rate = found / looked
    # A score interval: Wilson's for a share, and Poisson's for a density.
    if unit == Unit.PERCENT:
        scale, width = 100, _squared_width(pairs, rate, rate * (1 - rate)) / looked
        half = math.sqrt(width * rate * (1 - rate) + width**2 / 4)
        low, high = ((rate + width / 2 + side * half) / (1 + width) for side in (-1, 1))
    else:
        scale, width = 1, _squared_width(pairs, rate, rate) / looked
        half = math.sqrt(width * rate + width**2 / 4)
        low, high = (rate + width / 2 + side * half for side in (-1, 1))
    # Rounded, or 3 in ten frames of 0.2 m² could land a hair beyond a threshold that it only equals.
    value, low, high = (abs(round(scale * number, 6)) for number in (rate, low, high))
    return Sums(unit, value, low, high, _index(points, looked))


def _squared_width(pairs: Sequence[tuple[float, float]], rate: float, variance: float) -> float:
    """Pests come in patches. Where the points differ by more than chance, the interval widens to match."""
    freedom = len(pairs) - 1
    if not freedom or not variance:
        return _Z**2
    spread = sum((found - rate * looked) ** 2 / (variance * looked) for found, looked in pairs) / freedom
    t = _T[freedom - 1] if freedom <= len(_T) else _Z + 2.6 / freedom
    return max(_Z**2, t**2 * spread)


def _index(points: Sequence[Point], examined: float) -> float | None:
    graded = [not point.keys().isdisjoint(GRADE_KEYS) for point in points]
    if not any(graded) or any(
        point["affected"] and not has for point, has in zip(points, graded, strict=True)
    ):
        return None
    total = sum(grade * point.get(f"grade{grade}", 0) for point in points for grade in GRADES)
    return round(100 * total / (max(GRADES) * examined), 6)


def level_of(value: float, threshold: float | None) -> str:
    """Empty where there is no threshold."""
    if threshold is None:
        return ""
    if value > threshold:
        return "heavy" if value > 2 * threshold else "medium"
    return "light" if value >= threshold / 2 else "none"
