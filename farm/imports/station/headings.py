"""A station's heading is a quantity, which of the day's values it is, and a unit, in any order."""

import re
from functools import lru_cache
from itertools import pairwise

from farm.imports.tables.layout import Heading
from farm.imports.tables.meanings import EXACT, PARTLY
from farm.imports.tables.vocabulary import Term, terms

QUANTITIES = ("temperature", "humidity", "rain")
UNITS = {"temperature": ("celsius", "fahrenheit"), "humidity": ("percent",), "rain": ("mm", "cm", "inch")}
_CODES = ("temperature_min", "temperature_max", "temperature_m", "humidity_min", "humidity_max")
_WHEN = ("day_of_year", "date", "time", "hour", "month", "year")
_QUALIFIERS = (
    "mean",
    "lowest",
    "highest",
    "total",
    "night",
    "part_of_day",
    "utc",
    *(u for units in UNITS.values() for u in units),
)
_KNOWN = (*QUANTITIES, *_CODES, *_WHEN, *_QUALIFIERS, "other_weather", "outdoors", "running", "filler")
_HOUR = re.compile(r"\b\d\d?(?: ?(?:h|giờ|gio|am|pm)\b|:00)|^\d\d?$", re.IGNORECASE)
_PERIOD = re.compile(r"\d\D{0,5}[-–]\s*\d")
_INCH_MARK = re.compile(r"""[(\[]\s*(?:["″”]|'')\s*[)\]]|(?:^|\s)["″]$""")
# A time alone stands for the date only in a file that has no better column for it.
_FALLBACK = 5


def meanings(heading: Heading) -> list[tuple[str, int]]:
    found = _terms(heading)
    said = {term.meaning for term in found}
    strength = EXACT if all(term.meaning or term.text.isdigit() for term in found) else PARTLY
    # A letter is a station's code only where nothing else stands beside it.
    named = {
        t.meaning for t in found if t.meaning in (*QUANTITIES, *_CODES) and (t.text[1:] or strength == EXACT)
    }
    named -= {code.partition("_")[0] for code in named.intersection(_CODES)}  # "Temperature (Tx)"
    if "other_weather" in said or len(named) > 1:
        return []
    if not named:
        return _when(said, strength)
    name = named.pop()
    if said & {"month", "year", "time"} or (name != "rain" and _is_indoors(found)):
        return []
    if name == "temperature_m":  # the lowest in Vietnam's records, unless another column is
        return [("temperature_min", PARTLY - 1), ("temperature", _FALLBACK)]
    if name in _CODES:
        return [(name, strength)]
    if said & {"lowest", "highest"}:
        return [] if name == "rain" else [(f"{name}_{'min' if 'lowest' in said else 'max'}", strength)]
    if said & {"date", "night", "hour"} or is_part_of_day(heading):
        strength = PARTLY
    if "running" in said:
        strength = _FALLBACK - 1
    if ("mean" if name == "rain" else "total") in said:
        return []
    return [(name, strength + (5 if said & {"mean", "total"} else 0))]


def unit_of(heading: Heading, quantity: str) -> str:
    """ "Rain in mm" names millimetres."""
    said = {term.meaning for term in _terms(heading)}
    said |= {"inch"} if _INCH_MARK.search(str(heading)) else set()
    return next((unit for unit in UNITS[quantity] if unit in said), "")


def says(heading: Heading, meaning: str) -> bool:
    return any(term.meaning == meaning for term in _terms(heading))


def is_stray(heading: Heading) -> bool:
    """A "Max" with no quantity to its left shows that headings do not stand over their first column."""
    own = {term.meaning for term in _split(str(heading))}
    over = {term.meaning for term in _split(heading.over)}
    if "rain" in over:  # which may have a highest rate, but no lowest
        return own == {"lowest"}
    return bool(own) and own <= {"mean", "lowest", "highest"} and over <= set(_WHEN)


def leans_on_its_left(heading: Heading) -> bool:
    return _terms(heading) != _split(" ".join(heading.parts))


def is_utc(heading: Heading) -> bool:
    is_offset = re.search(r"[+-]\s*0?[1-9]", str(heading))
    return not is_offset and any(term.meaning == "utc" for term in _terms(heading))


def is_part_of_day(heading: Heading) -> bool:
    return bool(heading.parts and _HOUR.search(heading.parts[-1])) or says(heading, "part_of_day")


def make_up_a_day(quantity: str, headings: list[Heading]) -> bool:
    """Readings at set hours are averaged. Rain is added only from periods: "1 h" and "24 h" overlap."""
    if quantity != "rain":
        return all(map(is_part_of_day, headings))
    has_night = any(term.meaning == "night" for heading in headings for term in _terms(heading))
    return (has_night and len(headings) == 2) or all(_PERIOD.search(h.parts[-1]) for h in headings if h.parts)


def _when(said: set[str], strength: int) -> list[tuple[str, int]]:
    when = next((meaning for meaning in _WHEN if meaning in said), "")
    if not when or said.intersection(_QUALIFIERS) - {"utc", "mm"}:  # as in "hh:mm"
        return []
    if when == "time":
        bonus = strength // EXACT
        return [("date", _FALLBACK + bonus), ("time", _FALLBACK - 2 + bonus)]
    if when in ("month", "year", "hour") and strength != EXACT:
        return []
    return [("time" if when == "hour" else when, strength)]


def _is_indoors(found: tuple[Term, ...]) -> bool:
    """ "In Temp" is, and "Temperature in °C" is not."""
    pairs = pairwise((*found, Term("", "")))
    return any(term.text == "in" and after.meaning not in _QUALIFIERS for term, after in pairs)


@lru_cache(maxsize=1024)
def _terms(heading: Heading) -> tuple[Term, ...]:
    found = _split(" ".join(heading.parts))
    only_qualifies = all(
        term.meaning in (*_QUALIFIERS, "night", "hour") or term.text.isdigit() for term in found
    )
    over = _split(heading.over)
    is_daytime = [term.meaning for term in found] == ["date"] and any(t.meaning == "rain" for t in over)
    if found and (only_qualifies or is_daytime or _PERIOD.search(str(heading))):
        return over + found
    return found


def _split(text: str) -> tuple[Term, ...]:
    found = [piece for term in terms(text, _KNOWN) for piece in _unglued(term)]
    # After a number, "min" is minutes.
    pairs = pairwise((Term("", ""), *found))
    return tuple(term for before, term in pairs if not (term.text == "min" and before.text.isdigit()))


def _unglued(term: Term) -> tuple[Term, ...]:
    """ "tmax", "rhmean" and "rainin" are each several words."""
    if term.meaning or not term.text.isalpha() or len(term.text) > 24:
        return (term,)
    pieces = _pieces(term.text, 3)
    return pieces if sum(piece.meaning in QUANTITIES for piece in pieces) == 1 else (term,)


def _pieces(text: str, most: int) -> tuple[Term, ...]:
    for size in range(len(text), 0, -1) if most else ():
        (first,) = terms(text[:size], (*QUANTITIES, *_QUALIFIERS, "other_weather", "outdoors"))
        if first.meaning and size == len(text):
            return (first,)
        if first.meaning and (rest := _pieces(text[size:], most - 1)):
            return (first, *rest)
    return ()
