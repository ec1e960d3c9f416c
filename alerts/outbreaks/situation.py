"""Everything that decisions about one plot rest on, read once."""

from datetime import datetime, time, timedelta
from functools import cached_property

from django.db.models import Max, Q
from django.utils import timezone

from alerts.farmers.numbers import text_in_number
from alerts.models.outbreaks import OTHER, Outbreak
from alerts.models.policy import AlertPolicy
from detection.models import Photo
from detection.sightings import sightings
from farm.accounts.phone_numbers import as_dialled
from farm.models.land import Plot, Season
from paddyrules import evidence
from paddyrules.catalogue import CATALOGUE
from paddyrules.evidence import CLOCK_SLACK, WINDOW, Assessment, Closure, Sighting
from paddyrules.wording import Place, Sender

# About one crop: the limit for a plot whose harvests nobody records.
CLOSURES_LAST = timedelta(days=120)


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

    def place(self, sender: Sender) -> Place:
        if self.season is None:
            return Place(sender, self.plot.code)
        return Place(sender, self.plot.code, self.season.sown_on, self.season.transplanted_on)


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
    def recent(self) -> list[tuple[Photo, Sighting]]:
        return sightings(self.plot, self._lately(WINDOW), self.now + CLOCK_SLACK)

    @cached_property
    def photos(self) -> dict[str, Photo]:
        """The recent photos, by the digest that a sighting carries."""
        return {sighting.photo: photo for photo, sighting in self.recent}

    @cached_property
    def outbreaks(self) -> list[Outbreak]:
        """Those that are open, were closed during this crop, or have been reported by a node."""
        current = Q(closed_at=None) | Q(closed_at__gte=self._lately(CLOSURES_LAST)) | Q(node_reported=True)
        return list(self.plot.outbreaks.filter(current).order_by("pk"))

    def open_outbreak(self, condition: str, problem: str = "") -> Outbreak | None:
        wanted = (condition, problem.casefold(), None)
        return next(
            (o for o in self.outbreaks if (o.condition, o.problem.casefold(), o.closed_at) == wanted), None
        )

    def next_episodes(self) -> dict[str, int]:
        last = dict(self.plot.outbreaks.values_list("condition").annotate(Max("episode")))
        return {condition: last.get(condition, 0) + 1 for condition in (*CATALOGUE, OTHER)}

    def closures(self, condition: str) -> tuple[Closure, ...]:
        return tuple(
            Closure(
                o.closed_at, o.status == Outbreak.Status.DISMISSED, tuple(map(Sighting.from_json, o.seen))
            )
            for o in self.outbreaks
            if o.closed_at and o.condition == condition
        )

    def assess(self, condition: str) -> Assessment:
        return evidence.assess(
            (sighting for _, sighting in self.recent),
            condition,
            now=self.now,
            zone=self.rules.zone,
            rule=self.rules.rule,
            closures=self.closures(condition),
        )
