"""Tables as people keep them: CSV with any common separator, or an Excel workbook."""

import csv
import io
import re
import unicodedata
import warnings
import zipfile
import zlib
from collections.abc import Iterable
from datetime import datetime, time
from itertools import islice
from pathlib import PurePosixPath
from typing import IO, Any

from django.utils.translation import gettext as _

from farm.imports.untrusted import read_untrusted

MAX_MEGABYTES = 10
MAX_UNZIPPED_MEGABYTES = 100
MAX_ROWS = 50_000
MAX_COLUMNS = 200


class UnreadableTable(ValueError):
    """The message names the cause, for the person who brought the file."""


def read_sheets(file: IO[bytes], name: str) -> list[list[list[str]]]:
    """The rows of each visible sheet (a CSV file has one), as trimmed text, with dates in ISO form.

    Empty rows are kept, so that a row's place in its list gives the number that its owner sees.
    """
    data = file.read(MAX_MEGABYTES * 2**20 + 1)
    if len(data) > MAX_MEGABYTES * 2**20:
        raise UnreadableTable(_("The file is larger than %(limit)d MB.") % {"limit": MAX_MEGABYTES})
    extension = PurePosixPath(name).suffix.lower()
    if extension in (".xls", ".ods", ".numbers"):
        raise UnreadableTable(_("This kind of workbook cannot be read. Save it as .xlsx or as CSV UTF-8."))
    return read_untrusted(_sheets, data, extension, refusal=UnreadableTable)


def _sheets(data: bytes, extension: str) -> list[list[list[str]]]:
    return _workbook(data) if extension in (".xlsx", ".xlsm") else [_csv(data)]


def heading_key(heading: str) -> str:
    """A heading without case, accents, spaces or signs: "Mã thửa" and "MA_THUA" both give "mathua"."""
    return re.sub("[^a-z0-9]", "", unicodedata.normalize("NFKD", heading.lower().replace("đ", "d")))


def safe_cell(value: Any) -> Any:
    """Marks text that a spreadsheet would run as a formula. Numbers and dates pass unchanged."""
    if not isinstance(value, str):
        return value
    return f"'{value}" if re.match(r"[\t\r]|\s*[=+\-@]", value) else value


def csv_bytes(rows: Iterable[Iterable[Any]]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows(map(safe_cell, row) for row in rows)
    return text.getvalue().encode("utf-8-sig")  # Excel shows accents only after a byte order mark.


def _csv(data: bytes) -> list[list[str]]:
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise UnreadableTable(_("The file is not UTF-8 text. Save it as CSV UTF-8 or as .xlsx.")) from None
    # Decimal commas and titles mislead csv.Sniffer. The separator is the one that splits most lines.
    lines = re.sub('"[^"]*"', "", text[:20_000]).splitlines()
    separator = max("\t;|,", key=lambda sign: sum(sign in line for line in lines))
    try:
        return _rows(csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True))
    except csv.Error:
        raise UnreadableTable(_("The file is not valid CSV. Look for a quotation mark left open.")) from None


def _workbook(data: bytes) -> list[list[list[str]]]:
    import openpyxl  # Large, and needed only while a file is read.

    try:
        members = zipfile.ZipFile(io.BytesIO(data)).infolist()
        if sum(member.file_size for member in members) > MAX_UNZIPPED_MEGABYTES * 2**20:
            raise UnreadableTable(
                _("Unzipped, the file is larger than %(limit)d MB.") % {"limit": MAX_UNZIPPED_MEGABYTES}
            )
        with warnings.catch_warnings(action="ignore"):
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
            for sheet in sheets:
                sheet.reset_dimensions()  # Some programs record a sheet as smaller than it is.
            return [_rows(sheet.iter_rows(values_only=True)) for sheet in sheets]
    except UnreadableTable:
        raise
    except (
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        LookupError,
        OSError,
        SyntaxError,
        TypeError,
        ValueError,
    ):
        raise UnreadableTable(_("The workbook is damaged or has a password.")) from None


def _rows(source: Iterable[Iterable[Any]]) -> list[list[str]]:
    rows: list[list[str]] = []
    for number, cells in enumerate(source, start=1):
        row = [_text(cell) for cell in islice(cells, MAX_COLUMNS)]
        # Excel keeps formatted but empty rows, down to the millionth.
        if number <= MAX_ROWS:
            rows.append(row)
        elif any(row):
            raise UnreadableTable(_("The file has more than %(limit)d rows.") % {"limit": MAX_ROWS})
        elif number > 2 * MAX_ROWS:
            break
    return rows


def _text(cell: Any) -> str:
    if cell is None:
        return ""
    if isinstance(cell, datetime) and cell.time() == time.min:
        cell = cell.date()
    if isinstance(cell, float) and cell.is_integer():
        cell = int(cell)
    return unicodedata.normalize("NFC", str(cell)).strip()
