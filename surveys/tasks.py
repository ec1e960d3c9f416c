"""Asking for a plot to be looked at, and noticing when it has been."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from datetime import date, timedelta
from typing import Any

import numpy as np
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from detection.totals import lock_plots
from farm.land.geometry import metres_per_degree
from farm.models.cooperative import Cooperative
from farm.models.land import Plot
from farm.models.people import Member, User
from surveys.models import Level, Routine, Survey, Task
from surveys.problems import Problems
from surveys.results import CURRENT_DAYS, current_counts, standing_surveys, standing_treatments

Reason, State = Task.Reason, Task.State

# A light count is looked at again before the next weekly round. A worse one is, unless it is treated first.
RECOUNT_DAYS: dict[str, int] = {Level.LIGHT: 3, Level.MEDIUM: 7, Level.HEAVY: 7}
DAYS_AHEAD = 7


def open_tasks() -> QuerySet[Task]:
    return Task.objects.filter(state=State.OPEN, plot__archived_at=None)


def overdue(today: date) -> QuerySet[Task]:
    return with_names(open_tasks().filter(due_on__lt=today)).order_by("due_on", "pk")


def with_names(tasks: QuerySet[Task]) -> QuerySet[Task]:
    return tasks.select_related("plot", "assignee__user").defer("plot__boundary")


def ask(plot: Plot, condition: str = "", *, reason: str, **details: Any) -> Task:
    """The open task for this plot, condition and reason, made if there is none. See `ask_many`."""
    return ask_many(plot.cooperative, [plot.pk], condition, reason=reason, **details)[0]


@transaction.atomic
def ask_many(
    cooperative: Cooperative,
    plot_ids: Collection[int],
    condition: str = "",
    *,
    reason: str,
    problem: str = "",
    user: User | None = None,
    assignee: Member | None = None,
    due_on: date | None = None,
    note: str = "",
) -> list[Task]:
    """Due today by default. A task that is open already takes any assignee, date or note that is given."""
    lock_plots(plot_ids)
    today = cooperative.today()
    asked = Task.objects.filter(state=State.OPEN, plot__in=plot_ids, condition=condition, reason=reason)
    given = {
        name: value for name, value in (("assignee", assignee), ("due_on", due_on), ("note", note)) if value
    }
    asked.update(**given)
    missing = set(plot_ids) - set(asked.values_list("plot", flat=True))
    fields = {"cooperative": cooperative, "condition": condition, "reason": reason, "user": user}
    fields |= {"problem": problem or Problems.current().own_name(condition), "from_day": today}
    Task.objects.bulk_create(
        [Task(plot_id=plot_id, **fields | {"due_on": today} | given) for plot_id in sorted(missing)],
        batch_size=500,
    )
    return list(asked)


def withdraw(plot: Plot, condition: str = "", *, reason: str, user: User | None = None) -> None:
    """Undoes `ask`."""
    close(Task.objects.filter(plot=plot, condition=condition, reason=reason), State.CANCELLED, user)


def close(tasks: QuerySet[Task], state: str = State.DONE, user: User | None = None) -> int:
    """Those that are closed already stay as they are."""
    return tasks.filter(state=State.OPEN).update(state=state, closed_at=timezone.now(), closed_by=user)


@transaction.atomic
def reopen(tasks: QuerySet[Task]) -> int:
    """Leaves out any that has been asked for again since."""
    closed = tasks.exclude(state=State.OPEN)
    rivals = Task.objects.filter(state=State.OPEN, plot__in=closed.values("plot"))
    taken = set(rivals.values_list("plot", "reason", "condition"))
    rows = closed.order_by("pk").values_list("pk", "plot", "reason", "condition")
    free = {tuple(what): pk for pk, *what in rows if tuple(what) not in taken}
    again = Task.objects.filter(pk__in=free.values())
    return again.update(state=State.OPEN, closed_at=None, closed_by=None, survey=None)


def follow_surveys(cooperative: Cooperative, surveys: Sequence[Survey], task_id: int | None = None) -> None:
    """Closes the tasks that these surveys answer, and asks for the recounts that they call for."""
    by_plot = defaultdict(list)
    for survey in sorted(surveys, key=lambda survey: survey.day):
        by_plot[survey.plot_id].append(survey)
    waiting = list(Task.objects.filter(state=State.OPEN, plot__in=by_plot))
    unfinished = _unfinished_rounds(cooperative, waiting)
    answered = []
    for task in waiting:
        answers = [s for s in by_plot[task.plot_id] if _answers(s, task, named=task.pk == task_id)]
        if answers and (task.pk == task_id or task.pk not in unfinished):
            task.state, task.closed_at = State.DONE, timezone.now()
            task.survey, task.closed_by_id = answers[-1], answers[-1].user_id
            answered.append(task)
    Task.objects.bulk_update(answered, ["state", "closed_at", "survey", "closed_by"], batch_size=200)
    plan_recounts(cooperative, {(survey.plot_id, survey.condition) for survey in surveys})


def _answers(survey: Survey, task: Task, *, named: bool) -> bool:
    # What a scout was sent to see may turn out to be something else.
    about_it = task.condition in ("", survey.condition) or (named and task.reason != Reason.RECOUNT)
    return about_it and survey.day >= task.from_day


def _unfinished_rounds(cooperative: Cooperative, tasks: Sequence[Task]) -> set[int]:
    """The weekly tasks whose plots have yet to be counted for every problem of the routine."""
    rounds = {task.plot_id: task for task in tasks if task.reason == Reason.ROTA}
    if not rounds:
        return set()
    wanted = Routine.of(cooperative).conditions
    left = {plot_id: set(wanted) for plot_id in rounds}
    since = min(task.from_day for task in rounds.values())
    counted = standing_surveys().filter(plot__in=rounds, day__gte=since)
    for plot_id, condition, day in counted.values_list("plot", "condition", "day"):
        if day >= rounds[plot_id].from_day:
            left[plot_id].discard(condition)
    return {task.pk for plot_id, task in rounds.items() if left[plot_id]}


def unfollow_survey(cooperative: Cooperative, survey: Survey) -> None:
    """Brings tasks into line with a survey that was corrected, withdrawn or restored."""
    Task.objects.filter(after_survey=survey, state=State.OPEN).delete()
    reopen(Task.objects.filter(survey=survey))
    if survey.withdrawn_at:
        plan_recounts(cooperative, {(survey.plot_id, survey.condition)})
    else:
        follow_surveys(cooperative, [survey])


def plan_recounts(cooperative: Cooperative, about: Collection[tuple[int, str]]) -> None:
    """For each plot id and condition, asks for the recount that its current survey calls for, once."""
    today, plot_ids = cooperative.today(), {plot_id for plot_id, _ in about}
    counts = current_counts(today, plot_ids)
    current = [survey for plot_id, condition in about if (survey := counts.get(plot_id, {}).get(condition))]
    recounts = Task.objects.filter(reason=Reason.RECOUNT, plot__in=plot_ids)
    planned = set(recounts.filter(after_survey__in=current).values_list("after_survey", flat=True))
    waiting = {(task.plot_id, task.condition): task for task in recounts.filter(state=State.OPEN)}
    sprayed = standing_treatments().filter(plot__in=plot_ids, day__gt=today - timedelta(days=CURRENT_DAYS))
    treated = {(p, c): day for p, c, day in sprayed.order_by("day").values_list("plot", "condition", "day")}
    scouts = {member.user_id: member for member in Member.objects.all()}
    outdated, new = [], []
    for survey in current:
        key = (survey.plot_id, survey.condition)
        task = waiting.get(key)
        if (task and task.after_treatment_id) or treated.get(key, date.min) >= survey.day:
            continue
        days = None if survey.lost else RECOUNT_DAYS.get(survey.level)
        if task and (task.after_survey_id != survey.pk or not days):
            outdated.append(task.pk)
        if days and survey.pk not in planned:
            new.append(recount(survey, days, after_survey=survey, assignee=scouts.get(survey.user_id)))
    Task.objects.filter(pk__in=outdated).delete()
    Task.objects.bulk_create(new, batch_size=500)


def recount(after: Any, days: int, **fields: Any) -> Task:
    """An unsaved task to count again what a survey or a treatment was about."""
    return Task(
        cooperative_id=after.cooperative_id,
        plot_id=after.plot_id,
        condition=after.condition,
        problem=after.problem,
        reason=Reason.RECOUNT,
        from_day=after.day + timedelta(days=1),
        due_on=after.day + timedelta(days=days),
        **fields,
    )


def tasks_for(member: Member) -> list[Task]:
    """A member's own and anybody's: those due by today in walking order, then the coming week's by date."""
    today = member.cooperative.today()
    mine = open_tasks().filter(Q(assignee=member) | Q(assignee=None))
    tasks = list(
        with_names(mine.filter(due_on__lte=today + timedelta(days=DAYS_AHEAD))).order_by("due_on", "pk")
    )
    return as_a_walk(task for task in tasks if task.due_on <= today) + [t for t in tasks if t.due_on > today]


