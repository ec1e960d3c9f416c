"""When photos add up to an outbreak. The server and an offline node both decide with `assess`.

A camera that misreads a scene misreads it again tomorrow, so counting detections says little. Evidence is
weighed instead: a new scene or a growing one counts in full, and the same scene again counts for little.
The answer depends on what was photographed and when, never on the order in which photos arrived.
"""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from datetime import date, datetime, timedelta, tzinfo
from enum import StrEnum
from typing import Any, Self

WINDOW = timedelta(days=7)
# A photo from a clock that runs slightly fast still counts at once.
CLOCK_SLACK = timedelta(minutes=10)
# On validation photos, this mistakes one pair of frames in a hundred, either way.
SAME_SCENE_BITS = 14
# A node downloads these with every look at its plot.
SCENES_REMEMBERED = 100
# More than any sensitivity asks for: a person has looked.
CONFIRMED_WEIGHT = 3.0


class Sensitivity(StrEnum):
    EARLY = "early"
    BALANCED = "balanced"
    CAUTIOUS = "cautious"


@dataclass(frozen=True)
class Rule:
    needed: float
    # The weight of a detection that only just passed the model's threshold. A certain one weighs 1.
    weakest: float = 0.3
    # What is left of that weight when the scene is not new, and for how many further days.
    repeat_share: float = 0.1
    repeat_days: int = 2


# Chosen on the validation split with `python -m benchmarks.season --tune`.
RULES = {
    Sensitivity.EARLY: Rule(needed=0.6),
    Sensitivity.BALANCED: Rule(needed=0.8),
    Sensitivity.CAUTIOUS: Rule(needed=1.5),
}


def strength(score: float, threshold: float) -> float:
    """Put a score on one scale for every model and condition: 0 at the threshold, 1 at certainty."""
    if threshold >= 1:
        return 1.0
    return min(1.0, max(0.0, (score - threshold) / (1 - threshold)))


@dataclass(frozen=True)
class Sighting:
    """One suspected condition in one photo."""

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

    def same_scene(self, other: "Sighting") -> bool:
        if self.scene and other.scene:
            return (int(self.scene, 16) ^ int(other.scene, 16)).bit_count() <= SAME_SCENE_BITS
        # Without a fingerprint, assume that a fixed camera has not moved and that a person has.
        return self.node is not None and self.node == other.node

    def grew_from(self, earlier: Iterable["Sighting"]) -> bool:
        """Whether there are more lesions than before, by more than a change of light explains."""
        most = max(sighting.lesions for sighting in earlier)
        return self.lesions >= max(most + 3, most * 2)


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
        same_photo = [seen for seen in self.seen if seen.photo == sighting.photo]
        if sighting.confirmed:
            if any(seen.confirmed for seen in same_photo):
                return True
            # Confirming an old photo overturns a dismissal, but does not revive a problem that is over.
            return not self.dismissed and sighting.taken_at <= self.at
        if same_photo or sighting.taken_at <= self.at:
            return True
        alike = [seen for seen in self.seen if seen.same_scene(sighting)]
        return bool(alike) and not sighting.grew_from(alike)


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

    @property
    def weight(self) -> float:
        return round(sum(piece.weight for piece in self.pieces), 6)

    @property
    def signs(self) -> int:
        """How many different or growing scenes show the condition."""
        return sum(piece.novelty is not Novelty.REPEAT for piece in self.pieces)

    @property
    def confirmed(self) -> bool:
        return any(piece.novelty is Novelty.CONFIRMED for piece in self.pieces)

    @property
    def enough(self) -> bool:
        # A confirmed photo is two pieces of evidence: the picture, and a person's judgement of it.
        return self.confirmed or (len(self.pieces) > 1 and self.weight >= self.needed)


def assess(
    sightings: Iterable[Sighting],
    condition: str,
    *,
    now: datetime,
    zone: tzinfo,
    rule: Rule,
    closures: Sequence[Closure] = (),
) -> Assessment:
    """Weigh one plot's evidence of one condition, in the window that ends now."""
    current = [
        sighting
        for sighting in _once_each(s for s in sightings if s.condition == condition)
        if now - WINDOW < sighting.taken_at <= now + CLOCK_SLACK
        and not any(closure.covers(sighting) for closure in closures)
    ]
    pieces = [
        piece
        for scene in _by_scene(_best_of_each_node_day(current, zone))
        for piece in _weigh(scene, zone, rule)
    ]
    pieces.sort(key=lambda piece: _in_time(piece.sighting))
    return Assessment(tuple(current), tuple(pieces), rule.needed)


