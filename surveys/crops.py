"""What grows where, and which plots are alike enough for one to stand for another."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from functools import cache
from typing import NamedTuple, Self

from django.db.models import F, Q, QuerySet
from django.utils import timezone
from django.utils.formats import date_format
from django.utils.translation import gettext as _

from farm.land import growth
from farm.models.land import Plot, Season
from farm.models.skimming import Listed, skim
from paddyrules.catalogue import bare_name

WAVE_DAYS = 14


def stage_on(season: Season | None, day: date) -> str:
    """An estimate from the crop's dates, for the scout to correct. Empty if they say nothing."""
    return str((season and growth.stage_on(season, day)) or "")


def expected_harvest(season: Season) -> date | None:
    return season.harvested_on or (season.sown_on and season.sown_on + timedelta(days=season.duration_days))


class Seasons:
    """The seasons of many plots, read once."""

    def __init__(self, seasons: QuerySet[Season]) -> None:
        self.of_plot: dict[int, list[Season]] = defaultdict(list)
        for season in seasons.order_by("-started_on", "-pk"):
            self.of_plot[season.plot_id].append(season)

    @classmethod
    def shared(cls, seasons: QuerySet[Season]) -> Self:
        """Quicker for thousands. Plots whose crops are alike share one Season, which has no id or plot."""
        found = cls(seasons.none())
        alike = seasons.values(
            "started_on", "harvested_on", "sown_on", "transplanted_on", "duration_days", "variety"
        )
        latest_first = "-started_on", F("harvested_on").desc(nulls_first=True), "sown_on", "duration_days"
        for crop in alike.annotate(plots=Listed("plot")).order_by(
            *latest_first, "transplanted_on", "variety"
        ):
            plot_ids, season = crop.pop("plots"), Season(**crop)
            for plot_id in plot_ids:
                found.of_plot[plot_id].append(season)
        return found

    def on(self, plot_id: int, day: date, until: date | None = None) -> Season | None:
        """The latest crop that stood on any day from `day` to `until`."""
        for season in self.of_plot.get(plot_id, ()):
            if season.started_on <= (until or day):
                return season if day <= (season.harvested_on or date.max) else None
        return None


class Crop(NamedTuple):
    plot: Plot  # skimmed
    season: Season | None  # shared


def skim_plots(plots: QuerySet[Plot]) -> Iterable[Plot]:
    return skim(plots, "code", "hectares", "longitude", "latitude", "field_id", "hamlet_id")


def crops_between(start: date, end: date, plots: QuerySet[Plot] | None = None) -> list[Crop]:
    """A plot that never had a season is taken to be growing, as it is for photos."""
    midnight = timezone.make_aware(datetime.combine(start, time.min))
    in_use = (Plot.objects.all() if plots is None else plots).filter(
        Q(archived_at=None) | Q(archived_at__gte=midnight + (end - start) + timedelta(days=1))
    )
    seasons = Seasons.shared(Season.objects.exclude(harvested_on__lt=start).filter(started_on__lte=end))
    never = set(in_use.filter(seasons=None).values_list("pk", flat=True).order_by())
    crops = (Crop(plot, seasons.on(plot.id, start, end)) for plot in skim_plots(in_use))
    return [crop for crop in crops if crop.season or crop.plot.id in never]


@dataclass(frozen=True)
class Stratum:
    """One variety, sown within a fortnight."""

    variety: str
    crops: list[Crop]

    @property
    def hectares(self) -> float:
        return sum(crop.plot.hectares for crop in self.crops)

    @property
    def name(self) -> str:
        return self.variety or _("Variety not recorded")

    @property
    def sown(self) -> str:
        days = [day for crop in self.crops if (day := _sown(crop))]
        ends = sorted({min(days), max(days)}) if days else []
        return " – ".join(date_format(day, "MONTH_DAY_FORMAT") for day in ends)


def _sown(crop: Crop) -> date | None:
    return (crop.season.sown_on or crop.season.transplanted_on) if crop.season else None


def stratify(crops: Iterable[Crop]) -> list[Stratum]:
    """A variety's first wave begins with its first sowing, and the next with the first that is left."""
    strata: dict[tuple[str, date | None], Stratum] = {}
    waves: dict[str, date] = {}
    name_of = cache(bare_name)
    for crop in sorted(crops, key=lambda crop: _sown(crop) or date.max):
        variety = crop.season.variety if crop.season else ""
        name, day = name_of(variety), _sown(crop)
        if day and (name not in waves or (day - waves[name]).days >= WAVE_DAYS):
            waves[name] = day
        if (key := (name, day and waves[name])) not in strata:
            strata[key] = Stratum(variety, [])
        strata[key].crops.append(crop)
    return list(strata.values())
