"""Workers and the scheduler note in the database that they are alive, however busy or idle."""

import logging
import threading
import time
from datetime import timedelta

from django.db import Error, connection
from django.utils import timezone

from paddywatch.models import Pulse

logger = logging.getLogger(__name__)

PERIOD = timedelta(seconds=20)
PATIENCE = 4 * PERIOD


def start_pulse(part: str) -> None:
    threading.Thread(target=_beat, args=[part], daemon=True).start()


def _beat(part: str) -> None:
    while True:
        try:
            Pulse.objects.update_or_create(part=part, defaults={"at": timezone.now()})
        except Error as error:
            logger.warning("The database is out of reach: %s", error)
        finally:
            connection.close()
        time.sleep(PERIOD.total_seconds())


def ages() -> dict[str, timedelta]:
    """Time since each part's last pulse. A part that has never run is left out."""
    return {pulse.part: timezone.now() - pulse.at for pulse in Pulse.objects.all()}
