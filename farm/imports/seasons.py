"""The import of seasons: what was sown on which plot, and when."""

from collections import defaultdict
from copy import copy
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import Any

from django.core.exceptions import ValidationError
from django.db.models import SET_NULL, QuerySet
from django.utils.formats import date_format
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from farm.changes import mark_changed
from farm.imports.importer import Importer, Step
from farm.imports.journal import Journal, unreferenced
from farm.imports.reading import Reading, Row
from farm.imports.tables.meanings import Column
from farm.land import seasons
from farm.land.codes import PlotCodes
from farm.models.land import Plot, Season

_DATES = ("sown_on", "transplanted_on", "harvested_on")
_SAVED = (*_DATES, "variety", "duration_days", "started_on")
# A row this close to a season that is kept corrects it. Two crops lie further apart.
SAME_CROP = timedelta(days=60)


@dataclass
class ListedSeason:
    where: str
    plots: str
    details: dict[str, Any]  # only those that the row gives

    @property
    def first_day(self) -> date:
        return self.details.get("sown_on") or self.details["transplanted_on"]


class SeasonImporter(Importer):
    title = _("Import seasons")
    intro = _("A list of what was sown on each plot, and when. It starts their seasons, or corrects them.")
    example = (
        (_("Plot"), _("Variety"), _("Sown on"), _("Transplanted on")),
        ("A1, A2", "BC15", "2026-01-20", "2026-02-10"),
    )
    results = (_("Plot"), _("Variety"), _("Sown on"), _("Transplanted on"), _("Harvested on"))
    home = "farm:seasons"
    columns = (
        Column("duration_days", _("Days from sowing to harvest")),
        Column("harvested_on", _("Harvested on")),
        Column("transplanted_on", _("Transplanted on")),
        Column("sown_on", _("Sown on")),
        Column("variety", _("Variety")),
        Column("plot", _("Plots")),
    )
    needs = ("plot", "sown_on|transplanted_on")
    beside = (*Importer.beside, "expected", "name", "field")
    most_rows = 40_000

    def read(self, reading: Reading) -> list[ListedSeason]:
        order, listed = reading.date_order(*_DATES), []
        for row in reading.rows:
            with reading.trying(row):
                listed.append(ListedSeason(row.where, row["plot"], _details(reading, row, order)))
        return sorted(listed, key=lambda season: season.first_day)

    def plan(self, records: list[ListedSeason], reading: Reading) -> list[Step]:
        codes = PlotCodes(Plot.objects.filter(archived_at=None).only("code", "cooperative"))
        kept: dict[int, list[Season]] = defaultdict(list)
        for season in Season.objects.order_by("started_on", "pk"):
            kept[season.plot_id].append(season)
        steps, listed = [], set[int]()
        for record in records:
            with reading.trying(record.where):
                for plot in codes.find_all(record.plots):
                    with reading.trying(record.where):
                        steps.append(self._step(record, plot, kept[plot.pk], listed))
        return steps

    def save(self, batch: list[tuple[Season | None, Season]], journal: Journal) -> None:
        journal.change((old, {name: getattr(new, name) for name in _SAVED}) for old, new in batch if old)
        journal.create(after for before, after in batch if before is None)
        mark_changed(self.member.cooperative, [after.plot_id for _before, after in batch])

    def removable(self, rows: QuerySet[Any]) -> QuerySet[Any]:
        """A season stays once it has had an outbreak."""
        mark_changed(self.member.cooperative, rows.values_list("plot", flat=True))
        return unreferenced(rows, SET_NULL)

    def undone(self, rows: QuerySet[Any], *, made: bool, since: datetime) -> None:
        mark_changed(self.member.cooperative, rows.values_list("plot", flat=True))

    def _step(self, record: ListedSeason, plot: Plot, kept: list[Season], listed: set[int]) -> Step:
        """`kept` holds the plot's seasons as earlier rows leave them, and `listed` those rows' id()."""
        before = next((season for season in kept if _is_same_crop(season, record.first_day)), None)
        if id(before) in listed:
            raise ValidationError(gettext("%(plot)s: an earlier row has the same season.") % {"plot": plot})
        after = copy(before) if before else Season(cooperative=self.member.cooperative)
        vars(after).update(record.details)
        after.plot = plot
        others = [season for season in kept if season is not before]
        earlier = [season for season in others if season.started_on <= record.first_day]
        later = [
            season.established_on or season.started_on
            for season in others
            if season.started_on > record.first_day
        ]
        if any(s.harvested_on is None for s in earlier) or (
            later and (after.harvested_on or date.max) > min(later)
        ):
            message = gettext(
                "%(plot)s: this overlaps another season. Record the earlier one's harvest first."
            )
            raise ValidationError(message % {"plot": plot})
        today = self.member.cooperative.today()
        seasons.settle(after, max((s.harvested_on for s in earlier if s.harvested_on), default=None), today)
        if "harvested_on" in record.details:
            seasons.check_harvest(after, record.details["harvested_on"], today)
        kept[:] = [*others, after]
        listed.add(id(after))
        days = [date_format(day) if (day := getattr(after, name)) else "" for name in _DATES]
        step = Step(
            [plot.code, after.variety, *days], _("New"), data=(before, after), unseen=str(after.duration_days)
        )
        if before:
            step.outcome = _("Changed")
            if all(getattr(before, name) == getattr(after, name) for name in _SAVED):
                step.outcome, step.tone, step.data = _("Unchanged"), "unknown", None
        return step


def _details(reading: Reading, row: Row, order: str) -> dict[str, Any]:
    details: dict[str, Any] = {
        name: reading.day(row, name, order=order) for name in _DATES if row[name].strip("-–")
    }
    if not row["plot"]:
        raise ValidationError(gettext("The plot is missing."))
    if not details.keys() & {"sown_on", "transplanted_on"}:
        raise ValidationError(gettext("There is no date of sowing or transplanting."))
    if (days := reading.number(row, "duration_days")) is not None:
        if not seasons.SHORTEST_CROP <= days <= seasons.LONGEST_CROP:
            message = gettext("“%(value)s” must be a number from %(low)d to %(high)d.")
            limits = {"low": seasons.SHORTEST_CROP, "high": seasons.LONGEST_CROP}
            raise ValidationError(message % {"value": row["duration_days"][:40], **limits})
        details["duration_days"] = round(days)
    return details | ({"variety": " ".join(row["variety"].split())[:60]} if row["variety"] else {})


def _is_same_crop(season: Season, day: date) -> bool:
    first = season.sown_on or season.transplanted_on
    is_undated = first is None and season.harvested_on is None
    is_over = season.harvested_on is not None and season.harvested_on <= day
    return not is_over and abs((first or season.started_on) - day) <= SAME_CROP * (2 if is_undated else 1)
