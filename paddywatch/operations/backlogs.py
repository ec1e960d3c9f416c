"""How far behind the workers are, within the scope in force."""

from datetime import timedelta
from typing import Any, NamedTuple

from django.db.models import Count, Min, QuerySet
from django.utils import timezone

from alerts.models.messages import Message
from detection.models.photos import Photo, unscoped_photos
from farm.models.changes import ChangedPlot

STUCK_AFTER = timedelta(minutes=10)


class Backlog(NamedTuple):
    size: int
    age: timedelta

    @property
    def stuck(self) -> bool:
        return self.age > STUCK_AFTER


def _backlog(rows: QuerySet[Any], since: str) -> Backlog:
    now = timezone.now()
    found = rows.filter(**{f"{since}__lte": now}).aggregate(size=Count("pk"), oldest=Min(since))
    return Backlog(found["size"], now - (found["oldest"] or now))


def photos() -> Backlog:
    """New photos only: a re-analysis may take hours, and nobody waits for it."""
    queued = unscoped_photos().filter(due_at__isnull=False).values("pk")
    return _backlog(Photo.objects.filter(pk__in=queued, status=Photo.Status.PENDING), "received_at")


def messages() -> Backlog:
    """Messages that are due, and plots whose new evidence may call for one. Quiet hours are no delay."""
    due, unassessed = _backlog(Message.objects.all(), "due_at"), _backlog(ChangedPlot.objects.all(), "at")
    return Backlog(due.size + unassessed.size, max(due.age, unassessed.age))
