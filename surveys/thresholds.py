"""A cooperative's changes to what is counted, and to the levels that counts are held against."""

from collections import defaultdict
from collections.abc import Mapping
from datetime import timedelta

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext_noop

from farm.changes import log, mark_changed
from farm.models.people import Member
from surveys import tasks
from surveys.models import OwnProblem, Survey, Task, Threshold, Treatment
from surveys.problems import Problems
from surveys.results import harvested_since, is_current
from surveys.sums import level_of

# For a plot whose harvests nobody records.
LONGEST_CROP = timedelta(days=180)


@transaction.atomic
def set_thresholds(
    member: Member, condition: str, unit: str, by_stage: Mapping[str, float], source: str
) -> int:
    """Returns how many surveys changed level."""
    values = {"by_stage": by_stage, "source": source, "user": member.user, "saved_at": timezone.now()}
    Threshold.objects.update_or_create(values, cooperative=member.cooperative, condition=condition, unit=unit)
    return _regrade(member, condition, unit)


@transaction.atomic
def reset_thresholds(member: Member, condition: str, unit: str) -> int:
    Threshold.objects.filter(condition=condition, unit=unit).delete()
    return _regrade(member, condition, unit)


def _regrade(member: Member, condition: str, unit: str) -> int:
    """Surveys of standing crops take the new levels. Those of harvested crops keep what was reported."""
    problems, today = Problems.current(), member.cooperative.today()
    log(member, gettext_noop("Changed the thresholds of %(problem)s"), problem=problems.label(condition))
    standing = Survey.objects.filter(condition=condition, unit=unit, day__gt=today - LONGEST_CROP)
    rows = standing.exclude(harvested_since(today)).values_list(
        "pk", "plot", "day", "stage", "value", "level"
    )
    groups, changed, news = defaultdict(list), 0, {}
    for pk, plot_id, day, stage, value, before in rows:
        threshold = problems.threshold(condition, unit, stage)
        level = level_of(value, threshold)
        groups[threshold, level].append(pk)
        changed += level != before
        if level != before and is_current(day, today):
            news[pk] = plot_id
    for (threshold, level), ids in groups.items():
        Survey.objects.filter(pk__in=ids).update(threshold=threshold, level=level)
    Survey.objects.filter(pk__in=news).update(is_news=True)
    Task.objects.filter(after_survey__in=news, state=Task.State.OPEN).delete()
    tasks.plan_recounts(member.cooperative, {(plot_id, condition) for plot_id in news.values()})
    mark_changed(member.cooperative, news.values())
    return changed


@transaction.atomic
def save_problem(member: Member, problem: OwnProblem) -> None:
    problem.cooperative = member.cooperative
    problem.save()
    for model in (Survey, Task, Treatment):
        model.objects.filter(condition=problem.key).exclude(problem=problem.name).update(problem=problem.name)
    log(member, gettext_noop("Saved the problem %(problem)s"), problem=problem.name)
