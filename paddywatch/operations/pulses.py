"""Workers and the scheduler note in the database that they are alive, however busy or idle."""

import logging
import threading
import time
from collections.abc import Callable
from datetime import timedelta

from django.db import Error, connection
from django.utils import timezone

from paddywatch.models import Pulse

logger = logging.getLogger(__name__)

PERIOD = timedelta(seconds=20)
PATIENCE = 4 * PERIOD


def start_pulse(part: str) -> None:
    repeat(lambda: Pulse.objects.update_or_create(part=part, defaults={"at": timezone.now()}), PERIOD)


def repeat(chore: Callable[[], object], period: timedelta) -> None:
    """In a thread of this process, for what must not wait for the broker or a free worker."""

    def loop() -> None:
        while True:
            try:
                chore()
            except Error as error:
                logger.warning("The database is out of reach: %s", error)
            except Exception:
                logger.exception("A repeated chore failed")
            finally:
                connection.close()
            time.sleep(period.total_seconds())

    threading.Thread(target=loop, daemon=True).start()


def ages() -> dict[str, timedelta]:
    """Time since each part's last pulse. A part that has never run is left out."""
    return {pulse.part: timezone.now() - pulse.at for pulse in Pulse.objects.all()}
