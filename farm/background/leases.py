"""Rows of work that survive the death of whoever took them."""

import time
from datetime import timedelta
from typing import Any, TypeVar

from django.db import connection, models
from django.utils import timezone

from farm.models.base import Leased

Row = TypeVar("Row", bound=Leased)


def let_others_write() -> None:
    """For between two batches. Whoever waits for SQLite's lock tries again every 0.1 s."""
    if connection.vendor == "sqlite":
        time.sleep(0.11)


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
