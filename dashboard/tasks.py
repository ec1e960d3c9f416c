from dashboard.district import weekly as district
from dashboard.models import DistrictSubscription, Subscription
from dashboard.reports import weekly
from farm.background.wakeups import job


@job(weekly.JOB, every=600, irreversible=True)
def weekly_reports() -> None:
    weekly.send_due(Subscription, weekly.latest_issue)
    weekly.send_due(DistrictSubscription, district.latest_issue)
