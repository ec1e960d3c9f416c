from datetime import date, datetime, time, timedelta

from django.db.models import F, Sum
from django.db.models.expressions import Combinable
from django.utils import timezone

from devices.models.nodes import Node, NodeDay
from farm.models.cooperative import Cooperative

HOUR = timedelta(hours=1)


def _set_bits(number: Combinable) -> Combinable:
    """Of its lowest twelve. Five copies side by side bring each to a digit of its own in base 32."""
    return (number.bitand(0xFFF) * 0x1001001001001).bitand(0x84210842108421) % 31


def uptime(cooperative: Cooperative, start: date, end: date) -> dict[int, float]:
    """For each node in service from `start` to `end` inclusive, the share of hours in which it was heard."""
    days = NodeDay.objects.filter(day__range=(start, end), node__in=Node.objects.values("pk"))
    heard = dict(
        days.values_list("node").annotate(
            heard=Sum(_set_bits(F("hours")) + _set_bits(F("hours").bitrightshift(12)))
        )
    )
    opens = datetime.combine(start, time.min, cooperative.zone)
    closes = min(timezone.now(), datetime.combine(end + timedelta(days=1), time.min, cooperative.zone))
    shares = {}
    ever_heard = Node.objects.exclude(last_contact_at=None)
    for node_id, created_at, retired_at in ever_heard.values_list("pk", "created_at", "retired_at"):
        in_service = (min(closes, retired_at or closes) - max(opens, created_at)) / HOUR
        if in_service > 0:
            shares[node_id] = min(1.0, int(heard.get(node_id, 0)) / in_service)
    return shares
