from datetime import date, datetime, time, timedelta

from django.utils import timezone

from devices.models.nodes import Node, NodeDay
from farm.models.cooperative import Cooperative
from farm.models.skimming import Listed

HOUR = timedelta(hours=1)


def uptime(cooperative: Cooperative, start: date, end: date) -> dict[int, float]:
    """For each node in service from `start` to `end` inclusive, the share of hours in which it was heard."""
    days = NodeDay.objects.filter(day__range=(start, end), node__in=Node.objects.values("pk"))
    heard = dict(days.values_list("node").annotate(Listed("hours")))
    opens = datetime.combine(start, time.min, cooperative.zone)
    closes = min(timezone.now(), datetime.combine(end + timedelta(days=1), time.min, cooperative.zone))
    shares = {}
    ever_heard = Node.objects.exclude(last_contact_at=None)
    for node_id, created_at, retired_at in ever_heard.values_list("pk", "created_at", "retired_at"):
        in_service = (min(closes, retired_at or closes) - max(opens, created_at)) / HOUR
        if in_service > 0:
            shares[node_id] = min(1.0, sum(map(int.bit_count, heard.get(node_id, ()))) / in_service)
    return shares
