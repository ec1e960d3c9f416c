"""Visits and treatments, and what a find in the field sets off."""

from django.urls import reverse
from django.utils.translation import gettext as _

from alerts.models.outbreaks import Event, Outbreak, Visit
from alerts.outbreaks import lifecycle, staff
from alerts.outbreaks.situation import Situation
from farm.changes import mark_changed
from farm.models.people import Member, Right
from paddyrules.evidence import WINDOW


class CannotOpenError(Exception):
    """Its message says why, to the person who tried."""


def log_visit(member: Member, visit: Visit, *, confirm: bool = False) -> None:
    """Saves a visit. With `confirm`, a manager's find confirms its outbreak, opening one if need be."""
    with lifecycle.holding(visit.plot_id) as situation:
        visit.cooperative, visit.user = member.cooperative, member.user
        if visit.outbreak:
            visit.outbreak.refresh_from_db()
            visit.condition, visit.problem = visit.outbreak.condition, visit.outbreak.problem
        else:
            visit.outbreak = situation.open_outbreak(visit.condition, visit.problem)
        visit.save()
        outbreak = visit.outbreak
        if outbreak and outbreak.closed_at is None and visit.on >= situation.rules.day_of(outbreak.opened_at):
            lifecycle.mark_seen_to(situation, outbreak)
            outbreak.save()
        if visit.finding != Visit.Finding.PRESENT or (outbreak and outbreak.closed_at):
            return
        if confirm:
            _confirm(situation, member, visit)
        elif not member.may(Right.MANAGE) and not (outbreak and outbreak.vouched_for):
            page = reverse("outbreaks:visit", args=[member.cooperative.slug, visit.plot_id])
            staff.tell_of_find(visit, outbreak.get_absolute_url() if outbreak else page)


def open_from(member: Member, visit: Visit) -> Outbreak:
    """Takes up a find that was logged earlier."""
    with lifecycle.holding(visit.plot_id) as situation:
        visit.refresh_from_db()
        return visit.outbreak or _confirm(situation, member, visit)


def _confirm(situation: Situation, member: Member, visit: Visit) -> Outbreak:
    if situation.crop.paused:
        raise CannotOpenError(_("This plot is harvested or archived. Start its season to open an outbreak."))
    if visit.on < situation.rules.day_of(situation.now - WINDOW):
        raise CannotOpenError(_("This visit is more than a week old, too old to warn farmers from."))
    outbreak = situation.open_outbreak(visit.condition, visit.problem)
    is_new = outbreak is None
    if outbreak is None:
        outbreak = lifecycle.begin(
            situation, visit.condition, Event.Kind.REPORTED, member.user, problem=visit.problem
        )
        mark_changed(member.cooperative, [visit.plot_id])  # any photos of it become its evidence
    lifecycle.confirm(situation, outbreak, member.user)
    if is_new:
        staff.tell_opened(situation, outbreak)
    visit.outbreak = outbreak
    visit.save()
    return outbreak
