"""An import's life: read, previewed, saved in batches, perhaps undone.

A small file is dealt with at once, and a large one by a worker. Either way the row is leased, so that a
worker takes over if the first dies: it takes back what was half saved, and begins again.
"""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.files import File
from django.db import IntegrityError, transaction
from django.utils import timezone, translation
from django.utils.module_loading import import_string
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from farm.access import for_each_cooperative
from farm.accounts.digests import new_token
from farm.background.leases import claim, held, taking_turns
from farm.background.wakeups import wake
from farm.changes import log
from farm.imports import previewing
from farm.imports.importer import Importer
from farm.imports.journal import Journal, take_back
from farm.imports.tables.grid import MAX_CELLS, TooLarge, UnreadableFile
from farm.models.cooperative import Cooperative
from farm.models.imports import BUSY, Import, ImportedRow, Stage
from farm.models.people import Member

logger = logging.getLogger(__name__)

JOB = "chores.run_imports"
LEASE = timedelta(minutes=5)
MOST_ATTEMPTS = 3
SMALL_BYTES = 200_000
SMALL_CELLS = 5_000
BATCH = 250
UNSAVED_LIFE = timedelta(days=1)
UNDO_LIFE = timedelta(days=30)

# The worker's other threads stay free for texts.
_threads = threading.Semaphore(2)


class _Overtaken(Exception):
    """The lease ran out, and the import is now someone else's to finish."""


def importer_class(kind: str) -> type[Importer]:
    return import_string(settings.IMPORTERS[kind])


def begin(member: Member, kind: str, file: File) -> Import:
    is_large = (file.size or 0) > SMALL_BYTES
    source = Import(cooperative=member.cooperative, kind=kind, name=file.name or "", is_large=is_large)
    source.stage, source.due_at = Stage.READY, None
    source.file.save(new_token(), file)
    reconsider(member, source, {})
    return source


def reconsider(member: Member, source: Import, choices: dict[str, str]) -> None:
    _start(member, source, Stage.READY, stage=Stage.READING, choices=source.choices | choices)


def save(member: Member, source: Import, choices: dict[str, str], seen: str) -> None:
    """Saves only if the file, with these choices, still gives the preview that was `seen`."""
    _start(member, source, Stage.READY, stage=Stage.SAVING, choices=source.choices | choices, seen=seen[:64])


def undo(member: Member, source: Import) -> None:
    _start(member, source, Stage.SAVED, stage=Stage.UNDOING, total=source.rows.count())


def may_undo(source: Import) -> bool:
    return source.stage == Stage.SAVED and source.rows.exists()


def discard(source: Import) -> None:
    """For one that is not saved."""
    if Import.objects.filter(pk=source.pk, stage__in=(Stage.READING, Stage.READY)).delete()[0]:
        _delete_file(source)


def run_all_due() -> None:
    if _threads.acquire(blocking=False):
        try:
            for_each_cooperative(lambda _cooperative: _run_due())
        finally:
            _threads.release()


def _run_due() -> None:
    while source := claim(Import.objects.filter(stage__in=BUSY).order_by("id"), LEASE):
        try:
            _work(source, in_background=True)
        except Exception:  # one file must not hold up the others
            logger.exception("Import %s failed", source.pk)
            held(source).update(
                due_at=timezone.now() + (LEASE if source.attempts > MOST_ATTEMPTS else timedelta())
            )


def forget_old() -> None:
    now = timezone.now()
    for source in Import.objects.filter(stage=Stage.READY, created_at__lt=now - UNSAVED_LIFE):
        discard(source)
    ImportedRow.objects.filter(source__stage=Stage.SAVED, source__saved_at__lt=now - UNDO_LIFE).delete()


def _start(member: Member, source: Import, expected: Stage, **changes: Any) -> None:
    due_at = timezone.now() + (timedelta() if source.is_large else LEASE)
    changes |= {"due_at": due_at, "attempts": 0, "done": 0, "user_id": member.user_id}
    changes = {"total": 0, "language": translation.get_language() or ""} | changes
    try:
        with transaction.atomic():
            if not Import.objects.filter(pk=source.pk, stage=expected).update(**changes):
                return
    except IntegrityError:
        raise ValidationError(
            _("Another import is being saved or undone. Try again when it has ended.")
        ) from None
    vars(source).update(changes)
    source.user = member.user
    if source.is_large:
        wake(JOB)
    else:
        _work(source, in_background=False)


