from farm.access import for_each_cooperative
from farm.background.wakeups import job
from farm.imports import running
from farm.weather import openmeteo


@job(openmeteo.JOB, every=300)
def fetch_weather() -> None:
    openmeteo.refresh_due_feeds()


@job(running.JOB, every=15)
def run_imports() -> None:
    running.run_all_due()


@job("chores.forget_imports", every=3600, irreversible=True)
def forget_imports() -> None:
    for_each_cooperative(lambda _: running.forget_old())
