"""Visits and treatments, and what a find in the field sets off."""

from django.urls import reverse
from django.utils.translation import gettext as _

from alerts.models.outbreaks import Outbreak, Visit
from alerts.outbreaks import deciding, lifecycle, retracting, staff
from alerts.outbreaks.situation import Situation
from alerts.sending.step import Refused
from farm.models.people import Member, Right
from paddyrules.evidence import WINDOW
from surveys import tasks
from surveys.models import Task


def log_visit(member: Member, visit: Visit, *, confirm: bool = False) -> Visit:
    """Saves a visit, once for each `uuid`. With `confirm`, a manager's find opens or confirms its outbreak.

    Nobody is warned: that outbreak then waits for the decision.
    """
    with lifecycle.holding(visit.plot_id) as situation:
        if visit.uuid and (known := Visit.objects.filter(uuid=visit.uuid).first()):
            return known
        visit.cooperative, visit.user = member.cooperative, member.user
        concerned = _concerned(situation, visit)
        visit.outbreak = visit.outbreak or next(iter(concerned), None)
        visit.save()
        if seen := [
            outbreak for outbreak in concerned if visit.on >= situation.rules.day_of(outbreak.opened_at)
        ]:
            for outbreak in seen:
                lifecycle.mark_seen_to(outbreak)
                outbreak.save()
            retracting.drop_reminders(seen)
        if visit.finding in (Visit.Finding.PRESENT, Visit.Finding.ABSENT):
            asked = Task.objects.filter(
                plot=visit.plot_id, reason__in=[Task.Reason.OUTBREAK, Task.Reason.DAMAGE]
            )
            tasks.close(asked.filter(from_day__lte=visit.on), user=member.user)
        outbreak = visit.outbreak
        if outbreak and outbreak.closed_at:
            return visit
        if confirm and visit.finding == Visit.Finding.PRESENT:
            _confirm(situation, member, visit)
        elif not member.may(Right.MANAGE) and _is_news(visit, outbreak):
            page = reverse("outbreaks:visit", args=[member.cooperative.slug, visit.plot_id])
            staff.tell_of_visit(visit, outbreak.get_absolute_url() if outbreak else page)
    return visit


def _concerned(situation: Situation, visit: Visit) -> list[Outbreak]:
    """The open outbreaks that it answers. A look at the whole plot answers them all."""
    if visit.outbreak:
        visit.outbreak.refresh_from_db()
        visit.condition, visit.problem = visit.outbreak.condition, visit.outbreak.problem
        return [] if visit.outbreak.closed_at else [visit.outbreak]
    if not visit.condition:
        return situation.open if visit.kind == Visit.Kind.VISIT else []
    # What a person found on the plot is the likeliest name for damage that has none yet.
    named = situation.open_outbreak(visit.condition, visit.problem)
    outbreak = named or (situation.unnamed if visit.finding == Visit.Finding.PRESENT else None)
    return [outbreak] if outbreak else []


def _is_news(visit: Visit, outbreak: Outbreak | None) -> bool:
    return (
        bool(visit.finding) and outbreak.awaits_decision
        if outbreak
        else visit.finding == Visit.Finding.PRESENT
    )


def open_from(member: Member, visit: Visit) -> Outbreak:
    """Takes up a find that was logged earlier."""
    with lifecycle.holding(visit.plot_id) as situation:
        visit.refresh_from_db()
        return visit.outbreak or _confirm(situation, member, visit)


def _confirm(situation: Situation, member: Member, visit: Visit) -> Outbreak:
    if visit.on < situation.rules.day_of(situation.now - WINDOW):
        raise Refused(_("This visit is more than a week old, too old to warn farmers from."))
    name = visit.condition, visit.problem
    outbreak = visit.outbreak or deciding.open_outbreak(situation.plot, *name, user=member.user)
    # To rename what farmers were told would send corrections, and that needs the outbreak's own page.
    if not (outbreak.announced_at and visit.found != outbreak.title):
        deciding.confirm([outbreak], member.user, name=name)
    visit.outbreak = outbreak
    visit.save()
    return outbreak
