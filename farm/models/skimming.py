"""Reading thousands of rows for one page, where making model instances would take most of its time."""

import json
from collections.abc import Iterator
from typing import Any, TypeVar

from django.db import models
from django.db.models.base import ModelState

Row = TypeVar("Row", bound=models.Model)


def skim(rows: models.QuerySet[Row], *columns: str) -> Iterator[Row]:
    """As `rows.only(*columns)`, in a quarter of the time. Name a foreign key as "plot_id"."""
    model, names, database = rows.model, ("id", *columns), rows.db
    for values in rows.values_list(*names):
        row, state = object.__new__(model), ModelState()
        state.db, state.adding = database, False
        row.__dict__ = dict(zip(names, values, strict=True), _state=state)
        yield row


def plain(rows: models.QuerySet[Any, tuple[Any, ...]]) -> list[tuple[Any, ...]]:
    """A `values_list` as the database gives it. SQLite gives a date that it worked out as text."""
    compiler = rows.query.get_compiler(rows.db)
    return [row for chunk in compiler.execute_sql() or () for row in chunk]


class Listed(models.Aggregate):
    """A group's integers as a list. Two of these in one query list their rows in the same order."""

    function, name = "GROUP_CONCAT", "Listed"
    output_field = models.TextField()

    def as_postgresql(self, compiler: Any, connection: Any, **context: Any) -> Any:
        return self.as_sql(
            compiler, connection, template="STRING_AGG((%(expressions)s)::text, ',')", **context
        )

    def get_db_converters(self, connection: Any) -> list[Any]:
        return [lambda text, *_: json.loads(f"[{text or ''}]")]
