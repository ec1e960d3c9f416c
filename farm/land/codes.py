"""The plots that a typed code, or a cell with several, stands for."""

import re
from collections.abc import Iterable
from enum import StrEnum

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from farm.models.land import Plot
from paddyrules.keywords import plot_key
from paddyrules.languages import PACKS
from paddyrules.languages.pack import spellings
from paddyrules.segments import unaccent

_JOINERS = "|".join(word for pack in PACKS.values() for word in spellings(pack.words.get("joiner", "")))
_PLOT_WORDS = "|".join(f"{pack.plot_word}|{unaccent(pack.plot_word)}" for pack in PACKS.values())
_PLOT_WORD = re.compile(rf"^(?:{_PLOT_WORDS})s? ", re.IGNORECASE)
_LINES = re.compile(r"[;|\n]")
# The first kind of mark usually parts codes, and the second is as often inside one.
_LISTING = re.compile(rf"([,+&]|\s(?:{_JOINERS})\s)", re.IGNORECASE)
_JOINING = (re.compile(r"\s+"), re.compile(r"[\s/]+"), re.compile(r"[\s/.–-]+"))
_JOINED = re.compile(r"[^\W\d_]{0,2}\d+(?:[\s/.–-]+[^\W\d_]{0,2}\d+)+")
_RANGE = re.compile(r"([^\W\d_]{0,2})(\d{1,6}) ?[–-] ?\1?(\d{1,6})", re.IGNORECASE)
_MOST_COMMAS_IN_A_CODE = 3
_LONGEST_RANGE = 50


class Joined(StrEnum):
    """What "1-3" stands for."""

    ONE = "one"
    EACH = "each"
    RANGE = "range"


class AmbiguousCodes(ValidationError):
    def __init__(self, written: str) -> None:
        message = _("“%(code)s” could be one plot or several. Put semicolons between plots.")
        super().__init__(message % {"code": written[:60]})
        self.written = written[:60]


class PlotCodes:
    """Finds a plot by its code as written, or else as a keypad or a spreadsheet would mangle it."""

    def __init__(self, plots: Iterable[Plot]) -> None:
        self._plots: dict[tuple[int, str], list[Plot]] = {}
        for plot in plots:
            for form in _forms(plot.code):
                self._plots.setdefault(form, []).append(plot)

    def find(self, code: str) -> Plot | None:
        """None also where two plots fit equally well."""
        for written in dict.fromkeys((code, _PLOT_WORD.sub("", code))):
            for form in _forms(written):
                if matches := self._plots.get(form):
                    return matches[0] if len(matches) == 1 else None
        return None

    def get(self, code: str) -> Plot:
        if plot := self.find(code):
            return plot
        if re.fullmatch(r"\d{4}-\d\d-\d\d", code):
            message = _("The spreadsheet turned a plot into the date %(code)s. Format the column as text.")
        else:
            message = _("There is no plot “%(code)s”.")
        raise ValidationError(message % {"code": code[:60]})

    def find_all(self, cell: str, joined: str = "") -> list[Plot]:
        """Raises ValidationError for a code that is no plot's, and AmbiguousCodes where `joined` must say."""
        plots: list[Plot] = []
        for line in _LINES.split(cell):
            pieces = _LISTING.split(line)  # every other one is a mark
            while pieces:
                found, size = self._next(pieces, joined)
                plots += found
                del pieces[: size + 1]
        return list(dict.fromkeys(plots))

    def _next(self, pieces: list[str], joined: str) -> tuple[list[Plot], int]:
        for size in range(min(len(pieces), 2 * _MOST_COMMAS_IN_A_CODE + 1), 1, -2):
            if whole := self.find(written := _tidy("".join(pieces[:size]))):
                return self._either(written, whole, self._each(pieces[:size:2]), joined), size
        if not (written := _tidy(pieces[0])):
            return [], 1
        bare = _PLOT_WORD.sub("", written)
        parts = (part for marks in _JOINING if len(part := marks.split(bare)) > 1)
        each = next(filter(None, map(self._each, parts)), [])
        if len(spanned := _range(bare)) > 2 and each:
            if joined == Joined.RANGE:
                return [self.get(code) for code in spanned], 1
            if not joined:
                raise AmbiguousCodes(written)
        return self._either(written, self.find(written), each, joined), 1

    def _each(self, codes: list[str]) -> list[Plot]:
        found = [self.find(_tidy(code)) for code in codes]
        return [] if None in found else [plot for plot in found if plot]

    def _either(self, written: str, whole: Plot | None, each: list[Plot], joined: str) -> list[Plot]:
        if whole and each and not joined:
            raise AmbiguousCodes(written)
        return each if each and joined != Joined.ONE else [whole or self.get(written)]


def listed_codes(cell: str, joined: str = "") -> list[str]:
    """As `find_all`, where the plots are not known."""
    codes = []
    for line in _LINES.split(cell):
        for code in filter(None, map(_tidy, _LISTING.split(line)[::2])):
            if joined == Joined.ONE or len(code) > 200 or not _JOINED.fullmatch(code):
                codes.append(code)
            elif joined:
                codes += (joined == Joined.RANGE and _range(code)) or _JOINING[-1].split(code)
            else:
                raise AmbiguousCodes(code)
    return list(dict.fromkeys(codes))


def _range(written: str) -> list[str]:
    match = _RANGE.fullmatch(written)
    if not match or int(match[3]) - int(match[2]) > _LONGEST_RANGE:
        return []
    return [f"{match[1]}{number:0{len(match[2])}}" for number in range(int(match[2]), int(match[3]) + 1)]


def _tidy(code: str) -> str:
    return " ".join(code.split())


def _forms(code: str) -> Iterable[tuple[int, str]]:
    yield 0, code
    yield 1, unaccent(code).upper()
    yield 2, (key := plot_key(code))
    yield 3, key.lstrip("0")
