"""The four numbers at the top of Today, and how each has changed."""

from collections.abc import Sequence
from datetime import date, timedelta
from typing import Any

from django.db.models import Count, Q
from django.utils import timezone

from alerts.models.messages import Message, Purpose, Reason, State
from alerts.overview.states import Standing
from devices import fleet
from devices.models.nodes import Node
from surveys.models import Task
from surveys.results import current_surveys, plots_over, plots_over_on

WEEK = timedelta(days=7)


def over_threshold(plots: Sequence[Standing], today: date) -> dict[str, Any]:
    """Of the plots that were counted, with their whole area. With no count it is unknown, not zero."""
    areas = {plot.id: plot.hectares for plot in plots}

    def area(plot_ids: list[int]) -> float:
        return sum(areas.get(pk, 0) for pk in plot_ids)

    counted = {plot.id: plot.counts for plot in plots if plot.counts}
    hectares = area(plots_over(counted)) if counted else None
    over_before = plots_over_on(today - WEEK)
    before = area(over_before) if current_surveys(today - WEEK).exists() else None
    change = None if hectares is None or before is None else hectares - before
    return {"hectares": hectares, "change": change, "counted": len(counted)}


def overdue_tasks(today: date) -> dict[str, int]:
    then = timezone.now() - WEEK
    is_open = Q(state=Task.State.OPEN)
    tasks = Task.objects.filter(is_open | Q(closed_at__gt=then), plot__archived_at=None)
    found = tasks.aggregate(
        count=Count("pk", filter=is_open & Q(due_on__lt=today)),
        before=Count("pk", filter=Q(due_on__lt=today - WEEK, created_at__lte=then)),
    )
    return {**found, "change": found["count"] - found["before"]}


def cameras_down() -> dict[str, int]:
    nodes = fleet.with_state(Node.objects.filter(retired_at=None).order_by())
    rows = list(nodes.values_list("state", "last_contact_at"))
    since = timezone.now() - WEEK
    return {
        "count": sum(state in fleet.IN_TROUBLE for state, _ in rows),
        "new": sum(state == fleet.State.SILENT and bool(heard and heard > since) for state, heard in rows),
        "of": len(rows),
    }


def unsent_warnings() -> int:
    """Those that wait for anything but their countdown or the morning."""
    waiting = Message.objects.filter(purpose=Purpose.ALERT, state=State.QUEUED, due_at__isnull=False)
    return waiting.exclude(reason__in=("", Reason.COUNTDOWN, Reason.QUIET_HOURS)).count()
