"""The 7-day report on one sheet, with figures that the district can add up."""

import io
from typing import Any

from django.utils.translation import gettext as _
from openpyxl import Workbook
from openpyxl.styles import Alignment, Border, Font, PatternFill, Side
from openpyxl.utils import get_column_letter

from dashboard.district.report import Report
from dashboard.reports.wording import UNKNOWN
from dashboard.reports.workbook import as_cell

COLUMNS, FIRST_WIDTH, WIDTH = 13, 26, 13
LINE_POINTS = 15
_THIN = Side("thin", color="999999")
BOX = Border(_THIN, _THIN, _THIN, _THIN)


def xlsx(report: Report) -> bytes:
    book = Workbook()
    sheet = book.worksheets[0]
    sheet.title = _("7-day report")
    for column in range(1, COLUMNS + 1):
        sheet.column_dimensions[get_column_letter(column)].width = WIDTH if column > 1 else FIRST_WIDTH
    sheet.page_setup.orientation, sheet.page_setup.paperSize = "landscape", sheet.PAPERSIZE_A4
    sheet.sheet_properties.pageSetUpPr.fitToPage, sheet.page_setup.fitToHeight = True, 0  # type: ignore[union-attr]

    def say(text: str, align: Any = "left", **font: Any) -> None:
        cell = as_cell(sheet, text)
        cell.font, cell.alignment = Font(**font), Alignment(align, "top", wrap_text=True)
        sheet.append([cell])
        sheet.merge_cells(start_row=cell.row, start_column=1, end_row=cell.row, end_column=COLUMNS)
        # A merged cell does not grow by itself.
        lines = sum(len(line) // (COLUMNS * WIDTH) + 1 for line in text.split("\n"))
        sheet.row_dimensions[cell.row].height = min(LINE_POINTS * lines + 4, 409)

    for line in filter(None, (report.bulletin.office, report.place, report.number)):
        say(line, bold=True)
    say(report.title.upper(), "center", bold=True, size=14)
    say(report.period, "center", italic=True)
    for table in report.tables:
        say("")
        say(table.title, bold=True)
        for row in (table.headings, *table.rows):
            cells = [as_cell(sheet, UNKNOWN if value is None else value) for value in row]
            for cell, value in zip(cells, row, strict=True):
                side = "left" if isinstance(value, str) else "right"
                cell.border, cell.alignment = BOX, Alignment(side, "top", wrap_text=True)
                if row is table.headings:
                    cell.font, cell.fill = Font(bold=True), PatternFill("solid", "E9EFE6")
            sheet.append(cells)
        say(table.note, italic=True, size=9)
    for title, text in report.advice:
        say("")
        say(title, bold=True)
        say(text)
    say(report.bulletin.officer, "right", bold=True)
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()
