"""Where each node stood, and when."""

from datetime import datetime
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from devices.models.nodes import Node, Placement
from farm.models.land import Plot
from farm.prepared import prepared


@prepared
def _placements(node_id: int) -> QuerySet[Any]:
    in_order = Placement.objects.filter(node=node_id).order_by("started_at", "pk")
    return in_order.values_list("ended_at", "plot", "plot__code")


def plot_at(node: Node, when: datetime) -> Plot | None:
    """A photo from before the node's first placement goes to its first plot, as nowhere else is known."""
    for ended_at, *plot in _placements(node.pk):
        if ended_at is None or ended_at > when:
            return Plot.from_db(node._state.db, ["id", "code"], plot)  # its other fields load when asked for
    return None


@transaction.atomic
def move(node: Node, plot: Plot) -> None:
    """Photos taken until now stay with the old plot, even those that have yet to arrive."""
    if node.plot != plot:
        now = timezone.now()
        take_down(node, now)
        Placement.objects.create(cooperative=node.cooperative, node=node, plot=plot, started_at=now)


def take_down(node: Node, when: datetime) -> None:
    Placement.objects.filter(node=node, ended_at=None).update(ended_at=when)
