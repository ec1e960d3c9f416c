"""What each kind of import supplies. The rest, from the upload to its undoing, is the same for all."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, tzinfo
from typing import IO, TYPE_CHECKING, Any, ClassVar

from django.db.models import QuerySet
from django_stubs_ext import StrOrPromise

from farm.imports.tables import grid
from farm.imports.tables.layout import Heading, Table, find_tables
from farm.imports.tables.meanings import EXACT, PARTLY, Column, Proposal, judge, propose
from farm.imports.tables.vocabulary import terms, words
from farm.models.people import Member

if TYPE_CHECKING:
    from farm.imports.journal import Journal
    from farm.imports.reading import Reading


@dataclass
class Step:
    """One line of the preview, and what saving it will do. A save is refused if any line has changed."""

    cells: Sequence[str]  # under the importer's `results`
    outcome: StrOrPromise  # the preview counts the lines of each
    tone: str = "good"  # or "warning", or "unknown"
    data: Any = None  # for `save`. With None there is nothing to save.
    remark: str = ""
    unseen: str = ""  # whatever else is saved, and so must not change between preview and save


class Importer:
    """To add a kind: a subclass, its line in settings.IMPORTERS, and its headings in the language packs."""

    title: ClassVar[StrOrPromise]
    intro: ClassVar[StrOrPromise]
    example: ClassVar[Sequence[Sequence[StrOrPromise]]] = ()  # a row of headings, and some under it
    results: ClassVar[Sequence[StrOrPromise]]
    home: ClassVar[str]  # the name of the URL at which what was imported is seen

    # Where a heading names several of these, as "Farmer's phone" does, it means the first.
    columns: ClassVar[Sequence[Column]]
    # Each is needed, in one of its ways: "date|year+month+day".
    needs: ClassVar[Sequence[str]]
    # A heading with a word of these meanings is about something else, as "Plot area" is.
    beside: ClassVar[tuple[str, ...]] = ("area", "address", "remark", "total", "negation")
    all_or_none: ClassVar[bool] = False  # whether one bad row stops the others
    extensions: ClassVar[Sequence[str]] = grid.EXTENSIONS
    megabytes: ClassVar[int] = grid.MAX_MEGABYTES
    most_rows: ClassVar[int] = grid.MAX_ROWS
    preview_template: ClassVar[str] = "imports/preview.html"
    done_template: ClassVar[str] = "imports/done.html"

    member: Member  # not set for a `check`, which only reads

    def __init__(self, *, region: str = "", zone: tzinfo | None = None) -> None:
        self.region, self.zone = region, zone

    def read(self, reading: "Reading") -> list[Any]:
        """The records in `reading.rows`. This uses no database, so that `check` can do the same."""
        raise NotImplementedError

    def plan(self, records: list[Any], reading: "Reading") -> list[Step]:
        """Sets the records against what is saved, changing nothing."""
        raise NotImplementedError

    def save(self, batch: list[Any], journal: "Journal") -> None:
        """Saves the `data` of a few hundred steps in one transaction. What is journalled can be undone."""
        raise NotImplementedError

    def illustrate(self, steps: list[Step]) -> Any:
        """JSON for a `preview_template` of its own."""
        return None

    def removable(self, rows: QuerySet[Any]) -> QuerySet[Any]:
        """Of rows that the import made, those that undoing it may delete. Protected rows never are."""
        return rows

    def undone(self, rows: QuerySet[Any], *, made: bool, since: datetime) -> None:
        """Called with the rows that undoing had to keep, and with those that it put back as they were."""

    def tables(self, file: IO[bytes], name: str, most_cells: int) -> list[Table]:
        sheets = grid.read_sheets(file, name, most_cells)
        return [table for sheet in sheets for table in find_tables(sheet, lambda row: judge(self, row))]

    def propose(self, table: Table, chosen: dict[int, str]) -> Proposal:
        return propose(self, table, chosen)

    def meanings(self, heading: Heading) -> list[tuple[str, int]]:
        """What the heading may mean, and how surely."""
        if not heading.parts:
            return []
        whole, last = self._means(" ".join(heading.parts)), self._means(heading.parts[-1])
        # Under "Plot", the heading "Name" is the plot's, but "Phone number" is still a phone's.
        speaks_for_itself = last and last[0][1] == EXACT and len(words(heading.parts[-1])) > 1
        found = last if speaks_for_itself else whole or last
        if not found and heading.over and all(t.meaning for t in terms(heading.parts[-1], ("code",))):
            return self._means(f"{heading.over} {heading.parts[-1]}")
        return found

    def belong_together(self, column: Column, these: list[Heading]) -> bool:
        """Whether several columns with one meaning are all to be read, as "Plot 1" and "Plot 2" are."""
        spelt = {tuple(word for word in words(str(heading)) if not word.isdigit()) for heading in these}
        return column.several and len(spelt) == 1

    def _means(self, text: str) -> list[tuple[str, int]]:
        keys = tuple(column.key for column in self.columns)
        beside = tuple(meaning for meaning in self.beside if meaning not in keys)
        found = terms(text, (*keys, *beside, "code", "filler"))
        said = {term.meaning for term in found}
        if said.intersection(beside):
            return []
        is_exact = all(term.meaning or term.text.isdigit() for term in found)
        fitting = (c.key for c in self.columns if c.key in said and not said.intersection(c.unless))
        return [(key, EXACT if is_exact else PARTLY) for key in fitting][:1]
