import threading
from typing import Any

from celery import signals

from alerts.farmers.erasure import forget_strangers
from alerts.models.routes import Route
from alerts.outbox.budget import check_budgets
from alerts.outbox.delivery import deliver_due, reconsider_held
from alerts.outbox.enquiries import ask_due
from alerts.routes.checking import check_due
from alerts.sending import errands
from alerts.sending.mending import repeat_due
from farm.access import for_each_cooperative
from farm.background.wakeups import job

_sending = threading.Lock()
_next_in_line = threading.Lock()
_asking = threading.Lock()
_stopping = threading.Event()


@job("messages.send", every=5)
def send() -> None:
    # Every message wakes this job. One drain and one waiting behind it serve them all, and leave the
    # worker's other threads free.
    if _next_in_line.acquire(blocking=False):
        with _sending:
            _next_in_line.release()
            deliver_due(_stopping)


@job("messages.prepare", every=5)
def prepare() -> None:
    repeat_due()
    errands.run_due()


@job("messages.ask", every=20)
def ask() -> None:
    if _asking.acquire(blocking=False):
        try:
            ask_due(_stopping)
        finally:
            _asking.release()


@job("chores.check_routes", every=20)
def routes() -> None:
    check_due()


@job("chores.check_budgets", every=60)
def budgets() -> None:
    check_budgets()


@job("chores.forget_strangers", every=3600, irreversible=True)
def strangers() -> None:
    forget_strangers()


@signals.worker_ready.connect
def notice_new_settings(**kwargs: Any) -> None:
    """The site's own providers come from the environment, so a restart is when one appears or is mended."""
    for_each_cooperative(lambda _: Route.objects.filter(sealed="").update(resting_until=None))
    reconsider_held()


@signals.worker_shutting_down.connect
def stop_taking_messages(**kwargs: Any) -> None:
    _stopping.set()