def ever_enough(
    sightings: Sequence[Sighting],
    condition: str,
    *,
    zone: tzinfo,
    rule: Rule,
    closures: Sequence[Closure] = (),
) -> bool:
    """Whether the sightings were enough at any moment, though some may have left the window since."""
    moments = {sighting.taken_at for sighting in sightings if sighting.condition == condition}
    return any(
        assess(sightings, condition, now=moment, zone=zone, rule=rule, closures=closures).enough
        for moment in sorted(moments, reverse=True)
    )


def remember(seen: Iterable[Sighting], sightings: Iterable[Sighting]) -> list[Sighting]:
    """What a `Closure` will need of these sightings: each scene, at its worst."""
    kept = list(seen)
    for sighting in sightings:
        alike = (old for old in kept if old.photo == sighting.photo or old.same_scene(sighting))
        if all(old.lesions < sighting.lesions for old in alike):
            kept.append(replace(sighting, confirmed=False))
    return kept[-SCENES_REMEMBERED:]


def _in_time(sighting: Sighting) -> tuple[datetime, str]:
    return sighting.taken_at, sighting.photo


def _merit(sighting: Sighting) -> tuple[bool, float, int]:
    return sighting.confirmed, sighting.strength, sighting.lesions


def _once_each(sightings: Iterable[Sighting]) -> list[Sighting]:
    """Identical bytes count once, at their earliest time, unless a later copy is the one confirmed."""
    kept: dict[str, Sighting] = {}
    for sighting in sorted(sightings, key=lambda s: (not s.confirmed, s.taken_at, -s.strength, s.node or "")):
        kept.setdefault(sighting.photo, sighting)
    return sorted(kept.values(), key=_in_time)


def _best_of_each_node_day(sightings: list[Sighting], zone: tzinfo) -> list[Sighting]:
    groups: dict[tuple[str, date], list[Sighting]] = {}
    for sighting in sightings:
        source = sighting.photo if sighting.node is None else sighting.node
        groups.setdefault((source, sighting.taken_at.astimezone(zone).date()), []).append(sighting)
    return sorted((max(group, key=_merit) for group in groups.values()), key=_in_time)


def _by_scene(sightings: list[Sighting]) -> list[list[Sighting]]:
    """Group by likeness to any earlier frame, so that a view that drifts slowly stays one scene."""
    scenes: list[list[Sighting]] = []
    for sighting in sightings:
        for scene in scenes:
            if any(sighting.same_scene(frame) for frame in scene):
                scene.append(sighting)
                break
        else:
            scenes.append([sighting])
    return scenes


def _weigh(scene: list[Sighting], zone: tzinfo, rule: Rule) -> list[Piece]:
    days: dict[date, list[Sighting]] = {}
    for sighting in scene:
        days.setdefault(sighting.taken_at.astimezone(zone).date(), []).append(sighting)
    daily = [max(frames, key=_merit) for frames in days.values()]
    grown = [sighting for index, sighting in enumerate(daily) if index and sighting.grew_from(daily[:index])]
    best, *repeats = sorted((s for s in daily if s not in grown), key=_merit, reverse=True)

    def piece(sighting: Sighting, novelty: Novelty) -> Piece:
        if sighting.confirmed and novelty is not Novelty.REPEAT:
            return Piece(sighting, Novelty.CONFIRMED, CONFIRMED_WEIGHT)
        weight = rule.weakest + (1 - rule.weakest) * sighting.strength
        return Piece(sighting, novelty, weight * (rule.repeat_share if novelty is Novelty.REPEAT else 1))

    return [
        piece(best, Novelty.NEW),
        *(piece(sighting, Novelty.GROWN) for sighting in grown),
        *(piece(sighting, Novelty.REPEAT) for sighting in repeats[: rule.repeat_days]),
    ]
