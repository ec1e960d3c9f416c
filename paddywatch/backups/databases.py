"""Copying a whole database, within SQLite or between it and PostgreSQL."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice, product
from pathlib import Path
from typing import Any

from django.apps import apps
from django.core.management.color import no_style
from django.db import DEFAULT_DB_ALIAS, DatabaseError, connections, models, transaction
from tqdm import tqdm

from farm.access import across_cooperatives
from farm.models.cooperative import Cooperative
from farm.models.people import User
from paddywatch.backups.migrating import migrate
from paddywatch.backups.progress import bar

OTHER = "other"
# Django fills these in itself, under ids of its own choosing, and nothing of ours points at them.
REBUILT_APPS = ("auth", "contenttypes")
_STORED_ALIKE = (
    models.CharField,
    models.TextField,
    models.IntegerField,
    models.FloatField,
    models.BooleanField,
)
_COPYING = "Copying the database"


@contextmanager
def opened(config: dict[str, Any]) -> Iterator[str]:
    """Gives a second database an alias for a while."""
    configured = connections.configure_settings({DEFAULT_DB_ALIAS: config})
    connections.settings[OTHER] = configured[DEFAULT_DB_ALIAS]
    try:
        yield OTHER
    finally:
        connections[OTHER].close()
        del connections[OTHER], connections.settings[OTHER]


def sqlite_file(path: Path) -> dict[str, Any]:
    return {"ENGINE": "django.db.backends.sqlite3", "NAME": str(path)}


def holds_a_site(alias: str = DEFAULT_DB_ALIAS) -> bool:
    """Safe to ask before migrating, so that a site which is refused is left as it was."""
    tables = connections[alias].introspection.table_names()
    return any(
        model._meta.db_table in tables and model.objects.using(alias).exists()
        for model in (User, Cooperative)
    )


def site_models() -> list[type[models.Model]]:
    return [m for m in apps.get_models(include_auto_created=True) if m._meta.app_label not in REBUILT_APPS]


def _copy_table(model: type[models.Model], source: str, target: str, shown: "tqdm[Any]") -> None:
    """In plain SQL, because the ORM would cascade the deletion and stamp auto_now fields afresh."""
    connection = connections[target]
    quote = connection.ops.quote_name
    fields = [field for field in model._meta.fields if not field.generated]
    table, columns = quote(model._meta.db_table), ", ".join(quote(str(field.column)) for field in fields)
    unlike = [(at, field) for at, field in enumerate(fields) if not isinstance(field, _STORED_ALIKE)]
    rows = (
        model._default_manager.using(source).order_by().values_list(*(f.attname for f in fields)).iterator()
    )
    with connection.cursor() as cursor:
        cursor.execute(f"DELETE FROM {table}")
        while batch := list(map(list, islice(rows, 2000))):
            for row, (at, field) in product(batch, unlike):
                row[at] = field.get_db_prep_save(row[at], connection)
            if connection.vendor == "postgresql":
                with (
                    connection.wrap_database_errors,
                    cursor.copy(f"COPY {table} ({columns}) FROM STDIN") as copy,
                ):
                    for row in batch:
                        copy.write_row(row)
            else:
                places = ", ".join(["%s"] * len(fields))
                cursor.executemany(f"INSERT INTO {table} ({columns}) VALUES ({places})", batch)
            shown.update(len(batch))


@across_cooperatives("a copy holds all")
def copy_rows(source: str, target: str) -> int:
    """Replaces the rows of `target` with those of `source` at one moment, all or nothing."""
    migrate(target)
    with transaction.atomic(source), transaction.atomic(target):
        if connections[source].vendor == "postgresql":
            connections[source].cursor().execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
        total = sum(model._default_manager.using(source).count() for model in site_models())
        with bar(_COPYING, total, " rows") as shown:
            for model in site_models():  # in any order, since foreign keys are checked at commit
                _copy_table(model, source, target, shown)
        for statement in connections[target].ops.sequence_reset_sql(no_style(), site_models()):
            connections[target].cursor().execute(statement)
    return total


def copy(source: str, target: str) -> None:
    """The same, without holding up the source's writers. Within SQLite it goes by pages, which is quicker."""
    giver, taker = connections[source], connections[target]
    if {giver.vendor, taker.vendor} != {"sqlite"}:
        copy_rows(source, target)
        return
    taker.ensure_connection()
    with giver.cursor() as cursor, giver.wrap_database_errors:
        # Without a reader's snapshot, the copy would begin again after every write to the source.
        cursor.execute("BEGIN")
        try:
            cursor.execute("SELECT page_count FROM pragma_page_count, sqlite_master LIMIT 1")
            with bar(_COPYING, pages := cursor.fetchone()[0], " pages") as shown:
                giver.connection.backup(
                    taker.connection,
                    pages=5000,
                    progress=lambda _status, left, _all: shown.update(pages - left - shown.n),
                )
        finally:
            giver.connection.rollback()


def is_sound(alias: str) -> bool:
    """Of a SQLite file. A copy by pages would carry any damage along."""
    try:
        with connections[alias].cursor() as cursor, bar("Checking the database", None, " steps") as shown:
            connections[alias].connection.set_progress_handler(lambda: shown.update() and None, 1_000_000)
            cursor.execute("PRAGMA quick_check(1)")
            return cursor.fetchone() == ("ok",)
    except DatabaseError:
        return False
    finally:
        connections[alias].close()
