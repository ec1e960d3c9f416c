"""The state of each node, worked out in the query so that lists can filter and count by it."""

from datetime import timedelta
from typing import Any

from django.db import models
from django.db.models import Case, Exists, F, FilteredRelation, OuterRef, Q, QuerySet, Value, When
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from devices.models.nodes import Node
from farm.models.cooperative import Cooperative
from farm.models.land import Season

SILENT_AFTER = timedelta(hours=2)
# Longer than a day, so that it always holds a whole day's light.
UNUSABLE_AFTER = timedelta(hours=26)
# A node with a modem asks for texts every minute.
MODEM_REACH = timedelta(minutes=10)
SIM_WARNING = timedelta(days=14)


class State(models.TextChoices):
    SILENT = "silent", _("Silent")
    UNUSABLE = "unusable", _("No usable photos")
    WAITING = "waiting", _("Not connected yet")
    WORKING = "working", _("Working")
    PAUSED = "paused", _("Paused")
    RESTING = "resting", _("Resting after harvest")
    RETIRED = "retired", _("Retired")


IDLE = (State.PAUSED, State.RESTING, State.RETIRED)
AWAITS_TRUST = Q(has_modem=True, trusted=False, token_digest__isnull=False)


def with_state(nodes: QuerySet[Node]) -> QuerySet[Any]:
    """Adds `state`, and the `plot_id`, `plot_code`, `latitude` and `longitude` of where each stands.

    Harvest needs no step of its own: a node rests whenever its plot has had a season and has none open.
    """
    now = timezone.now()
    seasons = Season.objects.filter(plot=OuterRef("plot_id"))
    harvested = Exists(seasons) & ~Exists(seasons.filter(harvested_on=None))
    cut = now - UNUSABLE_AFTER
    excused = Q(last_usable_at__gt=cut) | Q(last_idle_at__gt=cut) | Q(created_at__gt=cut)
    return nodes.annotate(
        here=FilteredRelation("placements", condition=Q(placements__ended_at=None)),
        plot_id=F("here__plot"),
        plot_code=F("here__plot__code"),
        latitude=F("here__plot__latitude"),
        longitude=F("here__plot__longitude"),
        state=Case(
            When(retired_at__isnull=False, then=Value(State.RETIRED)),
            When(paused=True, then=Value(State.PAUSED)),
            When(Q(here__plot__archived_at__isnull=False) | Q(harvested), then=Value(State.RESTING)),
            When(Q(token_digest=None) | Q(last_contact_at=None), then=Value(State.WAITING)),
            When(last_contact_at__lt=now - SILENT_AFTER, then=Value(State.SILENT)),
            When(excused, then=Value(State.WORKING)),
            default=Value(State.UNUSABLE),
            output_field=models.CharField(),
        ),
    )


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
