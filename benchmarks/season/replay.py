"""One camera on one plot for one season, and what an alerting rule makes of it."""

import itertools
import random
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from datetime import UTC, date, datetime, timedelta

from benchmarks.season.scenes import HEALTHY, Frame, Pools
from paddyrules.evidence import WINDOW, Rule, assess
from paddyrules.sightings import UNNAMED, Closure, Look, Sighting, names, remember

SEASONS = 200
DAYS = 100
ONSET_DAYS = (20, 80)
HOURS = (8, 12, 16)
IN_TIME = timedelta(days=5)
A_DAY_LATE = timedelta(days=6)
# How long a manager takes to visit and dismiss a false alarm.
DISMISSED_AFTER = timedelta(days=2)
ASK_AGAIN_AFTER = timedelta(days=14)
SHARE_DISEASED = 0.5
START = datetime(2026, 6, 1, tzinfo=UTC)


@dataclass(frozen=True)
class Camera:
    """For how many days a scene stays in view, least and most. Misses persist as false detections do."""

    healthy_days: tuple[int, int] = (2, 5)
    infected_days: tuple[int, int] = (2, 5)
    in_wind: bool = False
    # As from a real pole: one view all season, in which only what the models read changes.
    keeps_its_view: bool = False


@dataclass
class Season:
    source: str
    condition: str | None
    onset: datetime | None
    sightings: list[Sighting] = field(default_factory=list)
    clear: dict[date, list[Look]] = field(default_factory=lambda: defaultdict(list))

    def add(self, frame: Frame, at: datetime, photo: str, node: str | None, scene: str) -> None:
        for found, (strength, lesions) in frame.found.items():
            self.sightings.append(
                Sighting(found, at, strength, photo, node, scene, lesions, texture=frame.texture)
            )
        if frame.usable and not frame.found:
            self.clear[at.date()].append(Look(at, node, scene))

    def is_ill(self, at: datetime) -> bool:
        return self.onset is not None and at >= self.onset


@dataclass
class Outcome:
    """Times are from the start of the infection's first day."""

    false: int = 0
    false_visits: int = 0
    texts: int = 0  # where a person decides, and decides rightly
    texts_at_once: int = 0
    misnamed_at_once: int = 0
    visit_after: timedelta = timedelta.max
    opened_after: timedelta = timedelta.max
    caught_after: timedelta = timedelta.max


Alerter = Callable[[Season], Outcome]


