"""What a node needs to know about its plot to warn farmers while the server is out of reach."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from typing import Any, Self

from paddyrules.catalogue import CATALOGUE
from paddyrules.evidence import WINDOW, assess, first_enough
from paddyrules.keys import Topic, outbreak_key
from paddyrules.policy import Policy
from paddyrules.sightings import UNNAMED, Closure, Look, Sighting
from paddyrules.wording import News, Place, Text, compose, review_text

# Older knowledge of who consents, and of what was announced, is not acted on.
LIFETIME = timedelta(hours=72)
# How the texts open by which the server and a cut-off node tell each other that the news is theirs.
SIGNAL, SIGNAL_BACK = "PaddyWatch node signal ", "PaddyWatch node warns "
# A text can be lost, so each signal goes this long after the first, for as long as the link is down.
SIGNAL_AFTER = (timedelta(), timedelta(hours=1), timedelta(hours=8))


@dataclass(frozen=True)
class Standing:
    """Where one condition stands. `episode` is that of the open outbreak, or else of the next."""

    episode: int = 1
    open: bool = False
    closures: tuple[Closure, ...] = ()

    def to_json(self) -> dict[str, Any]:
        closures = [closure.to_json() for closure in self.closures]
        return {"episode": self.episode, "open": self.open, "closures": closures}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        return cls(data["episode"], data["open"], tuple(map(Closure.from_json, data["closures"])))


@dataclass(frozen=True)
class Due:
    condition: str
    episode: int
    key: str
    to_farmers: bool  # or else to the managers
    day: date


@dataclass(frozen=True)
class Watch:
    plot: int
    made_at: datetime
    policy: Policy
    place: Place
    paused: bool = False
    # Earlier photos are of the last crop.
    counts_from: datetime | None = None
    standings: dict[str, Standing] = field(default_factory=dict)
    sightings: tuple[Sighting, ...] = ()
    # Digests of recent photos that a person has judged. The node's own opinion of them no longer counts.
    reviewed: tuple[str, ...] = ()

    def to_json(self) -> dict[str, Any]:
        return {
            "plot": self.plot,
            "made_at": self.made_at.isoformat(),
            "policy": self.policy.to_json(),
            "place": self.place.to_json(),
            "paused": self.paused,
            "counts_from": self.counts_from and self.counts_from.isoformat(),
            "standings": {condition: standing.to_json() for condition, standing in self.standings.items()},
            "sightings": [sighting.to_json() for sighting in self.sightings],
            "reviewed": list(self.reviewed),
        }

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        return cls(
            plot=data["plot"],
            made_at=datetime.fromisoformat(data["made_at"]),
            policy=Policy.from_json(data["policy"]),
            place=Place.from_json(data["place"]),
            paused=data["paused"],
            counts_from=data["counts_from"] and datetime.fromisoformat(data["counts_from"]),
            standings={name: Standing.from_json(standing) for name, standing in data["standings"].items()},
            sightings=tuple(map(Sighting.from_json, data["sightings"])),
            reviewed=tuple(data["reviewed"]),
        )

    def due(
        self,
        own: Sequence[Sighting],
        now: datetime,
        maybe_uploaded: Collection[str] = (),
        clear: Sequence[Look] = (),
    ) -> list[Due]:
        """What the node should announce now.

        `own` and `clear` are its photos of this plot, and `maybe_uploaded` the digests of those that the
        server has or may have. If these were enough, the server may have sent the news, so it stays silent.
        """
        if self.paused or now - self.made_at > LIFETIME:
            return []
        known = {sighting.photo for sighting in self.sightings}.union(self.reviewed)
        since = max(self.made_at - WINDOW, self.counts_from or self.made_at - WINDOW)
        closed = [name for name in CATALOGUE if not self.standings.get(name, Standing()).open]
        own = [
            s
            for s in own
            if s.photo not in known and s.taken_at >= since and s.condition in (*closed, UNNAMED)
        ]
        at_server = [*self.sightings, *(sighting for sighting in own if sighting.photo in maybe_uploaded)]
        closures = [closure for standing in self.standings.values() for closure in standing.closures]
        terms: dict[str, Any] = {
            "zone": self.policy.zone,
            "rule": self.policy.rule,
            "closures": closures,
            "clear": clear,
        }
        both = [*self.sightings, *own]
        current, day = assess(both, now=now, **terms), self.policy.day_of(now)
        # It keeps the name that it first had, or a later photo would make it news again.
        first = first_enough(both, **terms) if current.enough else None
        # Damage that lasts, but has no name or is one scene, is a reason for a visit and for no warning.
        if first is None and current.persists and len(closed) == len(CATALOGUE):
            visit = Due(UNNAMED, 1, outbreak_key(self.plot, UNNAMED, 1, Topic.REVIEW), False, day)
            return [] if assess(at_server, now=now, **terms).persists else [visit]
        if first is None or first.name not in closed or first_enough(at_server, **terms):
            return []
        episode = self.standings.get(first.name, Standing()).episode
        topics = [Topic.REVIEW] if self.policy.review_first else [Topic.ALERT, Topic.REVIEW]
        return [
            Due(
                first.name,
                episode,
                outbreak_key(self.plot, first.name, episode, topic),
                topic is Topic.ALERT,
                day,
            )
            for topic in topics
        ]

    def text(self, due: Due, language: str, unaccented: bool = False) -> str:
        news = News(self.place, due.condition, due.day)
        return fallback_text(news, language, unaccented, to_farmers=due.to_farmers).body


def fallback_text(news: News, language: str, unaccented: bool, *, to_farmers: bool) -> Text:
    """Farmers are told only of damage: a node has no second opinion to name it."""
    if to_farmers:
        return compose("damage", news, language, unaccented)
    return Text(review_text(news, language, unaccented))
