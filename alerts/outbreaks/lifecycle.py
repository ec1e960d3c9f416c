"""The steps in an outbreak's life that people's decisions and the photos share."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from django.db import transaction
from django.utils import timezone

from alerts.models.outbreaks import Event, Outbreak
from alerts.outbreaks import asking, retracting
from alerts.outbreaks.situation import Situation
from alerts.sending.drafts import Draft, dispatch
from detection.totals import lock_plots
from farm.models.land import Plot
from farm.models.people import User

Status = Outbreak.Status


@contextmanager
def holding(plot_id: int) -> Iterator[Situation]:
    """One transaction in which nobody else decides about this plot or changes its photos."""
    with transaction.atomic():
        lock_plots([plot_id])
        yield Situation(Plot.objects.select_related("cooperative").get(pk=plot_id))


def begin(
    situation: Situation, condition: str, how: Event.Kind, user: User | None = None, **fields: Any
) -> Outbreak:
    known = situation.outbreaks
    defaults = {"episode": situation.next_episodes()[condition], "opened_at": situation.now}
    outbreak = Outbreak.objects.create(
        cooperative=situation.plot.cooperative,
        plot=situation.plot,
        season=situation.crop.season,
        condition=condition,
        opened_as=condition,
        **defaults | fields,
    )
    outbreak.record(how, user)
    known.append(outbreak)
    return outbreak


def record(outbreaks: Sequence[Outbreak], kind: Event.Kind, user: User | None = None, note: str = "") -> None:
    Event.objects.bulk_create(
        Event(cooperative_id=outbreak.cooperative_id, outbreak=outbreak, kind=kind, user=user, note=note)
        for outbreak in outbreaks
    )


def mark_seen_to(outbreak: Outbreak) -> None:
    outbreak.status, outbreak.worsening, outbreak.known_signs = Status.ACKNOWLEDGED, False, outbreak.signs
    outbreak.acknowledged_at = outbreak.acknowledged_at or timezone.now()


def close(
    outbreaks: Sequence[Outbreak], status: Status, how: Event.Kind, user: User | None = None, note: str = ""
) -> None:
    """The caller saves them, and settles what their farmers were told."""
    for outbreak in outbreaks:
        outbreak.status, outbreak.closed_at = status, timezone.now()
        outbreak.worsening = outbreak.awaits_warning = False
        if user:
            outbreak.acknowledged_at = outbreak.acknowledged_at or outbreak.closed_at
    record(outbreaks, how, user, note)


def end(outbreak: Outbreak, how: Event.Kind) -> None:
    """It is over, by the harvest or by clean photos."""
    close([outbreak], Status.RESOLVED, how)
    if how == Event.Kind.HARVESTED:
        outbreak.seen = []
    outbreak.save()
    retracting.drop_reminders([outbreak])
    asking.stop_asking([outbreak])
    dispatch(retracting.settle([outbreak]))


def note_warnings(drafts: Sequence[Draft], user: User | None = None) -> None:
    """Enters drafted warnings in their outbreaks' timelines."""
    warned = {a.outbreak for draft in drafts for a in draft.addressees if a.outbreak and not a.left_out}
    record(list(warned), Event.Kind.ANNOUNCED, user)
    now = timezone.now()
    Outbreak.objects.filter(pk__in=[outbreak.pk for outbreak in warned], announced_at=None).update(
        announced_at=now
    )
    for outbreak in warned:
        outbreak.announced_at = outbreak.announced_at or now


def named_by_second_opinion(outbreaks: Sequence[Outbreak]) -> set[int]:
    """The ids of those whose name the second opinion gave, and never contradicted, in their photos."""
    links = Outbreak.evidence.through.objects.filter(
        outbreak__in=outbreaks, photo__analysis__second_opinion=True, photo__reviewed_at=None
    )
    names = {outbreak.pk: outbreak.condition for outbreak in outbreaks}
    agreed, rivalled = set[int](), set[int]()
    for outbreak_id, conditions in links.values_list("outbreak", "photo__analysis__conditions"):
        if conditions:
            (agreed if names[outbreak_id] in conditions else rivalled).add(outbreak_id)
    return agreed - rivalled
