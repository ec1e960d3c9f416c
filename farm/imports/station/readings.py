"""Each row of a station's file as a moment and its values, in °C, percent and millimetres."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from statistics import fmean, median_low

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from farm.imports.reading import Reading, Row, Used
from farm.imports.station import headings
from farm.imports.tables import values
from farm.imports.tables.layout import Heading
from farm.imports.tables.values import Moment
from farm.imports.tables.vocabulary import word_meaning

MEASURES = (
    *("temperature", "temperature_min", "temperature_max"),
    *("humidity", "humidity_min", "humidity_max", "rain"),
)
# Sensors read a little over 100% in fog.
_RANGES = {"temperature": (-20, 55), "humidity": (0, 105), "rain": (0, 1000)}
_HOTTEST_USUAL = 44
_TO_METRIC: dict[str, Callable[[float], float]] = {
    "fahrenheit": lambda degrees: (degrees - 32) / 1.8,
    "inch": lambda inches: inches * 25.4,
    "cm": lambda centimetres: centimetres * 10,
    "tenth": lambda tenths: tenths / 10,
    "fraction": lambda share: share * 100,
}
_MISSING = re.compile(r"|[-–—.]+|na|n/a|#n/a|nan|null|none|-99+([.,][09]+)?", re.IGNORECASE)
# Rain in these may not be in millimetres. "0.1 mm" may also be only how fine the gauge is.
_OTHER_RAIN = re.compile(r"\binch|\b(?:0[.,]1|1/10|tenths?(?: of)?) ?mm", re.IGNORECASE)
_WITH_UNIT = re.compile(r"(.*?\d)\s*(%|[°º]?\s?[CF]|℃|℉|mm|cm|in)", re.IGNORECASE)


@dataclass(slots=True)
class Observation:
    row: Row
    day: date
    time: timedelta | None
    values: dict[str, float]


def observe(reading: Reading, zone: tzinfo | None) -> list[Observation]:
    order = reading.date_order("date", daily=True)
    units = {id(used): _units(reading, used) for used in reading.used}
    found: list[Observation] = []
    in_utc: list[Observation] = []
    undated, above = [], None
    for row in reading.rows:
        # A date may be written only beside the day's first reading.
        is_below = not row["date"] and row["time"] and above is not None and above.used is row.used
        dated = above if is_below and above else row
        has_date = re.search(r"\d", dated["date"] or dated["day_of_year"])
        if not has_date or not any(row[measure] for measure in MEASURES):
            undated.append(row)
            continue
        above = dated
        with reading.trying(row):
            moment = _moment(reading, row, dated, order)
            found.append(Observation(row, moment.day, moment.time, _values(row, units[id(row.used)])))
            in_utc += found[-1:] if moment.is_utc or _is_in_utc(row.used) else []
    reading.leave_out(undated, _("Rows that have no date or no readings, and are not read: %(rows)s."))
    if any(this.time for this in in_utc):  # a midnight alone only labels its day
        _make_local(reading, in_utc, zone)
    return found


def _moment(reading: Reading, row: Row, dated: Row, order: str) -> Moment:
    text = dated["date"]
    try:
        if not text:
            first = values.plausible_day(int(dated["year"]), 1, 1)
            moment = Moment(first + timedelta(days=range(366).index(int(dated["day_of_year"]) - 1)))
        elif text.isdecimal() and len(text) <= 2:
            moment = Moment(values.plausible_day(*_month(dated), int(text)))
        else:
            moment = reading.moment(text, order)
    except ValueError:
        written = "-".join(filter(None, (dated[part] for part in ("year", "month", "date", "day_of_year"))))
        message = _("“%(value)s” is not a date. Write dates as 2025-12-31.")
        raise ValidationError(message % {"value": written[:40]}) from None
    if moment.time is not None or not row["time"]:
        return moment
    with suppress(ValueError):
        return moment._replace(time=values.parse_time(row["time"]))
    with suppress(ValueError):
        return values.parse_moment(row["time"], order)._replace(day=moment.day)
    raise ValidationError(_("“%(value)s” is not a time of day.") % {"value": row["time"][:40]})


def _month(row: Row) -> tuple[int, int]:
    """For a date that is only the day's number: from its own columns, or else from the sheet's title."""
    if row["year"] and row["month"]:
        first = values.parse_moment(f"{row['year']} {row['month']} 1", "dmy").day
        return first.year, first.month
    table = row.used.table
    months = {month for title in (*table.titles, table.sheet.name) if (month := values.month_in(title))}
    if len(months) != 1:
        raise ValueError(months)
    return months.pop()


def _make_local(reading: Reading, in_utc: list[Observation], zone: tzinfo | None) -> None:
    if zone is None:
        reading.notes.append(_("The times are in UTC. An import counts days in the cooperative's time zone."))
        return
    for this in in_utc:
        local = (datetime.combine(this.day, time(), UTC) + (this.time or timedelta())).astimezone(zone)
        this.day, this.time = (
            local.date(),
            timedelta(hours=local.hour, minutes=local.minute, seconds=local.second),
        )


def _is_in_utc(used: Used) -> bool:
    places = (at for meaning in ("date", "time") for at in used.places.get(meaning, ()))
    return any(headings.is_utc(used.table.headings[at]) for at in places)


def _units(reading: Reading, used: Used) -> dict[int, str]:
    """The unit of each column. One that its heading or cells do not give is proposed, or asked."""
    units: dict[int, str] = {}
    suffix = "" if used.table.shape == reading.used[0].table.shape else f"_{used.table.shape}"
    for quantity in headings.QUANTITIES:
        places = [at for at, meaning in enumerate(used.meanings) if meaning.startswith(quantity)]
        for at in places:
            in_cells = (_parted(cell, quantity)[1] for cell in used.table.sample(at))
            units[at] = headings.unit_of(used.table.headings[at], quantity) or next(
                filter(None, in_cells), ""
            )
        named = {units[at] for at in places} - {""}
        numbers = [number for at in places for number in _sample(used, at, quantity)]
        are_fractions = quantity == "humidity" and numbers and max(numbers) <= 1
        if quantity == "rain" and _is_rain_in_doubt(used, places, named):
            answer = reading.ask(f"rain_unit{suffix}", *_question(quantity))
            units |= dict.fromkeys(places, answer or "?")
        elif are_fractions or not all(units[at] for at in places):
            proposal = (
                named.pop() if len(named) == 1 and not are_fractions else _usual(quantity, numbers, units)
            )
            if quantity != "humidity" or are_fractions:
                text, options = _question(quantity)
                proposal = reading.ask(f"{quantity}_unit{suffix}", text, options, proposal)
            units |= {at: proposal or "?" for at in places if are_fractions or not units[at]}
    return units


def _is_rain_in_doubt(used: Used, places: list[int], named: set[str]) -> bool:
    texts = [*(str(used.table.headings[at]) for at in places), *([] if named else used.table.titles)]
    return "inch" not in named and any(map(_OTHER_RAIN.search, texts))


def _usual(quantity: str, numbers: list[float], units: dict[int, str]) -> str:
    """The metric unit, unless something in the file speaks against it."""
    if quantity == "temperature":
        return "" if numbers and median_low(numbers) > _HOTTEST_USUAL else "celsius"
    if quantity == "rain":
        return "" if "fahrenheit" in units.values() else "mm"
    return "" if numbers and max(numbers) <= 1 else "percent"


def _question(quantity: str) -> tuple[str, dict[str, str]]:
    return {
        "temperature": (_("Is the temperature in °C or °F?"), {"celsius": "°C", "fahrenheit": "°F"}),
        "humidity": (
            _("No humidity is over 1. Is it in percent?"),
            {"percent": _("In percent"), "fraction": _("As a fraction: 0.9 is 90%")},
        ),
        "rain": (
            _("Is the rain in millimetres or inches?"),
            {"mm": "mm", "inch": _("Inches"), "cm": "cm", "tenth": "1/10 mm"},
        ),
    }[quantity]


def _sample(used: Used, at: int, quantity: str) -> list[float]:
    numbers = []
    for cell in used.table.sample(at):
        with suppress(ValueError):
            if not _MISSING.fullmatch(cell):
                numbers.append(values.parse_number(_parted(cell, quantity)[0]))
    return numbers


def _parted(cell: str, quantity: str) -> tuple[str, str]:
    """A number and the unit after it."""
    match = None if cell[-1:].isdigit() else _WITH_UNIT.fullmatch(cell[:40])
    if match and (unit := headings.unit_of(Heading((match[2],)), quantity)):
        return match[1], unit
    return cell, ""


def _values(row: Row, units: dict[int, str]) -> dict[str, float]:
    found = {}
    for measure in MEASURES:
        places = row.used.places.get(measure, ())
        cells = [(row.cells[at], units[at]) for at in places if at < len(row.cells)]
        numbers = [_number(cell, unit, measure) for cell, unit in cells if not _MISSING.fullmatch(cell)]
        if numbers and measure == "rain":
            found[measure] = sum(numbers)
        elif numbers and len(numbers) == len(places):
            found[measure] = fmean(numbers)
    return found


def _number(cell: str, unit: str, measure: str) -> float:
    quantity = measure.partition("_")[0]
    low, high = _RANGES[quantity]
    text, own_unit = _parted(cell, quantity)
    with suppress(ValueError):
        # No value here reaches a thousand, so a lone comma can only be a decimal mark.
        value = _TO_METRIC.get(own_unit or unit, float)(values.parse_number(text))
        if unit == "?" or low <= value <= high:
            return value
    if quantity == "rain" and word_meaning(cell, ("dry",)):
        return 0.0
    message = _("“%(value)s” must be a number from %(low)d to %(high)d.")
    raise ValidationError(message % {"value": cell[:40], "low": low, "high": high})
