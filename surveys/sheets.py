"""The import of typed-up paper sheets, which have one row for each sample point."""

from dataclasses import dataclass, field
from datetime import date, datetime
from functools import cached_property
from typing import Any

from django.core.exceptions import ValidationError
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.formats import date_format
from django.utils.text import format_lazy
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from detection.names import CONDITION_LABELS
from farm.changes import mark_changed
from farm.imports.importer import Importer, Step
from farm.imports.journal import Journal
from farm.imports.reading import Reading, Row
from farm.imports.tables.meanings import Column
from farm.imports.tables.values import are_dates
from farm.imports.tables.vocabulary import word_meaning
from farm.land.codes import PlotCodes
from farm.models.land import Plot, Season
from paddyrules.catalogue import bare_name
from paddyrules.catalogue.entries import GRADES, STAGES
from surveys import recording, sums, tasks
from surveys.crops import Seasons, stage_on
from surveys.models import Level, Survey, Task
from surveys.models.counts import figure, unit_label
from surveys.problems import Problems
from surveys.results import standing_surveys

MOST_QUESTIONS = 20
_WAYS = (("examined", "affected", *sums.GRADE_KEYS), ("count", "area_m2"))


@dataclass
class Sheet:
    """The points of one plot, day, problem and way of counting."""

    where: str
    plot: str
    day: date
    condition: str
    stage: str = ""
    points: list[sums.Point] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def result(self, problems: Problems) -> tuple[sums.Sums, str]:
        pooled = sums.pool(self.points)
        return pooled, sums.level_of(
            pooled.value, problems.threshold(self.condition, pooled.unit, self.stage)
        )


