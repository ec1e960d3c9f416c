"""Everything that decisions about one plot rest on, read once."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import UTC, datetime, time, timedelta
from functools import cached_property
from typing import Any

from django.db.models import Max, Q, QuerySet
from django.utils import timezone

from alerts.farmers.numbers import text_in_number
from alerts.models.outbreaks import Outbreak, name_of
from alerts.models.policy import AlertPolicy
from detection.sightings import Evidence, evidence
from farm.accounts.phone_numbers import as_dialled
from farm.models.land import Plot, Season
from farm.prepared import prepared
from paddyrules.evidence import CLOCK_SLACK, WINDOW, Assessment, assess
from paddyrules.sightings import UNNAMED, Closure, Sighting
from paddyrules.wording import Place, Sender

# About one crop: the limit for a plot whose harvests nobody records.
CLOSURES_LAST = timedelta(days=120)
LONG_AGO = datetime(2000, 1, 1, tzinfo=UTC)


def sender_of(policy: AlertPolicy) -> Sender:
    cooperative = policy.cooperative
    name = policy.sender_name or cooperative.name
    for stop_by, number in (("text", text_in_number(cooperative)), ("call", policy.help_phone)):
        if number:
            return Sender(name, stop_by, "".join(as_dialled(number, cooperative.phone_region).split()))
    return Sender(name)


class Crop:
    """What grows on a plot. Prefetch `seasons` to make many."""

    def __init__(self, plot: Plot) -> None:
        self.plot = plot
        seasons = list(plot.seasons.all())
        self.season: Season | None = next((s for s in seasons if s.harvested_on is None), None)
        self.harvested_on = max((s.harvested_on for s in seasons if s.harvested_on), default=None)

    @property
    def paused(self) -> bool:
        """A plot that never had a season is watched: a missing date must not cost a crop."""
        return bool(self.plot.archived_at or (self.harvested_on and not self.season))

    def place(self, sender: Sender, called: str = "") -> Place:
        if self.season is None:
            return Place(sender, called or self.plot.code)
        return Place(sender, called or self.plot.code, self.season.sown_on, self.season.transplanted_on)


@prepared
def _current(plot_id: int, since: datetime) -> QuerySet[Outbreak]:
    current = Q(closed_at=None) | Q(closed_at__gte=since) | Q(node_reported=True)
    return Outbreak.objects.filter(current, plot=plot_id).order_by("pk")


@prepared
def _last_episodes(plot_id: int) -> QuerySet[Any]:
    return Outbreak.objects.filter(plot=plot_id).values_list("opened_as").annotate(Max("episode"))


class Situation:
    def __init__(self, plot: Plot) -> None:
        self.plot = plot
        self.now = timezone.now()
        self.crop = Crop(plot)
        self.policy = AlertPolicy.of(plot.cooperative)
        self.rules = self.policy.rules()

    @cached_property
    def sender(self) -> Sender:
        return sender_of(self.policy)

    @cached_property
    def counts_from(self) -> datetime | None:
        """Photos from before this are of the last crop."""
        day, season = self.crop.harvested_on, self.crop.season
        if day is None:
            return None
        if season is None or season.started_on > day:
            day += timedelta(days=1)
        return datetime.combine(day, time.min, self.rules.zone)

    def _lately(self, span: timedelta) -> datetime:
        return max(self.now - span, self.counts_from or self.now - span)

    @cached_property
    def outbreaks(self) -> list[Outbreak]:
        """Those that are open, were closed during this crop, or have been reported by a node."""
        found = _current(self.plot.pk, self._lately(CLOSURES_LAST))
        for outbreak in found:
            outbreak.plot = self.plot
        return found

    @property
    def open(self) -> list[Outbreak]:
        return [outbreak for outbreak in self.outbreaks if outbreak.closed_at is None]

    def open_outbreak(self, condition: str, problem: str = "") -> Outbreak | None:
        name = name_of(condition, problem)
        return next((outbreak for outbreak in self.open if outbreak.name == name), None)

    @property
    def unnamed(self) -> Outbreak | None:
        """The outbreak that takes all damage that no other claims, until a person says what it is."""
        return next((o for o in self.open if not o.confirmed_at and o.origin != Outbreak.Origin.PERSON), None)

    @property
    def lapsed(self) -> Outbreak | None:
        """The latest outbreak that would be open again if its evidence came back."""
        lately = (o for o in self.outbreaks if o.lapsed and o.closed_at and o.closed_at > self.now - WINDOW)
        return max(lately, key=lambda outbreak: outbreak.pk, default=None)

    def next_episodes(self) -> defaultdict[str, int]:
        last = _last_episodes(self.plot.pk)
        return defaultdict(lambda: 1, {condition: episode + 1 for condition, episode in last})

    @cached_property
    def evidence(self) -> Evidence:
        """As far back as any outbreak that may still change."""
        live = [o for o in (*self.open, self.lapsed) if o]
        opened = min([self.now, *(o.opened_at for o in live)])
        # A clock set back must not hide an outbreak's photos, or it would lapse for want of them.
        latest = max([self.now, *(max(o.opened_at, o.last_evidence_at) for o in live)])
        return evidence(self.plot, self._lately(self.now - opened + WINDOW), latest + CLOCK_SLACK)

    def closures(self, since: timedelta = CLOSURES_LAST) -> list[Closure]:
        """What people have closed, and the scenes that reviewers have ruled out."""
        return [*self.closed(since), Closure(LONG_AGO, False, tuple(self.evidence.ruled_out))]

    def closed(self, since: timedelta = CLOSURES_LAST) -> list[Closure]:
        return [
            Closure(
                o.closed_at, o.status == Outbreak.Status.DISMISSED, tuple(map(Sighting.from_json, o.seen))
            )
            for o in self.outbreaks
            if o.closed_at and o.closed_at > self.now - since and not o.lapsed
        ]

    def share_of(self, outbreak: Outbreak | None, sightings: Iterable[Sighting]) -> list[Sighting]:
        """Those that belong to an outbreak. For None, those that belong to no outbreak with a name."""
        unnamed = self.unnamed
        named = [other for other in self.open if other != unnamed]
        wanted = outbreak if outbreak in named else None

        def owner(sighting: Sighting) -> Outbreak | None:
            by_name = (o for o in named if sighting.condition == o.condition)
            return next(by_name, None) or next((o for o in named if _is_rival(o, sighting)), None)

        return [sighting for sighting in sightings if owner(sighting) == wanted]

    def assess(self, outbreak: Outbreak | None = None) -> Assessment:
        return assess(self.share_of(outbreak, self.evidence.sightings), now=self.now, **self.terms())

    def terms(self) -> dict[str, Any]:
        """What the evidence rule needs, besides sightings and a time."""
        rules = self.rules
        return {
            "zone": rules.zone,
            "rule": rules.rule,
            "closures": self.closures(),
            "clear": self.evidence.clear,
        }


def _is_rival(outbreak: Outbreak, sighting: Sighting) -> bool:
    """Whether this is another name for damage that a person has named."""
    if not outbreak.confirmed_at or outbreak.origin == Outbreak.Origin.PERSON:
        return False
    was_shown = sighting.taken_at <= outbreak.confirmed_at and not sighting.confirmed
    return was_shown or sighting.condition in (outbreak.suspected_as, UNNAMED)
