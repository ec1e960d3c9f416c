"""One camera on one plot for one season, and what an alerting rule makes of it."""

import itertools
import random
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta

from benchmarks.season.scenes import HEALTHY, Pools
from paddyrules.evidence import WINDOW, Closure, Rule, Sighting, assess, remember

SEASONS = 200
DAYS = 100
ONSET_DAYS = (20, 80)
HOURS = (8, 12, 16)
IN_TIME = timedelta(days=5)
# How long a manager takes to visit and dismiss a false alarm.
DISMISSED_AFTER = timedelta(days=2)
SCOUTED_LEAVES = 10
SHARE_DISEASED = 0.5
START = datetime(2026, 6, 1, tzinfo=UTC)


@dataclass(frozen=True)
class Camera:
    """For how many days a scene stays in view, least and most. Misses persist as false detections do."""

    healthy_days: tuple[int, int] = (2, 5)
    infected_days: tuple[int, int] = (2, 5)
    recognises_scenes: bool = True


@dataclass
class Season:
    source: str
    condition: str | None
    onset: datetime | None
    sightings: list[Sighting] = field(default_factory=list)

    def is_true(self, condition: str, at: datetime) -> bool:
        return self.onset is not None and condition == self.condition and at >= self.onset


@dataclass
class Outcome:
    false: int = 0
    texts: int = 0
    caught_after: timedelta | None = None

    @property
    def in_time(self) -> bool:
        return self.caught_after is not None and self.caught_after <= IN_TIME


Alerter = Callable[[Season], Outcome]


def grow(pools: Pools, camera: Camera, seed: int, *, whole: bool = True) -> list[Season]:
    """Healthy seasons, then as many infected ones. Unless `whole`, these end when a catch would be late."""
    chance = random.Random(seed)
    seasons = []
    for number in range(2 * SEASONS):
        source = sorted(pools)[number % len(pools)]
        diseases = sorted(set(pools[source]) - {HEALTHY})
        condition = diseases[number // len(pools) % len(diseases)] if number >= SEASONS else None
        onset = chance.randint(*ONSET_DAYS) if condition else DAYS
        season = Season(source, condition, START + timedelta(days=onset) if condition else None)
        changes_on = 0
        for day in (
            range(DAYS) if whole or not condition else range(onset - WINDOW.days, onset + IN_TIME.days)
        ):
            if day >= changes_on or day == onset:
                infected = condition is not None and day >= onset
                scene = chance.choice(pools[source][condition if infected and condition else HEALTHY])
                changes_on = day + chance.randint(
                    *(camera.infected_days if infected else camera.healthy_days)
                )
            for hour in HOURS:
                frame = chance.choice(scene)
                for found, (strength, lesions) in frame.found.items():
                    photo, at = f"{day}:{hour}", START + timedelta(days=day, hours=hour)
                    unrelated = f"{random.Random(photo).getrandbits(64):016x}"
                    fingerprint = frame.fingerprint if camera.recognises_scenes else unrelated
                    season.sightings.append(Sighting(found, at, strength, photo, "1", fingerprint, lesions))
        seasons.append(season)
    return seasons


def scouted(pools: Pools, seed: int) -> list[Season]:
    """The same seasons with no camera: each week a scout photographs ten different leaves."""
    chance = random.Random(seed)
    seasons = grow(pools, Camera(), seed, whole=False)
    for season in seasons:
        season.sightings = []
        for day, leaf in itertools.product(range(chance.randrange(7), DAYS, 7), range(SCOUTED_LEAVES)):
            at = START + timedelta(days=day, hours=HOURS[0], minutes=leaf)
            shows = season.onset and at >= season.onset and chance.random() < SHARE_DISEASED
            frame = chance.choice(pools[season.source][(shows and season.condition) or HEALTHY])[0]
            for found, (strength, lesions) in frame.found.items():
                # A scout never meets the same leaf twice, although these few photos must repeat.
                scene = f"{chance.getrandbits(64):016x}"
                season.sightings.append(Sighting(found, at, strength, f"{day}:{leaf}", None, scene, lesions))
    return seasons


def every_detection(season: Season) -> Outcome:
    """The baseline: each suspected photo is an alert and a text."""
    outcome = Outcome(texts=len(season.sightings))
    for sighting in season.sightings:
        if not season.is_true(sighting.condition, sighting.taken_at):
            outcome.false += 1
        elif outcome.caught_after is None and season.onset:
            outcome.caught_after = sighting.taken_at - season.onset
    return outcome


def by_rule(rule: Rule | None) -> Alerter:
    """Outbreaks as the site keeps them. With no rule, any detection opens one."""

    def replay(season: Season) -> Outcome:
        outcome = Outcome()
        for condition in {sighting.condition for sighting in season.sightings}:
            _follow(season, condition, rule, outcome)
        return outcome

    return replay


def _follow(season: Season, condition: str, rule: Rule | None, outcome: Outcome) -> None:
    sightings = [sighting for sighting in season.sightings if sighting.condition == condition]
    closures: list[Closure] = []
    for index, sighting in enumerate(sightings):
        now = sighting.taken_at
        if closures and now <= closures[-1].at:
            continue
        evidence: tuple[Sighting, ...] = ()
        if rule:
            lately = sightings[max(0, index - WINDOW.days * len(HOURS)) : index + 1]
            assessment = assess(lately, condition, now=now, zone=UTC, rule=rule, closures=closures)
            if not assessment.enough:
                continue
            evidence = assessment.sightings
        if season.onset and season.is_true(condition, now):
            outcome.texts += 1
            outcome.caught_after = now - season.onset
            return
        outcome.false += 1
        outcome.texts += 2  # the warning and its correction
        dismissed_at = now + DISMISSED_AFTER
        meanwhile = [later for later in sightings[index + 1 :] if later.taken_at <= dismissed_at]
        closures.append(Closure(dismissed_at, True, tuple(remember([], [*evidence, *meanwhile]))))


def summarise(seasons: list[Season], alerter: Alerter) -> dict[str, float]:
    healthy = [alerter(season) for season in seasons if season.condition is None]
    infected = [alerter(season) for season in seasons if season.condition]
    figures = {
        "false_outbreaks_per_season": [outcome.false for outcome in healthy],
        "caught_within_5_days": [outcome.in_time for outcome in infected],
        "caught_by_harvest": [outcome.caught_after is not None for outcome in infected],
        "texts_per_farmer_healthy": [outcome.texts for outcome in healthy],
        "texts_per_farmer_infected": [outcome.texts for outcome in infected],
    }
    return {name: round(sum(values) / len(values), 3) for name, values in figures.items()}
