import os
import subprocess
from collections import Counter
from datetime import time

import pytest
from django.db import connection, transaction
from django.utils import timezone

from alerts.models.messages import Attempt, Message, Outcome, State
from alerts.models.policy import AlertPolicy
from farm.background.wakeups import wake
from tests.support.needs import ROOT
from tests.support.outbox import call_back, make_farmer, send, warn
from tests.support.providers import HANG_AFTER_SENDING, HANG_BEFORE_SENDING
from tests.support.site import PADDYWATCH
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


@pytest.fixture
def phones(plot):
    """Each has a warning waiting."""
    AlertPolicy.objects.create(cooperative=plot.cooperative, quiet_from=time(0), quiet_until=time(0))
    with transaction.atomic():
        return [warn(make_farmer(plot, phone=f"+849120000{number:02d}")).address for number in range(60)]


def test_a_site_told_to_stop_waits_for_a_slow_provider_and_leaves_nothing_in_doubt(
    phones, twilio, start_site
):
    twilio.latency = 7  # longer than any other part is given to stop
    site = start_site("serve", "--workers", "1", **twilio.env, TWILIO_TIMEOUT="30")
    twilio.wait_for(8, 180)
    site.process.terminate()
    site.process.wait()

    states = Counter(Message.objects.values_list("state", flat=True))
    assert states == {State.SENT: len(twilio.texts), State.QUEUED: len(phones) - len(twilio.texts)}


def test_two_workers_killed_on_either_side_of_a_send_lose_nothing(phones, twilio, start_worker):
    # One worker has only eight sends in flight, so both must be at work before all twelve can hang.
    before, after, reported = phones[20:24], phones[24:28], phones[28:32]
    for phone in before + after + reported:
        twilio.answer(HANG_BEFORE_SENDING if phone in before else HANG_AFTER_SENDING, to=phone)

    workers = [start_worker(), start_worker()]
    hanging = {*before, *after, *reported}
    wait_for(lambda: hanging <= {request.to for request in twilio.requests} or wake("messages.send"), 180)
    for worker in workers:
        worker.kill()
        worker.wait()
    for text in [text for text in twilio.texts if text.to in reported]:
        call_back(text, "sent")

    Message.objects.filter(state=State.SENDING).update(due_at=timezone.now())  # The leases run out,
    send()
    in_doubt = set(Message.objects.filter(state=State.UNKNOWN).values_list("address", flat=True))
    assert {*before, *after} <= in_doubt
    Attempt.objects.filter(outcome=Outcome.UNKNOWN).update(ask_at=timezone.now())  # and Twilio is asked.
    send()

    assert not Message.objects.exclude(state=State.SENT).exists()
    assert Counter(text.to for text in twilio.texts) == dict.fromkeys(phones, 1)
