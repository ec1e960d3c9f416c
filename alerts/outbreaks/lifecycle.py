"""The steps in an outbreak's life. Each needs the `Situation` that `holding` gives."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.db import transaction

from alerts.models.outbreaks import Event, Outbreak
from alerts.outbreaks import announcing, retracting
from alerts.outbreaks.situation import Situation
from detection.totals import lock_plots
from farm.models.land import Plot
from farm.models.people import User
from paddyrules.evidence import Sighting, remember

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
    defaults = {"episode": situation.next_episodes()[condition], "opened_at": situation.now}
    outbreak = Outbreak.objects.create(
        cooperative=situation.plot.cooperative,
        plot=situation.plot,
        season=situation.crop.season,
        condition=condition,
        **defaults | fields,
    )
    outbreak.record(how, user)
    return outbreak


def acknowledge(situation: Situation, outbreak: Outbreak, user: User | None, note: str = "") -> None:
    if outbreak.status == Status.OPEN or outbreak.worsening or note:
        outbreak.record(Event.Kind.ACKNOWLEDGED, user, note)
    mark_seen_to(situation, outbreak)
    outbreak.save()


def mark_seen_to(situation: Situation, outbreak: Outbreak) -> None:
    outbreak.status, outbreak.worsening = Status.ACKNOWLEDGED, False
    outbreak.acknowledged_at = outbreak.acknowledged_at or situation.now
    outbreak.known_signs = situation.assess(outbreak.condition).signs
    retracting.drop_reminders(outbreak)


def confirm(situation: Situation, outbreak: Outbreak, user: User | None, note: str = "") -> None:
    """A manager vouches for it. Farmers not yet warned are warned, and so are the neighbours."""
    if not outbreak.vouched_for or note:
        outbreak.record(Event.Kind.CONFIRMED, user, note)
    outbreak.vouched_for = True
    outbreak.confirmed_at = outbreak.confirmed_at or situation.now
    mark_seen_to(situation, outbreak)
    announcing.warn_farmers(situation, outbreak, try_again=True)
    announcing.warn_neighbours(situation, outbreak)
    outbreak.save()


def warn(situation: Situation, outbreak: Outbreak, user: User | None, note: str = "") -> None:
    """Warns farmers who joined since, were not reached or wait for a review, without vouching for it."""
    acknowledge(situation, outbreak, user, note)
    announcing.warn_farmers(situation, outbreak, try_again=True)
    retracting.drop_reminders(outbreak)
    outbreak.save()


def dismiss(
    situation: Situation,
    outbreak: Outbreak,
    user: User | None,
    note: str = "",
    how: Event.Kind = Event.Kind.DISMISSED,
) -> None:
    _close(situation, outbreak, Status.DISMISSED, how, user, note)


def resolve(
    situation: Situation,
    outbreak: Outbreak,
    user: User | None,
    note: str = "",
    how: Event.Kind = Event.Kind.RESOLVED,
) -> None:
    _close(situation, outbreak, Status.RESOLVED, how, user, note)


def _close(
    situation: Situation, outbreak: Outbreak, status: Status, how: Event.Kind, user: User | None, note: str
) -> None:
    current = situation.assess(outbreak.condition).sightings
    # A confirmed photo that is dismissed all the same must not reopen the outbreak at the next look.
    seen = [*remember(map(Sighting.from_json, outbreak.seen), current), *(s for s in current if s.confirmed)]
    outbreak.seen = [] if how == Event.Kind.HARVESTED else [sighting.to_json() for sighting in seen]
    outbreak.status, outbreak.closed_at, outbreak.worsening = status, situation.now, False
    if user:
        outbreak.acknowledged_at = outbreak.acknowledged_at or situation.now
    outbreak.save()
    outbreak.record(how, user, note)
    retracting.retract(situation, outbreak)
