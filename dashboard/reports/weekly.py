"""Reports by email, every week. Last week's crop health report goes on Monday morning."""

import logging
from collections.abc import Callable
from datetime import datetime, time, timedelta
from typing import NamedTuple

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import transaction
from django.urls import reverse
from django.utils import translation
from django.utils.translation import gettext as _

from alerts.outbox.notices import notify_staff
from alerts.overview.figures import Figures
from dashboard.models import Mailing, Subscription
from dashboard.reports import wording
from farm.access import across_cooperatives, working_for
from farm.background.leases import claim, held
from farm.background.wakeups import wake
from farm.models.cooperative import Cooperative
from farm.models.people import Member

logger = logging.getLogger(__name__)

JOB = "chores.weekly_reports"
SEND_AT = time(7)
LEASE = timedelta(minutes=30)
WEEK = timedelta(days=7)


class Issue(NamedTuple):
    """One week's email, in the active language."""

    key: str
    subject: str
    lines: list[str]
    url: str
    file_name: str
    content: bytes
    next_at: datetime


def subscribe(member: Member, model: type[Mailing] = Subscription) -> None:
    """Last week's report goes at once, so that the member sees that it works."""
    model.objects.get_or_create(cooperative=member.cooperative, member=member)
    wake(JOB)


def unsubscribe(member: Member, model: type[Mailing] = Subscription) -> None:
    for subscription in model.objects.filter(member=member):
        subscription.file.delete(save=False)
        subscription.delete()


def send_due(model: type[Mailing], write: Callable[[Cooperative], Issue]) -> None:
    while True:
        with across_cooperatives("one queue serves all"):
            subscription = claim(model.objects.select_related("cooperative", "member__user"), LEASE)
        if subscription is None:
            return
        cooperative, user = subscription.cooperative, subscription.member.user
        try:
            with working_for(cooperative), translation.override(user.language or cooperative.language):
                _send(subscription, write(cooperative))
        except Exception:
            # It falls due again when its lease ends, and must not hold up the others.
            logger.exception("The weekly report of subscription %s failed", subscription.pk)


def latest_issue(cooperative: Cooperative) -> Issue:
    from dashboard.reports.pdf import pdf  # Every worker loads this module, and ReportLab is large.

    today = cooperative.today()
    monday = today - timedelta(days=today.weekday())
    figures = Figures(cooperative, monday - WEEK, monday - timedelta(days=1))
    names = {"cooperative": cooperative.name, "period": wording.period(figures)}
    page = reverse("dashboard:reports", args=[cooperative.slug])
    return Issue(
        key=f"weekly-report:{figures.start}",
        subject=_("%(cooperative)s: weekly report, %(period)s") % names,
        lines=[f"{line.label}: {line.value}\n  {line.note}" for line in wording.headlines(figures)],
        url=f"{page}?start={figures.start}&end={figures.end}",
        file_name=wording.file_name(figures, ".pdf"),
        content=pdf(figures),
        next_at=datetime.combine(monday + WEEK, SEND_AT, cooperative.zone),
    )


def _send(subscription: Mailing, issue: Issue) -> None:
    name = f"reports/{subscription.member_id}/{issue.file_name}"
    default_storage.delete(name)  # left by an attempt that was cut short
    name = default_storage.save(name, ContentFile(issue.content))
    closing = _("The full report is attached. To stop these emails, open the page below.")
    with transaction.atomic():
        if not held(subscription).update(due_at=issue.next_at, attempts=0, file=name):
            return
        notify_staff(
            subscription.cooperative,
            key=issue.key,
            subject=issue.subject,
            body="\n\n".join([*issue.lines, closing]),
            users=[subscription.member.user],
            url=issue.url,
            attachment=name,
        )
    if subscription.file.name != name:
        subscription.file.delete(save=False)
