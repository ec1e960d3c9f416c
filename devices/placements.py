"""Where each node stood, and when."""

from datetime import datetime

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from devices.models.nodes import Node, Placement
from farm.models.land import Plot


def plot_at(node: Node, when: datetime) -> Plot | None:
    """A photo from before the node's first placement goes to its first plot, as nowhere else is known."""
    # The node names the cooperative already. Every upload comes here, so the query is kept small.
    placements = Placement._base_manager.filter(Q(ended_at=None) | Q(ended_at__gt=when), node=node)
    placement = placements.select_related("plot").defer("plot__boundary").order_by("started_at", "pk").first()
    return placement.plot if placement else None


@transaction.atomic
def move(node: Node, plot: Plot) -> None:
    """Photos taken until now stay with the old plot, even those that have yet to arrive."""
    if node.plot != plot:
        now = timezone.now()
        take_down(node, now)
        Placement.objects.create(cooperative=node.cooperative, node=node, plot=plot, started_at=now)


def take_down(node: Node, when: datetime) -> None:
    Placement.objects.filter(node=node, ended_at=None).update(ended_at=when)
