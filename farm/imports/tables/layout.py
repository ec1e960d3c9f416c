"""Where a sheet's headings are, and which of its rows are neither headings nor data."""

import hashlib
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from farm.imports.tables.grid import Sheet
from farm.imports.tables.values import month_in
from farm.imports.tables.vocabulary import fold, is_heading, opening, word_meaning, words

HEADINGS_WITHIN_ROWS = 60
MOST_HEADING_ROWS = 4
SAMPLE_ROWS = 200

# A number, a date, a phone number or an email address. "19h-7h" and "(3)" may stand in a heading.
_DATUM = re.compile(r"[-−+'=\"]*\(?\+?\d[\d\s.,:/()TZ+\"-]*(?:[AaPp][Mm]?|%)?|[^\s@]+@[^\s@]+")
_PHONE = re.compile(r"['+]?\d{6,9}(?!000)\d{3}")


@dataclass(frozen=True)
class Heading:
    """A column's own heading cells, from the top. `over` is a heading to its left that may span it too."""

    parts: tuple[str, ...] = ()
    over: str = ""

    def __str__(self) -> str:
        return " / ".join(self.parts)


@dataclass
class Table:
    sheet: Sheet
    headings: list[Heading]
    rows: list[tuple[int, list[str]]] = field(default_factory=list)  # each with the number its owner sees
    asides: list[int] = field(default_factory=list)  # the numbers of titles, totals and the like
    titles: list[str] = field(default_factory=list)
    width: int = 0  # of the headings, which the rows may exceed

    @cached_property
    def shape(self) -> str:
        """The same for every table with these headings."""
        written = "|".join(f"{fold(heading.over)}>{fold(str(heading))}" for heading in self.headings)
        return hashlib.sha256(written.encode()).hexdigest()[:10]

    @property
    def is_headed(self) -> bool:
        return any(heading.parts for heading in self.headings)

    def sample(self, column: int) -> list[str]:
        return [row[column] for _, row in self.rows[:SAMPLE_ROWS] if column < len(row) and row[column]]


# How well a row of headings suits the importer, and whether it has all that the importer needs.
Judge = Callable[[Sequence[Heading]], tuple[float, bool]]


def find_tables(sheet: Sheet, judge: Judge) -> Iterator[Table]:
    """A sheet with no headings that can be found still gives one table, whose columns a person may name."""
    rows = sheet.rows
    starts = [at for at, row in enumerate(rows[:HEADINGS_WITHIN_ROWS]) if _may_be_headings(row)]
    best = max(starts, key=lambda at: (*judge(_headings(sheet, at)[0])[::-1], at), default=None)
    if best is not None and judge(_headings(sheet, best)[0])[0] < 2:
        best = _last_before_data(rows, starts)
    if best is None:
        start = first = next((at for at, row in enumerate(rows) if len(set(row) - {""}) > 1), len(rows))
        table = Table(sheet, [])
    else:
        start = _first_like(sheet, starts, best, judge)
        table, first = _open(sheet, start)
    table.asides = [at + 1 for at in range(start) if rows[at]]
    table.titles = [" ".join(rows[number - 1]) for number in table.asides[:HEADINGS_WITHIN_ROWS]]
    closed, at = False, first
    while at < len(rows):
        row, at = rows[at], at + 1
        if not row:
            continue
        has_data = _has_data(row)
        if not has_data and sum(map(is_heading, row)) > 1 and judge(_headings(sheet, at - 1)[0])[1]:
            following, end = _open(sheet, at - 1)
            if following.headings == table.headings:  # as at the top of each printed page
                table.asides += range(at, end + 1)
            else:
                yield _widened(table)
                table = following
            at, closed = end, False
        elif _is_total(row):
            table.asides.append(at)
            closed = True
        elif _numbers_columns(row) or (not has_data and (closed or _is_aside(sheet, at - 1, table.width))):
            table.asides.append(at)
        else:
            table.rows.append((at, row))
            closed = False
    yield _widened(table)


def is_datum(cell: str) -> bool:
    return len(cell) < 300 and _DATUM.fullmatch(cell) is not None


def _has_data(row: list[str]) -> bool:
    return any(map(is_datum, row))


def _may_be_headings(row: list[str]) -> bool:
    filled = set(row) - {""}
    data = [cell for cell in filled if is_datum(cell)]
    # A short number may head a column, as a year or an hour does. A phone number or a date never does.
    return len(filled) > 1 and len(data) * 2 < len(filled) and all(len(cell) < 8 for cell in data)


def _first_like(sheet: Sheet, starts: list[int], best: int, judge: Judge) -> int:
    """Headings that are repeated down a sheet begin at their first appearance."""
    end = _headings(sheet, best)[1]
    for at in starts:
        headings, after = _headings(sheet, at)
        if after <= best and after != end and judge(headings)[1]:
            return at
    return best


