"""The state of each node, worked out in the query so that lists can filter and count by it."""

from datetime import timedelta
from typing import Any, NamedTuple

from django.db import models
from django.db.models import Case, Exists, F, FilteredRelation, OuterRef, Q, QuerySet, Value, When
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from devices.models.nodes import Node
from devices.troubles import TROUBLES
from farm.models.cooperative import Cooperative
from farm.models.land import Plot, Season
from farm.prepared import prepared

# A node with a modem asks for texts every minute.
MODEM_REACH = timedelta(minutes=10)
SIM_WARNING = timedelta(days=14)


class State(models.TextChoices):
    SILENT = "silent", _("Silent")
    FAULTY = "faulty", _("Has a fault")
    UNUSABLE = "unusable", _("No usable photos")
    WAITING = "waiting", _("Not connected yet")
    WORKING = "working", _("Working")
    PAUSED = "paused", _("Paused")
    RESTING = "resting", _("Resting after harvest")
    RETIRED = "retired", _("Retired")


IDLE = (State.PAUSED, State.RESTING, State.RETIRED)
IN_TROUBLE = (State.SILENT, State.FAULTY, State.UNUSABLE)
AWAITS_TRUST = Q(has_modem=True, trusted=False, token_digest__isnull=False)


class Post(NamedTuple):
    plot: Plot | None
    resting: bool


def _resting(plot: str, archived_at: str) -> Q:
    """Harvest needs no step of its own: a node rests whenever its plot has had a season and has none open."""
    seasons = Season.objects.filter(plot=OuterRef(plot))
    harvested = Exists(seasons) & ~Exists(seasons.filter(harvested_on=None))
    return Q(**{f"{archived_at}__isnull": False}) | Q(harvested)


@prepared
def _plots_under(node_id: int) -> QuerySet[Any]:
    here = Plot.objects.filter(placements__node=node_id, placements__ended_at=None).defer("boundary")
    return here.annotate(resting=_resting("pk", "archived_at")).order_by()


def post_of(node: Node) -> Post:
    """Where one node stands, in a query that is cheap enough for every check-in."""
    plot = next(iter(_plots_under(node.pk)), None)
    if plot is None:
        return Post(None, True)
    plot.cooperative = node.cooperative
    return Post(plot, plot.resting)


def with_state(nodes: QuerySet[Node]) -> QuerySet[Any]:
    """Adds `state`, the key of the worst `trouble`, and `plot_id`, `plot_code`, `latitude` and `longitude`.

    A node that is idle or not yet connected has its state in the place of a trouble.
    """
    now = timezone.now()
    quiet = {
        State.RETIRED: Q(retired_at__isnull=False),
        State.PAUSED: Q(paused=True),
        State.RESTING: _resting("plot_id", "here__plot__archived_at"),
        State.WAITING: Q(token_digest=None) | Q(last_contact_at=None),
    }
    causes = [(matches, state.value, state.value) for state, matches in quiet.items()]
    causes += [(trouble.matches(now), trouble.state, key) for key, trouble in TROUBLES.items()]
    working = Value(State.WORKING.value)
    return nodes.annotate(
        here=FilteredRelation("placements", condition=Q(placements__ended_at=None)),
        plot_id=F("here__plot"),
        plot_code=F("here__plot__code"),
        latitude=F("here__plot__latitude"),
        longitude=F("here__plot__longitude"),
        state=Case(*(When(matches, then=Value(state)) for matches, state, _key in causes), default=working),
        trouble=Case(*(When(matches, then=Value(key)) for matches, _state, key in causes), default=working),
    )


def troubles_of(node: Node) -> list[str]:
    """The keys of all that is wrong with one node, worst first."""
    now = timezone.now()
    tests = {key: Case(When(t.matches(now), then=True), default=False) for key, t in TROUBLES.items()}
    return [key for key, found in Node.objects.filter(pk=node.pk).values(**tests).get().items() if found]


def modems_in_reach(cooperative: Cooperative) -> QuerySet[Node]:
    """Nodes that can send a text now. One that rests after harvest still carries other plots' texts."""
    return Node.objects.filter(
        cooperative=cooperative,
        has_modem=True,
        modem_problem="",
        paused=False,
        trusted=True,
        token_digest__isnull=False,
        retired_at=None,
        last_contact_at__gt=timezone.now() - MODEM_REACH,
    )


def sim_trouble(cooperative: Cooperative) -> Q:
    """Matches nodes whose SIM is about to expire or failed its last self-test."""
    return Q(sim_expires_on__lte=cooperative.today() + SIM_WARNING) | Q(
        has_modem=True, self_test_passed=False
    )
