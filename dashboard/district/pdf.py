"""The 7-day report as a document to sign and send."""

import io
from collections.abc import Iterator

from django.utils.translation import get_language
from reportlab.lib.enums import TA_CENTER, TA_RIGHT
from reportlab.lib.pagesizes import A4, landscape
from reportlab.lib.styles import ParagraphStyle
from reportlab.platypus import CondPageBreak, Flowable, SimpleDocTemplate, Spacer

from dashboard.district.report import Report
from dashboard.reports.drawings import BOLD, FONT, INK
from dashboard.reports.pdf import BODY, HEADING, MARGIN, NOTE, grid, say

PAGE = landscape(A4)
WIDTH = PAGE[0] - 2 * MARGIN - 12
OFFICE = ParagraphStyle("office", BODY, fontName=BOLD)
TITLE = ParagraphStyle("title", OFFICE, fontSize=14, leading=20, alignment=TA_CENTER, textColor=INK)
PERIOD = ParagraphStyle("period", BODY, alignment=TA_CENTER)
SIGNATURE = ParagraphStyle("signature", OFFICE, alignment=TA_RIGHT, spaceBefore=30)


def pdf(report: Report) -> bytes:
    file = io.BytesIO()
    SimpleDocTemplate(
        file,
        pagesize=PAGE,
        title=f"{report.title}: {report.place}. {report.period}",
        author=report.cooperative.name,
        lang=get_language(),
        initialFontName=FONT,
        leftMargin=MARGIN,
        rightMargin=MARGIN,
        topMargin=MARGIN,
        bottomMargin=MARGIN,
    ).build(list(_story(report)))
    return file.getvalue()


def _story(report: Report) -> Iterator[Flowable]:
    for line in filter(None, (report.bulletin.office, report.place, report.number)):
        yield say(line, OFFICE)
    yield say(report.title.upper(), TITLE)
    yield say(report.period, PERIOD)
    for table in report.tables:
        yield CondPageBreak(110)
        yield say(table.title, HEADING)
        yield grid(table.headings, table.rows, table.widths, WIDTH if len(table.widths) > 5 else WIDTH / 2)
        yield Spacer(0, 4)
        yield say(table.note, NOTE)
    for title, text in report.advice:
        yield CondPageBreak(60)
        yield say(title, HEADING)
        # Left empty, it is room for a pen.
        yield from map(say, text.splitlines()) if text else [Spacer(0, 30)]
    yield say(report.bulletin.officer, SIGNATURE)
