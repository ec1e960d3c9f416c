"""A weather station's file: one row a day, with temperature, humidity and rain."""

import re
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import pairwise, zip_longest
from typing import IO

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from farm.imports.spreadsheets import UnreadableTable, heading_key, read_sheets
from farm.weather.epirice import DailyWeather

# Matched against `_key`.
_TEMPERATURE = "(air)?(t|temp|temperature|nhietdo)(2m)?"
_HUMIDITY = "(rh|rhum|ur|u|hum|humidity|relativehumidity|doam)(2m)?"
_RAIN = "(rain|rainfall|precip|precipitation|prcp|prectot(corr)?|(luong)?mua|rr)"
_AVERAGE = "(mean|avg|average|tb|trungbinh)"
_MEAN = f"{_AVERAGE}?"
_LOW, _HIGH = "(min|minimum|low|lowest|thapnhat)", "(max|maximum|high|highest|caonhat)"
HEADINGS = {
    "date": "date|time|datetime|timestamp|yyyymmdd|thoigian|ngaythang(nam)?",
    "year": "year|nam",
    "month": "month|mo|thang",
    "day": "day|dy|ngay",
    "day_of_year": "doy",
    "temperature": f"{_MEAN}{_TEMPERATURE}{_MEAN}[cf]?",
    "lowest": f"({_LOW}{_TEMPERATURE}|{_TEMPERATURE}{_LOW})[cf]?",
    "highest": f"({_HIGH}{_TEMPERATURE}|{_TEMPERATURE}{_HIGH})[cf]?",
    "humidity": f"{_MEAN}{_HUMIDITY}{_MEAN}(pct|percent)?",
    "rain": f"(total)?{_RAIN}(sum|total)?(mm|in)?",
}
STATISTIC = re.compile(f"{_AVERAGE}|{_LOW}|{_HIGH}")
FOREIGN_UNITS = re.compile(
    r"[°(\[_ ]f\b|fahrenheit|([(\[_ ]|rain|fall|precip|tion|sum|total)(in(ch|ches)?|cm)([)\]]|$)",
    re.IGNORECASE,
)
MISSING = re.compile(r"|-+|na|n/a|#n/a|nan|null|none|-99+([.,][09]+)?", re.IGNORECASE)
TEMPERATURES = (-20, 55)
RANGES = {
    "temperature": TEMPERATURES,
    "lowest": TEMPERATURES,
    "highest": TEMPERATURES,
    "humidity": (0, 105),  # Sensors read a little over 100% in fog.
    "rain": (0, 1000),
}
HEADER_WITHIN_ROWS = 40
EXCEL_DAY_ZERO = date(1899, 12, 30)
MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
DATE_ORDERS = {
    "dmy": gettext_lazy("Day first: 31/12/2025"),
    "mdy": gettext_lazy("Month first: 12/31/2025"),
}


@dataclass(frozen=True)
class StationFile:
    days: list[DailyWeather]
    incomplete: int


@dataclass(frozen=True)
class _Row:
    number: int
    cells: dict[str, str]


def read_station_file(file: IO[bytes], name: str, date_order: str = "") -> StationFile:
    """Days that lack a value are counted and left out. Any impossible value refuses the whole file."""
    days: dict[date, DailyWeather] = {}
    incomplete = 0
    for rows in _tables(read_sheets(file, name)):
        for row, day in zip(rows, _dates(rows, date_order), strict=True):
            weather = _weather(row, day)
            if weather is None:
                incomplete += 1
            elif days.setdefault(day, weather) != weather:
                raise UnreadableTable(
                    _("Row %(row)d repeats %(day)s with other values. The file must have one row a day.")
                    % {"row": row.number, "day": day.isoformat()}
                )
    if not days:
        raise UnreadableTable(_("No row has a date, a temperature, a humidity and rain."))
    if all(weather.humidity <= 1 for weather in days.values()):
        raise UnreadableTable(_("Humidity must be in percent, from 0 to 100."))
    return StationFile([days[day] for day in sorted(days)], incomplete)


def _tables(sheets: list[list[list[str]]]) -> list[list[_Row]]:
    tables = []
    nearest = _lacking({})
    for sheet in sheets:
        for index, (above, below) in enumerate(pairwise([*sheet[: HEADER_WITHIN_ROWS + 1], []])):
            header = _joined(above, below)
            columns = _columns(header)
            if lacking := _lacking(columns):
                nearest = min(nearest, lacking, key=len)
                continue
            if foreign := [header[at] for at in columns.values() if FOREIGN_UNITS.search(header[at])]:
                raise UnreadableTable(
                    _("The column “%(column)s” must be in °C or millimetres.") % {"column": foreign[0]}
                )
            tables.append(_body(sheet, index, len(header), columns))
            break
    if not tables:
        raise UnreadableTable(_("The file has no column for: %(columns)s.") % {"columns": ", ".join(nearest)})
    return tables


def _joined(headings: list[str], below: list[str]) -> list[str]:
    """A heading merged across "Max, Mean, Min" in the next row would otherwise name the first as the mean."""
    if not any(STATISTIC.fullmatch(heading_key(cell)) for cell in below):
        return headings
    joined, spanning = [], ""
    for heading, under in zip_longest(headings, below, fillvalue=""):
        spanning = heading or spanning
        joined.append(f"{spanning} ({under})" if STATISTIC.fullmatch(heading_key(under)) else heading)
    return joined