def _work(source: Import, *, in_background: bool) -> None:
    cooperative = source.cooperative
    importer = importer_class(source.kind)(region=cooperative.phone_region, zone=cooperative.zone)
    importer.member = Member(cooperative=cooperative, user=source.user)
    with translation.override(source.language or cooperative.language):
        try:
            kept = _take_back(importer, source)
            if source.stage == Stage.UNDOING:
                with transaction.atomic():
                    _note(source, stage=Stage.UNDONE, due_at=None, preview=source.preview | {"kept": kept})
                    log(importer.member, gettext_noop("Undid the import of %(file)s"), file=source.name)
            else:
                _read(importer, source, MAX_CELLS if in_background else SMALL_CELLS)
        except _Overtaken:
            logger.warning("Import %s has passed to another worker", source.pk)


def _read(importer: Importer, source: Import, most_cells: int) -> None:
    try:
        if source.attempts > MOST_ATTEMPTS:
            raise UnreadableFile(_("The import failed, and nothing was saved. The server's log says why."))
        preview, steps = previewing.prepare(importer, source, most_cells)
    except UnreadableFile as error:
        if isinstance(error, TooLarge) and most_cells < MAX_CELLS:
            _note(source, is_large=True, due_at=timezone.now())
            wake(JOB)
            return
        preview, steps = previewing.refusal(importer, error), []
    if source.stage == Stage.SAVING and preview["may_save"] and preview["digest"] == source.seen:
        try:
            _save(importer, source, preview, [step.data for step in steps if step.data is not None])
            return
        except (IntegrityError, ValidationError):  # someone has changed the same rows meanwhile
            _take_back(importer, source)
            preview, steps = previewing.prepare(importer, source, most_cells)
    preview["has_changed"] = source.stage == Stage.SAVING
    _note(source, stage=Stage.READY, due_at=None, preview=preview)


def _save(importer: Importer, source: Import, preview: dict[str, Any], records: list[Any]) -> None:
    _note(source, saved_at=timezone.now(), total=len(records))
    for start in taking_turns(range(0, len(records), BATCH)):
        with _turn(source, done=start):
            journal = Journal(source)
            importer.save(records[start : start + BATCH], journal)
            journal.close()
    summary = {"counts": preview["counts"], "left_out": preview.get("problems", {}).get("count", 0)}
    with transaction.atomic():
        previewing.remember(source, preview)
        _delete_file(source)
        _note(source, stage=Stage.SAVED, due_at=None, preview=summary, choices={}, file="")
        log(
            importer.member,
            gettext_noop("Imported %(file)s. Rows: %(count)s"),
            file=source.name,
            count=len(records),
        )


def _take_back(importer: Importer, source: Import) -> int:
    kept = done = 0
    for entries in taking_turns(iter(lambda: list(source.rows.order_by("-id")[:BATCH]), [])):
        with _turn(source, done=done):
            kept += take_back(importer, source, entries)
        done += len(entries)
    return kept


@contextmanager
def _turn(source: Import, done: int) -> Iterator[None]:
    """A short transaction, which nothing that sends to this cooperative's farmers overlaps."""
    with transaction.atomic():
        Cooperative.objects.select_for_update(no_key=True).values("pk").get(pk=source.cooperative_id)
        renewed = {"done": done, "due_at": timezone.now() + LEASE}
        if not held(source).update(**renewed):
            raise _Overtaken
        yield
    vars(source).update(renewed)


def _note(source: Import, **changes: Any) -> None:
    if not held(source).update(**changes):
        raise _Overtaken
    vars(source).update(changes)


def _delete_file(source: Import) -> None:
    storage, name = source.file.storage, source.file.name
    transaction.on_commit(lambda: storage.delete(name), robust=True)
