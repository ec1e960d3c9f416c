"""What was seen in photos, and what a closed outbreak makes old news."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from datetime import datetime, timedelta
from operator import sub
from typing import Any, NamedTuple, Self

# On validation photos, this mistakes one pair of frames in a hundred, either way.
SAME_SCENE_BITS = 14
# On validation photos this parts 3 in 100 pairs of frames of one view in made-up wind. It joins 2 to 17 in
# 100 pairs of different photos of one disease, most where they are of one field's canopy.
SAME_TEXTURE = 60
RETAKE = timedelta(seconds=20)
# A node downloads these with every look at its plot.
SCENES_REMEMBERED = 100
# The condition of a sighting of damage that the model did not name.
UNNAMED = "other"
# How much surer than of anything dismissed a model must be, for the damage to be clearly more.
CLEARLY_STRONGER = 0.4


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
    texture: str = ""

    def to_json(self) -> dict[str, Any]:
        fields = asdict(self) | {"taken_at": self.taken_at.isoformat()}
        return {name: value for name, value in fields.items() if value or name != "texture"}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        fields: dict[str, Any] = data | {"taken_at": datetime.fromisoformat(data["taken_at"])}
        return cls(**fields)

    def same_scene(self, other: "Sighting | Look") -> bool:
        if self.scene and other.scene:
            return (int(self.scene, 16) ^ int(other.scene, 16)).bit_count() <= SAME_SCENE_BITS
        # Without a fingerprint, assume that a fixed camera has not moved and that a person has.
        return self.same_camera(other)

    def may_be_swayed(self, other: "Sighting") -> bool:
        """Whether wind could have made one of a camera's frames from the other."""
        return self.same_camera(other) and same_texture(self.texture, other.texture)

    def is_retake_of(self, other: "Sighting") -> bool:
        """Leaves of one field are often alike in texture, so by hand that counts only for a moment."""
        at_once = self.node is None and other.node is None and abs(self.taken_at - other.taken_at) <= RETAKE
        return at_once and same_texture(self.texture, other.texture)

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
        # Textures are too alike to silence anything by: among many, some would match whatever came next.
        seen = [replace(sighting, texture="").to_json() for sighting in self.seen]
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


def same_texture(first: str, second: str, slack: float = 1) -> bool:
    gaps = map(sub, bytes.fromhex(first), bytes.fromhex(second))
    return bool(first and second) and sum(map(abs, gaps)) <= SAME_TEXTURE * slack


def names(sightings: Iterable[Sighting]) -> list[str]:
    """What the damage was called, likeliest first. A person's word comes before any model's."""
    confirmed, weights = Counter[str](), defaultdict[str, float](float)
    for sighting in sorted(sightings, key=in_time):
        if sighting.condition != UNNAMED:
            confirmed[sighting.condition] += sighting.confirmed
            weights[sighting.condition] += 1 + sighting.strength
    return sorted(weights, key=lambda name: (-confirmed[name], -weights[name], name))


def remember(sightings: Iterable[Sighting]) -> list[Sighting]:
    """What a `Closure` will need of these: each scene at its worst by name, and what was confirmed."""
    kept: list[Sighting] = []
    for sighting in sorted(sightings, key=in_time):
        alike = [old for old in kept if old.condition == sighting.condition and old.same_scene(sighting)]
        worst = all(o.lesions < sighting.lesions for o in alike) or all(
            o.strength < sighting.strength for o in alike
        )
        if worst or sighting.confirmed:
            kept = [*kept[1 - SCENES_REMEMBERED :], replace(sighting, texture="")]
    return kept


def in_time(sighting: Sighting) -> tuple[datetime, str, str]:
    return sighting.taken_at, sighting.photo, sighting.condition
