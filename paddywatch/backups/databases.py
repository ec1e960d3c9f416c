"""Copying a whole database, within SQLite or between it and PostgreSQL."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

from django.apps import apps
from django.core.management import call_command
from django.core.management.color import no_style
from django.db import DEFAULT_DB_ALIAS, connections, models, transaction
from django.db.migrations.executor import MigrationExecutor

from farm.access import across_cooperatives
from farm.models.cooperative import Cooperative
from farm.models.people import User
from paddywatch.backups.router import migrating

OTHER = "other"
# Django fills these in itself, under ids of its own choosing, and nothing of ours points at them.
REBUILT_APPS = ("auth", "contenttypes")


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


def migrate(alias: str = DEFAULT_DB_ALIAS) -> None:
    before = migrating.set(alias)
    try:
        call_command("migrate", database=alias, verbosity=0, skip_checks=True)
    finally:
        migrating.reset(before)


def needs_migrating(alias: str = DEFAULT_DB_ALIAS) -> bool:
    executor = MigrationExecutor(connections[alias])
    return bool(executor.migration_plan(executor.loader.graph.leaf_nodes()))


def is_from_later_release(alias: str = DEFAULT_DB_ALIAS) -> bool:
    loader = MigrationExecutor(connections[alias]).loader
    return any(key not in loader.graph.nodes for key in loader.applied_migrations)


def holds_a_site(alias: str = DEFAULT_DB_ALIAS) -> bool:
    """Safe to ask before migrating, so that a site which is refused is left as it was."""
    tables = connections[alias].introspection.table_names()
    return any(
        model._meta.db_table in tables and model.objects.using(alias).exists()
        for model in (User, Cooperative)
    )


def site_models() -> list[type[models.Model]]:
    return [m for m in apps.get_models(include_auto_created=True) if m._meta.app_label not in REBUILT_APPS]


@across_cooperatives("a copy holds all")
def _copy_table(model: type[models.Model], source: str, target: str) -> int:
    """In plain SQL, because the ORM would cascade the deletion and stamp auto_now fields afresh."""
    connection = connections[target]
    quote = connection.ops.quote_name
    fields = [field for field in model._meta.fields if not field.generated]
    table, columns = quote(model._meta.db_table), ", ".join(quote(str(field.column)) for field in fields)
    insert = f"INSERT INTO {table} ({columns}) VALUES ({', '.join(['%s'] * len(fields))})"
    rows = (
        model._default_manager.using(source).order_by().values_list(*(f.attname for f in fields)).iterator()
    )
    copied = 0
    with connection.cursor() as cursor:
        cursor.execute(f"DELETE FROM {table}")
        while batch := list(islice(rows, 500)):
            values = [
                [f.get_db_prep_save(v, connection) for f, v in zip(fields, row, strict=True)] for row in batch
            ]
            cursor.executemany(insert, values)
            copied += len(batch)
    return copied


def copy_rows(source: str, target: str) -> int:
    """Replaces the rows of `target` with those of `source` at one moment, all or nothing."""
    with transaction.atomic(source), transaction.atomic(target):
        if connections[source].vendor == "postgresql":
            connections[source].cursor().execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
        # Foreign keys are checked at commit, so tables can go in any order.
        copied = sum(_copy_table(model, source, target) for model in site_models())
        for statement in connections[target].ops.sequence_reset_sql(no_style(), site_models()):
            connections[target].cursor().execute(statement)
    return copied


def snapshot(path: Path) -> None:
    """Writes the running site's database to a SQLite file, without holding up its writers."""
    live = connections[DEFAULT_DB_ALIAS]
    if live.vendor == "sqlite":
        live.ensure_connection()
        with closing(sqlite3.connect(path)) as copy:
            live.connection.backup(copy)
    else:
        with opened(sqlite_file(path)) as alias:
            migrate(alias)
            copy_rows(DEFAULT_DB_ALIAS, alias)
