"""Sample plots, and the tasks that the calendar and the weather set on them."""

import math
from collections import defaultdict
from collections.abc import Collection
from datetime import date, timedelta

from django.db import transaction
from django.db.models import Exists, OuterRef, Q

from farm.models.cooperative import Cooperative
from farm.models.land import Plot, Season
from farm.models.people import Member
from farm.weather import risk
from surveys import tasks
from surveys.crops import Stratum, crops_between
from surveys.models import Routine, SamplePlot, Survey, Task
from surveys.results import harvested_since, standing_surveys

WEEK = timedelta(days=7)
HECTARES_A_SAMPLE = 20


def samples_wanted(stratum: Stratum) -> int:
    """One for every ten plots up to three, and then one for every 20 hectares."""
    by_area = math.ceil(stratum.hectares / HECTARES_A_SAMPLE)
    return min(len(stratum.crops), max(min(3, math.ceil(len(stratum.crops) / 10)), by_area))


def suggest(stratum: Stratum, have: Collection[int]) -> list[Plot]:
    """The plots to add, evenly spaced from south to north, and with no regard to their health."""
    others = [crop.plot for crop in stratum.crops if crop.plot.pk not in have]
    others.sort(key=lambda plot: (plot.latitude, plot.longitude))
    short = samples_wanted(stratum) - (len(stratum.crops) - len(others))
    return [others[int((index + 0.5) * len(others) / short)] for index in range(short)]


@transaction.atomic
def add_samples(cooperative: Cooperative, plot_ids: Collection[int], assignee: Member | None = None) -> None:
    rows = [SamplePlot(cooperative=cooperative, plot_id=plot_id, assignee=assignee) for plot_id in plot_ids]
    SamplePlot.objects.bulk_create(rows, ignore_conflicts=True, batch_size=500)
    _mark_surveys(cooperative, plot_ids, is_sample=True)
    plan(cooperative)


@transaction.atomic
def drop_samples(cooperative: Cooperative, plot_ids: Collection[int]) -> None:
    SamplePlot.objects.filter(plot__in=plot_ids).delete()
    _mark_surveys(cooperative, plot_ids, is_sample=False)
    tasks.open_tasks().filter(plot__in=plot_ids, reason=Task.Reason.ROTA).delete()


@transaction.atomic
def assign_samples(plot_ids: Collection[int], assignee: Member | None) -> None:
    SamplePlot.objects.filter(plot__in=plot_ids).update(assignee=assignee)
    tasks.open_tasks().filter(plot__in=plot_ids, reason=Task.Reason.ROTA).update(assignee=assignee)


def _mark_surveys(cooperative: Cooperative, plot_ids: Collection[int], *, is_sample: bool) -> None:
    """Today's report, and the week that it is compared with, follow the change. Older ones stand."""
    Survey.objects.filter(plot__in=plot_ids, day__gt=cooperative.today() - 2 * WEEK).update(
        is_sample=is_sample
    )


@transaction.atomic
def plan(cooperative: Cooperative) -> None:
    """Safe to run at any time, and twice at once."""
    today = cooperative.today()
    _cancel_the_pointless(today)
    assignees = dict(SamplePlot.objects.values_list("plot", "assignee"))
    if not assignees:
        return
    crops = crops_between(today, today, Plot.objects.filter(sample__isnull=False))
    growing = [crop.plot.pk for crop in crops if not (crop.season and crop.season.harvested_on)]
    planned = [*_weekly(cooperative, growing, today), *_for_the_weather(cooperative, growing, today)]
    for task in planned:
        task.cooperative, task.assignee_id = cooperative, assignees[task.plot_id]
    # A plot whose last task of the kind is still open keeps that one.
    Task.objects.bulk_create(planned, ignore_conflicts=True, batch_size=500)


def _cancel_the_pointless(today: date) -> None:
    """Tasks about a crop that has been cut. What a person asked for on a bare plot stands."""
    seasons = Season.objects.filter(plot=OuterRef("plot"))
    bare = Exists(seasons) & ~Exists(seasons.filter(harvested_on=None))
    by_rule = ~Q(reason__in=[Task.Reason.ASKED, Task.Reason.REPORT])
    gone = Q(plot__archived_at__isnull=False) | (by_rule & (bare | harvested_since(today, "from_day")))
    tasks.close(Task.objects.filter(gone), Task.State.CANCELLED)


def _weekly(cooperative: Cooperative, plot_ids: Collection[int], today: date) -> list[Task]:
    """A week's task appears two days before the survey day, and a count from then on answers it."""
    routine, lead = Routine.of(cooperative), timedelta(days=2)
    opens = today - timedelta(days=((today + lead).weekday() - routine.weekday) % 7)
    rota = Task.objects.filter(reason=Task.Reason.ROTA)
    had = set(rota.filter(Q(from_day__gte=opens) | Q(survey__day__gte=opens)).values_list("plot", flat=True))
    counted = defaultdict(set)
    for plot_id, condition in standing_surveys().filter(day__gte=opens).values_list("plot", "condition"):
        counted[plot_id].add(condition)
    had |= {plot_id for plot_id, conditions in counted.items() if conditions >= set(routine.conditions)}
    return [
        Task(plot_id=plot_id, reason=Task.Reason.ROTA, from_day=opens, due_on=max(opens + lead, today))
        for plot_id in plot_ids
        if plot_id not in had
    ]


def _for_the_weather(cooperative: Cooperative, plot_ids: Collection[int], today: date) -> list[Task]:
    """A high risk asks for a count of that disease on the sample plots, at most once a week."""
    outlook = risk.outlook_by_plot(cooperative, today)
    asked = Task.objects.filter(reason=Task.Reason.WEATHER, from_day__gt=today - WEEK)
    counted = standing_surveys().filter(day__gt=today - WEEK)
    had = {*asked.values_list("plot", "condition"), *counted.values_list("plot", "condition")}
    due = {"from_day": today, "due_on": today + timedelta(days=2)}
    return [
        Task(plot_id=plot_id, reason=Task.Reason.WEATHER, condition=condition, **due)
        for plot_id in plot_ids
        for condition, value in outlook.get(plot_id, {}).items()
        if risk.level(value) == risk.Level.HIGH and (plot_id, condition) not in had
    ]
