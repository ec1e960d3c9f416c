"""The Celery app. Its messages are only wake-ups, so losing one costs seconds and never work."""

import gc
import os
from typing import Any

from celery import Celery, signals
from django.conf import settings

from farm.background.wakeups import QUEUES

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "paddywatch.settings")
# Every process of the site comes through here. At Python's 700, the collector takes a fifth of a large job.
gc.set_threshold(10_000)

app = Celery("paddywatch")
app.set_default()
app.conf.update(
    imports=[
        "farm.tasks",
        "detection.tasks",
        "surveys.jobs",
        "alerts.outbreaks.tasks",
        "alerts.outbox.tasks",
        "alerts.fallback.tasks",
        "alerts.fleet_notices",
        "dashboard.tasks",
        "paddywatch.operations.tasks",
    ],
    task_routes={f"{queue}.*": {"queue": queue} for queue in QUEUES},
    task_ignore_result=True,
    task_publish_retry=False,
    worker_enable_remote_control=False,
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
    beat_scheduler="paddywatch.scheduler:Scheduler",
)
if settings.REDIS_URL:
    app.conf.update(
        broker_url=settings.REDIS_URL,
        broker_transport_options={"socket_connect_timeout": 1, "socket_timeout": 5},
    )
else:
    folder = settings.DATA_DIR / "queue"
    folder.mkdir(exist_ok=True)
    app.conf.update(
        broker_url="filesystem://localhost",
        broker_transport="paddywatch.broker:Transport",
        broker_transport_options={
            **dict.fromkeys(("data_folder_in", "data_folder_out", "control_folder"), str(folder)),
            "polling_interval": 0.05,
        },
    )


@signals.setup_logging.connect
def keep_djangos_logging(**kwargs: Any) -> None:
    """Celery installs its own handlers, which hide nothing, unless someone listens to this signal."""


@signals.worker_ready.connect
def spare_the_collector(**kwargs: Any) -> None:
    """What is loaded by now lasts as long as the worker, so no collection need look at it again."""
    gc.freeze()
