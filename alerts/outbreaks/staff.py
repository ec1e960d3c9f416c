"""What managers and admins are told about an outbreak."""

from collections.abc import Callable
from datetime import timedelta
from functools import partial

from django.utils import timezone
from django.utils.translation import gettext, gettext_noop

from alerts.models.outbreaks import Decision, Event, Outbreak, Visit
from alerts.models.policy import Digest
from alerts.outbox.notices import MANAGERS, notify_staff
from alerts.overview.epidemics import around
from farm.models.people import Member, Role
from paddyrules.keys import Topic
from paddyrules.segments import to_gsm7
from surveys.models import Survey

ONE_TEXT_IN = timedelta(days=1)
_SUSPECTED = gettext_noop("%(problem)s suspected on plot %(plot)s")
_REPORTED = gettext_noop("%(problem)s reported on plot %(plot)s")


def tell_opened(outbreak: Outbreak) -> None:
    """By every route, unless a reviewer opened it, or a text about its epidemic is waiting for an answer."""
    if not outbreak.awaits_decision:
        return
    if outbreak.announced_at:
        body = gettext_noop("Its farmers are asked to look. Please decide.")
    else:
        body = gettext_noop("Farmers are not told until you decide.")
    by_review = outbreak.origin == Outbreak.Origin.REVIEW
    lately = timezone.now() - ONE_TEXT_IN
    is_known = any(
        other != outbreak
        and other.awaits_decision
        and other.logged_at > lately
        and other.origin != Outbreak.Origin.REVIEW
        for other in around([outbreak])
        if other.pk < outbreak.pk
    )
    by_text = not (by_review or is_known)
    subject = _REPORTED if outbreak.origin == Outbreak.Origin.PERSON else _SUSPECTED
    _tell_managers(
        outbreak, outbreak.key(Topic.REVIEW), subject, body, by_text=by_text, by_email=not by_review
    )


def tell_worse(outbreak: Outbreak, event: Event) -> None:
    _tell_managers(
        outbreak,
        f"{outbreak.key(Topic.WORSE)}:{event.pk}",
        gettext_noop("%(problem)s is getting worse on plot %(plot)s"),
        gettext_noop("More and more photos show it. Please have it checked in the field."),
    )


def tell_of_count(outbreak: Outbreak, survey: Survey) -> None:
    if not survey.is_over:
        subject = gettext_noop("%(problem)s is below the threshold on plot %(plot)s")
        body = gettext_noop("The count is %(reading)s. You may close its outbreak.")
    else:
        subject = gettext_noop("%(problem)s is over the threshold on plot %(plot)s")
        waiting = gettext_noop("The count is %(reading)s. Farmers are not told until you decide.")
        body = waiting if outbreak.awaits_decision else gettext_noop("The count is %(reading)s.")
    _tell_managers(outbreak, f"survey:{survey.pk}:{survey.is_over}", subject, body, survey=survey)


def tell_count_changed(outbreak: Outbreak, decision: Decision) -> None:
    _tell_managers(
        outbreak,
        f"count-changed:{decision.pk}",
        gettext_noop("The count of %(problem)s on plot %(plot)s has changed"),
        gettext_noop("It is no longer over the threshold. If it was a false alarm, say so."),
    )


def tell_escalated(outbreak: Outbreak) -> None:
    subject = _worded(outbreak, _SUSPECTED)
    body = _worded(outbreak, gettext_noop("Nobody has decided whether farmers are told."))
    notify_staff(
        outbreak.cooperative,
        key=outbreak.key(Topic.ESCALATION),
        subject=lambda: gettext("Still undecided: %(subject)s") % {"subject": subject()},
        body=body,
        text=partial(_as_text, outbreak, subject, body),
        roles=[Role.ADMIN],
        url=outbreak.get_absolute_url(),
        outbreak=outbreak,
        photo=outbreak.photo,
    )


def tell_of_visit(visit: Visit, url: str) -> None:
    """What a scout found waits for a manager, who alone can have farmers texted about it."""
    values = {
        "person": visit.user and (visit.user.get_full_name() or visit.user.username),
        "plot": visit.plot,
    }

    def subject() -> str:
        if visit.finding == Visit.Finding.PRESENT:
            return gettext(_REPORTED) % (values | {"problem": visit.found})
        return gettext("Plot %(plot)s was visited: %(finding)s") % (
            values | {"finding": visit.get_finding_display()}
        )

    notify_staff(
        visit.cooperative,
        key=f"visit:{visit.pk}",
        subject=subject,
        body=lambda: gettext("%(person)s has been there. It needs your decision.") % values,
        url=url,
    )


def _tell_managers(
    outbreak: Outbreak,
    key: str,
    subject: str,
    body: str,
    *,
    by_text: bool = False,
    by_email: bool = True,
    survey: Survey | None = None,
) -> None:
    members = Member.objects.filter(role__in=MANAGERS).select_related("user")
    by_digest = set(Digest.objects.values_list("member", flat=True))
    headline, details = _worded(outbreak, subject), _worded(outbreak, body, survey)
    for email in (True, False):
        if users := [member.user for member in members if (member.pk not in by_digest) == email]:
            notify_staff(
                outbreak.cooperative,
                key=key,
                subject=headline,
                body=details,
                text=partial(_as_text, outbreak, headline, details) if by_text else "",
                users=users,
                email=email and by_email,
                url=(survey or outbreak).get_absolute_url(),
                outbreak=outbreak,
                photo=outbreak.photo,
            )


def _worded(outbreak: Outbreak, sentence: str, survey: Survey | None = None) -> Callable[[], str]:
    """Called once for each reader, with their language active."""
    return lambda: (
        gettext(sentence)
        % {"problem": outbreak.title, "plot": outbreak.plot.code, "reading": survey and survey.reading}
    )


def _as_text(outbreak: Outbreak, subject: Callable[[], str], body: Callable[[], str]) -> str:
    return to_gsm7(f"{outbreak.cooperative.name}: {subject()}. {body()}")
