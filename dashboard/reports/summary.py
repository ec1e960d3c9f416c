"""What the page and the PDF both open with: the worst that each plot showed, on a map."""

from alerts.overview.figures import Figures
from dashboard.legend import CONFIRMED, LIGHT, LOOKS, OVER, STATES, UNCHECKED, Look
from dashboard.sketches import Frame, Shape
from farm.models.land import Plot
from surveys import models as surveys
from surveys.results import standing_surveys


def counted_as(figures: Figures, *levels: str) -> set[int]:
    """The plots that had such a count in the period."""
    counts = standing_surveys().filter(day__range=(figures.start, figures.end), level__in=levels)
    return set(counts.values_list("plot", flat=True))


def plot_map(figures: Figures, width: int, height: int) -> tuple[Frame, list[Shape]]:
    """The worst plots come last, and so are drawn on top."""
    looks: dict[int, Look] = {row.plot.id: STATES[row.state] for row in figures.plots}
    looks |= dict.fromkeys(counted_as(figures, surveys.Level.LIGHT), LIGHT)
    looks |= {outbreak.plot_id: UNCHECKED for outbreak in figures.real}
    looks |= {outbreak.plot_id: CONFIRMED for outbreak in figures.real if outbreak.confirmed_at}
    looks |= dict.fromkeys(counted_as(figures, *surveys.OVER), OVER)
    stored = dict(Plot.objects.values_list("pk", "boundary"))
    frame = Frame.around((stored[row.plot.id] for row in figures.plots), width, height, 0.94)
    shapes = [Shape.of(row.plot, stored[row.plot.id], looks[row.plot.id], frame) for row in figures.plots]
    return frame, sorted(shapes, key=lambda shape: -LOOKS.index(shape.look))