class SurveyImporter(Importer):
    title = _("Import surveys")
    intro = _(
        "One row for each sample point. Give the numbers examined and affected, or a count and its area."
    )
    example = (
        (_("Plot"), _("Date"), _("Crop stage"), _("Problem"), _("Examined"), _("Affected"), _("Count"), "m²"),
        (
            "A1",
            "2026-03-02",
            _("Tillering"),
            next(iter(CONDITION_LABELS.values())),
            "40",
            "3",
            "",
            "",
        ),
    )
    results = (_("Plot"), _("Date"), _("Problem"), _("Points"), _("Result"), _("Level"))
    home = "surveys:list"
    columns = (
        *(Column(f"grade{grade}", format_lazy("{} {}", _("Grade"), grade)) for grade in GRADES),
        Column("date", _("Date"), shown_by=are_dates),
        Column("stage", _("Crop stage")),
        Column("area_m2", _("Area in m²")),
        Column("plot", _("Plot")),
        Column("affected", _("Affected")),
        Column("count", _("Count")),
        Column("pest", _("Problem")),
        Column("examined", _("Examined")),
        Column("remark", _("Note")),
    )
    needs = ("plot", "date", "pest", "examined+affected|examined+grade1|count+area_m2")
    beside = ("address", "worked_out")
    all_or_none = True

    @cached_property
    def problems(self) -> Problems:
        return Problems.current() if hasattr(self, "member") else Problems()

    def read(self, reading: Reading) -> list[Sheet]:
        """A survey with a bad row is left out whole, since its other points would pool to a wrong value."""
        order, spoilt = reading.date_order("date"), set()
        found: dict[tuple[Any, ...], Sheet] = {}
        for row in reading.rows:
            with reading.trying(row):
                plot, day = " ".join(row["plot"].split()), reading.day(row, "date", order=order)
                if not (plot and day and row["pest"]):
                    raise ValidationError(gettext("Each row needs a plot, a date and a problem."))
                if not (condition := self._condition(row["pest"], reading)):
                    continue
                key = (plot.casefold(), day, condition)
                try:
                    for point in _points(row, reading):
                        sheet = Sheet(row.where, plot, day, condition)
                        _add(found.setdefault((*key, sums.unit_of(point)), sheet), point, row)
                except ValidationError:
                    spoilt.add(key)
                    raise
        if reading.open_questions:
            return []
        return [sheet for key, sheet in found.items() if key[:3] not in spoilt]

    def _condition(self, written: str, reading: Reading) -> str:
        """Empty while a person has yet to say."""
        if known := self.problems.find(written):
            return known
        key, name = f"pest-{bare_name(written)[:40]}", {"name": written[:40]}
        if key not in reading.questions and len(reading.questions) >= MOST_QUESTIONS:
            raise ValidationError(gettext("“%(name)s” is not a known problem.") % name)
        if key in reading.questions:
            return reading.questions[key].answer
        text = gettext("Which problem is “%(name)s”? If it is none of these, first add it under Thresholds.")
        return reading.ask(key, text % name, dict(self.problems.choices()))

    def plan(self, records: list[Sheet], reading: Reading) -> list[Step]:
        if not records:
            return []
        plots, today = PlotCodes(Plot.objects.only("code", "cooperative")), self.member.cooperative.today()
        days = [sheet.day for sheet in records]
        saved: dict[tuple[Any, ...], list[Survey]] = {}
        for survey in standing_surveys().filter(day__range=(min(days), max(days))).order_by("pk"):
            saved.setdefault((survey.plot_id, survey.day, survey.condition, survey.unit), []).append(survey)
        seasons, steps, taken = Seasons(Season.objects.all()), [], set()
        for sheet in records:
            with reading.trying(sheet.where):
                plot = plots.get(sheet.plot)
                if sheet.day > today:
                    raise ValidationError(gettext("A survey cannot be in the future."))
                key = (plot.pk, sheet.day, sheet.condition, sums.unit_of(sheet.points[0]))
                if key in taken:
                    raise ValidationError(
                        gettext("Plot %(plot)s is written in two ways. Use one.") % {"plot": plot}
                    )
                taken.add(key)
                sheet.stage = sheet.stage or stage_on(seasons.on(plot.pk, sheet.day), sheet.day)
                steps.append(self._step(sheet, plot, saved.get(key, [])))
        return steps

    def _step(self, sheet: Sheet, plot: Plot, saved: list[Survey]) -> Step:
        pooled, level = sheet.result(self.problems)
        cells = [
            plot.code,
            date_format(sheet.day),
            self.problems.label(sheet.condition),
            str(len(sheet.points)),
        ]
        cells += [
            figure(pooled.value) + unit_label(sheet.condition, pooled.unit),
            level and str(Level(level).label),
        ]
        if any((survey.points, survey.stage) == (sheet.points, sheet.stage) for survey in saved):
            return Step(cells, _("Unchanged"), "unknown")
        earlier = next((survey.pk for survey in saved if survey.origin == Survey.Origin.SHEET), None)
        outcome = (
            _("Replaces what is kept") if earlier else _("A second count that day") if saved else _("New")
        )
        return Step(
            cells, outcome, "warning" if saved else "good", (plot.pk, sheet, earlier), unseen=repr(sheet)
        )

    def save(self, batch: list[tuple[int, Sheet, int | None]], journal: Journal) -> None:
        replaced = Survey.objects.filter(pk__in=[earlier for _plot, _sheet, earlier in batch if earlier])
        journal.change((survey, {"withdrawn_at": timezone.now()}) for survey in replaced)
        surveys = [
            Survey(
                plot_id=plot_id,
                origin=Survey.Origin.SHEET,
                note="\n".join(dict.fromkeys(sheet.notes))[:2000],
                **{name: getattr(sheet, name) for name in ("day", "condition", "stage", "points")},
            )
            for plot_id, sheet, _earlier in batch
        ]
        recording.save_surveys(self.member, surveys)
        journal.made(surveys)

    def removable(self, rows: QuerySet[Any]) -> QuerySet[Any]:
        self._about = set(rows.values_list("plot", "condition"))
        Task.objects.filter(after_survey__in=rows, state=Task.State.OPEN).delete()
        tasks.reopen(Task.objects.filter(survey__in=rows))
        return rows

    def undone(self, rows: QuerySet[Any], *, made: bool, since: datetime) -> None:
        about = self._about if made else set(rows.values_list("plot", "condition"))
        tasks.plan_recounts(self.member.cooperative, about)
        mark_changed(self.member.cooperative, [plot_id for plot_id, _condition in about])


def _points(row: Row, reading: Reading) -> list[sums.Point]:
    """A sheet with the columns of both ways may fill both, or put zeros in those that it does not use."""
    ways = [{key: reading.number(row, key) for key in keys} for keys in _WAYS]
    used = [way for way in ways if any(way.values())]
    return [sums.clean_point(way) for way in used or [ways[0] | ways[1]]]


def _add(sheet: Sheet, point: sums.Point, row: Row) -> None:
    if written := row["stage"]:
        if not (stage := word_meaning(written, STAGES)):
            message = gettext(
                "“%(name)s” is not a crop stage. Write seedling, tillering, booting, flowering or ripening."
            )
            raise ValidationError(message % {"name": written[:40]})
        if sheet.stage not in ("", stage):
            raise ValidationError(gettext("The points of one survey have different crop stages."))
        sheet.stage = stage
    if len(sheet.points) == sums.MOST_POINTS:
        raise ValidationError(gettext("A survey has from 1 to %(most)d points.") % {"most": sums.MOST_POINTS})
    sheet.points.append(point)
    sheet.notes += row.all("remark")
