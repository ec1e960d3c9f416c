"""The report as an A4 document."""

import io
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import Any
from xml.sax.saxutils import escape

from django.utils import timezone
from django.utils.formats import date_format
from django.utils.translation import get_language
from django.utils.translation import gettext as _
from reportlab.lib.colors import HexColor, white
from reportlab.lib.enums import TA_RIGHT
from reportlab.lib.pagesizes import A4
from reportlab.lib.styles import ParagraphStyle
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import (
    CondPageBreak,
    Flowable,
    KeepInFrame,
    KeepTogether,
    PageBreak,
    Paragraph,
    SimpleDocTemplate,
    Spacer,
    Table,
)

from alerts.overview.figures import Figures
from dashboard.reports import drawings, wording
from dashboard.reports.drawings import BOLD, FONT, GREY, INK, RULE
from dashboard.reports.tables import TABLES
from farm.models.site import Site

MARGIN = 36
WIDTH = int(A4[0]) - 2 * MARGIN - 12  # the frame pads each side by 6
MOST_ROWS = 150
BRAND = HexColor("#17653f")

BODY = ParagraphStyle("body", fontName=FONT, fontSize=9, leading=13, textColor=INK, bulletFontName=FONT)
NOTE = ParagraphStyle("note", BODY, fontSize=7.5, leading=10.5, textColor=GREY)
CELL = ParagraphStyle("cell", BODY, fontSize=7.5, leading=10)
NUMBER = ParagraphStyle("number", CELL, alignment=TA_RIGHT)
TITLE = ParagraphStyle("title", BODY, fontName=BOLD, fontSize=18, leading=24, textColor=BRAND)
FIGURE = ParagraphStyle("figure", TITLE, fontSize=19, leading=25)
HEADING = ParagraphStyle("heading", TITLE, fontSize=11.5, leading=15, spaceBefore=12, spaceAfter=5)
TABLE: list[Any] = [("FONTNAME", (0, 0), (-1, -1), FONT), ("VALIGN", (0, 0), (-1, -1), "TOP")]


def say(text: object, style: ParagraphStyle = BODY) -> Paragraph:
    # A paragraph reads markup, and places no combining accents.
    return Paragraph(escape(unicodedata.normalize("NFC", str(text))), style)


def pdf(figures: Figures) -> bytes:
    title = f"{figures.cooperative.name}, {wording.period(figures)}"
    made = _("Made by PaddyWatch on %(time)s.") % {
        "time": date_format(timezone.localtime(), "DATETIME_FORMAT")
    }

    def footer(canvas: Canvas, document: Any) -> None:
        canvas.setFont(FONT, 7)
        canvas.setFillColor(GREY)
        canvas.drawString(MARGIN + 6, 22, made)
        canvas.drawRightString(A4[0] - MARGIN - 6, 22, str(document.page))

    file = io.BytesIO()
    margins: dict[str, Any] = dict.fromkeys(
        ("leftMargin", "rightMargin", "topMargin", "bottomMargin"), MARGIN
    )
    document = SimpleDocTemplate(
        file,
        pagesize=A4,
        title=title,
        author="PaddyWatch",
        lang=get_language(),
        initialFontName=FONT,
        **margins,
    )
    document.build(list(_story(figures)), onFirstPage=footer, onLaterPages=footer)
    return file.getvalue()


def _story(figures: Figures) -> Iterator[Flowable]:
    yield KeepInFrame(WIDTH, A4[1] - 2 * MARGIN - 12, list(_summary(figures)), mode="shrink")
    yield PageBreak()
    yield KeepTogether(list(_charts(figures)))
    yield from _table(figures, "outbreaks", [4, 5, 4.6, 5.2, 6.6, 5.4, 5.4, 5.4, 3.6, 3.6, 3.4])
    yield from _table(figures, "texts", [3, 3, 1, 1])
    yield from _table(figures, "nodes", [3, 2], WIDTH / 2)


