"""A manager's decisions. Each goes through the step that shows who would be told."""

from collections.abc import Callable

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.utils import timezone
from django.utils.text import Truncator
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from alerts.models.messages import Message, Purpose, State
from alerts.models.outbreaks import Decision, Outbreak
from alerts.outbox.gates import one_at_a_time
from alerts.outbox.queueing import recall
from alerts.outbreaks import at_once, deciding
from alerts.outbreaks.announcing import draft_advice
from alerts.outbreaks.forms import DecisionForm
from alerts.sending.drafts import Draft
from alerts.sending.errands import LEASE
from alerts.sending.step import Refused, check_first
from farm.access import MemberRequest, requires
from farm.models.land import Plot, by_code
from farm.models.people import Right


@requires(Right.MANAGE)
@require_POST
def decide(request: MemberRequest, outbreak_id: int) -> HttpResponse:
    """About this outbreak, or from its epidemic's page about those that are ticked."""
    outbreak, form = get_object_or_404(Outbreak, pk=outbreak_id), DecisionForm(request.POST)
    together = "together" in request.POST
    back = reverse(
        "outbreaks:epidemic" if together else "outbreaks:detail", args=[request.cooperative.slug, outbreak.pk]
    )
    if not form.is_valid():
        messages.error(request, " ".join(str(error) for errors in form.errors.values() for error in errors))
        return redirect(back)
    answers, user = form.cleaned_data, request.user
    chosen = [o for o in answers["outbreaks"] if o.name == outbreak.name] if together else [outbreak]
    if not chosen:
        messages.error(request, _("Tick at least one plot."))
        return redirect(back)
    dismissed, spared = _("It is dismissed as a false alarm."), ""
    found = [outbreak for outbreak in chosen if outbreak.vouched_for]
    if answers["decision"] == "dismiss" and 0 < len(found) < len(chosen):
        chosen = [outbreak for outbreak in chosen if not outbreak.vouched_for]
        codes = ", ".join(outbreak.plot.code for outbreak in found)
        spared = _("Plots where a person found it stay open: %(plots)s.") % {"plots": codes}
        dismissed += " " + spared
    note, name = answers["note"], form.name(outbreak)
    acts: dict[str, tuple[Callable[[], list[Draft]], str, str]] = {
        "warn": (
            lambda: deciding.warn(chosen, user, note, name=name),
            _("Warn farmers"),
            _("It is confirmed. Nobody was told, since no farmer is listed on these plots or near them."),
        ),
        "confirm": (
            lambda: deciding.confirm(chosen, user, note, name=name, in_the_field=False),
            _("Confirm, and tell nobody"),
            _("It is confirmed. Nobody was told."),
        ),
        "look": (
            lambda: deciding.look(chosen, user, note, scout=answers["scout"]),
            "",
            _("It is on the scouts' list of tasks."),
        ),
        "dismiss": (
            lambda: deciding.dismiss(chosen, user, note),
            _("False alarm"),
            dismissed,
        ),
        "resolve": (lambda: deciding.resolve(chosen, user, note), _("It is over"), _("It is closed.")),
        "advise": (lambda: _advise(chosen), _("Send advice"), _("No farmer is listed on these plots.")),
    }
    act, title, done = acts[answers["decision"]]
    caution = _also_confirms(chosen) if answers["decision"] == "warn" else spared
    return check_first(request, act, title=title, back=back, done=done, caution=caution)


def _also_confirms(chosen: list[Outbreak]) -> str:
    suspected = Plot.objects.filter(pk__in=[o.plot_id for o in chosen if not o.confirmed_at])
    codes = ", ".join(suspected.order_by(*by_code()).values_list("code", flat=True))
    sentence = _("This also confirms the outbreak on %(plots)s, which so far is only suspected.")
    return codes and sentence % {"plots": Truncator(codes).words(20)}


def _advise(chosen: list[Outbreak]) -> list[Draft]:
    rows = Outbreak.objects.filter(pk__in=[o.pk for o in chosen], closed_at=None, confirmed_at__isnull=False)
    if not (confirmed := list(rows.select_related("plot", "cooperative").order_by("pk"))):
        raise Refused(_("Advice goes only to the farmers of an open, confirmed outbreak."))
    return [draft_advice(confirmed)]


@requires(Right.MANAGE)
@require_POST
def undo(request: MemberRequest, decision_id: int) -> HttpResponse:
    decision = get_object_or_404(Decision, pk=decision_id)
    ids = sorted(map(int, decision.before))
    back = reverse(
        "outbreaks:epidemic" if len(ids) > 1 else "outbreaks:detail", args=[request.cooperative.slug, ids[0]]
    )
    if decision.kind in (Decision.Kind.WARN, Decision.Kind.RELEASE) and not deciding.why_final(decision):
        # Warnings must not go on leaving while a preview of their correction is read.
        with one_at_a_time(request.cooperative):
            waiting = Message.objects.filter(sending__decision=decision, state=State.QUEUED)
            if recall(waiting.filter(purpose=Purpose.ALERT)) and decision.kind == Decision.Kind.WARN:
                # If the preview is then abandoned, those farmers must not be forgotten.
                decision.outbreaks.filter(closed_at=None).update(awaits_warning=True)
    now = timezone.now()
    counting_down = decision.sendings.filter(goes_at__gt=now, purpose=Purpose.CORRECTION)
    if counting_down.exists() and not deciding.why_final(decision):
        # A large undo is left to a worker, and the countdown must not run out before one comes to it.
        counting_down.update(goes_at=now + LEASE)
    title = _("Undo: %(decision)s") % {"decision": decision}
    done = _("It is undone. No message goes.")
    return check_first(
        request, lambda: deciding.undo(decision, request.user), title=title, back=back, done=done
    )


@requires(Right.MANAGE)
@require_POST
def release(request: MemberRequest) -> HttpResponse:
    back = reverse("outbreaks:settings", args=[request.cooperative.slug])
    title, done = _("Tell the plots' farmers to look"), _("No farmer is listed on these plots.")
    return check_first(
        request, lambda: deciding.release(at_once.waiting(), request.user), title=title, back=back, done=done
    )
