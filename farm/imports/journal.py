"""What an import wrote, row by row, so that it can be undone without undoing anybody's later work."""

import json
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import Any, TypeVar

from django.apps import apps
from django.core.serializers.json import DjangoJSONEncoder
from django.db import IntegrityError, connection, models, transaction

from farm.imports.importer import Importer
from farm.models.imports import Import, ImportedRow

Row = TypeVar("Row", bound=models.Model)
Change = tuple[models.Model, dict[str, Any]]


class Journal:
    """Rows that are deleted along with a journalled one, by CASCADE, need no entry of their own."""

    def __init__(self, source: Import) -> None:
        self._source = source
        self._entries: list[ImportedRow] = []

    def create(self, rows: Iterable[Row]) -> list[Row]:
        """Saves new rows of one model."""
        if made := list(rows):
            type(made[0])._default_manager.bulk_create(made)
            self.made(made)
        return made

    def made(self, rows: Iterable[models.Model]) -> None:
        """For new rows that something else has saved."""
        for row in rows:
            self._note(row, None, {})

    def named(self, model: type[Row], names: Iterable[str]) -> dict[str, Row]:
        """The cooperative's row for each name, in any letter case. Those that it lacks are made."""
        wanted = dict.fromkeys(filter(None, names))
        rows = {str(row).casefold(): row for row in model._default_manager.all()} if wanted else {}
        for name in wanted:
            if name.casefold() not in rows:
                (rows[name.casefold()],) = self.create(
                    [model(cooperative=self._source.cooperative, name=name)]
                )
        return {name: rows[name.casefold()] for name in wanted}

    def change(self, changes: Iterable[Change]) -> None:
        """Sets and saves each row's values. Undoing puts them back together, unless one has changed again."""
        real = []
        for row, values in changes:
            if (before := {name: getattr(row, name) for name in values}) != values:
                real.append((row, values))
                self._note(row, before, values)
        _write(real)

    def delete(self, rows: models.QuerySet[Any]) -> None:
        """For rows to which nothing refers."""
        for row in rows:
            self._note(row, {f.attname: getattr(row, f.attname) for f in row._meta.concrete_fields}, None)
        rows.delete()

    def close(self) -> None:
        ImportedRow.objects.bulk_create(self._entries)

    def _note(self, row: models.Model, before: Any, after: Any) -> None:
        source, model = self._source, row._meta.label_lower
        entry = ImportedRow(source=source, model=model, row_id=row.pk, before=before, after=after)
        entry.cooperative_id = source.cooperative_id
        self._entries.append(entry)


def forget(row: models.Model) -> None:
    """No import may give back, or take away, anything of this row's."""
    label = row._meta.label_lower
    own = models.Q(model=label, row_id=row.pk) | models.Q(**{f"before__{row._meta.model_name}_id": row.pk})
    ImportedRow.objects.filter(own).delete()


def take_back(importer: Importer, source: Import, entries: Sequence[ImportedRow]) -> int:
    """Undoes entries, which come newest first. Returns how many rows had to stay as they are."""
    kept = 0
    for (label, is_made, is_deleted), run in groupby(
        entries, lambda e: (e.model, e.before is None, e.after is None)
    ):
        model, alike = apps.get_model(label), list(run)
        rows = model._default_manager.filter(pk__in=[entry.row_id for entry in alike])
        if is_deleted:
            kept += _put_back(model, alike)
            continue
        if is_made:
            importer.removable(unreferenced(rows, models.PROTECT, models.RESTRICT)).delete()
            kept += rows.count()
        else:
            kept += _restore(rows, alike)
        importer.undone(rows, made=is_made, since=source.saved_at or source.created_at)
    ImportedRow.objects.filter(pk__in=[entry.pk for entry in entries]).delete()
    return kept


def unreferenced(rows: models.QuerySet[Any], *on_delete: Any) -> models.QuerySet[Any]:
    """Those to which no foreign key of these kinds points."""
    protected: set[int] = set()
    for relation in rows.model._meta.get_fields(include_hidden=True):
        key: Any = relation.remote_field
        if isinstance(key, models.ForeignKey) and key.remote_field.on_delete in on_delete:
            referring = key.model._default_manager.filter(**{f"{key.name}__in": rows}).order_by()
            protected.update(referring.values_list(key.attname, flat=True).distinct())
    return rows.exclude(pk__in=protected)


def _write(changes: Sequence[Change]) -> None:
    """Of one model, in order. `save` and `bulk_update` both spend most of their time in building the SQL."""
    quote = connection.ops.quote_name
    for names, run in groupby(changes, lambda change: tuple(change[1])):
        alike = list(run)
        meta = alike[0][0]._meta
        fields = [f for f in meta.concrete_fields if f.attname in names or getattr(f, "auto_now", False)]
        columns = ", ".join(f"{quote(str(field.column))} = %s" for field in fields)
        for row, values in alike:
            vars(row).update(values)
        with connection.cursor() as cursor:
            cursor.executemany(
                f"UPDATE {quote(meta.db_table)} SET {columns} WHERE id = %s",
                [
                    [*(f.get_db_prep_save(f.pre_save(row, False), cursor.db) for f in fields), row.pk]
                    for row, _values in alike
                ],
            )


def _restore(rows: models.QuerySet[Any], entries: list[ImportedRow]) -> int:
    found, changes = rows.in_bulk(), []
    entries = [entry for entry in entries if entry.row_id in found]
    for entry, before in zip(entries, _earlier_values(rows.model, entries), strict=True):
        row = found[entry.row_id]
        now = json.dumps({name: getattr(row, name) for name in entry.after}, cls=DjangoJSONEncoder)
        if before and json.loads(now) == entry.after:
            vars(row).update(before)  # a row may have an older entry too
            changes.append((row, before))
    restored = len(changes) if _fits(changes) else sum(_fits([change]) for change in changes)
    return len(entries) - restored


def _fits(changes: Sequence[Change]) -> bool:
    """Writes them, unless one would clash with a row that was made since."""
    try:
        with transaction.atomic():
            _write(changes)
    except IntegrityError:
        return False
    return True


def _put_back(model: type[models.Model], entries: list[ImportedRow]) -> int:
    rows = [model(**values) for values in _earlier_values(model, entries) if values]
    model._default_manager.bulk_create(rows, ignore_conflicts=True)
    return len(entries) - len(rows)


def _earlier_values(model: type[models.Model], entries: list[ImportedRow]) -> list[dict[str, Any]]:
    """Empty for those that refer to a row that has since been deleted."""
    fields = {field.attname: field for field in model._meta.concrete_fields}
    earlier = [
        {name: fields[name].to_python(value) for name, value in entry.before.items() if name in fields}
        for entry in entries
    ]
    for name, field in fields.items():
        target: Any = field.related_model
        if target and (gone := {values.get(name) for values in earlier} - {None}):
            gone -= set(target._default_manager.filter(pk__in=gone).values_list("pk", flat=True))
            earlier = [{} if values.get(name) in gone else values for values in earlier]
    return earlier
