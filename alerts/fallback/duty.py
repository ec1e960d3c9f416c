"""Which node of a plot may text while the server is out of reach.

An offline node cannot be told to stop, so the duty passes on only when its holder has said that it has
given the list up, when that list has expired, or when the holder is retired.
"""

from datetime import datetime
from typing import Any

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from devices.fleet import modems_in_reach
from devices.models.duties import FallbackDuty
from devices.models.nodes import Node
from farm.models.land import Plot
from farm.prepared import prepared, update
from paddyrules.protocol.watch import LIFETIME


@prepared
def _plots_held(node_id: int) -> QuerySet[Any]:
    return FallbackDuty.objects.filter(node=node_id).values_list("plot")


@transaction.atomic(savepoint=False)
def renew(node: Node, plot: Plot | None, *, holding: int | None) -> datetime | None:
    """Until when the node has the duty for `plot`, if it has. `holding` is the plot whose list it has now."""
    if plot and not _fit(node, plot):
        plot = None
    if given_up := {pk for (pk,) in _plots_held(node.pk)} - {holding, plot and plot.pk}:
        FallbackDuty.objects.filter(node=node, plot__in=given_up).delete()
    if plot is None:
        return None
    now = timezone.now()
    until = now + LIFETIME
    for free in ({"node": node.pk}, {"until__lt": now}):
        if update(FallbackDuty, {"plot": plot.pk, **free}, {"node_id": node.pk, "until": until}):
            return until
    _, is_new = FallbackDuty.objects.get_or_create(
        cooperative=node.cooperative, plot=plot, defaults={"node": node, "until": until}
    )
    return until if is_new else None


def _fit(node: Node, plot: Plot) -> bool:
    """A modem in trouble may only have lost the network for a while, so it yields only to a sound one."""
    if not node.has_modem or not node.trusted:
        return False
    here = Q(placements__plot=plot, placements__ended_at=None)
    return not node.modem_problem or not modems_in_reach(node.cooperative).filter(here).exists()
