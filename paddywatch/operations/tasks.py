import logging
from datetime import timedelta
from typing import Any

from celery import signals
from django.core.management import call_command
from django.db import connection, transaction
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from alerts.outbox.notices import notify_staff
from detection.intake import disk
from farm.access import working_for
from farm.background.wakeups import job
from farm.models.cooperative import Cooperative
from farm.models.people import Role
from paddywatch import once
from paddywatch.backups import aftermath
from paddywatch.operations import timekeeping
from paddywatch.operations.pulses import repeat, start_pulse

logger = logging.getLogger(__name__)


@job("chores.watch_disk", every=60)
def watch_disk() -> None:
    if disk.full():
        logger.error("The disk is full. No message is sent until there is room to record it.")
    if disk.full() or not disk.nearly_full():
        return
    for cooperative in Cooperative.objects.all():
        with working_for(cooperative):
            notify_staff(
                cooperative,
                key=f"disk:{cooperative.today()}",
                subject=_("The server's disk is nearly full"),
                body=_(
                    "New photos are refused until there is room. Cameras and phones keep theirs and try "
                    "again. Add space, or keep photo files for fewer days."
                ),
                roles=[Role.ADMIN],
                url=reverse("health", args=[cooperative.slug]),
            )


@job("chores.catch_up_after_restore", every=10)
def catch_up_after_restore() -> None:
    aftermath.finish_catching_up()


@job("chores.tidy_database", every=24 * 3600, irreversible=True)
def tidy_database() -> None:
    call_command("clearsessions")
    once.forget_old()
    if connection.vendor == "sqlite":
        # SQLite gathers no statistics by itself, and without them it picks poor indexes.
        with transaction.atomic():  # which waits for the lock, where the pragma alone would fail at once
            connection.cursor().execute("PRAGMA optimize=0x10002")


@signals.worker_ready.connect
def pulse_as_worker(sender: Any, **kwargs: Any) -> None:
    for queue in {"photos", "messages"} & set(sender.app.amqp.queues.consume_from):
        start_pulse(queue)


@signals.beat_init.connect
def pulse_as_scheduler(**kwargs: Any) -> None:
    start_pulse("scheduler")
    repeat(timekeeping.watch, timedelta(seconds=3))
