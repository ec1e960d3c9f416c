"""Bringing a database up to date, whether it is the site's or a backup's."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.apps import apps
from django.core.management import call_command
from django.core.management.commands.migrate import Command
from django.db import DEFAULT_DB_ALIAS, connections
from django.db.migrations.executor import MigrationExecutor

from paddywatch.backups.progress import bar
from paddywatch.backups.router import migrating


def migrate(alias: str = DEFAULT_DB_ALIAS) -> None:
    before = migrating.set(alias)
    try:
        if not connections[alias].introspection.table_names():
            _create_tables(alias)
        steps = len(_plan(alias))
        with bar("Upgrading the database", steps, " steps") as shown, _keys_checked_once(alias, steps):
            command = Command()
            vars(command)["migration_progress_callback"] = lambda action, *_: shown.update(
                action == "apply_success"
            )
            call_command(command, database=alias, verbosity=0, skip_checks=True)
    finally:
        migrating.reset(before)


def needs_migrating(alias: str = DEFAULT_DB_ALIAS) -> bool:
    return bool(_plan(alias))


def is_from_later_release(alias: str = DEFAULT_DB_ALIAS) -> bool:
    loader = MigrationExecutor(connections[alias]).loader
    return any(key not in loader.graph.nodes for key in loader.applied_migrations)


def _plan(alias: str) -> list[Any]:
    executor = MigrationExecutor(connections[alias])
    return executor.migration_plan(executor.loader.graph.leaf_nodes())


def _create_tables(alias: str) -> None:
    """Straight from the models: replaying their history takes ten times as long, to the same end."""
    executor = MigrationExecutor(connections[alias])
    record: Any = executor.recorder.Migration
    with connections[alias].schema_editor() as editor:
        for model in (record, *apps.get_models()):
            if model._meta.can_migrate(alias):
                editor.create_model(model)
        executor.recorder.migration_qs.bulk_create(
            record(app=app, name=name) for app, name in executor.loader.graph.nodes
        )


@contextmanager
def _keys_checked_once(alias: str, steps: int) -> Iterator[None]:
    """On SQLite, Django reads every row of every table after each migration, however small its change."""
    connection = connections[alias]
    if connection.vendor != "sqlite" or not steps:
        yield
        return
    vars(connection)["check_constraints"] = lambda table_names=None: None
    try:
        yield
    finally:
        del vars(connection)["check_constraints"]
    connection.check_constraints()
