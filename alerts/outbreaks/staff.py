"""What managers and admins are told about an outbreak."""

from collections.abc import Callable
from functools import partial

from django.utils.translation import gettext, gettext_noop

from alerts.models.outbreaks import Event, Outbreak, Visit
from alerts.models.policy import Digest
from alerts.outbox.notices import MANAGERS, notify_staff
from alerts.outbreaks.situation import Situation
from farm.models.people import Member, Role
from paddyrules.keys import Topic
from paddyrules.segments import to_gsm7

_SUSPECTED = gettext_noop("%(problem)s suspected on plot %(plot)s")


def tell_opened(situation: Situation, outbreak: Outbreak) -> None:
    if outbreak.confirmed_at:
        subject = gettext_noop("%(problem)s confirmed on plot %(plot)s")
        _tell_managers(outbreak, outbreak.key(Topic.OPENED), subject, gettext_noop("Please follow it up."))
    elif situation.policy.review_first and not outbreak.announced_at:
        body = gettext_noop("The farmers have not been told. Confirm or dismiss it.")
        _tell_managers(outbreak, outbreak.key(Topic.REVIEW), _SUSPECTED, body, by_text=True)
    else:
        body = (
            gettext_noop("The plot's farmers are being warned. Please have it checked in the field.")
            if outbreak.announced_at
            else gettext_noop("No farmer of this plot takes messages. Please have it checked in the field.")
        )
        _tell_managers(outbreak, outbreak.key(Topic.OPENED), _SUSPECTED, body)


def tell_worse(outbreak: Outbreak, event: Event) -> None:
    _tell_managers(
        outbreak,
        f"{outbreak.key(Topic.WORSE)}:{event.pk}",
        gettext_noop("%(problem)s is getting worse on plot %(plot)s"),
        gettext_noop("More and more photos show it. Please have it checked in the field."),
    )


def tell_escalated(outbreak: Outbreak) -> None:
    subject = _worded(outbreak, _SUSPECTED)
    body = _worded(outbreak, gettext_noop("Nobody has looked at this outbreak for a day."))
    notify_staff(
        outbreak.cooperative,
        key=outbreak.key(Topic.ESCALATION),
        subject=lambda: gettext("Still unchecked: %(subject)s") % {"subject": subject()},
        body=body,
        text=partial(_as_text, outbreak, subject, body),
        roles=[Role.ADMIN],
        url=outbreak.get_absolute_url(),
        outbreak=outbreak,
        photo=outbreak.photo,
    )


def tell_of_find(visit: Visit, url: str) -> None:
    """A scout's find waits for a manager, who alone can have farmers texted about it."""
    values = {
        "person": visit.user and (visit.user.get_full_name() or visit.user.username),
        "plot": visit.plot,
    }
    notify_staff(
        visit.cooperative,
        key=f"visit:{visit.pk}",
        subject=lambda: (
            gettext("%(problem)s reported on plot %(plot)s") % (values | {"problem": visit.found})
        ),
        body=lambda: gettext("%(person)s found it on a visit. It needs your confirmation.") % values,
        url=url,
    )


def _tell_managers(outbreak: Outbreak, key: str, subject: str, body: str, *, by_text: bool = False) -> None:
    members = Member.objects.filter(role__in=MANAGERS).select_related("user")
    by_digest = set(Digest.objects.values_list("member", flat=True))
    headline, details = _worded(outbreak, subject), _worded(outbreak, body)
    for email in (True, False):
        if users := [member.user for member in members if (member.pk not in by_digest) == email]:
            notify_staff(
                outbreak.cooperative,
                key=key,
                subject=headline,
                body=details,
                text=partial(_as_text, outbreak, headline, details) if by_text else "",
                users=users,
                email=email,
                url=outbreak.get_absolute_url(),
                outbreak=outbreak,
                photo=outbreak.photo,
            )


def _worded(outbreak: Outbreak, sentence: str) -> Callable[[], str]:
    """Called once for each reader, with their language active."""
    return lambda: gettext(sentence) % {"problem": outbreak.title, "plot": outbreak.plot.code}


def _as_text(outbreak: Outbreak, subject: Callable[[], str], body: Callable[[], str]) -> str:
    return to_gsm7(f"{outbreak.cooperative.name}: {subject()}. {body()}")
