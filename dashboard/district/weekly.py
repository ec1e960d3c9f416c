"""The 7-day report by email, two days after the survey day."""

from datetime import datetime, timedelta

from django.urls import reverse
from django.utils.translation import gettext as _

from dashboard.district.report import Report
from dashboard.reports.weekly import SEND_AT, WEEK, Issue
from dashboard.reports.wording import shown
from farm.models.cooperative import Cooperative
from surveys.models import Routine

# One day for late scouts and for the officer's forecast.
AFTER_SURVEY_DAY = 2


def latest_issue(cooperative: Cooperative) -> Issue:
    from dashboard.district.pdf import pdf  # Every worker loads this module, and ReportLab is large.

    today = cooperative.today()
    since = (today.weekday() - Routine.of(cooperative).weekday - AFTER_SURVEY_DAY) % 7
    sent_on = today - timedelta(days=since)
    report = Report(cooperative, sent_on - timedelta(days=1))
    lines = [
        _("%(problem)s: %(now)s ha infected (the week before: %(before)s)")
        % {
            "problem": report.problems.label(line.condition),
            "now": shown(now),
            "before": shown(line.before.infected),
        }
        for line in report.lines
        if (now := line.now.infected) is not None
    ]
    return Issue(
        key=f"district-report:{report.end}",
        subject=f"{report.place}: " + _("7-day report") + f". {report.period}",
        lines=lines or [_("No survey in these 7 days has a level, so the infected area is unknown.")],
        url=f"{reverse('surveys:report', args=[cooperative.slug])}?end={report.end}",
        file_name=report.file_name("pdf"),
        content=pdf(report),
        next_at=datetime.combine(sent_on + WEEK, SEND_AT, cooperative.zone),
    )
