"""One email each morning, for managers who prefer it to one for each outbreak."""

from datetime import datetime, time

from django.conf import settings
from django.db import transaction
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext

from alerts.models.outbreaks import Outbreak
from alerts.models.policy import Digest
from alerts.outbox.notices import MANAGERS, notify_staff
from farm.access import across_cooperatives, working_for
from farm.models.people import Member

SENT_AT = time(6)
MOST_LINES = 50


def choose(member: Member, wanted: bool) -> None:
    if wanted:
        defaults = {"covers_until": timezone.now()}
        Digest.objects.get_or_create(cooperative=member.cooperative, member=member, defaults=defaults)
    else:
        Digest.objects.filter(member=member).delete()


def send_due() -> None:
    with across_cooperatives("one round serves all"):
        digests = list(
            Digest.objects.filter(member__role__in=MANAGERS).select_related("cooperative", "member__user")
        )
    now = timezone.now()
    for digest in digests:
        due = datetime.combine(digest.cooperative.day_of(now), SENT_AT, digest.cooperative.zone)
        if digest.covers_until < due <= now:
            with working_for(digest.cooperative), transaction.atomic():
                if Digest.objects.filter(pk=digest.pk, covers_until__lt=due).update(covers_until=now):
                    _send(digest, now)


def _send(digest: Digest, now: datetime) -> None:
    """Lists what is open and what has closed since the last one. With neither, nothing is sent."""
    since, cooperative = digest.covers_until, digest.cooperative
    wanted = Outbreak.objects.filter(Q(closed_at=None) | Q(closed_at__gt=since))
    outbreaks = list(wanted.select_related("plot", "cooperative").defer("seen").order_by("-opened_at"))
    if not outbreaks:
        return
    still_open = [outbreak for outbreak in outbreaks if outbreak.closed_at is None]
    new = [outbreak for outbreak in still_open if outbreak.logged_at > since]

    def body() -> str:
        sections = {
            gettext("New since the last digest"): new,
            gettext("Still open"): [outbreak for outbreak in still_open if outbreak.logged_at <= since],
            gettext("Closed since the last digest"): [
                outbreak for outbreak in outbreaks if outbreak.closed_at
            ],
        }
        return "\n\n".join(_section(title, listed) for title, listed in sections.items() if listed)

    counts = {"new": len(new), "open": len(still_open)}
    notify_staff(
        cooperative,
        key=f"digest:{cooperative.day_of(now)}",
        subject=lambda: gettext("Outbreaks this morning: %(new)s new, %(open)s open") % counts,
        body=body,
        users=[digest.member.user],
        url=reverse("outbreaks:list", args=[cooperative.slug]),
    )


def _section(title: str, outbreaks: list[Outbreak]) -> str:
    lines = [
        f"- {outbreak} ({outbreak.state}) {settings.PUBLIC_URL}{outbreak.get_absolute_url()}"
        for outbreak in outbreaks[:MOST_LINES]
    ]
    if len(outbreaks) > MOST_LINES:
        lines.append(gettext("%(count)s more are on the site.") % {"count": len(outbreaks) - MOST_LINES})
    return "\n".join([title, *lines])
