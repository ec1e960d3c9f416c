"""The PDF's map and charts."""

from collections.abc import Iterator
from datetime import date, timedelta
from itertools import pairwise
from typing import Any, NamedTuple

from django.contrib.staticfiles import finders
from django.utils.formats import date_format
from django.utils.translation import gettext as _
from reportlab.graphics import shapes
from reportlab.lib.colors import Color, HexColor
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont

from alerts.overview.figures import Figures
from alerts.overview.states import State, Tally
from dashboard.legend import STATES, Look, counted
from dashboard.sketches import Frame, Shape
from detection.names import CONDITION_LABELS
from farm.models.land import Plot
from paddyvision.labels import CONDITIONS

FONT, BOLD = "BeVietnamPro-Regular", "BeVietnamPro-SemiBold"
for _name in (FONT, BOLD):
    pdfmetrics.registerFont(TTFont(_name, finders.find(f"fonts/{_name}.ttf")))

INK, GREY, RULE = HexColor("#1a1a1a"), HexColor("#4d545b"), HexColor("#dde2da")
SEEN, PHOTOS = HexColor("#8a3b00"), HexColor("#9db8a6")
LEGEND_WIDTH = 125
MOST_DAILY_POINTS = 92
MOST_TAGS = 40
SIGNED = (State.OUTBREAK, State.SUSPECTED, State.OTHER)


def _drawing(width: float, height: float) -> shapes.Drawing:
    return shapes.Drawing(width, height, initialFontName=FONT)


def _text(x: float, y: float, text: object, size: float = 7, **style: Any) -> shapes.String:
    return shapes.String(x, y, str(text), **{"fontName": FONT, "fontSize": size, "fillColor": GREY, **style})


def _flat(colour: Color) -> dict[str, Any]:
    return {"fillColor": colour, "strokeColor": None}


def _paint(look: Look) -> dict[str, Any]:
    return {
        "fillColor": HexColor(look.fill),
        "strokeColor": HexColor(look.stroke),
        "strokeWidth": 0.4,
        "strokeDashArray": [int(length) / 2 for length in look.dashes.split()] or None,
    }


def plot_map(figures: Figures, width: int, height: int) -> shapes.Drawing:
    stored = dict(Plot.objects.values_list("pk", "boundary"))
    frame = Frame.around((stored[row.plot.id] for row in figures.plots), width - LEGEND_WIDTH, height, 0.94)
    drawing = _drawing(width, height)
    drawing.add(shapes.Rect(0, 0, frame.width, height, **_flat(HexColor("#f3f4ee"))))
    worst_last = sorted(figures.plots, key=lambda row: -State.values.index(row.state))
    plots = [Shape.of(row.plot, stored[row.plot.id], STATES[row.state], frame) for row in worst_last]
    for plot in plots:
        drawing.add(_outline(plot, height))
    few = figures.harm.plots <= MOST_TAGS
    for plot in plots:
        drawing.add(_mark(plot, height, few))

    left = frame.width + 10
    for line, (look, count) in enumerate(counted(row.state for row in figures.plots), 1):
        drawing.add(shapes.Rect(left, height - 14 * line, 12, 8, **_paint(look)))
        drawing.add(_text(left + 17, height - 14 * line + 1, f"{look.label}: {count}", fillColor=INK))
    right = left + frame.bar_length
    drawing.add(shapes.PolyLine([left, 5, left, 1, right, 1, right, 5], strokeWidth=0.6))
    drawing.add(_text(left, 9, _("%(metres)s m. North is up.") % {"metres": frame.bar_metres}))
    return drawing


def _mark(plot: Shape, height: int, tags: bool) -> shapes.Group:
    """A plot's code where it fits. An outbreak shows however small its plot, and without colour."""
    x, y = plot.centre[0], height - plot.centre[1]
    label = f"{plot.look.sign} {plot.plot.code}" if plot.look.key in SIGNED else plot.plot.code
    width = pdfmetrics.stringWidth(label, BOLD, 6)
    text = _text(x, y - 2, label, 6, textAnchor="middle", fontName=BOLD, fillColor=HexColor(plot.look.ink))
    if plot.look.key != State.OUTBREAK:
        return shapes.Group(text) if width < plot.width else shapes.Group()
    if tags:
        return shapes.Group(
            shapes.Rect(x - width / 2 - 2, y - 4.5, width + 4, 9, 2, 2, **_paint(plot.look)), text
        )
    return shapes.Group(shapes.Circle(x, y, 2, **_paint(plot.look)))


def _outline(plot: Shape, height: int) -> shapes.Path:
    path = shapes.Path(**_paint(plot.look))
    for (x, y), *rest in plot.rings:
        path.moveTo(x, height - y)
        for x, y in rest:
            path.lineTo(x, height - y)
        path.closePath()
    return path


class Bucket(NamedTuple):
    start: date
    photos: Tally


def buckets(figures: Figures) -> tuple[int, list[Bucket]]:
    """Single days, or whole weeks where there would be too many, and how many days that is."""
    length = (figures.end - figures.start).days + 1
    step = 1 if length <= MOST_DAILY_POINTS else 7 * -(-length // (7 * MOST_DAILY_POINTS))
    groups: list[list[Tally]] = [[] for _ in range(0, length, step)]
    for day, tally in figures.days.items():
        groups[(day - figures.start).days // step].append(tally)
    return step, [
        Bucket(figures.start + timedelta(days=index * step), Tally.of(group))
        for index, group in enumerate(groups)
    ]


def charts(points: list[Bucket], width: float, height: float) -> Iterator[shapes.Drawing]:
    """One for each condition, all to one scale."""
    highest = max(point.photos.share(name) or 0 for point in points for name in CONDITIONS)
    top = next(step for step in (10, 20, 40, 60, 80, 100) if step >= 100 * highest)
    for name in CONDITIONS:
        yield _chart(name, points, top, width, height)


def _chart(condition: str, points: list[Bucket], top: int, width: float, height: float) -> shapes.Drawing:
    left, floor, ceiling, bars = 30, 34, height - 18, 16
    step = (width - left - 6) / len(points)
    drawing = _drawing(width, height)
    drawing.add(_text(0, height - 9, CONDITION_LABELS[condition], 8.5, fontName=BOLD, fillColor=INK))
    for part in (0, 0.5, 1):
        y = floor + part * (ceiling - floor)
        drawing.add(shapes.Line(left, y, width - 6, y, strokeColor=RULE, strokeWidth=0.5))
        drawing.add(_text(left - 3, y - 2, f"{top * part:.0f}%", textAnchor="end"))
    most = max(point.photos.usable for point in points)
    drawing.add(_text(left - 3, 15, f"≤ {most}", 6, textAnchor="end"))
    drawing.add(_text(left, 1, date_format(points[0].start)))
    drawing.add(_text(width - 6, 1, date_format(points[-1].start), textAnchor="end"))

    dots: list[tuple[float, float] | None] = []
    for index, (_start, photos) in enumerate(points):
        share, x = photos.share(condition), left + (index + 0.5) * step
        dots.append(None if share is None else (x, floor + 100 * share / top * (ceiling - floor)))
        if photos.usable:
            tall = max(0.5, bars * photos.usable / most)
            drawing.add(shapes.Rect(x - 0.4 * step, 11, 0.8 * step, tall, **_flat(PHOTOS)))
    for one, other in pairwise(dots):
        if one and other:
            drawing.add(shapes.Line(*one, *other, strokeColor=SEEN, strokeWidth=0.9))
    for x, y in filter(None, dots):
        drawing.add(shapes.Circle(x, y, 1.2, **_flat(SEEN)))
    return drawing
