from dashboard.reports import weekly
from farm.background.wakeups import job


@job(weekly.JOB, every=600, irreversible=True)
def weekly_reports() -> None:
    weekly.send_due()
