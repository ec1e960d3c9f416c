"""Noticing that the server's clock has jumped, keeping work moving meanwhile, and repairing afterwards."""

import logging
from datetime import datetime, timedelta

from django.apps import apps
from django.db import models, transaction
from django.db.models import F, Value
from django.db.models.functions import Greatest
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from alerts.models.farmers import IncomingText
from alerts.models.messages import Message
from alerts.outbox.delivery import reconsider_held
from alerts.outbox.notices import notify_staff
from detection.models import DailyTotal
from detection.redating import move_wrong_days
from devices.models.reports import Report
from farm.access import across_cooperatives, for_each_cooperative
from farm.background import clock
from farm.background.clock import Reading
from farm.changes import mark_changed
from farm.models.cooperative import Cooperative
from farm.models.imports import BUSY, Import, Stage
from farm.models.people import Role
from farm.models.site import Clock

logger = logging.getLogger(__name__)

NOTE_EVERY = timedelta(minutes=1)
# Rows may be stamped by the wrong clock for a moment before anybody notices it.
UNNOTICED = timedelta(minutes=10)
# Leases and retries are shorter. What is due later than this is due on a date.
LONGEST_LEASE = timedelta(hours=6)
REASSESSED = timedelta(days=14)


def watch() -> None:
    seen = clock.read()
    was_doubted = bool(seen.last and seen.last.doubted_at)
    steady = seen.same_boot and abs(seen.step) < clock.SLACK and seen.is_wrong == was_doubted
    if steady and seen.elapsed < NOTE_EVERY:
        return
    with transaction.atomic():
        Clock.objects.select_for_update().first()
        seen = clock.read()
        doubted_at = seen.last and seen.last.doubted_at
        if seen.is_wrong:
            if seen.step < -clock.SLACK:
                _bring_work_back(seen)
            _note(seen, seen.expected, exact=seen.is_exact, doubted_at=doubted_at or seen.now)
            if not doubted_at:
                logger.error("The clock says %s where %s was expected.", seen.now, seen.expected)
                for_each_cooperative(lambda cooperative: _tell_admins(cooperative, seen))
        else:
            _note(seen, seen.now)
            if doubted_at:
                _repair(seen, doubted_at - UNNOTICED)
                for_each_cooperative(_look_again)
                reconsider_held()


@transaction.atomic
def accept() -> None:
    """A person says that the clock is right as it stands."""
    seen = clock.read()
    if seen.step < -clock.SLACK:
        _bring_work_back(seen)
    _note(seen, seen.now)
    if seen.in_doubt:
        for_each_cooperative(_look_again)
        reconsider_held()


def _note(
    seen: Reading, believed_at: datetime, *, exact: bool = True, doubted_at: datetime | None = None
) -> None:
    Clock(
        id=1,
        boot=seen.boot,
        uptime=seen.uptime,
        shown_at=seen.now,
        believed_at=believed_at,
        exact=exact,
        doubted_at=doubted_at,
    ).save()


def _times() -> list[tuple[type[models.Model], str]]:
    return [
        (model, field.name)
        for model in apps.get_models()
        for field in model._meta.fields
        if isinstance(field, models.DateTimeField) and model is not Clock
    ]


@across_cooperatives("the clock is the whole site's")
def _bring_work_back(seen: Reading) -> None:
    """Work that was due by the clock as it stood would otherwise wait until it stands there again."""
    stranded = (seen.now + clock.SLACK, seen.now - seen.step + LONGEST_LEASE)
    for model, name in _times():
        if name in ("due_at", "follow_up_at", "ask_at"):
            rows = model._default_manager.filter(**{f"{name}__range": stranded})
            rows.update(**{name: Greatest(F(name) + seen.step, Value(seen.now))})


@across_cooperatives("the clock is the whole site's")
def _repair(seen: Reading, wrong_from: datetime) -> None:
    if seen.step < timedelta():
        # Whatever lies that far in the future was stamped by the fast clock.
        future = max(wrong_from, seen.now + clock.SLACK)
        for model, name in _times():
            model._default_manager.filter(**{f"{name}__gte": future}).update(**{name: F(name) + seen.step})
    else:
        # A slow clock's stamps cannot be told from true ones of that day, except on what still waits.
        made_meanwhile = (wrong_from, seen.now - seen.step + clock.SLACK)
        Message.objects.filter(due_at__isnull=False, created_at__range=made_meanwhile).update(
            created_at=F("created_at") + seen.step, expires_at=F("expires_at") + seen.step
        )
        # These are deleted by their age.
        for rows, name in (
            (Report.objects.filter(status=Report.Status.HELD), "received_at"),
            (IncomingText.objects.filter(intent="", handled_at=None), "received_at"),
            (Import.objects.filter(stage__in=(Stage.READY, *BUSY)), "created_at"),
            (Import.objects.filter(rows__isnull=False), "saved_at"),
        ):
            rows.filter(**{f"{name}__range": made_meanwhile}).update(**{name: F(name) + seen.step})


def _look_again(cooperative: Cooperative) -> None:
    """Evidence that arrived meanwhile was judged too old, or not yet taken."""
    move_wrong_days(cooperative)
    recent = DailyTotal.objects.filter(day__gte=cooperative.today() - REASSESSED, suspected__gt=0)
    mark_changed(cooperative, recent.values_list("plot", flat=True).distinct())


def _tell_admins(cooperative: Cooperative, seen: Reading) -> None:
    notify_staff(
        cooperative,
        key=f"clock:{seen.now.isoformat()}",
        subject=_("The server's clock may be wrong"),
        body=_("Nothing is deleted, closed or expired until it is right again, or the operator confirms it."),
        roles=[Role.ADMIN],
        url=reverse("health", args=[cooperative.slug]),
    )
