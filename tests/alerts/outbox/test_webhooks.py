from itertools import permutations

import pytest

from alerts.models.farmers import Consent
from tests.support.outbox import (
    call_back,
    make_farmer,
    make_modem,
    modem_sends,
    post_as_twilio,
    send,
    send_after,
    status,
    warn,
)
from tests.support.providers import Answer
from tests.support.twilio import sign

pytestmark = pytest.mark.usefixtures("clock")


@pytest.fixture
def message(plot, twilio):
    message = warn(make_farmer(plot))
    send()
    return message


@pytest.mark.parametrize("states", list(permutations(["sending", "sent", "delivered"])))
def test_callbacks_end_in_delivered_in_any_order_and_with_repeats(message, twilio, states):
    for state in states * 2:
        call_back(twilio.texts[0], state)
    assert status(message) == "delivered"


def test_an_undelivered_text_goes_on_to_a_modem_once_whatever_follows(message, twilio, plot):
    modem = make_modem(plot)
    sent = []
    for state in ("undelivered", "sent", "undelivered"):
        call_back(twilio.texts[0], state, 30007 if state == "undelivered" else None)
        send()
        sent += modem_sends(modem)
    assert (len(twilio.texts), len(sent)) == (1, 1)
    assert (status(message), message.route) == ("sent", "modem")


def test_an_unreachable_phone_is_paid_for_twice_at_most(message, twilio, clock):
    for _ in range(3):
        call_back(twilio.texts[-1], "undelivered", 30003)
        send_after(clock, minutes=5)
    assert len(twilio.texts) == 2
    assert (status(message), message.sent_at) == ("failed: every route failed", None)


def test_a_callback_ends_a_doubt_so_that_nothing_is_resent(plot, twilio, clock):
    twilio.answer(Answer(500, 20500, accepts=True))
    message = warn(make_farmer(plot))
    send()
    call_back(twilio.texts[0], "sent")
    send_after(clock, minutes=11)
    assert (status(message), len(twilio.texts)) == ("sent", 1)


def test_an_opt_out_may_come_by_callback(message, twilio):
    call_back(twilio.texts[0], "failed", 21610)
    message.refresh_from_db()
    assert message.farmer.consent == Consent.WITHDRAWN


def test_a_callback_without_the_right_signature_changes_nothing(message, twilio, monkeypatch):
    url, fields = twilio.texts[0].callback_url, {"MessageStatus": "delivered"}
    for signature in ("", "é", sign(url, fields, "another token"), sign(url, {"MessageStatus": "sent"})):
        assert post_as_twilio(url, fields, signature).status_code == 403
    monkeypatch.setenv("TWILIO_AUTH_TOKEN", "")
    assert post_as_twilio(url, fields, sign(url, fields, "")).status_code == 403
    assert status(message) == "sent"


def test_the_signature_holds_behind_a_tls_proxy(plot, twilio, settings):
    settings.PUBLIC_URL = "https://rice.example.org"
    message = warn(make_farmer(plot))
    send()
    assert twilio.texts[0].callback_url.startswith("https://rice.example.org/")
    call_back(twilio.texts[0], "delivered")  # It arrives as plain http, under another host name.
    assert status(message) == "delivered"
