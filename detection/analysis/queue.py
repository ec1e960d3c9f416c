"""The order in which photos are analysed, and who holds them meanwhile.

The lowest turn goes first. Turns lie in lanes by a photo's age, newest first, and within a lane each sender
has its own count. So a fresh photo never waits behind a week of them, its own node's or another's.
Second opinions come after every first verdict, and re-analysis has the last turn of all.
"""

from datetime import datetime, timedelta
from itertools import takewhile
from typing import Any, Literal

from django.conf import settings
from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.utils import timezone

from detection.models.photos import Photo, PhotoQuerySet
from farm.access import across_cooperatives, working_for
from farm.background.leases import claim
from farm.background.wakeups import wake
from farm.prepared import prepared
from paddyrules.verdicts import Verdict

JOB = "photos.analyse"
LAST_TURN = 2**30
SECOND_TURN = LAST_TURN - 2  # for flagged and hand-taken photos; the rest have the next
LANE = 2**24
TODAY_LANE = 7  # 16 to 32 hours old
MAX_ATTEMPTS = 4
# Photos taken together share two commits and a dozen queries, which cost half as much as one photo's model.
BATCH = 24
SLOW_BATCH = 6  # of those that both models read
# While photos stream in, a second opinion leaves the processors to them for this long.
YIELDS_FOR = timedelta(seconds=30)


def _queued() -> PhotoQuerySet:
    with across_cooperatives("one queue serves all"):
        return Photo.objects.filter(due_at__isnull=False)


def backlog() -> PhotoQuerySet:
    """The new photos that wait, within the scope in force."""
    return Photo.objects.filter(pk__in=_queued().values("pk"), status=Photo.Status.PENDING)


def next_turn(photo: Photo) -> int:
    quarters = max(timezone.now() - photo.taken_at, timedelta()) // timedelta(minutes=15)
    lane = quarters.bit_length()  # each is twice as old as the one before
    if photo.user_id:  # somebody is waiting for it
        lane = 0 if lane <= TODAY_LANE else TODAY_LANE
    first = LANE * lane
    last = _last_turn(photo.node_id, photo.user_id, first, first + LANE)
    return last[0][0] + 1 if last else first


@prepared
def _last_turn(node_id: int | None, user_id: int | None, first: int, end: int) -> QuerySet[Any]:
    waiting = _queued().filter(node=node_id, user=user_id, turn__gte=first, turn__lt=end)
    return waiting.order_by("-turn").values_list("turn")[:1]


def announce(photo: Photo) -> None:
    """Wakes a worker, unless an untaken photo is ahead: whoever comes for that one finds this too."""
    if _first_untaken() == [(photo.pk,)]:
        wake(JOB)


@prepared
def _first_untaken() -> QuerySet[Any]:
    return _queued().filter(attempts=0).order_by("turn", "id").values_list("pk")[:1]


def newest() -> int:
    """The id of the last photo to arrive."""
    return next((pk for (pk,) in _newest()), 0)


@prepared
def _newest() -> QuerySet[Any]:
    with across_cooperatives("one queue serves all"):
        return Photo.objects.order_by("-id").values_list("pk")[:1]


def lease(attempts: int) -> timedelta:
    """Short at first, so that a restart loses little; then longer, in case the machine is merely slow."""
    return timedelta(seconds=settings.PHOTO_SECONDS * 2 ** (attempts - 1))


def is_slow(photo: Photo) -> bool:
    return photo.turn >= SECOND_TURN


@prepared
def _due(now: datetime, slow_since: datetime) -> QuerySet[Photo]:
    due = _queued().filter(Q(turn__lt=SECOND_TURN) | Q(due_at__lte=slow_since), due_at__lte=now)
    return due.order_by("turn", "id")[:BATCH]


def take(*, streaming: bool = False) -> list[Photo]:
    """Leases the next photos, all of one cooperative and one kind. One that was tried before goes alone.

    A crash therefore costs the rest of its batch one attempt each, and only the culprit runs out of them.
    """
    while due := _due(now := timezone.now(), now - streaming * YIELDS_FOR):
        first = due[0]
        if first.attempts:
            with working_for(first.cooperative):
                photo = claim(Photo.objects.filter(pk=first.pk), lease(first.attempts + 1))
            taken = [photo] if photo else []
        else:
            taken = _take_together(_alike(due)[: 1 if streaming and is_slow(first) else None])
        if taken:
            return taken
    return []


def _alike(due: list[Photo]) -> list[Photo]:
    """No result waits for its commit behind a photo that is slower or less urgent."""
    first = due[0]
    last_turn, most = (first.turn, SLOW_BATCH) if is_slow(first) else (SECOND_TURN - 1, BATCH)
    fresh = takewhile(lambda photo: not photo.attempts and photo.turn <= last_turn, due)
    return [photo for photo in fresh if photo.cooperative_id == first.cooperative_id][:most]


def _take_together(photos: list[Photo]) -> list[Photo]:
    until = timezone.now() + lease(1)
    with transaction.atomic():
        rows = _queued().filter(pk__in=[photo.pk for photo in photos], attempts=0)
        # One that has had its first verdict since it was read waits again, in another turn.
        free = set(rows.select_for_update(skip_locked=True).values_list("pk", "turn"))
        mine = [photo for photo in photos if (photo.pk, photo.turn) in free]
        _queued().filter(pk__in=[photo.pk for photo in mine]).update(due_at=until, attempts=1)
    for photo in mine:
        photo.due_at, photo.attempts = until, 1
    return mine


def give_back(photos: list[Photo]) -> None:
    """Returns the untried rest of a batch, with its attempt."""
    if photos:
        rows = _queued().filter(pk__in=[photo.pk for photo in photos], due_at=photos[0].due_at)
        rows.update(due_at=timezone.now(), attempts=F("attempts") - 1)


def second_turn(photo: Photo, verdict: str) -> dict[str, Any]:
    """The columns that queue an analysed photo for its second opinion."""
    can_wait = (
        photo.source == Photo.Source.NODE
        and not photo.is_test
        and verdict in (Verdict.CLEAR, Verdict.UNUSABLE)
    )
    return {"due_at": timezone.now(), "attempts": 0, "turn": SECOND_TURN + can_wait}


def second_opinions() -> PhotoQuerySet:
    """The photos that wait for one, within the scope in force."""
    return Photo.objects.filter(due_at__isnull=False, turn__in=(SECOND_TURN, SECOND_TURN + 1))


def awaited(photo: Photo) -> Literal["first", "second", ""]:
    """The model whose answer a page that shows this photo should still wait for."""
    if photo.status == Photo.Status.PENDING:
        return "first"
    return "second" if photo.due_at and photo.turn < LAST_TURN and not photo.reviewed_at else ""


def analyse_again(photos: PhotoQuerySet) -> int:
    """Queues those that still have pixels. An analysed one keeps its result until the new one is in."""
    idle = photos.with_pixels().filter(due_at=None)
    afresh = {"due_at": timezone.now(), "attempts": 0, "failure": ""}
    count = idle.filter(status=Photo.Status.ANALYSED).update(turn=LAST_TURN, **afresh)
    count += idle.filter(status=Photo.Status.FAILED).update(status=Photo.Status.PENDING, **afresh)
    wake(JOB)
    return count


def reanalysis_left() -> int:
    return Photo.objects.filter(due_at__isnull=False, turn=LAST_TURN).count()
