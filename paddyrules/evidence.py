"""When photos add up to an outbreak. The server and an offline node both decide with `assess`.

A camera that misreads a scene misreads it again tomorrow, and a model often gives one kind of damage several
names. So it is scenes that are weighed, whatever they were called, against the clear photos of the same days.
The answer depends on what was photographed and when, never on the order in which photos arrived.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta, tzinfo
from enum import StrEnum
from typing import Any

from paddyrules.sightings import UNNAMED, Closure, Look, Sighting, in_time, names

WINDOW = timedelta(days=7)
# A photo from a clock that runs slightly fast still counts at once.
CLOCK_SLACK = timedelta(minutes=10)
# More than any sensitivity asks for: a person has looked.
CONFIRMED_WEIGHT = 3.0
# Damage on this many days is worth a visit, though it be one scene or have no name.
PERSISTENT_DAYS = 3
# A view that was clear for this many days, and then is not, has changed.
CLEAR_DAYS_BEFORE = 3
# A new frame is compared with so many of a view's latest: about a day's.
_FRAMES_COMPARED = 12


class Sensitivity(StrEnum):
    EARLY = "early"
    BALANCED = "balanced"
    CAUTIOUS = "cautious"


@dataclass(frozen=True)
class Rule:
    needed: float
    # The weight of a detection that only just passed the model's threshold. A certain one weighs 1.
    weakest: float = 0.3
    # How much of a suspected photo each clear one of the same day and source cancels.
    excuse: float = 0.25
    # The same for unnamed damage, which models see on healthy rice several times as often.
    excuse_unnamed: float = 1.0
    # What is left of a weight when the scene is not new, and for how many further days.
    repeat_share: float = 0.1
    repeat_days: int = 2


# Chosen on the validation split with `python -m benchmarks.season --tune`.
RULES = {
    Sensitivity.EARLY: Rule(needed=0.5),
    Sensitivity.BALANCED: Rule(needed=0.8),
    Sensitivity.CAUTIOUS: Rule(needed=1.5),
}


def strength(score: float, threshold: float) -> float:
    """Put a score on one scale for every model and condition: 0 at the threshold, 1 at certainty."""
    if threshold >= 1:
        return 1.0
    return min(1.0, max(0.0, (score - threshold) / (1 - threshold)))


class Novelty(StrEnum):
    CONFIRMED = "confirmed"
    NEW = "new"
    GROWN = "grown"
    REPEAT = "repeat"


@dataclass(frozen=True)
class Piece:
    sighting: Sighting
    novelty: Novelty
    weight: float


@dataclass(frozen=True)
class Assessment:
    # Every sighting that is in the window and still news, oldest first, and those of them that count.
    sightings: tuple[Sighting, ...]
    pieces: tuple[Piece, ...]
    needed: float
    days: int  # on which damage outweighed the clear photos

    @property
    def weight(self) -> float:
        return round(sum(piece.weight for piece in self.pieces), 6)

    @property
    def signs(self) -> int:
        """How many different or growing scenes show damage."""
        return sum(piece.novelty is not Novelty.REPEAT for piece in self.pieces)

    @property
    def confirmed(self) -> bool:
        return any(piece.novelty is Novelty.CONFIRMED for piece in self.pieces)

    @property
    def enough(self) -> bool:
        named = any(piece.sighting.condition != UNNAMED for piece in self.pieces)
        return self.confirmed or (named and self.signs > 1 and self.weight >= self.needed)

    @property
    def persists(self) -> bool:
        return self.days >= PERSISTENT_DAYS

    @property
    def name(self) -> str:
        return next(iter(names(self.sightings)), UNNAMED)


def assess(
    sightings: Iterable[Sighting],
    *,
    now: datetime,
    zone: tzinfo,
    rule: Rule,
    closures: Sequence[Closure] = (),
    clear: Sequence[Look] = (),
) -> Assessment:
    """Weigh one plot's evidence, in the window that ends now."""
    current = [
        sighting
        for sighting in _once_each(sightings)
        if now - WINDOW < sighting.taken_at <= now + CLOCK_SLACK
        and not any(closure.covers(sighting) for closure in closures)
    ]
    shares = _shares(current, clear, zone, rule) if current else {}
    standing = [s for s in current if s.confirmed or shares[_shoot(s, zone)]]
    counted = set(_best_of_each_node_day(standing, zone))
    pieces = [
        piece
        for scene in _by_scene(standing, counted)
        for piece in _weigh(scene, counted, shares, clear, zone, rule)
    ]
    pieces.sort(key=lambda piece: in_time(piece.sighting))
    return Assessment(tuple(current), tuple(pieces), rule.needed, len({_day(s, zone) for s in standing}))


def first_enough(sightings: Sequence[Sighting], *, zone: tzinfo, **terms: Any) -> Assessment | None:
    """As things stood when the sightings were first enough, though some may have left the window since."""
    # A person's photos of one day are weighed together, so the last of them will do.
    last = {s.photo if s.node else _day(s, zone): s.taken_at for s in sorted(sightings, key=in_time)}
    assessments = (assess(sightings, now=moment, zone=zone, **terms) for moment in sorted(last.values()))
    return next((assessment for assessment in assessments if assessment.enough), None)


Shoot = tuple[str | None, date]


def _day(photo: Sighting | Look, zone: tzinfo) -> date:
    return photo.taken_at.astimezone(zone).date()


def _shoot(photo: Sighting | Look, zone: tzinfo) -> Shoot:
    """One camera's photos of a day, or all that people took that day."""
    return photo.node, _day(photo, zone)


