"""From a week's surveys to infected hectares.

A surveyed plot counts whole, at its worst level of the week. The rest of its stratum is divided between the
levels as the stratum's surveyed sample plots are. With none of those, the rest is unknown.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date, timedelta
from statistics import median

from farm.models.land import Hamlet, Plot
from surveys.crops import Crop, Stratum, crops_between, skim_plots, stage_on, stratify
from surveys.models import Level, Survey
from surveys.results import severity, skimmed, standing_surveys, standing_treatments

DAYS = 7
LOST, UNGRADED, UNKNOWN = "lost", "ungraded", "unknown"
INFECTED = (Level.LIGHT.value, Level.MEDIUM.value, Level.HEAVY.value, LOST)
CLASSES = (Level.NONE.value, *INFECTED, UNGRADED, UNKNOWN)


@dataclass
class Infection:
    """Of one problem, counted in one way. `hectares` has every class, and adds up to the crop's area."""

    hectares: dict[str, float]
    surveys: list[Survey] = field(default_factory=list)  # each plot's worst

    @property
    def infected(self) -> float | None:
        """None where no land has a level, since 0 would read as healthy."""
        graded = sum(self.hectares[name] for name in (Level.NONE, *INFECTED))
        return sum(self.hectares[name] for name in INFECTED) if graded else None

    @property
    def common(self) -> float | None:
        values = [survey.value for survey in self.surveys if survey.is_sample]
        return median(values) if values else None

    @property
    def high(self) -> float | None:
        return max((survey.value for survey in self.surveys), default=None)


class Week:
    """The seven days up to `end`. A hamlet's hectares rest on all sample plots, so that hamlets add up."""

    def __init__(self, end: date, hamlet: Hamlet | None = None) -> None:
        self.start, self.end = end - timedelta(days=DAYS - 1), end
        surveys = standing_surveys().order_by("day", "pk")
        this_week = list(skimmed(surveys.filter(day__range=(self.start, end)), "is_sample", "stage"))
        everywhere = crops_between(self.start, end)
        # A plot that was surveyed has a crop, though nobody started its season.
        unlisted = {survey.plot_id for survey in this_week} - {crop.plot.id for crop in everywhere}
        everywhere += [Crop(plot, None) for plot in skim_plots(Plot.objects.filter(pk__in=unlisted))]
        self._crops = {crop.plot.id: crop for crop in everywhere}
        self.crops = {pk: c for pk, c in self._crops.items() if not hamlet or c.plot.hamlet_id == hamlet.pk}
        self._strata = stratify(everywhere)
        self._stratum_of = {
            crop.plot.id: index for index, stratum in enumerate(self._strata) for crop in stratum.crops
        }
        self._areas = [_hectares(self._own(stratum)) for stratum in self._strata]
        self.hectares = sum(self._areas)

        # What is lost stays lost, though nobody counts there again.
        lost = surveys.filter(lost=True, day__range=(end - timedelta(days=200), end))
        self._worst: dict[tuple[str, str], dict[int, Survey]] = defaultdict(dict)
        for survey in sorted([*this_week, *skimmed(lost, "is_sample", "stage")], key=severity):
            crop = self._crops.get(survey.plot_id)
            if crop and survey.day >= min(crop.season.started_on if crop.season else end, self.start):
                self._worst[survey.condition, survey.unit][survey.plot_id] = survey
        self.counted = set(self._worst)

    def _own(self, stratum: Stratum) -> list[Crop]:
        return [crop for crop in stratum.crops if crop.plot.id in self.crops]

    @property
    def strata(self) -> list[Stratum]:
        return [Stratum(stratum.variety, own) for stratum in self._strata if (own := self._own(stratum))]

    def infection(self, condition: str, unit: str) -> Infection:
        found, rest = Infection(dict.fromkeys(CLASSES, 0.0)), list(self._areas)
        samples: list[Counter[str]] = [Counter() for _ in rest]
        for plot_id, survey in self._worst.get((condition, unit), {}).items():
            stratum, this_week = self._stratum_of[plot_id], survey.day >= self.start
            if survey.is_sample and this_week:
                samples[stratum][survey.level or UNGRADED] += 1
            if crop := self.crops.get(plot_id):
                found.hectares[LOST if survey.lost else survey.level or UNGRADED] += crop.plot.hectares
                rest[stratum] -= crop.plot.hectares
                found.surveys += [survey] if this_week else []
        for hectares, levels in zip(rest, samples, strict=True):
            for level, plots in (levels or {UNKNOWN: 1}).items():
                found.hectares[level] += hectares * plots / (levels.total() or 1)
        found.hectares = {name: abs(round(area, 6)) for name, area in found.hectares.items()}
        return found

    def treated(self) -> dict[str, float]:
        """Hectares by condition. A plot that was treated twice counts once."""
        rows = standing_treatments().filter(day__range=(self.start, self.end)).order_by("hectares")
        largest = {(p, c): area for p, c, area in rows.values_list("plot", "condition", "hectares")}
        treated: dict[str, float] = defaultdict(float)
        for (plot_id, condition), hectares in largest.items():
            if plot_id in self.crops:
                treated[condition] += hectares
        return dict(treated)

    def by_stage(self, crops: Iterable[Crop]) -> dict[str, float]:
        """Hectares on the last day, under a stage, "harvested", or "" where the dates do not tell."""
        found: dict[str, float] = defaultdict(float)
        stages: dict[int, str] = {}
        for plot, season in crops:
            if id(season) not in stages:
                cut = season and (season.harvested_on or date.max) <= self.end
                stages[id(season)] = "harvested" if cut else stage_on(season, self.end)
            found[stages[id(season)]] += plot.hectares
        return dict(found)


def _hectares(crops: Iterable[Crop]) -> float:
    return sum(crop.plot.hectares for crop in crops)