def as_a_walk(tasks: Iterable[Task]) -> list[Task]:
    """Starts with the first, and always goes on to the nearest that is left."""
    tasks = list(tasks)
    if not tasks:
        return []
    east, north = metres_per_degree(tasks[0].plot.latitude)
    places = np.array([complex(task.plot.longitude * east, task.plot.latitude * north) for task in tasks])
    order = [0]
    while len(order) < len(tasks):
        here, places[order[-1]] = places[order[-1]], math.inf
        order.append(int(np.abs(places - here).argmin()))
    return [tasks[index] for index in order]


def recount_units() -> dict[int, str]:
    """By open task, the way of counting that it follows. Only a count made the same way can be compared."""
    recounts = open_tasks().filter(reason=Reason.RECOUNT)
    rows = recounts.values_list("pk", "after_survey__unit", "after_treatment__survey__unit")
    return {pk: counted or treated or "" for pk, counted, treated in rows}


def tasks_json(member: Member) -> list[dict[str, Any]]:
    """`conditions` is what to count, and `unit` how. Either is empty where the scout chooses."""
    problems, weekly = Problems.current(), Routine.of(member.cooperative).conditions
    units = recount_units()
    return [
        {
            "id": task.pk,
            "plot": task.plot_id,
            "reason": task.reason,
            "title": str(task),
            "conditions": [
                key for key in (weekly if task.reason == Reason.ROTA else [task.condition]) if key in problems
            ],
            "unit": units.get(task.pk, ""),
            "from_day": task.from_day.isoformat(),
            "due_on": task.due_on.isoformat(),
            "mine": task.assignee_id is not None,
            "note": task.note,
        }
        for task in tasks_for(member)
    ]
