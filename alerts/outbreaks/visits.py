"""Visits and treatments, and what a find in the field sets off."""

from django.utils.translation import gettext as _

from alerts.models.outbreaks import Outbreak, Visit, name_of
from alerts.outbreaks import deciding, lifecycle, retracting, staff
from alerts.outbreaks.situation import Situation
from alerts.sending.step import Refused
from farm.models.people import Member, Right
from paddyrules.evidence import WINDOW
from surveys import tasks
from surveys.models import Task


def log_visit(member: Member, visit: Visit, *, confirm: bool = False) -> Visit:
    """Saves a visit, once for each `uuid`. A find opens an outbreak, which a manager may `confirm` at once.

    Nobody is warned: the outbreak waits for that decision.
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
        if visit.finding and not (visit.outbreak and visit.outbreak.closed_at):
            _follow_up(situation, member, visit, confirm=confirm and visit.finding == Visit.Finding.PRESENT)
    return visit


def _concerned(situation: Situation, visit: Visit) -> list[Outbreak]:
    """The open outbreaks that it answers. A look at the whole plot answers them all."""
    if visit.outbreak:
        visit.outbreak.refresh_from_db()
        visit.condition, visit.problem = visit.outbreak.condition, visit.outbreak.problem
        return [] if visit.outbreak.closed_at else [visit.outbreak]
    if not visit.condition:
        return situation.open if visit.finding else []
    # What a person found on the plot is the likeliest name for damage that has none yet.
    named = situation.open_outbreak(visit.condition, visit.problem)
    outbreak = named or (situation.unnamed if visit.finding == Visit.Finding.PRESENT else None)
    return [outbreak] if outbreak else []


def _follow_up(situation: Situation, member: Member, visit: Visit, *, confirm: bool) -> None:
    is_recent = visit.on >= situation.rules.day_of(situation.now - WINDOW)
    if confirm and not is_recent:
        raise Refused(_("This visit is more than a week old, too old to warn farmers from."))
    name, outbreak = (visit.condition, visit.problem), visit.outbreak
    is_find = (
        visit.finding == Visit.Finding.PRESENT and visit.condition and is_recent and not situation.crop.paused
    )
    if outbreak is None and (is_find or confirm):
        outbreak = visit.outbreak = deciding.open_outbreak(situation.plot, *name, user=member.user)
        visit.save()
        if not member.may(Right.MANAGE):
            staff.tell_opened(outbreak)
    elif outbreak and outbreak.awaits_decision and not member.may(Right.MANAGE):
        staff.tell_of_visit(visit, outbreak.get_absolute_url())
    # To rename what farmers were told would send corrections, and that needs the outbreak's own page.
    if confirm and outbreak and not (outbreak.announced_at and name_of(*name) != outbreak.name):
        deciding.confirm([outbreak], member.user, name=name if visit.condition else None)
