"""Recording what was applied, and judging it: did it work, and when may the crop be cut?"""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any
from uuid import UUID, uuid4

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from detection.totals import lock_plots
from farm.changes import log
from farm.models.land import Plot, Season
from farm.models.people import Member
from farm.models.skimming import skim
from surveys import tasks
from surveys.crops import Seasons, expected_harvest
from surveys.models import Survey, Task, Treatment
from surveys.problems import Problems
from surveys.results import current_counts, results_only, standing_surveys, standing_treatments

RECOUNT_DAYS = 5
# A later count says more about the weather and the crop's age than about the treatment.
JUDGED_WITHIN = timedelta(days=21)


@transaction.atomic
def record_treatment(
    member: Member,
    plots: Collection[Plot],
    condition: str,
    day: date,
    *,
    batch: UUID | None = None,
    hectares: Mapping[int, float] | None = None,
    recount_days: int = RECOUNT_DAYS,
    **details: Any,
) -> list[Treatment]:
    """One row a plot, whole unless `hectares` has its id. A `batch` that is known changes nothing.

    `details` are `product`, `ingredient`, `dose`, `operator`, `interval_days` and `note`.
    """
    plot_ids = [plot.pk for plot in plots]
    lock_plots(plot_ids)
    if batch and (known := list(Treatment.objects.filter(batch=batch))):
        return known
    if day > member.cooperative.today():
        raise ValidationError(_("A treatment cannot be in the future. Record it once it is done."))
    counts = current_counts(day, plot_ids)
    details |= {"cooperative": member.cooperative, "user": member.user, "batch": batch or uuid4(), "day": day}
    details |= {"condition": condition, "problem": Problems.current().own_name(condition)}
    treatments = [
        Treatment(
            plot=plot,
            hectares=(hectares or {}).get(plot.pk, plot.hectares),
            survey=counts.get(plot.pk, {}).get(condition),
            **details,
        )
        for plot in plots
    ]
    Treatment.objects.bulk_create(treatments, batch_size=500)
    _plan_recounts(member, treatments, recount_days)
    return treatments


def _plan_recounts(member: Member, treatments: Sequence[Treatment], days: int) -> None:
    """Each takes the place of any recount that was waiting, and goes to whoever made the first count."""
    today, scouts = member.cooperative.today(), {scout.user_id: scout for scout in Member.objects.all()}
    due = [
        outcome.treatment
        for outcome in outcomes(treatments)
        if outcome.treatment.condition
        and outcome.after is None
        and today - outcome.treatment.day < JUDGED_WITHIN
        and not (outcome.season and outcome.season.harvested_on)
    ]
    if not due:
        return
    waiting = Task.objects.filter(
        state=Task.State.OPEN, reason=Task.Reason.RECOUNT, condition=due[0].condition
    )
    waiting = waiting.filter(plot__in=[treatment.plot_id for treatment in due])
    later = set(waiting.filter(after_treatment__day__gt=due[0].day).values_list("plot", flat=True))
    waiting.exclude(plot__in=later).delete()
    recounts = [
        tasks.recount(row, days, after_treatment=row, assignee=row.survey and scouts.get(row.survey.user_id))
        for row in due
        if row.plot_id not in later
    ]
    Task.objects.bulk_create(recounts, batch_size=500)


@transaction.atomic
def withdraw_treatments(member: Member, treatments: QuerySet[Treatment]) -> int:
    """They are kept, but count nowhere."""
    rows = list(treatments.filter(withdrawn_at=None))
    if rows:
        lock_plots([row.plot_id for row in rows])
        Task.objects.filter(after_treatment__in=treatments, state=Task.State.OPEN).delete()
        treatments.filter(withdrawn_at=None).update(withdrawn_at=timezone.now())
        tasks.plan_recounts(member.cooperative, {(row.plot_id, row.condition) for row in rows})
        sentence = gettext_noop("Withdrew the treatment of %(day)s with %(product)s. Plots: %(count)s")
        log(member, sentence, day=rows[0].day, product=rows[0].product, count=len(rows))
    return len(rows)


