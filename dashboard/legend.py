"""How each state is drawn. The map, the sketches and the PDF all read it from here."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from alerts.overview.states import State
from farm.weather.risk import Level


class Look(NamedTuple):
    key: str
    label: StrOrPromise
    fill: str
    stroke: str
    sign: str = ""  # stands before the plot's code, for those who cannot tell the colours apart
    dashes: str = ""

    @property
    def ink(self) -> str:
        """The colour of text on it."""
        return "#ffffff" if self.key in (State.OUTBREAK, Level.HIGH) else "#1a1a1a"


def _state(state: State, *drawing: str) -> tuple[str, Look]:
    return state.value, Look(state.value, state.label, *drawing)


# Whatever is not known has a broken outline and no colour.
STATES = dict(
    [
        _state(State.OUTBREAK, "#c62f26", "#6d120d", "!"),
        _state(State.SUSPECTED, "#f5b03c", "#8a5600", "?"),
        _state(State.OTHER, "#a384c7", "#53307a", "*"),
        _state(State.CLEAR, "#63b183", "#1b5e3b", "✓"),
        _state(State.UNUSABLE, "#868e96", "#30353a", "×", "6 3"),
        _state(State.STALE, "#c9ced3", "#4d545b", "…", "6 3"),
        _state(State.UNWATCHED, "#ffffff", "#646b73", "", "2 3"),
        _state(State.RESTING, "#e6dcc3", "#9a8a5f", "–"),
    ]
)

NO_WEATHER = "unknown"
# Blues, so that a forecast is never taken for something that was seen.
WEATHER = {
    look.key: look
    for look in (
        Look(Level.HIGH.value, Level.HIGH.label, "#1c4f9c", "#0b2a5b", "▲"),
        Look(Level.MODERATE.value, Level.MODERATE.label, "#6fa3dc", "#1c4f9c", "△"),
        Look(Level.LOW.value, Level.LOW.label, "#d9e8f7", "#4f7fb8", "▽"),
        Look(NO_WEATHER, _("No weather or no sowing date"), "#ffffff", "#646b73", "", "2 3"),
    )
}


def counted(states: Iterable[str]) -> list[tuple[Look, int]]:
    """The states that occur, worst first, with how often."""
    counts = Counter(states)
    return [(look, counts[key]) for key, look in STATES.items() if counts[key]]
