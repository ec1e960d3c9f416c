"""How far behind the workers are, within the scope in force."""

from datetime import timedelta
from typing import Any, NamedTuple

from django.db.models import Case, Count, F, Min, Q, QuerySet, When
from django.utils import timezone

from alerts.models.messages import Kind, Message, Reason
from alerts.outbreaks.assessing import PATIENCE
from detection.analysis import queue
from devices.fleet import modems_in_reach
from farm.models.changes import ChangedPlot
from farm.models.cooperative import Cooperative

STUCK_AFTER = timedelta(minutes=10)


class Backlog(NamedTuple):
    size: int
    age: timedelta

    @property
    def stuck(self) -> bool:
        return self.age > STUCK_AFTER


def _backlog(rows: QuerySet[Any], since: str) -> Backlog:
    now = timezone.now()
    past = Q(**{f"{since}__lte": now})  # not in the WHERE, where it could choose an index of all times
    found = rows.aggregate(size=Count("pk", filter=past), oldest=Min(since, filter=past))
    return Backlog(found["size"], now - (found["oldest"] or now))


def photos() -> Backlog:
    """New photos only: a re-analysis may take hours, and nobody waits for it."""
    return _backlog(queue.backlog(), "received_at")


def messages() -> Backlog:
    """Messages that are due, and plots whose new evidence may call for one. Quiet hours are no delay."""
    ripe_at = Case(When(can_wait=True, then=F("at") + PATIENCE), default="at")
    due, unassessed = (
        _backlog(Message.objects.filter(due_at__lte=timezone.now()), "due_at"),
        _backlog(ChangedPlot.objects.annotate(ripe_at=ripe_at), "ripe_at"),
    )
    return Backlog(due.size + unassessed.size, max(due.age, unassessed.age))


def without_a_route(cooperative: Cooperative) -> Backlog:
    """What the workers cannot send. Most emails are left out: they repeat a text or a notice on the site."""
    reasons = [Reason.NO_PROVIDER, Reason.RESTING] + (
        [] if modems_in_reach(cooperative).exists() else [Reason.MODEM]
    )
    held = Message.objects.filter(due_at__isnull=False, reason__in=reasons, only_through=None)
    return _backlog(held.filter(Q(kind=Kind.SMS) | Q(farmer__phone="")), "created_at")
