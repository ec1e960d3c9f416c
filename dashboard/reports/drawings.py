"""The PDF's map and charts."""

from collections.abc import Iterator
from datetime import date, timedelta
from itertools import groupby, pairwise
from typing import Any, Final, NamedTuple

import numpy as np
import shapely
from django.contrib.staticfiles import finders
from django.utils.formats import date_format
from django.utils.translation import gettext as _
from reportlab.graphics import shapes
from reportlab.lib.colors import Color, HexColor
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont

from alerts.overview.figures import Figures
from alerts.overview.states import Tally
from dashboard.legend import Look, counted
from dashboard.reports import summary
from dashboard.sketches import Point, Shape
from detection.names import CONDITION_LABELS

FONT, BOLD = "BeVietnamPro-Regular", "BeVietnamPro-SemiBold"
for _name in (FONT, BOLD):
    pdfmetrics.registerFont(TTFont(_name, finders.find(f"fonts/{_name}.ttf")))

INK, GREY, RULE = HexColor("#1a1a1a"), HexColor("#4d545b"), HexColor("#dde2da")
SEEN, PHOTOS = HexColor("#8a3b00"), HexColor("#9db8a6")
LEGEND_WIDTH = 130
STRIPE_GAP = 4
NON_ZERO: Final = 1  # ReportLab's FILL_NON_ZERO, which its type stubs lack
MOST_DAILY_POINTS = 92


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
    sketch = summary.sketch(figures, width - LEGEND_WIDTH, height)
    frame, plots = sketch.frame, sketch.shapes()
    drawing = _drawing(width, height)
    drawing.add(shapes.Rect(0, 0, frame.width, height, 6, 6, **_flat(HexColor("#eef0e6"))))
    for look, alike in groupby(plots, lambda plot: plot.look):
        drawing.add(
            _area([[(x, height - y) for x, y in ring] for plot in alike for ring in plot.rings], look)
        )
    for mark in filter(None, (_mark(plot, height) for plot in plots)):
        drawing.add(mark)

    left = frame.width + 10
    for line, (look, count) in enumerate(counted(plot.look for plot in plots), 1):
        foot = height - 15 * line
        drawing.add(_area([[(left, foot), (left + 13, foot), (left + 13, foot + 9), (left, foot + 9)]], look))
        drawing.add(_text(left + 18, foot + 2, f"{look.label}: {count}", fillColor=INK))
    right = left + frame.bar_length
    drawing.add(shapes.PolyLine([left, 5, left, 1, right, 1, right, 5], strokeWidth=0.6))
    drawing.add(_text(left, 9, _("%(metres)s m. North is up.") % {"metres": frame.bar_metres}))
    return drawing


def _mark(plot: Shape, height: int) -> shapes.Shape | None:
    """A plot's code where it fits. Trouble shows however small its plot."""
    x, y = plot.centre[0], height - plot.centre[1]
    if pdfmetrics.stringWidth(plot.plot.code, BOLD, 5.5) + 1 < plot.width and (
        plot.look.loud or plot.width > 26
    ):
        style = {"textAnchor": "middle", "fontName": BOLD, "fillColor": HexColor(plot.look.ink)}
        return _text(x, y - 2, plot.plot.code, 5.5, **style)
    if plot.look.loud and plot.width < 4:
        return shapes.Circle(x, y, 2, **_paint(plot.look))
    return None


def _area(rings: list[list[Point]], look: Look) -> shapes.Group:
    # Plots may overlap, and the default rule would leave that land blank. A hole runs the other way round.
    path = shapes.Path(fillMode=NON_ZERO, **_paint(look))
    for first, *rest in rings:
        path.moveTo(*first)
        for corner in rest:
            path.lineTo(*corner)
        path.closePath()
    group = shapes.Group(path)
    if look.stripes:  # ReportLab has no patterns
        for ring in (ring for ring in rings if max(ring)[0] - min(ring)[0] >= STRIPE_GAP):
            shape = shapely.Polygon(ring).buffer(0)
            left, foot, right, top = (0, 0, 0, 0) if shape.is_empty else shape.bounds
            rise = top - foot
            lines = [[(x, foot), (x + rise, top)] for x in np.arange(left - rise, right, STRIPE_GAP)]
            for part in shapely.get_parts(shape.intersection(shapely.MultiLineString(lines))):
                if part.length:
                    ends = (*part.coords[0], *part.coords[-1])
                    group.add(shapes.Line(*ends, strokeColor=HexColor(look.stripes), strokeWidth=1))
    return group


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
    """One for each problem that was seen, all to one scale."""
    seen = [name for name in CONDITION_LABELS if any(point.photos.showing(name) for point in points)]
    highest = max((point.photos.share(name) or 0 for point in points for name in seen), default=0)
    top = next(step for step in (10, 20, 40, 60, 80, 100) if step >= 100 * highest)
    for name in seen:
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
