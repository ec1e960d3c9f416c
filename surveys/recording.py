"""Recording, correcting and withdrawing surveys."""

from collections.abc import Mapping, Sequence
from datetime import date
from typing import Any
from uuid import UUID, uuid4

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from detection.totals import lock_plots
from farm.changes import log, mark_changed
from farm.models.land import Plot, Season
from farm.models.people import Member
from surveys import sums, tasks
from surveys.crops import Seasons, stage_on
from surveys.models import SamplePlot, Stage, Survey
from surveys.problems import Problems
from surveys.results import is_current


@transaction.atomic
def record_survey(
    member: Member,
    plot: Plot,
    condition: str,
    day: date,
    points: Sequence[Mapping[str, Any]],
    *,
    uuid: UUID | None = None,
    task_id: int | None = None,
    origin: str = Survey.Origin.PHONE,
    **details: Any,
) -> tuple[Survey, bool]:
    """The survey, and whether it is new. A `uuid` that is known changes nothing.

    `details` are `stage`, `note`, `lost`, `hills_per_m2` and `photos`. Raises ValidationError.
    """
    lock_plots([plot.pk])
    if uuid and (known := Survey.objects.filter(uuid=uuid).first()):
        return known, False
    survey = Survey(
        uuid=uuid or uuid4(), plot=plot, condition=condition, day=day, points=points, origin=origin, **details
    )
    save_surveys(member, [survey], task_id)
    return survey, True


@transaction.atomic
def save_surveys(member: Member, surveys: Sequence[Survey], task_id: int | None = None) -> None:
    """Works out and stores new surveys, all or none."""
    plot_ids = {survey.plot_id for survey in surveys}
    lock_plots(plot_ids)
    problems, seasons = Problems.current(), Seasons(Season.objects.filter(plot__in=plot_ids))
    samples = set(SamplePlot.objects.values_list("plot", flat=True))
    for survey in surveys:
        survey.cooperative, survey.user = member.cooperative, member.user
        survey.stage = survey.stage or stage_on(seasons.on(survey.plot_id, survey.day), survey.day)
        survey.is_sample = survey.plot_id in samples
        _work_out(survey, problems, member.cooperative.today())
    Survey.objects.bulk_create(surveys, batch_size=500)
    tasks.follow_surveys(member.cooperative, surveys, task_id)
    mark_changed(member.cooperative, [survey.plot_id for survey in surveys if survey.is_news])


def _work_out(survey: Survey, problems: Problems, today: date) -> None:
    if survey.condition not in problems:
        raise ValidationError(_("“%(name)s” is not a known problem.") % {"name": survey.condition})
    if survey.stage not in ("", *Stage.values):
        raise ValidationError(_("“%(name)s” is not a crop stage.") % {"name": survey.stage})
    if survey.day > today:
        raise ValidationError(_("A survey cannot be in the future."))
    survey.points = sums.clean_points(survey.points)
    vars(survey).update(vars(sums.pool(survey.points)))
    count = problems.entries[survey.condition].count(survey.unit)
    survey.scale = count.grades if count and survey.index is not None else ""
    survey.problem = problems.own_name(survey.condition)
    survey.photos = [str(photo) for photo in survey.photos]
    survey.threshold = problems.threshold(survey.condition, survey.unit, survey.stage)
    survey.level = sums.level_of(survey.value, survey.threshold)
    survey.is_news = is_current(survey.day, today)


@transaction.atomic
def correct_survey(member: Member, survey: Survey, **changes: Any) -> None:
    """`changes` may hold `day`, `stage`, `points`, `note`, `lost` and `hills_per_m2`."""
    lock_plots([survey.plot_id])
    before = survey.reading
    vars(survey).update(changes)
    seasons = Seasons(Season.objects.filter(plot=survey.plot_id))
    survey.stage = survey.stage or stage_on(seasons.on(survey.plot_id, survey.day), survey.day)
    _work_out(survey, Problems.current(), member.cooperative.today())
    _save_change(member, survey)
    sentence = gettext_noop("Corrected a survey of %(plot)s on %(day)s: %(problem)s, %(before)s to %(after)s")
    log(member, sentence, **_names(survey), before=before, after=survey.reading)


@transaction.atomic
def withdraw_survey(member: Member, survey: Survey, *, withdrawn: bool = True) -> None:
    """A withdrawn survey is kept, but counts nowhere. `withdrawn=False` brings it back."""
    lock_plots([survey.plot_id])
    if withdrawn == bool(survey.withdrawn_at):
        return
    survey.withdrawn_at = timezone.now() if withdrawn else None
    _save_change(member, survey)
    if withdrawn:
        log(member, gettext_noop("Withdrew a survey of %(plot)s on %(day)s: %(problem)s"), **_names(survey))
    else:
        log(member, gettext_noop("Restored a survey of %(plot)s on %(day)s: %(problem)s"), **_names(survey))


def _save_change(member: Member, survey: Survey) -> None:
    survey.is_news = True
    survey.save()
    tasks.unfollow_survey(member.cooperative, survey)
    mark_changed(member.cooperative, [survey.plot_id])


def _names(survey: Survey) -> dict[str, object]:
    return {"plot": survey.plot, "day": survey.day, "problem": survey.title}
