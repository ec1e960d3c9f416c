"""How each state is drawn. The map, the sketches and the PDF all read it from here.

None needs colour: what was counted is darkest, what a person confirmed is solid, what a model suspects is
striped, and what is not known is white with a broken outline.
"""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from alerts.overview.states import Standing, State
from farm.weather.risk import Level


class Look(NamedTuple):
    key: str
    label: StrOrPromise
    tone: str  # of the state component
    fill: str
    stroke: str
    sign: str = ""  # stands before the plot's code
    ink: str = "#18211c"
    stripes: str = ""  # their colour
    dashes: str = ""
    afar: str = ""  # a paler fill, so that plots too small to tell apart read as one field
    loud: bool = False  # must show however small its plot is drawn

    @property
    def paint(self) -> str:
        """In SVG, on a page that includes _stripes.html."""
        return f"url(#stripes-{self.key})" if self.stripes else self.fill


WHITE = "#ffffff"
OVER = Look("over", _("Counted: over threshold"), "measured", "#5f0f0c", "#2e0504", "!!", WHITE, loud=True)
CONFIRMED = Look("confirmed", _("Confirmed"), "confirmed", "#d5362a", "#741410", "!", WHITE, loud=True)
UNCHECKED = Look(
    "unchecked", _("Suspected outbreak"), "suspected", "#ffd98a", "#7a4a00", "?", stripes="#d97400", loud=True
)
LIGHT = Look("light", _("Counted: light"), "light", "#e9c23f", "#7a5f00", "+")
SUSPECTED = Look(
    "suspected", _("Suspected in a photo"), "suspected", "#fff3d6", "#a87a24", "?", stripes="#edbd62"
)
COUNTED = LIGHT._replace(
    key="counted", label=_("Counted: no threshold"), tone="info", fill="#c9d3b0", sign="#"
)
CLEAR = Look("clear", State.CLEAR.label, "clear", "#aed8b0", "#4c8f60", "✓", afar="#d3e8d0")
BELOW = CLEAR._replace(key="below", label=State.BELOW.label, tone="none", fill="#7fc08d", afar="#b9dcba")
UNKNOWN = Look("unknown", _("Not known"), "unknown", WHITE, "#8b958d", dashes="3 3")
RESTING = Look("resting", State.RESTING.label, "resting", "#ddd2b4", "#9a8a5f", "–")
LOOKS = [OVER, CONFIRMED, UNCHECKED, LIGHT, COUNTED, SUSPECTED, BELOW, CLEAR, UNKNOWN, RESTING]  # worst first

STATES = {look.key: look for look in LOOKS} | {
    "outbreak": CONFIRMED,
    "found": CONFIRMED,
    "other": SUSPECTED,
    "unusable": UNKNOWN,
    "stale": UNKNOWN,
    "unwatched": UNKNOWN,
}

# Blues, so that a forecast is never taken for something that was seen.
WEATHER = {
    look.key: look
    for look in (
        Look(Level.HIGH.value, Level.HIGH.label, "high", "#1c4f9c", "#0b2a5b", "▲", WHITE),
        Look(Level.MODERATE.value, Level.MODERATE.label, "moderate", "#6fa3dc", "#1c4f9c", "△"),
        Look(Level.LOW.value, Level.LOW.label, "low", "#d9e8f7", "#4f7fb8"),
        UNKNOWN,
    )
}


def shown_state(plot: Standing, condition: str = "") -> str:
    """Its state, but an outbreak that no person has confirmed is "unchecked"."""
    state = plot.state(condition)
    confirmed = condition in plot.confirmed if condition else plot.confirmed
    return UNCHECKED.key if state == State.OUTBREAK and not confirmed else state


def look_of(plot: Standing) -> Look:
    return STATES[shown_state(plot)]


def counted(looks: Iterable[Look]) -> list[tuple[Look, int]]:
    """Those that occur, worst first, with how often."""
    counts = Counter(look.key for look in looks)
    return [(look, counts[look.key]) for look in LOOKS if counts[look.key]]
