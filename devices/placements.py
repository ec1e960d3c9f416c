"""Where each node stood, and when."""

from datetime import datetime

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from devices.models.nodes import Node, Placement
from farm.models.land import Plot
from farm.prepared import prepared


@prepared
def _placements(node_id: int) -> QuerySet[Placement]:
    in_order = Placement.objects.filter(node=node_id).order_by("started_at", "pk")
    return in_order.select_related("plot").only("ended_at", "plot__code")  # the rest load when asked for


def plot_at(node: Node, when: datetime) -> Plot | None:
    """A photo from before the node's first placement goes to its first plot, as nowhere else is known."""
    return next(
        (each.plot for each in _placements(node.pk) if not each.ended_at or each.ended_at > when), None
    )


@transaction.atomic
def move(node: Node, plot: Plot) -> None:
    """Photos taken until now stay with the old plot, even those that have yet to arrive."""
    if node.plot != plot:
        now = timezone.now()
        take_down(node, now)
        Placement.objects.create(cooperative=node.cooperative, node=node, plot=plot, started_at=now)


def take_down(node: Node, when: datetime) -> None:
    Placement.objects.filter(node=node, ended_at=None).update(ended_at=when)
