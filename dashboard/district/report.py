"""The 7-day report, in the district's order. The page, the PDF and the workbook all draw these tables."""

from collections.abc import Iterator
from datetime import date, timedelta
from functools import cached_property
from statistics import fmean
from typing import Any, NamedTuple

from django.utils.formats import date_format
from django.utils.translation import gettext as _
from django.utils.translation import pgettext

from farm.models.cooperative import Cooperative
from farm.models.land import Field, Hamlet
from farm.models.site import Site
from farm.models.weather import Source, WeatherDay
from surveys.infection import DAYS, INFECTED, LOST, UNGRADED, UNKNOWN, Infection, Week
from surveys.models import Bulletin, Level, Routine, Stage
from surveys.models.counts import figure, rounded, unit_label
from surveys.problems import Problems

PLACES_NAMED = 6


class Table(NamedTuple):
    title: str
    headings: list[str]
    rows: list[list[Any]]  # None where a figure is not known
    widths: list[float]
    note: str = ""

    @property
    def numeric(self) -> set[int]:
        return {column for row in self.rows for column, value in enumerate(row) if not isinstance(value, str)}


class Line(NamedTuple):
    condition: str
    unit: str
    now: Infection
    before: Infection
    treated: float | None  # None on a problem's second line


class Report:
    def __init__(self, cooperative: Cooperative, end: date, hamlet: Hamlet | None = None) -> None:
        self.cooperative, self.hamlet = cooperative, hamlet
        self.week, self.week_before = Week(end, hamlet), Week(end - timedelta(days=DAYS), hamlet)
        self.start, self.end = self.week.start, end
        self.problems, self.bulletin = Problems.current(), Bulletin.standing_on(end)

    @property
    def title(self) -> str:
        return _("Report on crop pests and diseases")

    @property
    def place(self) -> str:
        return f"{self.cooperative}, {self.hamlet}" if self.hamlet else str(self.cooperative)

    @property
    def period(self) -> str:
        days = {name: date_format(getattr(self, name), "SHORT_DATE_FORMAT") for name in ("start", "end")}
        return _("From %(start)s to %(end)s") % days

    @property
    def number(self) -> str:
        return _("No. %(number)s") % {"number": self.bulletin.number} if self.bulletin.number else ""

    def file_name(self, ending: str) -> str:
        hamlet = f"-{self.hamlet.pk}" if self.hamlet else ""
        return f"{self.cooperative.slug}{hamlet}-7-days-{self.end}.{ending}"

    @cached_property
    def lines(self) -> list[Line]:
        """What was counted in either week, was treated, or should have been counted."""
        treated, lines = self.week.treated(), []
        counted = self.week.counted | self.week_before.counted
        expected = {*treated, *Routine.of(self.cooperative).conditions}
        for key, entry in self.problems.entries.items():
            units = sorted((unit for condition, unit in counted if condition == key), reverse=True)
            for index, unit in enumerate(units or [count.unit for count in entry.counts[: key in expected]]):
                weeks = (week.infection(key, unit) for week in (self.week, self.week_before))
                lines.append(
                    Line(key, unit, next(weeks), next(weeks), None if index else treated.get(key, 0))
                )
        return lines

    @cached_property
    def tables(self) -> list[Table]:
        return [self._weather(), self._crop(), self._values(), self._areas()]

    def _weather(self) -> Table:
        days = list(WeatherDay.objects.filter(day__range=(self.start, self.end), forecast=False))
        rows = [
            [
                label,
                *(
                    round(summary([getattr(day, name) for day in days]), 1) if days else None
                    for summary in (fmean, max, min)
                ),
                None,
            ]
            for label, name in ((_("Temperature, °C"), "temperature"), (_("Humidity, %"), "humidity"))
        ]
        rain = [day.rain for day in days]
        rows.append(
            [_("Rain, mm"), None, max(rain, default=None), None, round(sum(rain), 1) if days else None]
        )
        note = _("Days with a record: %(days)d of 7. Highest and lowest are of the daily means.") % {
            "days": len(days)
        }
        if any(day.source == Source.OPEN_METEO for day in days):
            note += " " + _("Weather data by Open-Meteo.com.")
        headings = [_("Weather"), _("Mean"), _("Highest"), _("Lowest"), _("Total")]
        return Table("1. " + _("Weather"), headings, rows, [3, 2, 2, 2, 2], note)

    def _crop(self) -> Table:
        stages = {**dict(Stage.choices), "harvested": _("Harvested"), "": _("Stage not known")}
        groups = [(stratum.name, stratum.sown, stratum.crops) for stratum in self.week.strata]
        rows = []
        for name, sown, crops in [*groups, (_("Total"), "", list(self.week.crops.values()))]:
            found = self.week.by_stage(crops)
            rows.append([name, sown, _ha(sum(found.values())), *(_ha(found.get(key, 0)) for key in stages)])
        headings = [_("Variety"), _("Sown on"), _("Planted"), *map(str, stages.values())]
        note = _("Stages are estimated from the sowing dates.")
        return Table("2. " + _("The crop, in hectares"), headings, rows, [3, 3, *[2] * 8], note)

    def _values(self) -> Table:
        rows = []
        for line in self.lines:
            surveys = line.now.surveys
            seen = {survey.stage for survey in surveys}
            stages = [stage for stage in Stage if stage in seen]
            limits = sorted({survey.threshold for survey in surveys if survey.threshold})
            rows.append(
                [
                    self.problems.label(line.condition),
                    unit_label(line.condition, line.unit).strip(),
                    ", ".join(str(stage.label) for stage in stages),
                    *(value and rounded(value) for value in (line.now.common, line.now.high)),
                    limits[0] if len(limits) == 1 else " – ".join(map(figure, limits)) or None,
                    len(surveys),
                    sum(survey.is_sample for survey in surveys),
                    self._where(line.now),
                ]
            )
        headings = [_("Problem"), _("Unit"), _("Crop stage"), _("Common"), pgettext("surveyed value", "High")]
        headings += [_("Threshold"), _("Plots surveyed"), _("Sample plots"), _("Where")]
        note = _("Common is the median of the sample plots. High is the highest on any plot.")
        return Table(
            "3. " + _("Main pests and diseases"), headings, rows, [4, 3, 3.5, 2, 2, 2, 2, 2, 5], note
        )

    @cached_property
    def _places(self) -> list[dict[int | None, str]]:
        return [dict(model.objects.values_list("pk", "name")) for model in (Hamlet, Field)]

    def _where(self, infection: Infection) -> str:
        found = (s for s in infection.surveys if s.lost or s.level in INFECTED or (s.value and not s.level))
        plots = (self.week.crops[survey.plot_id].plot for survey in found)
        hamlets, fields = self._places
        names = sorted({hamlets.get(plot.hamlet_id) or fields[plot.field_id] for plot in plots})
        return ", ".join(names[:PLACES_NAMED] + ["…"] * (len(names) > PLACES_NAMED))

    def _areas(self) -> Table:
        rows = []
        for line in self.lines:
            now, before, hectares = line.now.infected, line.before.infected, line.now.hectares
            name = self.problems.label(line.condition)
            if sum(other.condition == line.condition for other in self.lines) > 1:
                name += f" ({unit_label(line.condition, line.unit).strip()})"
            rows.append(
                [
                    name,
                    _ha(now),
                    *(None if now is None else _ha(hectares[level]) for level in INFECTED),
                    _ha(before),
                    None if now is None or before is None else _ha(now - before),
                    _ha(line.treated),
                    *(_ha(hectares[name]) for name in (Level.NONE, UNGRADED, UNKNOWN)),
                    _ha(line.before.hectares[UNKNOWN]),
                ]
            )
        levels = [
            pgettext("survey level", "Lost") if name == LOST else str(Level(name).label) for name in INFECTED
        ]
        headings = [
            _("Problem"),
            _("Total infected"),
            *levels,
            _("Week before"),
            _("Difference"),
            _("Treated"),
        ]
        headings += [str(Level.NONE.label), _("No threshold"), _("Unknown"), _("Unknown the week before")]
        return Table(
            "4. " + _("Infected area, in hectares"), headings, rows, [4, *[2] * 12], " ".join(self._method())
        )

    def _method(self) -> Iterator[str]:
        yield _(
            "A surveyed plot counts whole, at its worst level of the week. Other plots of its variety and "
            "sowing fortnight are divided between the levels as that group's surveyed sample plots are. "
            "A group with none is unknown, not healthy. Lost land is never estimated."
        )
        yield _("Light is from half the threshold. Medium is over it, and heavy over twice it.")
        graded = {(s.condition, s.unit) for line in self.lines for s in line.now.surveys if s.level}
        if unchecked := sorted({self.problems.label(way[0]) for way in graded - set(self.problems.edited)}):
            yield _("Unverified default thresholds are used for: %(names)s.") % {
                "names": ", ".join(unchecked)
            }
        if Site.current().is_demo:
            yield _("This report comes from a demo. Its farm is invented.")

    @property
    def advice(self) -> list[tuple[str, str]]:
        return [
            ("5. " + _("Forecast for the next 7 days"), self.bulletin.forecast),
            ("6. " + _("Recommended measures"), self.bulletin.measures),
        ]


def _ha(hectares: float | None) -> float | None:
    return None if hectares is None else round(hectares, 2) + 0.0  # adding 0.0 turns -0.0 into 0.0
