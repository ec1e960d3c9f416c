"""Writes rows many times faster than the ORM. A column that is not given takes its default."""

import random
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from datetime import date, datetime, timedelta
from functools import cache, partial
from typing import Any

from django.core.management.color import no_style
from django.db import connections
from django.db.models import Field, JSONField, Model
from django.utils import timezone

from farm.models.cooperative import Cooperative

Row = dict[str, Any]


class Writer:
    def __init__(self, cooperative: Cooperative) -> None:
        self.cooperative, self.chance = cooperative, random.Random(1)
        self.now, self.today = timezone.now(), cooperative.today()
        self.connection = connections["default"]
        self.is_sqlite = self.connection.vendor == "sqlite"

    def day(self, ago: int) -> date:
        return self.today - timedelta(days=ago)

    def moment(self, days_ago: float) -> datetime:
        return self.now - timedelta(days=days_ago)

    def save(self, model: Any, given: Iterable[Row]) -> list[Row]:
        """The rows, each with its "id". They name fields, and give a related row by its id."""
        rows, table, fields = list(given), model._meta.db_table, model._meta.concrete_fields
        with self.connection.cursor() as cursor:
            cursor.execute(f"SELECT coalesce(max({model._meta.pk.column}), 0) FROM {table}")
            for pk, row in enumerate(rows, cursor.fetchone()[0] + 1):
                row["id"] = pk
            named = set().union(*rows)
            values = zip(*(self._column(field, rows, field.name in named) for field in fields), strict=True)
            if self.is_sqlite:
                places = ", ".join(["%s"] * len(fields))
                cursor.executemany(f"INSERT INTO {table} ({_names(fields)}) VALUES ({places})", values)
            else:
                with cursor.copy(f"COPY {table} ({_names(fields)}) FROM STDIN") as copy:
                    for line in values:
                        copy.write_row(line)
                for sql in self.connection.ops.sequence_reset_sql(no_style(), [model]):
                    cursor.execute(sql)
        return rows

    def _default(self, field: Field[Any, Any]) -> Any:
        if field.name == "cooperative":
            return self.cooperative.pk
        return self.now if getattr(field, "auto_now", False) else field.get_default()

    def _column(self, field: Field[Any, Any], rows: list[Row], is_named: bool) -> Iterable[Any]:
        prepare: Callable[[Any], Any] = partial(field.get_db_prep_save, connection=self.connection)
        default, name = self._default(field), field.name
        if not is_named:
            return [prepare(default)] * len(rows)
        values = [row.get(name, default) for row in rows]
        if field.is_relation or field.primary_key:
            return values
        return map(prepare if isinstance(field, JSONField) else cache(prepare), values)

    def select_into(self, model: type[Model], source: str, /, **columns: str) -> None:
        """`columns` are SQL about the rows of `source`."""
        fields = [field for field in model._meta.concrete_fields if field.name != "id"]
        defaults = [
            f.get_db_prep_save(self._default(f), self.connection) for f in fields if f.name not in columns
        ]
        values = ", ".join(columns.get(field.name, "%s") for field in fields)
        table = model._meta.db_table
        with self.connection.cursor() as cursor, self._without_indexes(cursor, table):
            cursor.execute(f"INSERT INTO {table} ({_names(fields)}) SELECT {values} FROM {source}", defaults)

    @contextmanager
    def _without_indexes(self, cursor: Any, table: str) -> Iterator[None]:
        """Indexes and foreign keys are quicker to make again than to keep up."""
        if self.is_sqlite:
            found = "SELECT 'DROP INDEX ' || name, sql FROM sqlite_master WHERE tbl_name = %(table)s"
            found += " AND type = 'index' AND sql IS NOT NULL"
        else:
            self.connection.check_constraints()  # a table with checks pending cannot be altered
            found = f"""
                SELECT 'DROP INDEX ' || quote_ident(indexname), indexdef FROM pg_indexes
                WHERE tablename = %(table)s AND indexname NOT IN (SELECT conname FROM pg_constraint)
                UNION ALL SELECT 'ALTER TABLE {table} DROP CONSTRAINT ' || quote_ident(conname),
                    'ALTER TABLE {table} ADD CONSTRAINT ' || quote_ident(conname) || ' '
                    || pg_get_constraintdef(oid)
                FROM pg_constraint WHERE conrelid = %(table)s::regclass AND contype = 'f'
            """
        cursor.execute(found, {"table": table})
        steps = cursor.fetchall()
        for drop, _make in steps:
            cursor.execute(drop)
        yield
        for _drop, make in steps:
            cursor.execute(make)


def _names(fields: Iterable[Field[Any, Any]]) -> str:
    return ", ".join(f'"{field.column}"' for field in fields)
