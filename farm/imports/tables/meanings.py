"""Proposes a meaning for each column. Where two are as likely, it proposes to ask."""

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import Protocol

from django_stubs_ext import StrOrPromise

from farm.imports.tables.layout import Heading, Table, is_datum

UNUSED, ASK = "", "?"
# How surely a heading has a meaning. An importer may use the steps between and above.
PARTLY, EXACT = 10, 20
# Each column's meaning, and for each meaning in doubt, the columns that may have it.
Proposal = tuple[list[str], dict[str, list[int]]]


@dataclass(frozen=True)
class Column:
    key: str  # its synonyms stand under this key in each language pack's `headings`
    label: StrOrPromise
    several: bool = False  # whether several columns may hold it
    spills: bool = False  # whether a column of words to its right, with no heading, is more of it
    unless: tuple[str, ...] = ()  # meanings that rule it out: "Member code" is not a name
    # For a column whose heading is not known: whether its cells show that it is this, or that it may be.
    shown_by: Callable[[list[str]], bool] | None = None
    hinted_by: Callable[[list[str]], bool] | None = None


class Kind(Protocol):
    @property
    def columns(self) -> Sequence[Column]: ...
    @property
    def needs(self) -> Sequence[str]: ...
    def meanings(self, heading: Heading) -> list[tuple[str, int]]: ...
    def belong_together(self, column: Column, these: list[Heading]) -> bool: ...


def lacking(kind: Kind, meanings: Collection[str]) -> list[str]:
    """For each need that is not met, the first column of its first way."""
    ways = ([way.split("+") for way in need.split("|")] for need in kind.needs)
    return [need[0][0] for need in ways if not any(all(key in meanings for key in way) for way in need)]


def judge(kind: Kind, headings: Sequence[Heading]) -> tuple[float, bool]:
    """How much these headings say, and whether it is enough."""
    meanings, doubts = by_headings(kind, headings, {})
    known = {*meanings, *doubts} - {UNUSED, ASK}
    return len(known) - len(doubts) / 4, not lacking(kind, known)


def by_headings(kind: Kind, headings: Sequence[Heading], chosen: dict[int, str]) -> Proposal:
    columns = {column.key: column for column in kind.columns}
    meanings = [chosen.get(at, UNUSED) for at in range(len(headings))]
    claims: dict[tuple[int, str], list[int]] = defaultdict(list)
    for at, heading in enumerate(headings):
        for key, strength in [] if at in chosen else kind.meanings(heading):
            claims[strength, key].append(at)
    doubts: dict[str, list[int]] = {}
    for (_, key), claimants in sorted(claims.items(), reverse=True):
        free = [at for at in claimants if meanings[at] == UNUSED]
        if not free or key in doubts:
            continue
        taken = [at for at, meaning in enumerate(meanings) if meaning == key]
        together = kind.belong_together(columns[key], [headings[at] for at in taken + free])
        if taken and not together:
            continue
        if len(free) > 1 and not together:
            doubts[key] = free
        for at in free:
            meanings[at] = ASK if key in doubts else key
    return meanings, doubts


def propose(kind: Kind, table: Table, chosen: dict[int, str]) -> Proposal:
    """As `by_headings`, with what the cells show. `chosen` holds a person's word, which always stands."""
    meanings, doubts = by_headings(kind, table.headings, chosen)
    for column in kind.columns:
        free = [at for at, meaning in enumerate(meanings) if meaning == UNUSED and at not in chosen]
        if column.spills and column.key in meanings:
            at = meanings.index(column.key) + 1
            if at in free and at < table.width and _is_more_words(table, at):
                meanings[at] = column.key
        elif column.key not in meanings and column.key not in doubts:
            for test, is_sure in ((column.shown_by, True), (column.hinted_by, False)):
                like = [at for at in free if test and (cells := table.sample(at)) and test(cells)]
                if like and (len(like) > 1 or not is_sure):
                    doubts[column.key] = like
                for at in like:
                    meanings[at] = ASK if column.key in doubts else column.key
                if like:
                    break
    return meanings, doubts


def is_laid_out_like(table: Table, model: Table, meanings: Sequence[str]) -> bool:
    """Whether a table without headings has the same sort of cell as another, in each column that is read."""
    if table.is_headed or not table.rows or len(table.headings) > len(model.headings):
        return False
    pairs = [(_sort(table.sample(at)), _sort(model.sample(at))) for at, key in enumerate(meanings) if key]
    filled = [(own, other) for own, other in pairs if own]
    return len(filled) > 1 and all(own == other for own, other in filled)


def _is_more_words(table: Table, at: int) -> bool:
    cells = table.sample(at)
    is_words = bool(cells) and not any(letter.isdigit() or letter == "@" for cell in cells for letter in cell)
    return is_words and not table.headings[at].parts


def _sort(cells: list[str]) -> str:
    def sort(cell: str) -> str:
        digits = sum(map(str.isdigit, cell))
        if is_datum(cell):
            return "long number" if digits > 5 else "number"
        return "code" if digits else "words"

    sorts = list(map(sort, cells))
    return max(sorted(set(sorts)), key=sorts.count, default="")
