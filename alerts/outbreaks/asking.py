"""Asks a person to go and look: because a manager said so, or because damage persists that is no outbreak."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import timedelta
from typing import Any

from django.db.models import QuerySet
from django.urls import reverse
from django.utils.translation import gettext, ngettext

from alerts.models.outbreaks import Decision, Outbreak
from alerts.outbox.notices import notify_staff
from alerts.outbreaks.situation import Situation
from farm.models.people import Member, Role
from paddyrules.evidence import WINDOW, assess
from paddyrules.sightings import UNNAMED
from surveys import tasks
from surveys.models import Task

# For this long, a dismissal or an earlier request answers damage that goes on showing.
ASK_AGAIN_AFTER = timedelta(days=14)
PLOTS_NAMED = 10


def ask_to_look(decision: Decision, outbreaks: Sequence[Outbreak], scout: Member | None, note: str) -> None:
    """With no `scout`, every scout is told and any may go."""
    cooperative, plots = decision.cooperative, defaultdict(list)
    for outbreak in outbreaks:
        plots[outbreak.condition, outbreak.problem].append(outbreak.plot_id)
    for (condition, problem), ids in plots.items():
        details: dict[str, Any] = {"problem": problem, "user": decision.user, "assignee": scout, "note": note}
        tasks.ask_many(cooperative, ids, condition, reason=Task.Reason.OUTBREAK, **details)
    codes = ", ".join(outbreak.plot.code for outbreak in outbreaks[:PLOTS_NAMED])
    codes += "…" * (len(outbreaks) > PLOTS_NAMED)
    notify_staff(
        cooperative,
        key=f"look:{decision.pk}",
        subject=lambda: (
            ngettext("Please look at plot %(plots)s", "Please look at plots %(plots)s", len(outbreaks))
            % {"plots": codes}
        ),
        body=lambda: note or gettext("It may be this: %(problem)s.") % {"problem": outbreaks[0].title},
        roles=[Role.SCOUT],
        users=[scout.user] if scout else None,
        url=outbreaks[0].get_absolute_url(),
    )


def _asked_about(outbreaks: Sequence[Outbreak]) -> QuerySet[Task]:
    others = Outbreak.objects.filter(closed_at=None).exclude(pk__in=[outbreak.pk for outbreak in outbreaks])
    asked = Task.objects.filter(
        plot__in=[outbreak.plot_id for outbreak in outbreaks], reason=Task.Reason.OUTBREAK
    )
    return asked.exclude(plot__in=others.values("plot"))


def stop_asking(outbreaks: Sequence[Outbreak]) -> None:
    """They are closed, so nobody need go."""
    tasks.close(_asked_about(outbreaks), Task.State.CANCELLED)


def follow_undo(decision: Decision, outbreaks: Sequence[Outbreak]) -> None:
    asked = _asked_about(outbreaks)
    if decision.kind == Decision.Kind.LOOK:
        tasks.close(asked.filter(created_at__gte=decision.at), Task.State.CANCELLED)
    elif decision.kind in (Decision.Kind.DISMISS, Decision.Kind.RESOLVE):
        tasks.reopen(asked.filter(state=Task.State.CANCELLED, closed_at__gte=decision.at))


def ask_if_it_persists(situation: Situation) -> None:
    """One scene, unnamed damage or a camera that was dismissed is no outbreak, but may be real."""
    plot, cooperative = situation.plot, situation.plot.cooperative
    terms: dict[str, Any] = situation.terms() | {"closures": situation.closures(ASK_AGAIN_AFTER)}
    assessment = assess(situation.evidence.sightings, now=situation.now, **terms)
    if situation.open or not assessment.persists:
        return
    asked = Task.objects.filter(plot=plot, reason=Task.Reason.DAMAGE)
    if (
        asked.filter(state=Task.State.OPEN).exists()
        or asked.filter(created_at__gt=situation.now - ASK_AGAIN_AFTER).exists()
        or plot.visits.filter(on__gt=situation.rules.day_of(situation.now - WINDOW))
        .exclude(finding="")
        .exists()
    ):
        return
    task = tasks.ask(plot, "" if assessment.name == UNNAMED else assessment.name, reason=Task.Reason.DAMAGE)
    notify_staff(
        cooperative,
        key=f"persists:{task.pk}",
        subject=lambda: gettext("Plot %(plot)s needs a visit") % {"plot": plot.code},
        body=lambda: gettext("Photos have shown damage there for days, but not enough to say what it is."),
        url=reverse("dashboard:plot", args=[cooperative.slug, plot.pk]),
    )
