"""When photos add up to an outbreak. The server and an offline node both decide with `assess`.

A camera that misreads a scene misreads it again tomorrow, and a model often gives one kind of damage several
names. So it is scenes that are weighed, whatever they were called, against the clear photos of the same days.
The answer depends on what was photographed and when, never on the order in which photos arrived.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from datetime import date, datetime, timedelta, tzinfo
from enum import StrEnum
from typing import Any, NamedTuple, Self

WINDOW = timedelta(days=7)
# A photo from a clock that runs slightly fast still counts at once.
CLOCK_SLACK = timedelta(minutes=10)
# On validation photos, this mistakes one pair of frames in a hundred, either way.
SAME_SCENE_BITS = 14
# A node downloads these with every look at its plot.
SCENES_REMEMBERED = 100
# More than any sensitivity asks for: a person has looked.
CONFIRMED_WEIGHT = 3.0
# The condition of a sighting of damage that the model did not name.
UNNAMED = "other"
# Damage on this many days is worth a visit, though it be one scene or have no name.
PERSISTENT_DAYS = 3
# A view that was clear for this many days, and then is not, has changed.
CLEAR_DAYS_BEFORE = 3
# How much surer than of anything dismissed a model must be, for the damage to be clearly more.
CLEARLY_STRONGER = 0.4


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


class Look(NamedTuple):
    """A usable photo in which nothing was seen."""

    taken_at: datetime
    node: str | None = None
    scene: str = ""


@dataclass(frozen=True)
class Sighting:
    """One suspected condition, or unnamed damage, in one photo."""

    condition: str
    taken_at: datetime
    strength: float
    photo: str  # the SHA-256 of its bytes
    node: str | None = None  # None for a photo that a person took
    scene: str = ""
    lesions: int = 0
    confirmed: bool = False

    def to_json(self) -> dict[str, Any]:
        return asdict(self) | {"taken_at": self.taken_at.isoformat()}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        fields: dict[str, Any] = data | {"taken_at": datetime.fromisoformat(data["taken_at"])}
        return cls(**fields)

    def same_scene(self, other: "Sighting | Look") -> bool:
        if self.scene and other.scene:
            return (int(self.scene, 16) ^ int(other.scene, 16)).bit_count() <= SAME_SCENE_BITS
        # Without a fingerprint, assume that a fixed camera has not moved and that a person has.
        return self.same_camera(other)

    def same_camera(self, other: "Sighting | Look") -> bool:
        return self.node is not None and self.node == other.node

    def grew_from(self, earlier: Iterable["Sighting"]) -> bool:
        """Whether there are more lesions than before, by more than a change of light explains."""
        most = max(sighting.lesions for sighting in earlier)
        return self.lesions >= max(most + 3, most * 2)

    def clearly_worse(self, earlier: Sequence["Sighting"]) -> bool:
        surest = max(sighting.strength for sighting in earlier)
        return self.grew_from(earlier) or self.strength >= surest + CLEARLY_STRONGER


@dataclass(frozen=True)
class Closure:
    """A dismissed or resolved outbreak. What it had seen is no longer news."""

    at: datetime
    dismissed: bool
    seen: tuple[Sighting, ...] = ()

    def to_json(self) -> dict[str, Any]:
        seen = [sighting.to_json() for sighting in self.seen]
        return {"at": self.at.isoformat(), "dismissed": self.dismissed, "seen": seen}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        seen = tuple(map(Sighting.from_json, data["seen"]))
        return cls(datetime.fromisoformat(data["at"]), data["dismissed"], seen)

    def covers(self, sighting: Sighting) -> bool:
        """A name that the outbreak never had is news: it may be another problem."""
        seen = [old for old in self.seen if sighting.condition in (old.condition, UNNAMED)]
        if not seen:
            return False
        same_photo = [old for old in seen if old.photo == sighting.photo]
        if sighting.confirmed:
            if any(old.confirmed for old in same_photo):
                return True
            # Confirming an old photo overturns a dismissal, but does not revive a problem that is over.
            return not self.dismissed and sighting.taken_at <= self.at
        if same_photo or sighting.taken_at <= self.at:
            return True
        # Wind changes a camera's scene, but not what it is in that crop that the model misreads.
        alike = [o for o in seen if o.same_scene(sighting) or (self.dismissed and o.same_camera(sighting))]
        return bool(alike) and not sighting.clearly_worse(alike)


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
    pieces = [
        piece
        for scene in _by_scene(_best_of_each_node_day(standing, zone))
        for piece in _weigh(scene, shares, clear, zone, rule)
    ]
    pieces.sort(key=lambda piece: _in_time(piece.sighting))
    return Assessment(tuple(current), tuple(pieces), rule.needed, len({_day(s, zone) for s in standing}))


def first_enough(sightings: Sequence[Sighting], *, zone: tzinfo, **terms: Any) -> Assessment | None:
    """As things stood when the sightings were first enough, though some may have left the window since."""
    # A person's photos of one day are weighed together, so the last of them will do.
    last = {s.photo if s.node else _day(s, zone): s.taken_at for s in sorted(sightings, key=_in_time)}
    assessments = (assess(sightings, now=moment, zone=zone, **terms) for moment in sorted(last.values()))
    return next((assessment for assessment in assessments if assessment.enough), None)


def names(sightings: Iterable[Sighting]) -> list[str]:
    """What the damage was called, likeliest first. A person's word comes before any model's."""
    confirmed, weights = Counter[str](), defaultdict[str, float](float)
    for sighting in sorted(sightings, key=_in_time):
        if sighting.condition != UNNAMED:
            confirmed[sighting.condition] += sighting.confirmed
            weights[sighting.condition] += 1 + sighting.strength
    return sorted(weights, key=lambda name: (-confirmed[name], -weights[name], name))


def remember(sightings: Iterable[Sighting]) -> list[Sighting]:
    """What a `Closure` will need of these: each scene at its worst by name, and what was confirmed."""
    kept: list[Sighting] = []
    for sighting in sorted(sightings, key=_in_time):
        alike = [old for old in kept if old.condition == sighting.condition and old.same_scene(sighting)]
        worst = all(o.lesions < sighting.lesions for o in alike) or all(
            o.strength < sighting.strength for o in alike
        )
        if worst or sighting.confirmed:
            kept = [*kept[1 - SCENES_REMEMBERED :], sighting]
    return kept


Shoot = tuple[str | None, date]


def _day(photo: Sighting | Look, zone: tzinfo) -> date:
    return photo.taken_at.astimezone(zone).date()


def _shoot(photo: Sighting | Look, zone: tzinfo) -> Shoot:
    """One camera's photos of a day, or all that people took that day."""
    return photo.node, _day(photo, zone)


