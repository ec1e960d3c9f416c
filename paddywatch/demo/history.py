"""Four weeks of photos, sent through the real pipeline. The story picks pictures; the model judges them."""

import logging
import random
from collections.abc import Iterator
from datetime import datetime, time, timedelta
from typing import NamedTuple
from uuid import NAMESPACE_URL, UUID, uuid5

from django.db import transaction
from django.utils import timezone

from alerts.models.outbreaks import Outbreak
from alerts.outbreaks import deciding
from alerts.sending.drafts import dispatch
from detection.intake.ingest import store_photo
from detection.models import Photo
from detection.review.corrections import save_review
from devices.models.nodes import Placement
from farm.models.land import Plot
from farm.models.people import Member
from paddyrules.verdicts import Verdict
from paddyvision.decoding import PhotoError
from paddywatch.demo.land import SILENT_FOR
from paddywatch.demo.pictures import Pictures
from paddywatch.demo.story import HISTORY_DAYS, PLANTHOPPERS, SILENT, SPARE_NODE, STORY

logger = logging.getLogger(__name__)

# Scouts walked each field from its first plot as far as this one.
WALKED = {"A": 54, "B": 34, "C": 0, "D": 31, "E": 38, "F": 22}


class Shot(NamedTuple):
    plot: Plot
    placement: Placement | None
    days_ago: int
    number: int
    condition: str | None


def _shots() -> Iterator[Shot]:
    placements = Placement.objects.filter(ended_at=None).exclude(node__name=SPARE_NODE).select_related("node")
    placed = {placement.plot_id: placement for placement in placements}
    for plot in Plot.objects.filter(archived_at=None).select_related("cooperative"):
        condition, began = STORY.get(plot.code, (None, -1))
        for days_ago, count in _photos_by_day(plot.code, has_camera=plot.pk in placed).items():
            for number in range(count):
                shows = days_ago <= began and (number == 0 or began - days_ago > 2)
                yield Shot(plot, placed.get(plot.pk), days_ago, number, condition if shows else None)


def _photos_by_day(code: str, has_camera: bool) -> dict[int, int]:
    """Far fewer than a real cooperative takes, so that the demo starts quickly."""
    if has_camera:
        days = [*range(7), *range(8, HISTORY_DAYS, 3)]
        ill = 2 if code in STORY else 1
        return {ago: ill if ago < 7 else 1 for ago in days if code != SILENT or ago > SILENT_FOR.days}
    if code in STORY:
        return {1: 3, 3: 2, 8: 1, 15: 1}
    field, number = code[0], code[1:]
    walked = number.isdecimal() and int(number) <= WALKED.get(field, 0)
    return {ord(field) % 4 + 1: 1} if walked else {}


def _taken_at(shot: Shot) -> datetime:
    cooperative = shot.plot.cooperative
    day = cooperative.today() - timedelta(days=shot.days_ago)
    return min(datetime.combine(day, time(8 + 3 * shot.number), cooperative.zone), timezone.now())


def send_history(admin: Member, pictures: Pictures) -> Iterator[tuple[UUID, str | None]]:
    """Fills the days that these pictures have not filled yet. Yields what each new photo should show."""
    cooperative = admin.cooperative
    known = set(Photo.objects.values_list("uuid", flat=True))
    shots = list(_shots())
    random.Random(0).shuffle(shots)
    # A folder may run out, so the last week goes first, and in it the plots that fall ill.
    for shot in sorted(shots, key=lambda shot: (shot.days_ago // 7, shot.plot.code not in STORY)):
        taken_at = _taken_at(shot)
        uuid = uuid5(
            NAMESPACE_URL, f"{pictures.name} {shot.plot} {cooperative.day_of(taken_at)} {shot.number}"
        )
        if uuid in known or (data := pictures.take(shot.condition, uuid.int % 2**32)) is None:
            continue
        node = shot.placement.node if shot.placement else None
        try:
            store_photo(
                cooperative=cooperative,
                uuid=uuid,
                data=data,
                taken_at=taken_at,
                source=Photo.Source.NODE if node else Photo.Source.SCOUT,
                plot=shot.plot,
                node=node,
                user=None if node else admin.user,
                is_drawing=pictures.drawn,
            )
        except PhotoError as error:
            logger.warning("Left out a file: %s", error)
        else:
            yield uuid, shot.condition


def act_as_manager(admin: Member, truths: dict[UUID, str | None]) -> None:
    """Reviews some older photos by their known labels, and warns of the planthoppers."""
    older = Photo.objects.filter(uuid__in=truths, day__lt=admin.cooperative.today() - timedelta(days=7))
    for photo in [*older.filter(verdict=Verdict.SUSPECTED)[:6], *older.filter(verdict=Verdict.CLEAR)[:6]]:
        conditions = [truth] if (truth := truths[photo.uuid]) else []
        save_review(photo, admin, Verdict.SUSPECTED if truth else Verdict.CLEAR, conditions, None)
    hoppers = Outbreak.objects.filter(plot__code__in=PLANTHOPPERS, closed_at=None, awaits_warning=True)
    if hoppers:
        with transaction.atomic():
            dispatch(deciding.warn(hoppers, admin.user), admin.user)