def _last_before_data(rows: list[list[str]], starts: list[int]) -> int | None:
    """Headings that mean nothing to us are still the words above the first row of data."""
    first = next((at for at, row in enumerate(rows) if len(set(row) - {""}) > 1 and _has_data(row)), None)
    if first is None:
        return starts[0] if starts else None
    above = [at for at in starts if at < first and len(rows[at]) >= len(rows[first]) - 1]
    return above[-1] if above else None


def _open(sheet: Sheet, start: int) -> tuple[Table, int]:
    headings, end = _headings(sheet, start)
    return Table(sheet, headings, width=len(headings)), end


def _widened(table: Table) -> Table:
    """A column may have cells but no heading."""
    widest = max((len(row) for _, row in table.rows), default=0)
    table.headings += [Heading()] * (widest - len(table.headings))
    return table


def _headings(sheet: Sheet, start: int) -> tuple[list[Heading], int]:
    """The headings that begin in this row, and the row after them."""
    rows, end = sheet.rows, start + 1
    while end < min(len(rows), start + MOST_HEADING_ROWS) and _continues(rows[end - 1], rows[end]):
        end += 1
    width = max(map(len, rows[start:end]))
    while (start, width) in sheet.spans:
        width += 1
    levels = [rows[at] + [""] * (width - len(rows[at])) for at in range(start, end)]
    headings, over = [], ""
    for column in range(width):
        for at, level in enumerate(levels, start=start):
            if (at, column) in sheet.spans:
                level[column] = level[column - 1]
        parts = tuple(
            dict.fromkeys(" ".join(level[column].split())[:200] for level in levels if level[column])
        )
        headings.append(Heading(parts, "" if levels[0][column] else over))
        over = levels[0][column] or over
    return headings, end


def _continues(above: list[str], row: list[str]) -> bool:
    """Whether a row is more of the headings: their second line, their parts or their units."""
    filled = [(column, cell) for column, cell in enumerate(row) if cell]
    if not filled:
        return False
    if _has_data(row):
        return _is_hours(above, row)
    own = [cell for column, cell in filled if above[column : column + 1] != [cell]]
    if sorted(word_meaning(cell, ("yes", "no")) for cell in own) == ["no", "yes"]:  # two boxes to tick
        return True
    known = [column for column, cell in filled if is_heading(cell.strip("()[]"))]
    under_a_gap = any(column >= len(above) or not above[column] for column in known)
    leaves_gaps = any(
        cell and (column >= len(row) or row[column] in ("", cell)) for column, cell in enumerate(above)
    )
    hours = sum(bool(re.search(r"\d ?h\b", cell)) for _, cell in filled)
    return under_a_gap or len(known) * 2 > len(filled) or (leaves_gaps and len(known) + hours > 1)


def _is_hours(above: list[str], row: list[str]) -> bool:
    """As in 1, 7, 13, 19 and Mean, under Temperature."""
    pairs = list(zip(row, above + [""] * len(row), strict=False))
    own = [(cell, over) for cell, over in pairs[1:] if cell not in ("", over) and not is_heading(cell)]
    are_hours = all(re.fullmatch(r"(\d\d?( ?h|:00){0,2}[ –-]*){1,2}", cell) for cell, _ in own)
    return row[0] in ("", above[0]) and are_hours and sum(not over for _, over in own) > 1


def _numbers_columns(row: list[str]) -> bool:
    """Official forms number their columns: (1), (2), (3), or A, B, 1, 2. Excel shows "(1)" as -1."""
    if len(row) < 3 or len(row[-1]) > 4:
        return False
    marks = [cell.strip("()[]-") for cell in row if cell]
    letters = [mark for mark in marks if len(mark) == 1 and mark.isalpha()]
    counted = [chr(ord("A") + n) for n in range(len(letters))]
    counted += [str(n + 1) for n in range(len(marks) - len(letters))]
    return len(marks) > 2 and [mark.upper() for mark in marks] == counted


def _is_total(row: list[str]) -> bool:
    label = next((cell for cell in row if cell), "")
    if label[:1].isdigit() or (rest := opening(label, "total")) is None:
        return False
    # "Cong" and "Tong Van An" are also names.
    is_plain = not rest or rest[0].isdigit() or len(words(label)) - len(rest) > 1
    return is_plain and not any(_PHONE.fullmatch(cell) for cell in row)


def _is_aside(sheet: Sheet, at: int, width: int) -> bool:
    """A section's title, a remark, or a signature with its date."""
    filled = {column: cell for column, cell in enumerate(sheet.rows[at]) if cell}
    if len(filled) == 1 and (at, min(filled) + 2) in sheet.spans:
        return True
    said = [opening(cell, "aside") is not None or month_in(cell) is not None for cell in filled.values()]
    return all(said) or (any(said) and len(filled) * 2 <= width)
