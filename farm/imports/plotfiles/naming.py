"""Which of a file's columns names its plots."""

from farm.imports.tables.layout import Table
from farm.imports.tables.vocabulary import terms

MAX_NAME_LENGTH = 60
_OTHER_THINGS = ("name", "area", "address", "remark", "date", "field", "hamlet", "map_sheet", "outline")
# In order of preference.
_NAMING = (("plot_name",), ("plot",), ("code", "plot"), ("label",))


def naming_columns(table: Table, rows: list[list[str]], free: list[int]) -> tuple[int | None, int | None]:
    """The column of names, and that of map sheets if the names need it. `rows` are those of the plots."""

    def tell_apart(*columns: int) -> bool:
        names = [tuple(row[at].casefold() if at < len(row) else "" for at in columns) for row in rows]
        return all(map(all, names)) and len(set(names)) == len(rows)

    def meaning(*wanted: str, exactly: bool = True) -> list[int]:
        return [at for at in free if _means(str(table.headings[at]), wanted, exactly)]

    named = [at for wanted in _NAMING for at in meaning(*wanted)] + meaning("plot", exactly=False)
    parcels = [at for at in named if at in meaning("plot", "code", exactly=False)]
    sheets = meaning("map_sheet", exactly=False)
    numbers = meaning("row_number")
    named = [at for at in named if at not in numbers]
    if (alone := next(filter(tell_apart, named), None)) is not None:
        return alone, None
    if pair := next(((at, sheet) for at in parcels for sheet in sheets if tell_apart(at, sheet)), None):
        return pair
    if (
        named
    ):  # A column that is plainly meant for names is kept even with a gap or a repeat, which is reported.
        return named[0], None
    cells = {at: [row[at] if at < len(row) else "" for row in rows] for at in free}
    words = [
        at for at in free if all(any(map(str.isalpha, c)) and len(c) <= MAX_NAME_LENGTH for c in cells[at])
    ]
    return next(filter(tell_apart, [*numbers, *words]), None), None


def _means(heading: str, wanted: tuple[str, ...], exactly: bool) -> bool:
    others = tuple(meaning for meaning in _OTHER_THINGS if meaning not in wanted)
    said = {term.meaning for term in terms(heading, (*wanted, *others, "code", "filler"))} - {"filler"}
    rest = said.difference(wanted)
    return bool(said.intersection(wanted)) and not (rest if exactly else rest.intersection(others))
