"""Prometheus metrics, read from the database so that every process gives the same answer."""

from collections.abc import Iterator, Mapping
from datetime import timedelta

from django.db.models import Count
from django.utils import timezone
from prometheus_client import CollectorRegistry, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from alerts.models.messages import Message
from alerts.models.outbreaks import Outbreak
from detection.intake import disk
from devices.fleet import with_state
from devices.models.nodes import Node
from farm.access import across_cooperatives
from farm.background import clock
from farm.models.site import Site
from paddywatch.operations import backlogs, pulses


def _gauge(name: str, meaning: str, value: float) -> GaugeMetricFamily:
    return GaugeMetricFamily(f"paddywatch_{name}", meaning, value)


def _gauges(name: str, meaning: str, label: str, values: Mapping[str, float]) -> GaugeMetricFamily:
    family = GaugeMetricFamily(f"paddywatch_{name}", meaning, labels=[label])
    for key, value in values.items():
        family.add_metric([key], value)
    return family


class SiteCollector(Collector):
    def collect(self) -> Iterator[GaugeMetricFamily]:
        queues = {"photos": backlogs.photos(), "messages": backlogs.messages()}
        yield _gauges("queue_size", "Work that is due.", "queue", {k: v.size for k, v in queues.items()})
        waits = {name: backlog.age.total_seconds() for name, backlog in queues.items()}
        yield _gauges("queue_age_seconds", "How long the oldest has waited.", "queue", waits)
        ages = {part: age.total_seconds() for part, age in pulses.ages().items()}
        yield _gauges("pulse_age_seconds", "Time since a process was last alive.", "part", ages)
        recent = Message.objects.filter(created_at__gte=timezone.now() - timedelta(days=1)).order_by()
        states = dict(recent.values_list("state").annotate(Count("pk")))
        yield _gauges("messages_last_day", "Messages made in the last 24 hours.", "state", states)
        nodes = dict(with_state(Node.objects.order_by()).values_list("state").annotate(Count("pk")))
        yield _gauges("nodes", "Camera nodes.", "state", nodes)
        yield _gauge("open_outbreaks", "Outbreaks now open.", Outbreak.objects.filter(closed_at=None).count())
        yield _gauge("disk_free_bytes", "Free space under the data folder.", disk.free_bytes())
        yield _gauge("clock_in_doubt", "1 while the clock may be wrong.", clock.in_doubt())
        yield _gauge("sending_paused", "1 while sending is paused.", Site.current().sending_paused)


@across_cooperatives("the operator looks after all")
def exposition() -> bytes:
    registry = CollectorRegistry()
    registry.register(SiteCollector())
    return generate_latest(registry)