def _merit(sighting: Sighting) -> tuple[bool, float, bool, int]:
    return sighting.confirmed, sighting.strength, sighting.condition != UNNAMED, sighting.lesions


def _once_each(sightings: Iterable[Sighting]) -> list[Sighting]:
    """Identical bytes count once, at their earliest time, unless a later copy is the one confirmed."""
    kept: dict[tuple[str, str], Sighting] = {}
    for sighting in sorted(sightings, key=lambda s: (not s.confirmed, s.taken_at, -s.strength, s.node or "")):
        kept.setdefault((sighting.photo, sighting.condition), sighting)
    return sorted(kept.values(), key=in_time)


def _shares(sightings: list[Sighting], clear: Sequence[Look], zone: tzinfo, rule: Rule) -> dict[Shoot, float]:
    """What is left of each shoot's damage.

    A model's mistakes grow with the photos, and so does this excuse.
    """
    takes: dict[Shoot, float] = defaultdict(float)  # how many clear photos would cancel it all
    for shoot, _, is_named in {(_shoot(s, zone), s.photo, s.condition != UNNAMED) for s in sightings}:
        takes[shoot] += 1 / (rule.excuse if is_named else rule.excuse_unnamed)
    excuses = Counter(_shoot(look, zone) for look in clear)
    return {shoot: max(0.0, 1 - excuses[shoot] / enough) for shoot, enough in takes.items()}


def _best_of_each_node_day(sightings: list[Sighting], zone: tzinfo) -> list[Sighting]:
    groups = defaultdict(list)
    for sighting in sightings:
        groups[sighting.node or sighting.photo, _day(sighting, zone)].append(sighting)
    return [max(group, key=_merit) for group in groups.values()]


def _by_view(sightings: list[Sighting]) -> list[list[Sighting]]:
    """Each camera's frames that a chain of likenesses joins, so that a view that sways or drifts is one.

    A photo taken by hand stands alone.
    """
    views: dict[str, list[list[Sighting]]] = defaultdict(list)
    for new in sightings:
        if new.node is None:
            views[new.photo] = [[*(frame for view in views[new.photo] for frame in view), new]]
            continue
        apart: list[list[Sighting]] = []
        joined: list[Sighting] = []
        for view in views[new.node]:
            if any(
                new.photo == f.photo or new.same_scene(f) or new.may_be_swayed(f)
                for f in reversed(view[-_FRAMES_COMPARED:])
            ):
                joined = sorted(joined + view, key=in_time) if joined else view
            else:
                apart.append(view)
        joined.append(new)
        views[new.node] = [*apart, joined]
    return sorted((view for own in views.values() for view in own), key=lambda view: in_time(view[0]))


def _by_scene(sightings: list[Sighting], counted: set[Sighting]) -> list[list[Sighting]]:
    """A view joins the first scene that it is like. Scenes never merge, so a later photo takes none away."""
    scenes: list[tuple[list[Sighting], list[Sighting]]] = []  # the frames that count, and all of them
    for view in _by_view(sightings):
        if not (own := [frame for frame in view if frame in counted]):
            continue
        for best, frames in scenes:
            if own[0].is_retake_of(best[0]) or any(
                a.photo == b.photo or a.same_scene(b) for a in own for b in best
            ):
                best.extend(own)
                frames.extend(view)
                break
        else:
            scenes.append((own, view))
    return [sorted(frames, key=in_time) for _, frames in scenes]


def _appeared(daily: list[Sighting], shares: dict[Shoot, float], clear: Sequence[Look], zone: tzinfo) -> bool:
    """Whether a camera's view was clear for days, and since then every frame has shown damage."""
    first = daily[0]
    if len(daily) < 2 or not first.node or any(shares[_shoot(s, zone)] < 1 for s in daily[1:]):
        return False
    alike = [look for look in clear if first.same_camera(look) and first.same_scene(look)]
    days = {_day(look, zone) for look in alike if look.taken_at > daily[-1].taken_at - WINDOW}
    return sum(day < _day(first, zone) for day in days) >= CLEAR_DAYS_BEFORE


def _weigh(
    scene: list[Sighting],
    counted: set[Sighting],
    shares: dict[Shoot, float],
    clear: Sequence[Look],
    zone: tzinfo,
    rule: Rule,
) -> list[Piece]:
    days = defaultdict(list)
    for sighting in filter(counted.__contains__, scene):
        days[_day(sighting, zone)].append(sighting)
    daily = [max(frames, key=_merit) for frames in days.values()]
    # Against every earlier frame, since wind shows now more of the same lesions and now fewer.
    grown = [s for s in daily[1:] if s.grew_from(f for f in scene if _day(f, zone) < _day(s, zone))]
    if not grown and _appeared(daily, shares, clear, zone):
        grown = [daily[-1]]
    best, *repeats = sorted((s for s in daily if s not in grown), key=_merit, reverse=True)

    def piece(sighting: Sighting, novelty: Novelty) -> Piece:
        if sighting.confirmed and novelty is not Novelty.REPEAT:
            return Piece(sighting, Novelty.CONFIRMED, CONFIRMED_WEIGHT)
        weight = (rule.weakest + (1 - rule.weakest) * sighting.strength) * shares[_shoot(sighting, zone)]
        return Piece(sighting, novelty, weight * (rule.repeat_share if novelty is Novelty.REPEAT else 1))

    return [
        piece(best, Novelty.NEW),
        *(piece(sighting, Novelty.GROWN) for sighting in grown),
        *(piece(sighting, Novelty.REPEAT) for sighting in repeats[: rule.repeat_days]),
    ]
