"""Moving photos and totals to their new local days, after a cooperative changes its time zone."""

from copy import copy

from django.db import transaction
from django.db.models.functions import TruncDate

from detection.models import Photo
from detection.totals import lock_plots, recount
from farm.cooperatives import SETTINGS
from farm.models.changes import LogEntry
from farm.models.cooperative import Cooperative

_BATCH = 100


def redate(cooperative: Cooperative) -> None:
    # Every photo is read, which a cooperative that never changed its zone is spared.
    if LogEntry.objects.filter(sentence=SETTINGS["time_zone"]).exists():
        move_wrong_days(cooperative)


def move_wrong_days(cooperative: Cooperative) -> None:
    """Looks for them rather than keeping its place, so a crash or a second change does no harm."""
    wrong = Photo.objects.exclude(day=TruncDate("taken_at", tzinfo=cooperative.zone))
    found = list(wrong.order_by("plot", "taken_at").values_list("pk", "plot"))
    for start in range(0, len(found), _BATCH):
        _move(cooperative, dict(found[start : start + _BATCH]))


@transaction.atomic
def _move(cooperative: Cooperative, plot_ids: dict[int, int | None]) -> None:
    lock_plots(plot_ids.values())
    cooperative.refresh_from_db(fields=["time_zone"])  # it may have been changed again meanwhile
    photos = list(Photo.objects.filter(pk__in=plot_ids).select_for_update())
    before = [copy(photo) for photo in photos]
    for photo in photos:
        photo.day = cooperative.day_of(photo.taken_at)
    Photo.objects.bulk_update(photos, ["day"])
    recount([*before, *photos])
