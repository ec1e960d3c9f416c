import threading
from datetime import timedelta

import pytest
from django.db import OperationalError, connection
from django.db.models import F

from alerts.models.messages import Attempt, Message
from alerts.models.notices import Notice
from alerts.outbox import delivery
from tests.support import smtp as smtp_answers
from tests.support.outbox import OTHER_PHONE, PHONE, make_farmer, send, send_after, status, warn
from tests.support.outbreaks import go_ahead
from tests.support.providers import HANG_AFTER_SENDING, Answer
from tests.support.twilio import SERVER_ERROR
from tests.support.world import logged_in

pytestmark = pytest.mark.usefixtures("clock")
PAGE = "/c/dong-tam/messages/unknown/"


@pytest.mark.parametrize("went", [True, False])
def test_a_doubt_is_looked_up_and_the_farmer_gets_one_text(plot, twilio, manager, clock, went):
    farmer = make_farmer(plot)
    warn(farmer, "earlier, in the same words")
    send()
    twilio.answer(Answer(500, 20500, accepts=went))
    message = warn(farmer)
    for _ in range(3):
        send_after(clock, minutes=3)
    assert (status(message), len(twilio.texts), Notice.objects.count()) == ("sent", 2, 0)


def test_a_clock_that_is_ahead_of_twilios_doubles_no_text(plot, twilio, clock):
    twilio.answer(Answer(500, 20500))
    warn(make_farmer(plot))
    send()
    Attempt.objects.update(started_at=F("started_at") + timedelta(hours=1))
    send_after(clock, minutes=3)
    assert len(twilio.texts) == 1


def test_what_cannot_be_looked_up_gets_one_notice_and_one_button(plot, twilio, manager, clock):
    twilio.lists = False
    twilio.answer(*[SERVER_ERROR] * 3)
    messages = [warn(make_farmer(plot, phone=phone)) for phone in (PHONE, OTHER_PHONE)]
    for _ in range(4):
        send_after(clock, minutes=11)
    assert (len(twilio.requests), Notice.objects.get().url) == (2, PAGE)

    client = logged_in(manager)
    page = client.get(PAGE)
    assert "Send all 2 again" in page.text
    preview = client.post(PAGE)
    for _ in range(2):  # The second press, from the same page, must not take the one that is in doubt again.
        go_ahead(client, preview)
        for _ in range(3):
            send_after(clock, minutes=11)
    assert len(twilio.requests) == 4
    assert sorted(map(status, messages)) == ["outcome unknown", "sent"]


def test_an_email_in_doubt_waits_for_a_manager_and_then_keeps_its_id(plot, smtp, settings, manager, clock):
    settings.EMAIL_TIMEOUT = 1
    smtp.answer(smtp_answers.HANG_AFTER_SENDING)
    message = warn(make_farmer(plot, phone="", email="lan@example.org"))
    send()
    settings.EMAIL_TIMEOUT = 15
    send_after(clock, minutes=30)
    assert (status(message), len(smtp.emails_to("lan@example.org"))) == ("outcome unknown", 1)
    client = logged_in(manager)
    go_ahead(client, client.post(PAGE))
    send_after(clock, minutes=1)
    first, second = smtp.emails_to("lan@example.org")
    assert first["Message-ID"] == second["Message-ID"]


def test_an_outcome_that_the_database_refuses_is_kept_until_it_can_be_recorded(plot, twilio):
    refusals = iter([True, True])

    def full_disk(execute, sql, *rest):
        if twilio.texts and sql.startswith('UPDATE "alerts_attempt"') and next(refusals, False):
            raise OperationalError("database or disk is full")
        return execute(sql, *rest)

    warn(make_farmer(plot))
    with connection.execute_wrapper(full_disk), pytest.raises(OperationalError):
        send()
    assert (Message.objects.get().state, len(twilio.texts)) == ("sent", 1)


def test_a_stop_records_a_send_that_outlasts_its_patience(plot, twilio, clock, monkeypatch):
    monkeypatch.setattr(delivery, "SECONDS_TO_FINISH", 0)
    twilio.answer(HANG_AFTER_SENDING)
    message, stopping = warn(make_farmer(plot)), threading.Event()
    threading.Thread(target=lambda: twilio.wait_for(1) and stopping.set()).start()
    delivery.deliver_due(stopping)
    assert status(message) == "outcome unknown: asking the provider"
    send_after(clock, minutes=3)
    assert (status(message), len(twilio.texts)) == ("sent", 1)