@dataclass(frozen=True)
class Outcome:
    treatment: Treatment
    season: Season | None
    before: Survey | None
    after: Survey | None

    @property
    def harvest(self) -> date | None:
        """The day that the crop was cut, or is expected to be."""
        return expected_harvest(self.season) if self.season else None

    @property
    def clash(self) -> bool:
        earliest = self.treatment.earliest_harvest
        return bool(earliest and self.harvest and max(self.harvest, self.treatment.day) < earliest)

    @property
    def change(self) -> int | None:
        """In percent of the count before."""
        if self.before and self.after and self.before.value:
            return round(100 * (self.after.value / self.before.value - 1))
        return None


def outcomes(treatments: Sequence[Treatment]) -> list[Outcome]:
    """Counts are matched by their dates, so the order in which they were entered does not matter."""
    if not treatments:
        return []
    plot_ids, days = {row.plot_id for row in treatments}, [row.day for row in treatments]
    seasons = Seasons(Season.objects.filter(plot__in=plot_ids))
    near = standing_surveys().filter(
        plot__in=plot_ids,
        condition__in={row.condition for row in treatments},
        day__range=(min(days) - JUDGED_WITHIN, max(days) + JUDGED_WITHIN),
    )
    counts = defaultdict(list)
    # By plot first, or SQLite reads every plot's counts of those days to get them in order.
    for survey in results_only(near).order_by("plot_id", "day", "pk"):
        counts[survey.plot_id, survey.condition].append(survey)
    found = []
    for row in treatments:
        season = seasons.on(row.plot_id, row.day)
        close = [
            survey
            for survey in counts[row.plot_id, row.condition]
            if abs(survey.day - row.day) <= JUDGED_WITHIN and seasons.on(row.plot_id, survey.day) == season
        ]
        earlier = [survey for survey in close if survey.day <= row.day]
        before = next((s for s in earlier if s.pk == row.survey_id), earlier[-1] if earlier else None)
        later = (s for s in close if s.day > row.day and (before is None or s.unit == before.unit))
        found.append(Outcome(row, season, before, next(later, None)))
    return found


def earliest_harvests(day: date, plots: Collection[int] | QuerySet[Any]) -> dict[int, date]:
    """By plot id, for plots that may not be cut on `day` because of what was applied by then."""
    rows = standing_treatments().filter(plot__in=plots, day__range=(day - timedelta(days=365), day))
    found: dict[int, date] = {}
    for plot_id, applied, interval in rows.exclude(interval_days=None).values_list(
        "plot", "day", "interval_days"
    ):
        if (earliest := applied + timedelta(days=interval or 0)) > found.get(plot_id, day):
            found[plot_id] = earliest
    return found


def clashes(today: date) -> list[Outcome]:
    found = Treatment.objects.filter(pk__in=[row.pk for row in clashing(today)])
    return outcomes(list(found.select_related("plot").defer("plot__boundary").order_by("plot__code")))


def clashing(today: date) -> list[Treatment]:
    """Treatments whose interval still runs, on plots that are cut or due to be cut before it ends."""
    recent = standing_treatments().filter(day__gt=today - timedelta(days=365), interval_days__gt=0)
    intervals = {days or 0 for days in recent.values_list("interval_days", flat=True).distinct()}
    if not intervals:
        return []
    longest = max(intervals)
    running = (Q(interval_days=days, day__gt=today - timedelta(days=days)) for days in intervals)
    lately = recent.filter(Q(*running, _connector=Q.OR), day__gt=today - timedelta(days=longest))
    crops = Season.objects.filter(plot__in=lately.values("plot"))
    seasons = Seasons.shared(crops.exclude(harvested_on__lte=today - timedelta(days=longest)))
    rows = skim(lately, "plot_id", "day", "interval_days")
    return [row for row in rows if Outcome(row, seasons.on(row.plot_id, row.day), None, None).clash]
