"""Tells SQLite's planner that naming the cooperative narrows a query very little.

With no statistics it takes any indexed value to match ten rows. Every scoped query names the cooperative, so
it would walk a million photos to find three. ANALYZE would cure that until the next import. These numbers are
fixed instead, so a query has the same plan in a test as on the largest site.
"""

from collections.abc import Iterator
from typing import Any

from django.db import connections, models, transaction
from django.db.models.fields.related_lookups import RelatedIsNull
from django.db.models.signals import post_migrate
from django.dispatch import receiver

ROWS, ROWS_OF_A_PARTIAL_INDEX = 1_000_000, 10_000
_INDEXES = """
    SELECT tables.name, indexes.name, indexes."unique", indexes.partial, min(columns.seqno), columns.name,
        count(*)
    FROM sqlite_master tables, pragma_index_list(tables.name) indexes, pragma_index_info(indexes.name) columns
    WHERE tables.type = 'table' GROUP BY indexes.name
"""


@receiver(post_migrate)
def _after_migrating(app_config: Any, using: str, **kwargs: Any) -> None:
    if app_config.label == "farm" and connections[using].vendor == "sqlite":
        state_statistics(using)


def state_statistics(using: str) -> None:
    """Call it after making an index, or making one again."""
    with connections[using].cursor() as cursor:
        wanted = set(_statistics(cursor.execute(_INDEXES).fetchall()))
        kept = cursor.execute("SELECT 1 FROM sqlite_master WHERE name = 'sqlite_stat1'").fetchone()
        if kept and set(cursor.execute("SELECT tbl, idx, stat FROM sqlite_stat1").fetchall()) == wanted:
            return  # a site must be able to start on a full disk
        with transaction.atomic(using):
            cursor.execute("ANALYZE sqlite_master")  # which makes the table, and then reads it
            cursor.execute("DELETE FROM sqlite_stat1")
            cursor.executemany("INSERT INTO sqlite_stat1 VALUES (%s, %s, %s)", sorted(wanted))
            cursor.execute("ANALYZE sqlite_master")


def _statistics(indexes: list[tuple[Any, ...]]) -> Iterator[tuple[str, str, str]]:
    """An index's rows, and then those that match its first column, its first two, and so on."""
    for table, index, is_unique, is_partial, _place, first, width in indexes:
        rows = ROWS_OF_A_PARTIAL_INDEX if is_partial else ROWS
        matching = [rows // 10] * (first == "cooperative_id") + [max(2, 10 - n) for n in range(width)]
        numbers = [rows, *matching[: width - 1], 1 if is_unique else matching[width - 1]]
        yield table, index, " ".join(map(str, numbers))


@models.ForeignKey.register_lookup
class _OftenNull(RelatedIsNull):
    """It would likewise take an empty foreign key to be rare."""

    def as_sqlite(self, compiler: Any, connection: Any) -> tuple[str, Any]:
        sql, values = self.as_sql(compiler, connection)
        is_indexed = getattr(getattr(self.lhs, "target", None), "db_index", False)
        return f"likely({sql})" if self.rhs and is_indexed else sql, values
