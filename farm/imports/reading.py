"""What was understood of a file, what was not, and what a person must be asked."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import date
from itertools import pairwise

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _
from django_stubs_ext import StrOrPromise

from farm.imports.tables import values
from farm.imports.tables.layout import Table
from farm.imports.tables.values import Moment

TICKED, UNTICKED = "yes", "no"


@dataclass
class Question:
    """With no `options` it takes text. With no `answer` it stops the import, unless it takes text."""

    key: str
    text: str
    options: dict[str, str]
    answer: str = ""
    remember: bool = False  # whether the answer holds for the next file with these headings
    hint: str = ""
    is_tick: bool = False

    @property
    def is_open(self) -> bool:
        return bool(self.options) and not self.answer


@dataclass
class Used:
    """A table, and the meaning of each of its columns."""

    table: Table
    meanings: list[str]
    name_sheet: bool = False
    places: dict[str, list[int]] = field(init=False, default_factory=dict)

    def __post_init__(self) -> None:
        for at, meaning in enumerate(self.meanings):
            self.places.setdefault(meaning, []).append(at)

    def heading(self, meaning: str) -> str:
        return " + ".join(str(self.table.headings[at]) for at in self.places.get(meaning, []))

    def where(self, number: int) -> str:
        if self.name_sheet:
            return _("Sheet “%(sheet)s”, row %(number)d") % {"sheet": self.table.sheet.name, "number": number}
        return _("Row %(number)d") % {"number": number}


@dataclass(slots=True, eq=False)
class Row:
    used: Used
    number: int
    cells: list[str]

    def __getitem__(self, meaning: str) -> str:
        """The cell, or "" if the file has no such column. Several cells are joined by spaces."""
        return " ".join(self.all(meaning))

    def all(self, meaning: str) -> list[str]:
        cells = self.cells
        return [cells[at] for at in self.used.places.get(meaning, ()) if at < len(cells) and cells[at]]

    def has(self, meaning: str) -> bool:
        return meaning in self.used.places

    @property
    def where(self) -> str:
        return self.used.where(self.number)


@dataclass
class Reading:
    choices: Mapping[str, str] = field(default_factory=dict)
    used: list[Used] = field(default_factory=list)
    rows: list[Row] = field(default_factory=list)
    questions: dict[str, Question] = field(default_factory=dict)
    # Nothing is saved while there is an obstacle. A problem is a row that is left out. A note only tells.
    obstacles: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    ignored_columns: list[str] = field(default_factory=list)
    _marks: dict[str, str] = field(default_factory=dict)

    @property
    def open_questions(self) -> list[Question]:
        return [question for question in self.questions.values() if question.is_open]

    def ask(
        self,
        key: str,
        text: str,
        options: Mapping[str, StrOrPromise],
        proposal: str = "",
        *,
        remember: bool = True,
    ) -> str:
        """The person's answer, else the proposal, else "", and then nothing is saved until they answer."""
        if key not in self.questions:
            answer = self.choices[key] if self.choices.get(key) in options else proposal
            labels = {value: str(label) for value, label in options.items()}
            self.questions[key] = Question(key, text, labels, answer, remember)
        return self.questions[key].answer

    def ask_text(self, key: str, text: str, proposal: str = "", hint: str = "") -> str:
        answer = " ".join("".join(filter(str.isprintable, self.choices.get(key, proposal))).split())
        self.questions[key] = Question(key, text, {}, answer, hint=hint)
        return answer

    def ask_tick(self, key: str, text: str, hint: str = "") -> bool:
        answer = TICKED if self.choices.get(key) == TICKED else UNTICKED
        self.questions[key] = Question(key, text, {}, answer, hint=hint, is_tick=True)
        return answer == TICKED

    @contextmanager
    def trying(self, where: Row | str) -> Iterator[None]:
        """A ValidationError inside leaves that row out, and is shown with its number."""
        try:
            yield
        except ValidationError as error:
            place = where if isinstance(where, str) else where.where
            self.problems.append(f"{place}: {' '.join(error.messages)}")

    def leave_out(self, rows: Sequence[Row], sentence: str) -> None:
        """Lists rows that are no mistake, but are not read. The sentence has a blank for `rows`."""
        for used in self.used:
            if numbers := [row.number for row in rows if row.used is used]:
                self.notes.append(sentence % {"rows": list_rows(used, numbers)})

    def number(self, row: Row, meaning: str) -> float | None:
        """None for an empty cell. Raises ValidationError for one that holds no number."""
        if not (text := row[meaning]):
            return None
        try:
            mark = self._decimal_mark(row, meaning, text) if values.could_be_thousands(text) else ""
            return values.parse_number(text, mark)
        except ValueError:
            raise ValidationError(_("“%(value)s” is not a number.") % {"value": text[:40]}) from None

    def day(self, row: Row, meaning: str, *, order: str) -> date | None:
        """None for an empty cell. Raises ValidationError for one that holds no date."""
        return self.moment(row[meaning], order).day if row[meaning] else None

    def moment(self, text: str, order: str) -> Moment:
        try:
            return values.parse_moment(text, order)
        except ValueError:
            message = _("“%(value)s” is not a date. Write dates as 2025-12-31.")
            raise ValidationError(message % {"value": text[:40]}) from None

    def date_order(self, *meanings: str, daily: bool = False) -> str:
        """Whether 01/02/2026 has its day first, by the file's other dates or else by asking.

        `daily` says that the days are likely to follow each other, which may show the order too.
        """
        texts = dict.fromkeys(text for row in self.rows for meaning in meanings for text in row.all(meaning))
        first, second = (_days(texts, order) for order in ("dmy", "mdy"))
        doubtful = next((text for text in first if second.get(text, first[text]) != first[text]), None)
        if first.keys() > second.keys() or first.keys() < second.keys() or first == second:
            return "mdy" if len(second) > len(first) else "dmy"
        runs = [order for order, days in (("dmy", first), ("mdy", second)) if daily and _is_a_run(days)]
        text = _("Dates such as %(value)s could have the day or the month first. Choose their order.")
        options = {"dmy": _("Day first: 31/12/2025"), "mdy": _("Month first: 12/31/2025")}
        example = (doubtful or next(iter(first)))[:20]
        return (
            self.ask("date_order", text % {"value": example}, options, runs[0] if len(runs) == 1 else "")
            or "dmy"
        )

    def _decimal_mark(self, row: Row, meaning: str, text: str) -> str:
        if row.used.table.sheet.is_workbook and "." in text:
            return "."
        if meaning not in self._marks:
            marks = {values.decimal_mark(cell) for other in self.rows for cell in other.all(meaning)} - {""}
            question = _("Is the mark in %(value)s a decimal mark, or does it part thousands?")
            options = {
                ",": _("A comma is the decimal mark: 1.200,5"),
                ".": _("A dot is the decimal mark: 1,200.5"),
            }
            self._marks[meaning] = (
                marks.pop() if len(marks) == 1 else self.ask("decimal", question % {"value": text}, options)
            )
        return self._marks[meaning]


def list_rows(used: Used, numbers: Sequence[int], most: int = 30) -> str:
    """As in "1-3, 9"."""
    runs: list[list[int]] = []
    for number in sorted(numbers):
        if runs and runs[-1][-1] == number - 1:
            runs[-1][1:] = [number]
        else:
            runs.append([number])
    listed = ", ".join("-".join(map(str, run)) for run in runs[:most]) + ("…" if len(runs) > most else "")
    return f"{listed} ({used.table.sheet.name})" if used.name_sheet else listed


def _days(texts: Mapping[str, None], order: str) -> dict[str, date]:
    days = {}
    for text in texts:
        with suppress(ValueError):
            days[text] = values.parse_moment(text, order).day
    return days


def _is_a_run(days: dict[str, date]) -> bool:
    ordered = sorted(set(days.values()))
    return len(ordered) > 1 and all((later - earlier).days == 1 for earlier, later in pairwise(ordered))
