"""Statements that run for every photo or check-in, built once.

Django takes five to ten times as long to build a simple query as the database takes to answer it. These are
still written with its ORM, and are confined by the scope in force like any other. Values are not cleaned as
a field would clean them, so pass each in its column's own type.
"""

from collections.abc import Callable, Mapping
from datetime import date, datetime
from functools import lru_cache, wraps
from typing import Any, NamedTuple, ParamSpec, TypeVar
from uuid import UUID

from django.db import DEFAULT_DB_ALIAS, connections, models
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.backends.utils import CursorWrapper
from django.db.models.base import ModelState
from django.db.models.query import ModelIterable
from django.db.models.sql import UpdateQuery
from django_scopes import get_scope

Arguments = ParamSpec("Arguments")
Row = TypeVar("Row")

_KEPT = 512  # of each statement: one for each cooperative, and for each choice of arguments that are None
_PLAIN = frozenset({type(None), bool, int, float, str})
_ADAPTED: dict[type, models.Field[Any, Any]] = {
    datetime: models.DateTimeField(),
    date: models.DateField(),
    UUID: models.UUIDField(),
}


class _Blank(models.Expression):
    """Stands in a query for the argument at `place`."""

    def __init__(self, place: int) -> None:
        super().__init__(models.Field())
        self.place = place

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, list[Any]]:
        return "%s", [self]


class _Statement(NamedTuple):
    sql: str
    params: tuple[Any, ...]

    def filled(self, values: list[Any]) -> list[Any]:
        return [values[each.place] if type(each) is _Blank else each for each in self.params]


def _cursor(connection: BaseDatabaseWrapper) -> CursorWrapper:
    """PostgreSQL takes longer to plan these than to run them, and keeps no plan for Django's own cursors."""
    cursor = connection.cursor()
    if connection.vendor == "postgresql":
        cursor.cursor = connection.Database.Cursor(connection.connection)  # type: ignore[attr-defined]
    return cursor


def _scope() -> object:
    scope = get_scope()
    return getattr(scope.get("cooperative"), "pk", None) if scope.get("_enabled", True) else "all"


def _blanks(given: tuple[bool, ...], first: int = 0) -> list[Any]:
    """None stays None, for which the SQL differs."""
    return [_Blank(place) if is_given else None for place, is_given in enumerate(given, first)]


def _adapted(value: Any, connection: BaseDatabaseWrapper) -> Any:
    field = _ADAPTED.get(type(value))
    return field.get_db_prep_value(value, connection) if field else value


def _stored(value: Any, field: models.Field[Any, Any], connection: BaseDatabaseWrapper) -> Any:
    is_plain = type(value) in _PLAIN and type(field) is not models.JSONField
    return value if is_plain else field.get_db_prep_save(value, connection)


def prepared(build: Callable[Arguments, models.QuerySet[Any, Row]]) -> Callable[Arguments, list[Row]]:
    """Turns a function that makes a queryset into one that gives its rows: models, or else tuples.

    It runs once, on stand-ins. So it may only hand its arguments to the ORM, and must not read the time.
    """

    @lru_cache(_KEPT)
    def compiled(scope: object, given: tuple[bool, ...]) -> tuple[_Statement, Any, Any, Any]:
        rows = build(*_blanks(given))  # type: ignore[call-arg]
        compiler: Any = rows.all().query.get_compiler(DEFAULT_DB_ALIAS)
        statement = _Statement(*compiler.as_sql())
        converters = compiler.get_converters([column for column, *_ in compiler.select])
        make = _instances(compiler, compiler.klass_info) if rows._iterable_class is ModelIterable else tuple
        return statement, compiler, converters, make

    @wraps(build)
    def run(*values: Any) -> list[Row]:
        statement, compiler, converters, make = compiled(_scope(), tuple(v is not None for v in values))
        connection = connections[DEFAULT_DB_ALIAS]
        with _cursor(connection) as cursor:
            cursor.execute(statement.sql, statement.filled([_adapted(v, connection) for v in values]))
            rows = cursor.fetchall()
        return [make(row[: compiler.col_count]) for row in compiler.apply_converters(rows, converters)]

    return run  # type: ignore[return-value]


def _instances(compiler: Any, of: dict[str, Any]) -> Callable[[list[Any]], Any]:
    """Fills models as unpickling does, in a fraction of the time that their `__init__` takes."""
    model, places = of["model"], of["select_fields"]
    names = {compiler.select[place][0].target.attname: place for place in places}
    key = names[model._meta.pk.attname]
    names |= compiler.annotation_col_map if of is compiler.klass_info else {}
    related = [
        (each["local_setter"], _instances(compiler, each)) for each in of.get("related_klass_infos", ())
    ]

    def make(row: list[Any]) -> Any:
        if row[key] is None:  # an outer join found nothing
            return None
        instance = model.__new__(model)
        vars(instance).update({name: row[place] for name, place in names.items()}, _state=ModelState())
        instance._state.adding, instance._state.db = False, DEFAULT_DB_ALIAS
        for attach, make_related in related:
            attach(instance, make_related(row))
        return instance

    return make


def update(model: type[models.Model], where: Mapping[str, Any], changes: Mapping[str, Any]) -> int:
    """As `model.objects.filter(**where).update(**changes)`, for plain values and the model's own columns."""
    given = tuple(value is not None for value in where.values())
    statement, fields = _update(model, _scope(), tuple(where), given, tuple(changes))
    connection = connections[DEFAULT_DB_ALIAS]
    values = [_stored(v, field, connection) for field, v in zip(fields, changes.values(), strict=True)]
    values += [_adapted(value, connection) for value in where.values()]
    with _cursor(connection) as cursor:
        cursor.execute(statement.sql, statement.filled(values))
        return cursor.rowcount


@lru_cache(8 * _KEPT)
def _update(
    model: Any, scope: object, where: tuple[str, ...], given: tuple[bool, ...], names: tuple[str, ...]
) -> tuple[_Statement, list[Any]]:
    rows = model.objects.filter(**dict(zip(where, _blanks(given, len(names)), strict=True)))
    query = rows.query.chain(UpdateQuery)
    query.add_update_values({name: _Blank(place) for place, name in enumerate(names)})
    statement = _Statement(*query.get_compiler(DEFAULT_DB_ALIAS).as_sql())
    return statement, [model._meta.get_field(name) for name in names]


def insert(row: models.Model) -> None:
    """As `row.save(force_insert=True)`, for a model whose key the database gives."""
    connection = connections[DEFAULT_DB_ALIAS]
    sql, fields = _insert(type(row))
    with _cursor(connection) as cursor:
        cursor.execute(sql, [_stored(vars(row)[field.attname], field, connection) for field in fields])
        [(row.pk,)] = cursor.fetchall()
    row._state.adding, row._state.db = False, DEFAULT_DB_ALIAS


@lru_cache
def _insert(model: Any) -> tuple[str, list[Any]]:
    meta, quoted = model._meta, connections[DEFAULT_DB_ALIAS].ops.quote_name
    fields = [field for field in meta.concrete_fields if not field.primary_key]
    columns, blanks = ", ".join(quoted(field.column) for field in fields), ", ".join(["%s"] * len(fields))
    table, key = quoted(meta.db_table), quoted(meta.pk.column)
    return f"INSERT INTO {table} ({columns}) VALUES ({blanks}) RETURNING {key}", fields
