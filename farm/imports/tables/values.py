"""Numbers, dates and times as people and instruments write them. What cannot be read raises ValueError."""

import re
from datetime import date, timedelta
from functools import cache, lru_cache
from typing import NamedTuple
from unicodedata import normalize

from farm.imports.tables.vocabulary import every_spelling
from paddyrules.segments import unaccent

_EXCEL_DAY_ZERO = date(1899, 12, 30)
_TIME = re.compile(
    r"(?<![\d.])(?P<hour>\d\d?)(?::(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,]\d+)?)?"
    r"| ?(?:h|gio)(?P<late>\d\d)?)"
    r" ?(?P<half>[ap]\.?(?:m\.?)?|sa|ch)? ?(?P<zone>z|utc|gmt|[+-]\d\d:?\d\d|[+-]\d\d)?(?![\w:])"
)
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")


class Moment(NamedTuple):
    day: date
    time: timedelta | None = None  # since that day's midnight, so 24:00 still belongs to it
    is_utc: bool = False


def could_be_thousands(text: str) -> bool:
    """ "1.200" and "1,200" are each 1.2 to some and 1200 to others."""
    return re.fullmatch(r"-?[1-9]\d{0,2}[.,]\d{3}", text) is not None


def decimal_mark(text: str) -> str:
    """The mark that this number shows to be its writer's decimal one, or ""."""
    marks = re.findall(r"[.,]", text)
    if not marks or could_be_thousands(text) or not re.fullmatch(r"-?[\d.,]*\d", text):
        return ""
    return marks[-1] if marks.count(marks[-1]) == 1 else ",."[marks[-1] == ","]


def parse_number(text: str, mark: str = "") -> float:
    """`mark` settles what `could_be_thousands` leaves open. Without it, that is a fraction."""
    text = re.sub(r"(?<=\d)[\s'](?=\d{3}\b)", "", normalize("NFKC", text).lstrip("'").replace("−", "-"))
    mark = decimal_mark(text) or mark or ",."["." in text]
    whole, _, fraction = text.partition(mark)
    if re.fullmatch(r"-?\d{1,3}([.,]\d{3})+", whole):
        whole = re.sub("[.,]", "", whole)
    if not re.fullmatch(
        r"[-+]?(\d+\.\d*|\.\d+)(e[-+]?\d\d?\.?)?", plain := f"{whole}.{fraction}", re.IGNORECASE
    ):
        if not fraction and re.fullmatch(r"[-+]?\d+e[-+]?\d\d?", whole, re.IGNORECASE):
            return float(whole)
        raise ValueError(text)
    return float(plain)


def parse_time(text: str) -> timedelta:
    """A cell of its own, which may hold only the hour, 0730, or a spreadsheet's part of a day."""
    plain = unaccent(text).lower()
    if match := _TIME.fullmatch(plain):
        return _since_midnight(match)
    if re.fullmatch(r"0[.,]\d+", plain):
        return timedelta(minutes=round(parse_number(plain) * 1440))
    if match := re.fullmatch(r"(\d\d?)(\d\d)?(?: ?([ap]m))?", plain):
        hour, minute = (
            divmod(int(plain), 100) if len(plain) == 3 and plain.isdigit() else (match[1], match[2])
        )
        return parse_time(f"{hour}:{int(minute or 0):02}{match[3] or ''}")
    raise ValueError(text)


def parse_moment(text: str, order: str) -> Moment:
    """`order` is "dmy" or "mdy", and matters only where the year comes last and the month has no name."""
    plain = (text if text.isascii() else unaccent(text)).lower().lstrip("'")
    if re.fullmatch(r"[2-6]\d{4}([.,]\d+)?", plain):  # a date whose cell has lost its format
        days, minutes = divmod(round(parse_number(plain) * 1440), 1440)
        return Moment(_EXCEL_DAY_ZERO + timedelta(days=days), timedelta(minutes=minutes) or None)
    if match := re.fullmatch(r"(\d{8})[ t]?(\d\d)(\d\d)?(?:\d\d)?", plain):
        plain = f"{match[1]} {match[2]}:{match[3] or '00'}"
    if match := _TIME.search(plain):
        day = _day(f"{plain[: match.start()]} {plain[match.end() :]}", order)
        return Moment(
            day, _since_midnight(match), (match["zone"] or "x").strip("+-0:") in ("z", "utc", "gmt", "")
        )
    return Moment(_day(plain, order))


def are_dates(cells: list[str]) -> bool:
    dated = re.compile(r"\d{1,4}[-/.]\w{1,3}[-/.]\d{2,4}\b")
    return sum(bool(dated.match(cell)) for cell in cells) >= len(cells) * 0.8


def plausible_day(year: int, month: int, day: int) -> date:
    if not (1950 <= year <= 2100 and month <= 12 and day <= 31):
        raise ValueError(year)
    return date(year, month, day)


def month_in(title: str) -> tuple[int, int] | None:
    """The year and month that a title such as "Tháng 3 năm 2026" or "March 2026" names."""
    plain = unaccent(title[:200]).lower()
    match = re.search(
        rf"\b(?:(?:{_month_words()}) ?(\d\d?)|({'|'.join(_MONTHS)})[a-z]*)\D{{1,6}}(\d{{4}})\b", plain
    )
    return match and (int(match[3]), int(match[1]) if match[1] else _MONTHS.index(match[2]) + 1)


@lru_cache(maxsize=4096)
def _day(text: str, order: str) -> date:
    numbers = re.findall(r"\d+", text)
    named = [str(number) for number, name in enumerate(_MONTHS, start=1) if name in text]
    if len(numbers) == 1 and len(numbers[0]) == 8:
        year, month, day = numbers[0][:4], numbers[0][4:6], numbers[0][6:]
    elif len(named) == 1 and len(numbers) == 2:
        month, (day, year) = named[0], numbers[::-1] if len(numbers[0]) == 4 else numbers
    elif len(numbers) != 3:
        raise ValueError(text)
    elif len(numbers[0]) == 4:
        year, month, day = numbers
    elif order == "dmy" or re.search(_month_words(), text):
        day, month, year = numbers
    else:
        month, day, year = numbers
    return plausible_day(int(year) + (2000 if len(year) == 2 else 0), int(month), int(day))


def _since_midnight(match: re.Match[str]) -> timedelta:
    hour, minute = int(match["hour"]), int(match["minute"] or match["late"] or 0)
    if match["half"] and hour <= 12:
        hour = hour % 12 + (12 if match["half"][0] in "pc" else 0)
    time = timedelta(hours=hour, minutes=minute, seconds=int(match["second"] or 0))
    if minute > 59 or time > timedelta(days=1):
        raise ValueError(match[0])
    return time


@cache
def _month_words() -> str:
    return "|".join(unaccent(word) for word in every_spelling("month", "headings") if len(word) > 3)
