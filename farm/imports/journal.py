"""What an import wrote, row by row, so that it can be undone without undoing anybody's later work."""

import json
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import Any, TypeVar

from django.apps import apps
from django.core.serializers.json import DjangoJSONEncoder
from django.db import IntegrityError, models, transaction

from farm.imports.importer import Importer
from farm.models.imports import Import, ImportedRow

Row = TypeVar("Row", bound=models.Model)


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

    def change(self, row: models.Model, **values: Any) -> None:
        """Sets and saves the values, which undoing puts back together unless one has changed again."""
        before = {name: getattr(row, name) for name in values}
        if before != values:
            vars(row).update(values)
            row.save(update_fields=[*values, *_stamps(type(row))])
            self._note(row, before, values)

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


def _restore(rows: models.QuerySet[Any], entries: list[ImportedRow]) -> int:
    found, kept = rows.in_bulk(), 0
    for entry in entries:
        if (row := found.get(entry.row_id)) is None:
            continue
        now = json.loads(
            json.dumps({name: getattr(row, name) for name in entry.after}, cls=DjangoJSONEncoder)
        )
        before = _values(rows.model, entry.before) if now == entry.after else {}
        vars(row).update(before)
        try:
            with transaction.atomic():
                row.save(update_fields=before and [*before, *_stamps(rows.model)])
        except IntegrityError:  # it would clash with a row that was made since
            before = {}
        kept += not before
    return kept


def _put_back(model: type[models.Model], entries: list[ImportedRow]) -> int:
    rows = [model(**values) for entry in entries if (values := _values(model, entry.before))]
    model._default_manager.bulk_create(rows, ignore_conflicts=True)
    return len(entries) - len(rows)


def _values(model: type[models.Model], stored: dict[str, Any]) -> dict[str, Any]:
    """Empty if they refer to a row that has since been deleted."""
    fields = {field.attname: field for field in model._meta.concrete_fields if field.attname in stored}
    values = {name: field.to_python(stored[name]) for name, field in fields.items()}
    for name, field in fields.items():
        target: Any = field.related_model
        if target and values[name] and not target._default_manager.filter(pk=values[name]).exists():
            return {}
    return values


def _stamps(model: type[models.Model]) -> list[str]:
    return [field.name for field in model._meta.concrete_fields if getattr(field, "auto_now", False)]
