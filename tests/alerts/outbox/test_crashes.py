import os
import subprocess
from collections import Counter
from datetime import time

import pytest
from django.db import connection, transaction
from django.utils import timezone

from alerts.models.messages import Message, Outcome, State
from alerts.models.policy import AlertPolicy
from farm.wakeups import wake
from tests.support.needs import ROOT
from tests.support.outbox import call_back, make_farmer, warn
from tests.support.site import PADDYWATCH
from tests.support.twilio import HANG_AFTER_SENDING, HANG_BEFORE_SENDING
from tests.support.waiting import wait_for

pytestmark = [pytest.mark.slow, pytest.mark.django_db(transaction=True)]


@pytest.fixture
def start_worker(twilio, settings):
    """A real Celery worker on the test's database and broker folder."""
    database = connection.settings_dict
    url = f"sqlite:///{database['NAME']}"
    if connection.vendor != "sqlite":
        url = "postgres://{USER}:{PASSWORD}@{HOST}:{PORT}/{NAME}".format(**database)
    env = {**os.environ, **twilio.env, "DATABASE_URL": url, "PYTHONPATH": str(ROOT), "TWILIO_TIMEOUT": "200"}
    workers = []

    def start():
        workers.append(subprocess.Popen([*PADDYWATCH, "run", "messages"], env=env))
        return workers[-1]

    yield start
    for worker in workers:
        worker.kill()
        worker.wait()


def run_until(condition):
    """Stands in for the scheduler."""
    wait_for(lambda: condition() or wake("messages.send"))


def test_two_workers_killed_on_either_side_of_a_send_lose_nothing(plot, twilio, start_worker):
    AlertPolicy.objects.create(cooperative=plot.cooperative, quiet_from=time(0), quiet_until=time(0))
    phones = [f"+849120000{number:02d}" for number in range(60)]
    # One worker has only eight sends in flight, so both must be at work before all twelve can hang.
    before, after, reported = phones[20:24], phones[24:28], phones[28:32]
    for phone in before + after + reported:
        twilio.answer(HANG_BEFORE_SENDING if phone in before else HANG_AFTER_SENDING, to=phone)
    with transaction.atomic():
        for phone in phones:
            warn(make_farmer(plot, phone=phone))

    workers = [start_worker(), start_worker()]
    run_until(lambda: {*before, *after, *reported} <= {request.to for request in twilio.requests})
    for worker in workers:
        worker.kill()
        worker.wait()
    for text in [text for text in twilio.texts if text.to in reported]:
        call_back(text, "sent")

    start_worker()
    Message.objects.filter(state=State.SENDING).update(due_at=timezone.now())  # The leases run out,
    run_until(lambda: not Message.objects.filter(state__in=[State.QUEUED, State.SENDING]).exists())
    in_doubt = set(Message.objects.filter(state=State.UNKNOWN).values_list("address", flat=True))
    assert {*before, *after} <= in_doubt
    Message.objects.filter(state=State.UNKNOWN).update(
        due_at=timezone.now()
    )  # and so does the wait for news.
    run_until(lambda: not Message.objects.exclude(state=State.SENT).exists())

    texts = Counter(text.to for text in twilio.texts)
    assert set(texts) == set(phones)
    assert [texts[phone] for phone in before + after + reported] == [1] * 4 + [2] * 4 + [1] * 4
    assert {phone for phone, count in texts.items() if count > 1} <= in_doubt
    assert max(texts.values()) == 2
    assert Message.objects.filter(history__outcome=Outcome.UNKNOWN).count() == len(in_doubt) <= 16
