"""Last week's report by email, on Monday morning."""

import logging
from datetime import datetime, time, timedelta

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import transaction
from django.urls import reverse
from django.utils import translation
from django.utils.translation import gettext as _

from alerts.outbox.notices import notify_staff
from alerts.overview.figures import Figures
from dashboard.models import Subscription
from dashboard.reports import wording
from farm.access import across_cooperatives, working_for
from farm.background.leases import claim, held
from farm.background.wakeups import wake
from farm.models.people import Member

logger = logging.getLogger(__name__)

JOB = "chores.weekly_reports"
SEND_AT = time(7)
LEASE = timedelta(minutes=30)
WEEK = timedelta(days=7)


def subscribe(member: Member) -> None:
    """Last week's report goes at once, so that the member sees that it works."""
    Subscription.objects.get_or_create(cooperative=member.cooperative, member=member)
    wake(JOB)


def unsubscribe(member: Member) -> None:
    for subscription in Subscription.objects.filter(member=member):
        subscription.file.delete(save=False)
        subscription.delete()


def send_due() -> None:
    while True:
        with across_cooperatives("one queue serves all"):
            subscription = claim(Subscription.objects.select_related("cooperative", "member__user"), LEASE)
        if subscription is None:
            return
        cooperative, user = subscription.cooperative, subscription.member.user
        try:
            with working_for(cooperative), translation.override(user.language or cooperative.language):
                _send(subscription)
        except Exception:
            # It falls due again when its lease ends, and must not hold up the others.
            logger.exception("The weekly report of subscription %s failed", subscription.pk)


def _send(subscription: Subscription) -> None:
    from dashboard.reports.pdf import pdf  # Every worker loads this module, and ReportLab is large.

    cooperative = subscription.cooperative
    today = cooperative.today()
    monday = today - timedelta(days=today.weekday())
    figures = Figures(cooperative, monday - WEEK, monday - timedelta(days=1))
    name = f"reports/{subscription.member_id}/{wording.file_name(figures, '.pdf')}"
    content = ContentFile(pdf(figures))
    default_storage.delete(name)  # left by an attempt that was cut short
    name = default_storage.save(name, content)
    lines = [f"{line.label}: {line.value}\n  {line.note}" for line in wording.headlines(figures)]
    lines.append(_("The full report is attached. To stop these emails, open the page below."))
    names = {"cooperative": cooperative.name, "period": wording.period(figures)}
    page = reverse("dashboard:reports", args=[cooperative.slug])
    with transaction.atomic():
        due_at = datetime.combine(monday + WEEK, SEND_AT, cooperative.zone)
        if not held(subscription).update(due_at=due_at, attempts=0, file=name):
            return
        notify_staff(
            cooperative,
            key=f"weekly-report:{figures.start}",
            subject=_("%(cooperative)s: weekly report, %(period)s") % names,
            body="\n\n".join(lines),
            users=[subscription.member.user],
            url=f"{page}?start={figures.start}&end={figures.end}",
            attachment=name,
        )
    if subscription.file.name != name:
        subscription.file.delete(save=False)
