"""Looking again at a period's photos. They join the queue in batches, since a season holds a million."""

from datetime import date, datetime, time, timedelta

from django.db import transaction
from django.db.models import Sum
from django.utils import timezone

from detection.analysis import queue
from detection.models import Photo, Reanalysis
from farm.background.leases import claim, held, taking_turns
from farm.background.wakeups import wake
from farm.models.cooperative import Cooperative

JOB = "chores.reanalyse"
BATCH = 10_000
LEASE = timedelta(minutes=2)


@transaction.atomic
def start(cooperative: Cooperative, first: date, last: date) -> Reanalysis:
    """Queues the first batch at once. If there are more, the row is left due."""
    if progress() is None:
        Reanalysis.objects.all().delete()
    before = datetime.combine(first, time.min, cooperative.zone) - timedelta(microseconds=1)
    until = datetime.combine(last, time.max, cooperative.zone)
    row = Reanalysis.objects.create(cooperative=cooperative, after=before, until=until)
    _queue_some(row)
    if row.due_at:
        wake(JOB)
    return row


def queue_the_rest() -> None:
    for row in taking_turns(iter(lambda: claim(Reanalysis.objects.order_by("id"), LEASE), None)):
        with transaction.atomic():
            _queue_some(row)


def progress() -> tuple[int, int] | None:
    """How many photos are done, and of how many: 0 while they are still being found. None once all are."""
    if Reanalysis.objects.filter(due_at__isnull=False).exists():
        return 0, 0
    if not (left := queue.reanalysis_left()):
        return None
    total = max(Reanalysis.objects.aggregate(total=Sum("total", default=0))["total"], left)
    return total - left, total


def _queue_some(row: Reanalysis) -> None:
    rest = Photo.objects.filter(taken_at__gt=row.after, taken_at__lte=row.until)
    end = rest.order_by("taken_at").values_list("taken_at", flat=True)[BATCH : BATCH + 1].first()
    batch = Photo.objects.filter(taken_at__gt=row.after, taken_at__lte=end or row.until)
    changes = {
        "total": row.total + queue.analyse_again(batch.filter(status=Photo.Status.ANALYSED)),
        "after": end or row.until,
        "due_at": timezone.now() if end else None,
    }
    held(row).update(**changes)
    vars(row).update(changes)
