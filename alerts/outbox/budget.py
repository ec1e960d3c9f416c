"""The month's segments against the budget. It warns, and never holds a warning back."""

from datetime import datetime, time

from django.db.models import QuerySet, Sum
from django.urls import reverse
from django.utils.translation import gettext as _

from alerts.models.messages import BILLED, Attempt
from alerts.models.policy import AlertPolicy
from alerts.outbox.notices import notify_staff
from farm.access import for_each_cooperative, working_for
from farm.models.cooperative import Cooperative
from farm.models.people import Role

WARN_AT_PERCENT = (100, 80)


def billed_this_month(cooperative: Cooperative) -> QuerySet[Attempt]:
    start = datetime.combine(cooperative.today().replace(day=1), time.min, cooperative.zone)
    return Attempt.objects.filter(BILLED, started_at__gte=start)


def segments_this_month(cooperative: Cooperative) -> int:
    with working_for(cooperative):
        return billed_this_month(cooperative).aggregate(total=Sum("segments", default=0))["total"]


def check_budgets() -> None:
    def check(cooperative: Cooperative) -> None:
        for policy in AlertPolicy.objects.filter(monthly_segment_budget__gt=0):
            _check(cooperative, policy.monthly_segment_budget)

    for_each_cooperative(check)


def _check(cooperative: Cooperative, budget: int) -> None:
    used = segments_this_month(cooperative)
    percent = next((percent for percent in WARN_AT_PERCENT if used * 100 >= budget * percent), None)
    if percent is None:
        return
    notify_staff(
        cooperative,
        key=f"budget:{cooperative.today():%Y-%m}:{budget}:{percent}",
        roles=[Role.ADMIN],
        subject=lambda: (
            _("This month's budget for texts is used up")
            if percent == 100
            else _("This month's budget for texts is nearly used up")
        ),
        body=lambda: (
            _("%(used)d of %(budget)d segments have been sent. Warnings still go out.")
            % {"used": used, "budget": budget}
        ),
        url=reverse("outbox:log", args=[cooperative.slug]),
    )
