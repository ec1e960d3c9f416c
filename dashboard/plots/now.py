"""How one plot stands on a day and what to do next, for its page and the map's side panel."""

from dataclasses import dataclass
from datetime import date, timedelta
from typing import NamedTuple

from django.db.models import Q
from django.urls import reverse
from django.utils.translation import gettext as _

from alerts.models.outbreaks import Outbreak
from alerts.overview.states import RECENT_DAYS, Standing, bounds, open_during, real_outbreaks, survey
from dashboard.legend import Look, look_of
from detection.models import Photo
from farm.models.land import Plot
from farm.models.people import Member, Right
from paddyrules.verdicts import Verdict
from surveys.models import Survey, Task
from surveys.results import severity
from surveys.tasks import open_tasks, with_names
from surveys.treatments import earliest_harvests

MOST_SHOWN = 3


class Step(NamedTuple):
    label: str
    url: str


@dataclass
class Now:
    standing: Standing
    look: Look
    counts: list[Survey]  # worst first
    outbreaks: list[Outbreak]
    tasks: list[Task]
    photo: Photo | None
    earliest_harvest: date | None
    next: Step | None = None


def plot_now(member: Member, plot: Plot, day: date) -> Now:
    [standing] = survey(member.cooperative, day, [plot.pk])
    midnight = bounds(member.cooperative, day, day)[1]
    outbreaks = real_outbreaks().filter(open_during(midnight, midnight), plot=plot).defer("seen")
    counts = sorted(standing.counts.values(), key=severity, reverse=True)
    is_today = day == member.cooperative.today()
    tasks = with_names(open_tasks().filter(plot=plot)).order_by("due_on")[:MOST_SHOWN]
    now = Now(
        standing,
        look_of(standing),
        # Every count that is over its threshold, however many.
        [count for place, count in enumerate(counts) if place < MOST_SHOWN or count.is_over],
        list(outbreaks),
        list(tasks) if is_today else [],
        _photo(plot, day),
        earliest_harvests(day, [plot.pk]).get(plot.pk),
    )
    if is_today and not plot.archived_at:
        now.next = _next_step(member, now)
    return now


def _photo(plot: Plot, day: date) -> Photo | None:
    """A camera's latest frames may all be clean, so one that shows something comes first."""
    recent = Photo.objects.filter(plot=plot, day__range=(day - timedelta(days=RECENT_DAYS - 1), day))
    latest = (
        recent.counted()
        .with_pixels()
        .for_display()
        .alias(shows=Q(verdict__in=[Verdict.SUSPECTED, Verdict.OTHER]))
    )
    return latest.order_by("-shows", "-day", "-taken_at").first()


def _next_step(member: Member, now: Now) -> Step | None:
    def step(label: str, view: str, *pk: int) -> Step:
        url = reverse(view, args=[member.cooperative.slug, *pk])
        return Step(label, url if pk else f"{url}?plot={now.standing.id}")

    if member.may(Right.MANAGE):
        if undecided := [outbreak for outbreak in now.outbreaks if outbreak.awaits_decision]:
            return step(_("Decide"), "outbreaks:detail", undecided[0].pk)
        if now.counts and now.counts[0].is_over:
            return step(_("Act on the count"), "surveys:detail", now.counts[0].pk)
        if now.outbreaks:
            return step(_("See the outbreak"), "outbreaks:detail", now.outbreaks[0].pk)
        photo = now.photo
        if photo and photo.verdict in (Verdict.SUSPECTED, Verdict.OTHER) and not photo.reviewed_at:
            return step(_("Review the photos"), "detection:review")
        if not now.tasks and not now.standing.resting:
            return step(_("Send someone to look"), "surveys:new-task")
    return step(_("Enter a survey"), "surveys:enter") if member.may(Right.SCOUT) else None
