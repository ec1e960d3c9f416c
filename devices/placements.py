"""Where each node stood, and when."""

from datetime import datetime

from django.db import transaction
from django.utils import timezone

from devices.models.nodes import Node, Placement
from farm.models.land import Plot


def plot_at(node: Node, when: datetime) -> Plot | None:
    """A photo from before the node's first placement goes to its first plot, as nowhere else is known."""
    # Every upload comes here, and building a richer query would cost a fifth of its time.
    placements = Placement.objects.filter(node=node.pk)
    rows = placements.values_list("started_at", "pk", "ended_at", "plot", "plot__code")
    for _, _, ended_at, *plot in sorted(rows):
        if ended_at is None or ended_at > when:
            return Plot.from_db(placements.db, ["id", "code"], plot)  # its other fields load when asked for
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
