"""A restored site cannot know what the original did after the backup, so it drops what was waiting."""

from datetime import datetime

from django.db import transaction
from django.db.models import QuerySet

from alerts.fallback.signals_back import SIGNALLED, UNREPORTED
from alerts.models.messages import TO_FARMERS, Attempt, Message, Reason, State
from alerts.models.sendings import Errand, Repeat
from alerts.outbox.delivery import reconsider_held
from detection.analysis.queue import SECOND_TURN
from detection.models import Photo
from farm.access import across_cooperatives
from farm.models.changes import ChangedPlot
from farm.models.cooperative import Cooperative
from farm.models.site import Site
from paddywatch.models import Restoration

_DROPPED = {"state": State.UNKNOWN, "reason": Reason.RESTORED, "due_at": None, "follow_up_at": None}


@across_cooperatives("a backup holds all")
def hold_back(alias: str, backup_at: datetime) -> None:
    """In the backup's copy of the database, before any of it reaches the site."""
    messages = Message.objects.using(alias)
    messages.filter(due_at__isnull=False).update(**_DROPPED)
    Repeat.objects.using(alias).exclude(due_at=None).update(due_at=None, cancelled=True)
    Errand.objects.using(alias).all().delete()
    # Each of these could end in another try.
    messages.filter(follow_up_at__isnull=False).update(follow_up_at=None)
    Attempt.objects.using(alias).filter(ask_at__isnull=False).update(ask_at=None)
    # The node has made its report to the original, so its silence now does not mean that it sent nothing.
    Attempt.objects.using(alias).filter(offline=True, code=SIGNALLED).update(code=UNREPORTED)
    Restoration.objects.using(alias).all().delete()
    Restoration.objects.using(alias).bulk_create(
        Restoration(cooperative_id=pk, backup_at=backup_at)
        for pk in Cooperative.objects.using(alias).values_list("pk", flat=True)
    )
    state = {"sending_paused": True, "catching_up": _has_work_left(alias, backup_at)}
    Site.objects.using(alias).update_or_create(id=1, defaults=state)


def _has_work_left(alias: str, until: datetime) -> bool:
    photos = Photo.objects.using(alias).filter(due_at__isnull=False, turn__lte=SECOND_TURN)
    return photos.filter(received_at__lte=until).exists() or ChangedPlot.objects.using(alias).exists()


@across_cooperatives("a backup holds all")
def finish_catching_up() -> None:
    """The original went on to analyse the same photos, so the warnings that they lead to are dropped too."""
    if not Site.current().catching_up:
        return
    with transaction.atomic():
        restoration = Restoration.objects.first()
        if restoration and _has_work_left(Restoration.objects.db, restoration.backup_at):
            return
        # One that a manager has picked since was first made before the backup.
        waiting = Message.objects.filter(purpose__in=TO_FARMERS, due_at__isnull=False, sending__user=None)
        if restoration:
            waiting.filter(created_at__gte=restoration.at).update(**_DROPPED)
        Site.objects.update(catching_up=False)
    reconsider_held()


def dropped() -> QuerySet[Message]:
    held = Message.objects.filter(state=State.UNKNOWN, reason=Reason.RESTORED, recalled=False)
    return held.filter(purpose__in=TO_FARMERS).exclude(address="")
