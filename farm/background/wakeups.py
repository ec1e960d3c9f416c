"""Background work. The database says what is to be done; a Celery task only says "look now"."""

import logging
from collections.abc import Callable

from celery import current_app, shared_task
from django.db import transaction
from kombu.exceptions import ChannelError, KombuError

logger = logging.getLogger(__name__)

QUEUES = ("photos", "messages", "chores")
PERIODS: dict[str, float] = {}

Job = Callable[[], None]


def job(name: str, *, every: float) -> Callable[[Job], Job]:
    """Makes a function the task `QUEUE.verb`, run when woken and at least once in `every` seconds.

    Several workers may run it at once, and any of them may be killed half way.
    """

    def register(function: Job) -> Job:
        PERIODS[name] = every
        shared_task(name=name)(function)
        return function

    return register


def wake(name: str) -> None:
    """Runs a job soon after the current transaction commits."""
    transaction.on_commit(lambda: _send(name))


def _send(name: str) -> None:
    try:
        current_app.send_task(name, ignore_result=True, retry=False)
    except (KombuError, ChannelError, OSError) as error:
        logger.warning("The broker is out of reach, so %s waits for the scheduler: %s", name, error)