def _seasons(pools: Pools, chance: random.Random) -> list[Season]:
    """Healthy seasons, then as many infected ones if the photos show any disease."""
    seasons = []
    for number in range(2 * SEASONS):
        source = sorted(pools)[number % len(pools)]
        diseases = sorted(set(pools[source]) - {HEALTHY})
        if number < SEASONS:
            seasons.append(Season(source, None, None))
        elif diseases:
            onset = START + timedelta(days=chance.randint(*ONSET_DAYS))
            seasons.append(Season(source, diseases[number // len(pools) % len(diseases)], onset))
    return seasons


def grow(pools: Pools, camera: Camera, seed: int, *, whole: bool = True) -> list[Season]:
    """Unless `whole`, an infected season is only the days around its onset."""
    chance = random.Random(seed)
    seasons = _seasons(pools, chance)
    for season in seasons:
        onset, changes_on = (season.onset - START).days if season.onset else DAYS, 0
        for day in (
            range(DAYS) if whole or not season.onset else range(onset - WINDOW.days, onset + A_DAY_LATE.days)
        ):
            if day >= changes_on or day == onset:
                label = season.condition if season.condition and day >= onset else HEALTHY
                scene = chance.choice(pools[season.source][label])
                gusts = itertools.count()
                changes_on = day + chance.randint(
                    *(camera.healthy_days if label == HEALTHY else camera.infected_days)
                )
            for hour in HOURS:
                frame = chance.choice(scene)
                frame = frame.in_gust(next(gusts)) if camera.in_wind else frame
                fingerprint = "0" * 16 if camera.keeps_its_view else frame.fingerprint
                season.add(frame, START + timedelta(days=day, hours=hour), f"{day}:{hour}", "1", fingerprint)
    return seasons


def scouted(pools: Pools, seed: int, leaves: int) -> list[Season]:
    """The same seasons with no camera: each week a scout photographs different leaves, and hands them in."""
    chance = random.Random(seed)
    seasons = _seasons(pools, chance)
    for season in seasons:
        for day, leaf in itertools.product(range(chance.randrange(7), DAYS, 7), range(leaves)):
            at = START + timedelta(days=day, hours=HOURS[0])
            shows = season.is_ill(at) and chance.random() < SHARE_DISEASED
            frame = chance.choice(pools[season.source][(shows and season.condition) or HEALTHY])[0]
            # A scout never meets the same leaf twice, although these few photos must repeat.
            frame = replace(frame, texture="")
            season.add(frame, at, f"{day}:{leaf}", None, f"{chance.getrandbits(64):016x}")
    return seasons


def every_detection(season: Season) -> Outcome:
    """The baseline: each suspected photo is an alert and a text."""
    named = [sighting for sighting in season.sightings if sighting.condition != UNNAMED]
    outcome = Outcome(texts=len(named), texts_at_once=len(named))
    for sighting in named:
        if season.onset and season.is_ill(sighting.taken_at):
            after = sighting.taken_at - season.onset
            outcome.opened_after = min(outcome.opened_after, after)
            if sighting.condition == season.condition:
                outcome.caught_after = min(outcome.caught_after, after)
                continue
        outcome.false += 1
        outcome.misnamed_at_once += 1
    return outcome


def by_rule(rule: Rule) -> Alerter:
    """Outbreaks as the site opens them.

    Each counts as put before staff, even if later photos would close it.
    """
    return lambda season: _replay(season, rule)


def _replay(season: Season, rule: Rule) -> Outcome:
    outcome, closures, asked_at = Outcome(), list[Closure](), START - ASK_AGAIN_AFTER

    def between(since: datetime, until: datetime) -> list[Sighting]:
        return [sighting for sighting in season.sightings if since < sighting.taken_at <= until]

    moments = sorted({sighting.taken_at for sighting in season.sightings})
    for now in moments:
        if closures and now <= closures[-1].at:
            continue
        days = ((now - timedelta(days=back)).date() for back in range(WINDOW.days + 1))
        clear = [look for day in days for look in season.clear.get(day, ()) if look.taken_at <= now]
        found = assess(
            between(now - WINDOW, now), now=now, zone=UTC, rule=rule, closures=closures, clear=clear
        )
        if not found.enough:
            if found.persists and now >= asked_at + ASK_AGAIN_AFTER:
                asked_at = now
                if season.onset and season.is_ill(now):
                    outcome.visit_after = min(outcome.visit_after, now - season.onset)
                else:
                    outcome.false_visits += 1
            continue
        is_named = len(names(found.sightings)) == 1  # or else the text speaks only of damage
        is_right = season.is_ill(now) and found.name == season.condition
        outcome.misnamed_at_once += is_named and not is_right
        if not (season.onset and season.is_ill(now)):
            outcome.false += 1
            outcome.texts_at_once += 2  # the warning and its correction
            closed_at = now + DISMISSED_AFTER
            closures.append(
                Closure(closed_at, True, tuple(remember([*found.sightings, *between(now, closed_at)])))
            )
            continue
        outcome.opened_after, outcome.texts = now - season.onset, 1
        # A person's warning follows a text about damage, and a wrong name is corrected as well.
        outcome.texts_at_once += 1 if is_named and is_right else 3 if is_named else 2
        later = (
            at
            for at in moments
            if at >= now and names([*found.sightings, *between(now, at)])[0] == season.condition
        )
        if named_at := next(later, None):
            outcome.caught_after = named_at - season.onset
        break
    return outcome


def summarise(seasons: list[Season], alerter: Alerter) -> dict[str, float]:
    healthy = [alerter(season) for season in seasons if season.condition is None]
    infected = [alerter(season) for season in seasons if season.condition]
    figures = {
        "false_outbreaks_per_season": [outcome.false for outcome in healthy],
        "false_visits_per_season": [outcome.false_visits for outcome in healthy],
        "caught_within_5_days": [outcome.caught_after <= IN_TIME for outcome in infected],
        "caught_within_6_days": [outcome.caught_after <= A_DAY_LATE for outcome in infected],
        "opened_within_5_days": [outcome.opened_after <= IN_TIME for outcome in infected],
        "before_staff_within_5_days": [min(o.opened_after, o.visit_after) <= IN_TIME for o in infected],
        "caught_by_harvest": [outcome.caught_after < timedelta.max for outcome in infected],
        "texts_per_farmer_healthy": [outcome.texts for outcome in healthy],
        "texts_per_farmer_infected": [outcome.texts for outcome in infected],
        "texts_at_once_healthy": [outcome.texts_at_once for outcome in healthy],
        "texts_at_once_infected": [outcome.texts_at_once for outcome in infected],
        "misnamed_at_once_infected": [outcome.misnamed_at_once for outcome in infected],
    }
    return {name: round(sum(values) / len(values), 3) for name, values in figures.items() if values}
