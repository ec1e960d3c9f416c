"""SQLite folds the case of ASCII alone. With these, `iexact` and `icontains` find "Đ1" for "đ1" there too."""

from typing import Any

from django.db import models
from django.db.backends.signals import connection_created
from django.db.models import lookups
from django.dispatch import receiver


@receiver(connection_created)
def _teach_sqlite(connection: Any, **kwargs: Any) -> None:
    if connection.vendor == "sqlite":
        connection.connection.create_function(
            "FOLD", 1, lambda text: text and str(text).casefold(), deterministic=True
        )


class _Folding(lookups.BuiltinLookup):
    def as_sqlite(self, compiler: Any, connection: Any) -> tuple[str, list[Any]]:
        column, column_values = self.process_lhs(compiler, connection)
        pattern, pattern_values = self.process_rhs(compiler, connection)
        return f"FOLD({column}) {self.get_rhs_op(connection, f'FOLD({pattern})')}", [
            *column_values,
            *pattern_values,
        ]


for _lookup in (lookups.IExact, lookups.IContains, lookups.IStartsWith, lookups.IEndsWith):
    for _field in (models.CharField, models.TextField):
        _field.register_lookup(type(_lookup.__name__, (_lookup, _Folding), {}))
