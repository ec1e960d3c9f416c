"""What the page and the PDF both open with: the worst that each plot showed, on a map."""

from alerts.overview.figures import Figures
from dashboard.legend import CONFIRMED, LIGHT, OVER, STATES, UNCHECKED, Look
from dashboard.sketches import Frame, Sketch
from farm.land.outlines import Outlines
from surveys import models as surveys


def _looks(figures: Figures) -> dict[int, Look]:
    looks = {plot.id: STATES[figures.worst(plot)] for plot in figures.standings}
    looks |= dict.fromkeys(figures.counted_as(surveys.Level.LIGHT), LIGHT)
    looks |= {outbreak.plot_id: UNCHECKED for outbreak in figures.real}
    looks |= {outbreak.plot_id: CONFIRMED for outbreak in figures.real if outbreak.confirmed_at}
    return looks | dict.fromkeys(figures.counted_as(*surveys.OVER), OVER)


def sketch(figures: Figures, width: int, height: int) -> Sketch:
    looks = _looks(figures)
    outlines = Outlines.current().only(plot.id for plot in figures.standings)
    frame = Frame.around(outlines, width, height, 0.94)
    return Sketch(frame, outlines, [(plot, looks[plot.id]) for plot in figures.standings])