def _summary(figures: Figures) -> Iterator[Flowable]:
    """The first page, which stands alone."""
    names = [
        say(figures.cooperative.name, ParagraphStyle("name", TITLE, textColor=white)),
        say(
            _("Crop health report, %(period)s") % {"period": wording.period(figures)},
            ParagraphStyle("period", BODY, fontSize=10, textColor=white),
        ),
    ]
    band: list[Any] = [
        *TABLE,
        ("BACKGROUND", (0, 0), (-1, -1), HexColor("#0e3a27")),
        ("LINEBELOW", (0, 0), (-1, -1), 3, HexColor("#f4cf5d")),
        *((f"{side}PADDING", (0, 0), (-1, -1), 12) for side in ("TOP", "BOTTOM", "LEFT")),
    ]
    yield Table([[names]], colWidths=WIDTH, style=band, hAlign="LEFT")
    yield Spacer(0, 4)
    if Site.current().is_demo:
        yield say(_("This report comes from a demo. Its farm is invented."), NOTE)
    yield Spacer(0, 10)
    yield _headlines(figures)
    if figures.plots:
        yield say(_("The worst that each plot showed"), HEADING)
        yield drawings.plot_map(figures, WIDTH, 290)
    yield from _table(figures, "conditions", [3, 2, 2, 2, 2, 2])
    yield Spacer(0, 4)
    yield say(
        _(
            "A plot with an outbreak counts with its whole area. False alarms are left out. "
            "An outbreak is only suspected until a person confirms it."
        ),
        NOTE,
    )


def _headlines(figures: Figures) -> Table:
    cells = [
        [say(line.label, CELL), say(line.value, FIGURE), say(line.note, NOTE)]
        for line in wording.headlines(figures)
    ]
    style: list[Any] = [
        *TABLE,
        ("BACKGROUND", (0, 0), (-1, -1), HexColor("#f6f6f0")),
        ("GRID", (0, 0), (-1, -1), 3, white),
        ("TOPPADDING", (0, 0), (-1, -1), 6),
        ("BOTTOMPADDING", (0, 0), (-1, -1), 6),
    ]
    return Table([cells[:4], cells[4:]], colWidths=WIDTH / 4, style=style, hAlign="LEFT")


def _charts(figures: Figures) -> Iterator[Flowable]:
    yield say(_("Share of usable photos that show each problem"), HEADING)
    if not figures.photos.usable:
        yield say(_("There is no usable photo in this period, so nothing is known of the crop's health."))
        return
    days, points = drawings.buckets(figures)
    charts = list(drawings.charts(points, WIDTH / 2 - 12, 118))
    if not charts:
        yield say(
            _("No problem was named in this period. Usable photos: %(usable)s.") % figures.photos._asdict()
        )
        return
    rows = list(zip_longest(charts[::2], charts[1::2], fillvalue=""))
    yield Table(rows, colWidths=WIDTH / 2, style=TABLE)
    notes = [
        _("The green bars are the usable photos behind each point."),
        _("A gap means no usable photos, not a healthy crop."),
    ]
    if days > 1:
        notes.append(_("Each point covers %(days)s days.") % {"days": days})
    yield say(" ".join(notes), NOTE)


def _table(figures: Figures, name: str, weights: Sequence[float], width: float = WIDTH) -> Iterator[Flowable]:
    headings, *rows = TABLES[name].rows(figures)
    yield CondPageBreak(90)
    yield say(TABLES[name].title, HEADING)
    if not rows:
        yield say(_("None in this period."), NOTE)
        return
    yield grid(headings, rows[:MOST_ROWS], weights, width)
    if len(rows) > MOST_ROWS:
        counts = {"shown": MOST_ROWS, "all": len(rows)}
        yield say(
            _("These are the first %(shown)s of %(all)s rows. The spreadsheet has them all.") % counts, NOTE
        )


def grid(
    headings: Sequence[Any], rows: Sequence[Sequence[Any]], weights: Sequence[float], width: float
) -> Table:
    columns = zip(headings, *rows, strict=True)
    styles = [
        NUMBER if any(isinstance(value, int | float) for value in column) else CELL for column in columns
    ]
    cells = [
        [say(wording.shown(value), style) for value, style in zip(row, styles, strict=True)]
        for row in (headings, *rows)
    ]
    lines: list[Any] = [
        *TABLE,
        ("BACKGROUND", (0, 0), (-1, 0), HexColor("#e9efe6")),
        ("LINEBELOW", (0, 1), (-1, -1), 0.4, RULE),
        ("LEFTPADDING", (0, 0), (-1, -1), 3),
        ("RIGHTPADDING", (0, 0), (-1, -1), 3),
    ]
    widths = [width * weight / sum(weights) for weight in weights]
    return Table(cells, colWidths=widths, repeatRows=1, style=lines, hAlign="LEFT")
