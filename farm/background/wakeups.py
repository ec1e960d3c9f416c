"""Background work. The database says what is to be done; a Celery task only says "look now"."""

import logging
from collections.abc import Callable
from functools import wraps

from celery import current_app, shared_task
from django.db import transaction
from kombu.exceptions import ChannelError, KombuError

logger = logging.getLogger(__name__)

QUEUES = ("photos", "messages", "chores")
PERIODS: dict[str, float] = {}

Job = Callable[[], None]


def job(name: str, *, every: float, irreversible: bool = False) -> Callable[[Job], Job]:
    """Makes a function the task `QUEUE.verb`, run when woken and at least once in `every` seconds.

    Several workers may run it at once, and any of them may be killed half way. One that deletes, closes
    or mails by the date is `irreversible`, and does not run while the clock is in doubt.
    """

    def register(function: Job) -> Job:
        @wraps(function)
        def run() -> None:
            from farm.background import clock  # this module is loaded before the models are

            if not (irreversible and clock.in_doubt()):
                function()

        PERIODS[name] = every
        shared_task(name=name)(run)
        return function

    return register


def wake(name: str) -> None:
    """Runs a job soon after the current transaction commits."""
    transaction.on_commit(lambda: send(name))


def send(name: str, expires: float | None = None) -> bool:
    try:
        current_app.send_task(name, ignore_result=True, retry=False, expires=expires)
    except (KombuError, ChannelError, OSError) as error:
        logger.warning("The broker is out of reach, so %s waits for the scheduler: %s", name, error)
        return False
    return True
