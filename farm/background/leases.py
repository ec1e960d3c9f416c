"""Rows of work that survive the death of whoever took them."""

import time
from collections.abc import Iterable, Iterator
from datetime import timedelta
from typing import Any, TypeVar

from django.db import connection, models
from django.utils import timezone

from farm.models.base import Leased

Row = TypeVar("Row", bound=Leased)
Batch = TypeVar("Batch")
TURN_SECONDS = 0.4


def taking_turns(batches: Iterable[Batch]) -> Iterator[Batch]:
    """Pauses now and then between batches. Whoever waits for SQLite's lock tries again every 0.1 s."""
    paused_at = time.monotonic()
    for batch in batches:
        if connection.vendor == "sqlite" and time.monotonic() - paused_at >= TURN_SECONDS:
            time.sleep(0.11)
            paused_at = time.monotonic()
        yield batch


def held(row: Row) -> models.QuerySet[Row]:
    """The row, unless someone has taken or changed it since it was read. Update through this."""
    return type(row).objects.filter(pk=row.pk, due_at=row.due_at, attempts=row.attempts)


def claim(rows: models.QuerySet[Row], lease: timedelta, **changes: Any) -> Row | None:
    """Takes the first due row in the queryset's order, counting the attempt before any work is done."""
    # A conditional UPDATE, because select_for_update does nothing on SQLite.
    while (row := rows.filter(due_at__lte=timezone.now()).first()) is not None:
        taken = {"due_at": timezone.now() + lease, "attempts": row.attempts + 1, **changes}
        if held(row).update(**taken):
            vars(row).update(taken)
            return row
    return None