def _in_time(sighting: Sighting) -> tuple[datetime, str, str]:
    return sighting.taken_at, sighting.photo, sighting.condition


def _merit(sighting: Sighting) -> tuple[bool, float, bool, int]:
    return sighting.confirmed, sighting.strength, sighting.condition != UNNAMED, sighting.lesions


def _once_each(sightings: Iterable[Sighting]) -> list[Sighting]:
    """Identical bytes count once, at their earliest time, unless a later copy is the one confirmed."""
    kept: dict[tuple[str, str], Sighting] = {}
    for sighting in sorted(sightings, key=lambda s: (not s.confirmed, s.taken_at, -s.strength, s.node or "")):
        kept.setdefault((sighting.photo, sighting.condition), sighting)
    return sorted(kept.values(), key=_in_time)


def _shares(sightings: list[Sighting], clear: Sequence[Look], zone: tzinfo, rule: Rule) -> dict[Shoot, float]:
    """What is left of each shoot's damage.

    A model's mistakes grow with the photos, and so does this excuse.
    """
    damaged = Counter(shoot for shoot, _ in {(_shoot(s, zone), s.photo) for s in sightings})
    excuses = Counter(_shoot(look, zone) for look in clear)
    return {shoot: max(0.0, 1 - rule.excuse * excuses[shoot] / count) for shoot, count in damaged.items()}


def _best_of_each_node_day(sightings: list[Sighting], zone: tzinfo) -> list[Sighting]:
    groups = defaultdict(list)
    for sighting in sightings:
        groups[sighting.node or sighting.photo, _day(sighting, zone)].append(sighting)
    return sorted((max(group, key=_merit) for group in groups.values()), key=_in_time)


def _by_scene(sightings: list[Sighting]) -> list[list[Sighting]]:
    """Group by likeness to any earlier frame, so that a view that drifts slowly stays one scene."""
    scenes: list[list[Sighting]] = []
    for sighting in sightings:
        for scene in scenes:
            if any(sighting.photo == frame.photo or sighting.same_scene(frame) for frame in scene):
                scene.append(sighting)
                break
        else:
            scenes.append([sighting])
    return scenes


def _appeared(daily: list[Sighting], shares: dict[Shoot, float], clear: Sequence[Look], zone: tzinfo) -> bool:
    """Whether a camera's view was clear for days, and since then every frame has shown damage."""
    first = daily[0]
    if len(daily) < 2 or not first.node or any(shares[_shoot(s, zone)] < 1 for s in daily[1:]):
        return False
    alike = [look for look in clear if first.same_camera(look) and first.same_scene(look)]
    days = {_day(look, zone) for look in alike if look.taken_at > daily[-1].taken_at - WINDOW}
    return sum(day < _day(first, zone) for day in days) >= CLEAR_DAYS_BEFORE


def _weigh(
    scene: list[Sighting], shares: dict[Shoot, float], clear: Sequence[Look], zone: tzinfo, rule: Rule
) -> list[Piece]:
    days = defaultdict(list)
    for sighting in scene:
        days[_day(sighting, zone)].append(sighting)
    daily = [max(frames, key=_merit) for frames in days.values()]
    grown = [sighting for index, sighting in enumerate(daily) if index and sighting.grew_from(daily[:index])]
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
