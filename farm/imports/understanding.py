"""From a file's tables and a person's choices to the rows that an importer reads."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from django.utils.translation import gettext as _

from farm.imports.importer import Importer
from farm.imports.reading import Reading, Row, Used, list_rows
from farm.imports.tables.layout import Table, is_datum
from farm.imports.tables.meanings import ASK, UNUSED, is_laid_out_like, lacking

MOST_TABLES = 200
_READ, _LEAVE = "read", "leave"


@dataclass
class Understanding:
    reading: Reading
    records: list[Any] = field(default_factory=list)
    # One table of each shape that is read, for its columns' pickers.
    shown: dict[str, Used] = field(default_factory=dict)
    is_read: bool = False


def column_key(table: Table, at: int) -> str:
    return f"column-{table.shape}-{at + 1}"


def column_name(table: Table, at: int) -> str:
    """Its heading, or its letter."""
    letters = (chr(ord("A") + at // 26 - 1) if at >= 26 else "") + chr(ord("A") + at % 26)
    return str(table.headings[at]) or _("Column %(letter)s") % {"letter": letters}


def understand(importer: Importer, tables: list[Table], choices: Mapping[str, str]) -> Understanding:
    reading = Reading(choices)
    found = Understanding(reading)
    filled = [table for table in tables if table.rows]
    if not filled or len(filled) > MOST_TABLES:
        too_many = _("The file has more than %(limit)d tables. Split it.") % {"limit": MOST_TABLES}
        reading.obstacles.append(too_many if filled else _("The file has no rows under its headings."))
        return found
    for table in tables:
        if not table.rows and table.asides and table.sheet.name:
            reading.notes.append(_("The sheet “%(sheet)s” is not read.") % {"sheet": table.sheet.name})
    _choose_tables(importer, filled, found)
    for used in found.shown.values():
        _check_columns(importer, used, reading)
    if not reading.used and not reading.open_questions:
        reading.obstacles.append(_("Choose a sheet to read."))
    if sum(len(used.table.rows) for used in reading.used) > importer.most_rows:
        reading.obstacles.append(
            _("The list has more than %(limit)d rows. Split it.") % {"limit": importer.most_rows}
        )
    if reading.used and not reading.obstacles:
        for used in reading.used:
            _take_rows(used, reading)
        found.records, found.is_read = importer.read(reading), True
    return found


def _chosen(importer: Importer, table: Table, choices: Mapping[str, str]) -> dict[int, str]:
    """By the picker's key, or for a command line, by the column's heading or letter."""
    allowed = {UNUSED, *(column.key for column in importer.columns)}
    keys = ((column_key(table, at), column_name(table, at)) for at in range(len(table.headings)))
    answers = (choices.get(key, choices.get(name, ASK)) for key, name in keys)
    return {at: answer for at, answer in enumerate(answers) if answer in allowed}


def _choose_tables(importer: Importer, tables: list[Table], found: Understanding) -> None:
    reading = found.reading
    several_sheets = len({id(table.sheet) for table in tables}) > 1
    proposals = [importer.propose(table, _chosen(importer, table, reading.choices)) for table in tables]
    missing = [len(lacking(importer, {*meanings, *doubts})) for meanings, doubts in proposals]
    visible = [count for table, count in zip(tables, missing, strict=True) if not table.sheet.hidden]
    whole = (
        Used(t, p[0])
        for t, p, lacks in zip(tables, proposals, missing, strict=True)
        if t.is_headed and not lacks
    )
    model = next(whole, None)  # for a sheet without headings: the one before it, or else the first
    for number, (table, (meanings, doubts), lacks) in enumerate(
        zip(tables, proposals, missing, strict=True), 1
    ):
        name = table.sheet.name
        borrows = model is not None and is_laid_out_like(table, model.table, model.meanings)
        is_best = not lacks or (not reading.used and lacks == min(visible, default=lacks))
        if table.sheet.hidden and visible:
            proposal = _LEAVE
        elif is_best or borrows:
            proposal = _READ
        else:
            is_like = lacks < len(importer.needs) and any(is_datum(cell) for cell in table.rows[0][1])
            proposal = "" if is_like or not several_sheets else _LEAVE
        if several_sheets or proposal != _READ:
            text = (
                _("Sheet “%(sheet)s”")
                if proposal
                else _("The sheet “%(sheet)s” lacks a column that is needed. Should it be read?")
            )
            options = {_READ: _("Read it"), _LEAVE: _("Leave it out")}
            proposal = reading.ask(
                f"sheet-{number}", text % {"sheet": name}, options, proposal, remember=False
            )
        if proposal == _LEAVE:
            reading.notes.append(_("The sheet “%(sheet)s” is not read.") % {"sheet": name})
        elif proposal and borrows and model:
            reading.used.append(Used(table, model.meanings[: len(table.headings)], several_sheets))
            sentence = _("The sheet “%(sheet)s” has no headings, and is read like “%(other)s”.")
            reading.notes.append(sentence % {"sheet": name, "other": model.table.sheet.name})
        elif proposal:
            if table.shape in found.shown:
                meanings, doubts = found.shown[table.shape].meanings, {}
            model = Used(table, meanings, several_sheets)
            reading.used.append(model)
            found.shown.setdefault(table.shape, model)
            reading.obstacles += [_doubt(importer, table, key, places) for key, places in doubts.items()]


def _doubt(importer: Importer, table: Table, key: str, places: list[int]) -> str:
    label = next(column.label for column in importer.columns if column.key == key)
    names = ", ".join(f"“{column_name(table, at)}”" for at in places[:10])
    if len(places) == 1:
        sentence = _("The column %(columns)s may hold: %(meaning)s. Say whether it does.")
    else:
        sentence = _("The columns %(columns)s could mean the same: %(meaning)s. Choose one.")
    return sentence % {"columns": names, "meaning": label}


def _check_columns(importer: Importer, used: Used, reading: Reading) -> None:
    table, labels = used.table, {column.key: str(column.label) for column in importer.columns}
    for column in importer.columns:
        if len(places := used.places.get(column.key, [])) > 1 and not column.several:
            reading.obstacles.append(_doubt(importer, table, column.key, places))
    if ASK not in used.meanings and (missing := lacking(importer, used.meanings)):
        sentence = _("The file has no column for: %(columns)s. Say which column holds it.")
        if not table.is_headed:
            sentence = _("The headings are missing. Say which column holds: %(columns)s.")
        reading.obstacles.append(sentence % {"columns": ", ".join(labels[key].lower() for key in missing)})
    unused = (at for at in used.places.get(UNUSED, []) if table.headings[at].parts or table.sample(at))
    names = (column_name(table, at) for at in unused if at < table.width or table.sheet.is_workbook)
    reading.ignored_columns = list(dict.fromkeys([*reading.ignored_columns, *names]))


def _take_rows(used: Used, reading: Reading) -> None:
    table, read = used.table, [at for at, meaning in enumerate(used.meanings) if meaning]
    # In a CSV file, a cell beyond the headings most often comes of a comma that shifted the others.
    beyond = sum(len(cells) > table.width for _number, cells in table.rows)
    is_strict = table.is_headed and not table.sheet.is_workbook and max(read, default=0) < table.width
    skipped = list(table.asides)
    for number, cells in table.rows:
        if beyond and is_strict and len(cells) > table.width:
            cause = _("There are more cells than headings. Put quotes around a cell that has commas.")
            reading.problems.append(f"{used.where(number)}: {cause}")
        elif any(cells[at].strip("-–") for at in read if at < len(cells)):
            reading.rows.append(Row(used, number, cells))
        else:
            skipped.append(number)
    if skipped:
        sentence = _("Rows that hold titles, totals or remarks, and are not read: %(rows)s.")
        reading.notes.append(sentence % {"rows": list_rows(used, skipped)})
