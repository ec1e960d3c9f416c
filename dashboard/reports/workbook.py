"""The report as an Excel workbook, a sheet for each table."""

import io
import re
from datetime import date, datetime
from typing import Any

from openpyxl import Workbook
from openpyxl.cell import Cell, WriteOnlyCell
from openpyxl.styles import Font
from openpyxl.utils import get_column_letter

from alerts.overview.figures import Figures
from dashboard.reports.tables import TABLES
from farm.imports.spreadsheets import safe_cell

WIDEST = 45
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
BOLD = Font(bold=True)


def xlsx(figures: Figures) -> bytes:
    book = Workbook(write_only=True)
    for table in TABLES.values():
        headings, *rows = table.rows(figures)
        sheet = book.create_sheet(str(table.title))
        sheet.freeze_panes = "A2"
        for number, column in enumerate(zip(headings, *rows, strict=True), 1):
            width = max(len(str(value)) for value in column) + 2
            sheet.column_dimensions[get_column_letter(number)].width = min(width, WIDEST)
        top = [as_cell(sheet, heading) for heading in headings]
        for cell in top:
            cell.font = BOLD
        sheet.append(top)
        for row in rows:
            sheet.append([as_cell(sheet, value) if isinstance(value, str | date) else value for value in row])
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


def as_cell(sheet: Any, value: Any) -> Cell:
    cell = WriteOnlyCell(sheet, _NOT_IN_XML.sub(" ", value) if isinstance(value, str) else value)
    if isinstance(value, str):
        # openpyxl takes "=..." for a formula. A workbook keeps the guarding quote out of sight, as a style.
        cell.data_type = "s"
        if safe_cell(cell.value) != cell.value:
            cell.quotePrefix = True
    elif isinstance(value, date):
        cell.number_format = "dd/mm/yyyy hh:mm" if isinstance(value, datetime) else "dd/mm/yyyy"
    return cell