def _key(heading: str) -> str:
    """Brackets hold a unit, which is dropped, or say which of the day's values this is."""
    name, _bracket, note = heading.replace("[", "(").partition("(")
    statistic = STATISTIC.search(heading_key(note))
    return heading_key(name) + (statistic[0] if statistic else "")


def _body(sheet: list[list[str]], header: int, width: int, columns: dict[str, int]) -> list[_Row]:
    rows = []
    for number, cells in enumerate(sheet[header + 1 :], start=header + 2):
        if any(cells[width:]):
            raise UnreadableTable(_("Row %(row)d has more cells than there are headings.") % {"row": number})
        row = _Row(number, {key: cells[at] if at < len(cells) else "" for key, at in columns.items()})
        # Units, totals and notes have no digit in the date's place, or nothing beside it.
        dated = re.search(r"\d", row.cells.get("date") or row.cells.get("day") or row.cells.get("year", ""))
        if dated and any(row.cells.get(key) for key in RANGES):
            rows.append(row)
    return rows


def _columns(header: list[str]) -> dict[str, int]:
    columns: dict[str, int] = {}
    for index, heading in enumerate(header):
        key = _key(heading[:100])
        for column, pattern in HEADINGS.items():
            if re.fullmatch(pattern, key):
                columns.setdefault(column, index)
    if "day" in columns and not {"year", "month"} <= columns.keys():
        columns.setdefault("date", columns.pop("day"))
    return columns


def _lacking(columns: dict[str, int]) -> list[str]:
    needs = {
        _("date"): [{"date"}, {"year", "month", "day"}, {"year", "day_of_year"}],
        _("temperature"): [{"temperature"}, {"lowest", "highest"}],
        _("humidity"): [{"humidity"}],
        _("rain"): [{"rain"}],
    }
    return [need for need, ways in needs.items() if not any(way <= columns.keys() for way in ways)]


def _dates(rows: list[_Row], order: str) -> list[date]:
    """01/02/2025 is read in the one order that fits every row of the file, or else as the user says."""
    readings, failures = [], []
    for each in [order] if order else DATE_ORDERS:
        dates = []
        for row in rows:
            try:
                dates.append(_date(row.cells, each))
            except (ValueError, OverflowError, IndexError):
                failures.append(row)
                break
        else:
            readings.append(dates)
    if not readings:
        row = max(failures, key=lambda row: row.number)
        raise UnreadableTable(
            _("Row %(row)d: “%(value)s” is not a date. Write dates as 2025-12-31.")
            % {"row": row.number, "value": "-".join(v for k, v in row.cells.items() if k not in RANGES)[:40]}
        )
    if readings[0] == readings[-1]:
        return readings[0]
    daily = [dates for dates in readings if all(abs((b - a).days) == 1 for a, b in pairwise(dates))]
    if len(daily) != 1:
        raise UnreadableTable(_("The dates could have the day or the month first. Choose their order."))
    return daily[0]


def _date(cells: dict[str, str], order: str) -> date:
    if "date" not in cells and "month" in cells and "day" in cells:
        return _plausible(int(cells["year"]), int(cells["month"]), int(cells["day"]))
    if "date" not in cells:
        return _plausible(int(cells["year"]), 1, 1) + timedelta(days=int(cells["day_of_year"]) - 1)
    text = cells["date"].lower()
    if re.fullmatch(r"\d{8}", text):
        return _plausible(int(text[:4]), int(text[4:6]), int(text[6:]))
    if re.fullmatch(r"[2-6]\d{4}", text):  # a date whose cell has lost its format
        return EXCEL_DAY_ZERO + timedelta(days=int(text))
    numbers = re.findall(r"\d+", text)
    if named := [number for number, name in enumerate(MONTHS, start=1) if name in text]:
        day, year = numbers[1::-1] if len(numbers[0]) == 4 else numbers[:2]
        month = str(named[0])
    elif len(numbers[0]) == 4:
        year, month, day = numbers[:3]
    elif order == "dmy":
        day, month, year = numbers[:3]
    else:
        month, day, year = numbers[:3]
    return _plausible(int(year) + (2000 if len(year) == 2 else 0), int(month), int(day))


def _plausible(year: int, month: int, day: int) -> date:
    if not 1950 <= year <= 2100:
        raise ValueError(year)
    return date(year, month, day)


def _weather(row: _Row, day: date) -> DailyWeather | None:
    values = {key: _number(row, key) for key in RANGES if not MISSING.fullmatch(row.cells.get(key, ""))}
    if {"lowest", "highest"} <= values.keys():
        values.setdefault("temperature", (values["lowest"] + values["highest"]) / 2)
    if not {"temperature", "humidity", "rain"} <= values.keys():
        return None
    return DailyWeather(day, values["temperature"], min(values["humidity"], 100), values["rain"])


def _number(row: _Row, key: str) -> float:
    # No value here reaches a thousand, so a comma can only be a decimal mark.
    text = re.sub(r"\s*(%|°C|mm)$", "", row.cells[key]).replace(",", ".").replace("−", "-")
    low, high = RANGES[key]
    try:
        if low <= (value := float(text)) <= high:
            return value
    except ValueError:
        pass
    raise UnreadableTable(
        _("Row %(row)d: “%(value)s” must be a number from %(low)d to %(high)d.")
        % {"row": row.number, "value": row.cells[key][:40], "low": low, "high": high}
    )
