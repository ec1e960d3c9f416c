"""A CSV file or a workbook as sheets of text."""

import csv
import io
import json
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime, time, timedelta
from itertools import islice
from pathlib import PurePosixPath
from typing import IO, Any

from django.utils.translation import gettext as _

from farm.imports.tables.vocabulary import is_heading
from farm.imports.untrusted import read_untrusted

MAX_MEGABYTES = 10
MAX_ROWS = 120_000  # a year of readings every five minutes
MAX_COLUMNS = 400
MAX_CELLS = 2_000_000
WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
EXTENSIONS = (".csv", ".tsv", ".txt", *WORKBOOKS)

# Old exports pad cells with control characters, and PostgreSQL refuses a NUL.
_UNSEEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\u200b\ufeff\ufffe\uffff]")


class UnreadableFile(ValueError):
    """Nothing can be taken from the file. The message names the cause, for the person who brought it."""


class TooLarge(UnreadableFile):
    """The file holds more than the caller asked for."""


@dataclass
class Sheet:
    """Empty rows are kept, so that a row's place gives the number that its owner sees.

    A cell that is merged downwards is repeated in each row. One merged sideways is not, but is in `spans`.
    """

    name: str
    rows: list[list[str]]
    spans: set[tuple[int, int]] = field(default_factory=set)  # (row, column): part of the cell to its left
    hidden: bool = False
    is_workbook: bool = False


def read_bytes(file: IO[bytes], megabytes: int) -> bytes:
    data = file.read(megabytes * 2**20 + 1)
    if len(data) > megabytes * 2**20:
        raise UnreadableFile(_("The file is larger than %(limit)d MB.") % {"limit": megabytes})
    if not data:
        raise UnreadableFile(_("The file is empty."))
    return data


def read_sheets(file: IO[bytes], name: str, most_cells: int = MAX_CELLS) -> list[Sheet]:
    data = read_bytes(file, MAX_MEGABYTES)
    return read_untrusted(parse_sheets, data, name, most_cells, refusal=UnreadableFile)


def parse_sheets(data: bytes, name: str, most_cells: int = MAX_CELLS) -> list[Sheet]:
    """Only for the process that reads untrusted files."""
    extension = PurePosixPath(name).suffix.lower()
    if extension == ".numbers":
        raise UnreadableFile(_("This kind of workbook cannot be read. Save it as .xlsx or as CSV UTF-8."))
    sheets, cells = [], 0
    for sheet in _workbook(data) if extension in WORKBOOKS else [_csv(data)]:
        cells += sum(map(len, sheet.rows)) + len(sheet.rows) + len(sheet.spans)
        if cells > most_cells:
            raise TooLarge(_("The file has more than %(limit)d cells. Split it.") % {"limit": most_cells})
        sheets.append(sheet)
    return sheets


def _csv(data: bytes) -> Sheet:
    try:
        text = data.decode(json.detect_encoding(data))  # UTF-8, or the UTF-16 of Excel's "Unicode Text"
    except UnicodeDecodeError:
        raise UnreadableFile(_("The file is not UTF-8 text. Save it as CSV UTF-8 or as .xlsx.")) from None
    text = re.sub(r'\A"?sep=.{1,2}\r?\n', "", text)  # Excel obeys this line, and does not count it
    csv.field_size_limit(MAX_MEGABYTES * 2**20)  # a walked outline is one long cell
    separator = max(",;\t|", key=lambda sign: _fit(text[:200_000], sign))
    rows = _rows(_split(text, separator))
    last = next((row[-1] for row in reversed(rows) if row), "")
    if text.count('"') % 2 and "\n" in last:
        raise UnreadableFile(_("The file is not valid CSV. Look for a quotation mark left open."))
    return Sheet("", rows)


def _split(text: str, separator: str) -> Iterable[list[str]]:
    return csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)


def _fit(text: str, separator: str) -> tuple[int, bool, int]:
    """Commas in titles and cells mislead csv.Sniffer. The right separator parts headings, and evenly."""
    rows = [row for row in islice(_split(text, separator), 200) if len(row) > 1]
    known = max((sum(map(is_heading, row[:MAX_COLUMNS])) for row in rows[:60]), default=0)
    widths = Counter(map(len, rows))
    usual = max(widths, key=lambda width: widths[width] * width, default=0)
    is_headed = any(len(row) == usual and not any(cell[:1].isdigit() for cell in row) for row in rows)
    return known if known > 1 else 0, is_headed and widths[usual] > 1, widths[usual] * usual


def _workbook(data: bytes) -> Iterable[Sheet]:
    import python_calamine as calamine

    try:
        book = calamine.load_workbook(io.BytesIO(data))
        for about in book.sheets_metadata:
            if about.typ != calamine.SheetTypeEnum.WorkSheet:
                continue
            is_ods = b"opendocument" in data[:100]  # whose merged cells the library cannot give
            source = book.get_sheet_by_name(about.name, load_merged_cells=not is_ods)
            rows = _rows(source.to_python(skip_empty_area=False, preserve_errors=True))
            hidden = about.visible != calamine.SheetVisibleEnum.Visible
            sheet = Sheet(_text(about.name), rows, hidden=hidden, is_workbook=True)
            for first, last in [] if is_ods else source.merged_cell_ranges:
                _merge(sheet, *first, *last)
            yield sheet
    except calamine.CalamineError as error:
        if "limit" in str(error):  # a stray cell in a far corner spans billions
            raise MemoryError from None
        raise UnreadableFile(_("The workbook is damaged or has a password.")) from None


def _merge(sheet: Sheet, top: int, left: int, bottom: int, right: int) -> None:
    if top >= len(sheet.rows) or left >= len(sheet.rows[top]):
        return
    for at in range(top, min(bottom + 1, len(sheet.rows))):
        row = sheet.rows[at]
        row += [""] * (left + 1 - len(row))
        row[left] = sheet.rows[top][left]
        sheet.spans.update((at, column) for column in range(left + 1, min(right + 1, MAX_COLUMNS)))


def _rows(source: Iterable[Iterable[Any]]) -> list[list[str]]:
    rows: list[list[str]] = []
    for number, cells in enumerate(source, start=1):
        row = [_text(cell) if cell != "" else "" for cell in cells]
        while row and not row[-1]:
            row.pop()
        if len(row) > MAX_COLUMNS:
            raise UnreadableFile(_("The file has more than %(limit)d columns.") % {"limit": MAX_COLUMNS})
        if number <= MAX_ROWS:
            rows.append(row)
        elif row:
            raise UnreadableFile(_("The file has more than %(limit)d rows.") % {"limit": MAX_ROWS})
    return rows


def _text(cell: Any) -> str:
    if isinstance(cell, float):
        return f"{cell:.15g}"  # as the spreadsheet shows it: 12 and not 12.0
    if isinstance(cell, datetime):
        cell = (cell + timedelta(milliseconds=500)).replace(microsecond=0)
        cell = cell.date() if cell.time() == time.min else cell
    elif isinstance(cell, timedelta):
        cell = "{}:{:02}".format(*divmod(round(cell.total_seconds() / 60), 60))
    text = str(getattr(cell, "value", cell))  # an error, such as #N/A, has a value
    return unicodedata.normalize("NFC", _UNSEEN.sub("", text)).strip()
