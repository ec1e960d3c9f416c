import socket

import pytest
from django.db import transaction

from alerts.farmers.consent import withdraw
from alerts.models.farmers import Consent, How
from alerts.models.messages import MAY_HAVE_GONE, Message, Purpose
from alerts.models.notices import Notice
from alerts.outbox.delivery import reconsider_held
from alerts.outbox.queueing import recall
from farm.models.site import Site
from tests.support.outbox import KEY, OTHER_PHONE, PHONE, TEXT, make_farmer, send, send_after, status, warn
from tests.support.outbreaks import break_out, warned
from tests.support.smtp import text_of
from tests.support.twilio import SENDER, SERVER_ERROR, TOO_MANY, refuse
from tests.support.world import logged_in, make_node

pytestmark = pytest.mark.usefixtures("clock")
EMAIL = "lan@example.org"


def test_a_warning_goes_once_by_text_and_once_by_email(plot, twilio, smtp, manager):
    farmer = make_farmer(plot, email=EMAIL)
    for _ in range(2):
        message = warn(farmer, subject="Đạo ôn\nBcc: x@example.org", body="Thửa A1")
        send()

    (text,) = twilio.texts
    assert (text.to, text.body, text.fields["From"]) == (PHONE, TEXT, SENDER)
    (email,) = smtp.emails
    assert (email["To"], email["Subject"], email["Bcc"]) == (EMAIL, "Đạo ôn Bcc: x@example.org", None)
    assert text_of(email).startswith("Thửa A1")
    assert status(message) == "sent"
    page = logged_in(manager).get(f"/c/dong-tam/messages/{message.pk}/").text
    assert "Twilio" in page
    assert text.sid in page


def test_an_outbreaks_email_carries_its_photo(plot, twilio, smtp):
    make_farmer(plot, email=EMAIL)
    warned(break_out(plot))
    send()
    (picture,) = smtp.emails_to(EMAIL)[0].iter_attachments()
    assert picture.get_content().startswith(b"\xff\xd8")
    assert len(twilio.texts) == 1


def test_a_messaging_service_is_named_as_one(plot, twilio, monkeypatch):
    monkeypatch.setenv("TWILIO_FROM", "MG" + "1" * 32)
    warn(make_farmer(plot))
    send()
    assert twilio.texts[0].fields["MessagingServiceSid"] == "MG" + "1" * 32
    assert "From" not in twilio.texts[0].fields


def test_messages_roll_back_with_the_transaction_that_queued_them(plot, twilio):
    farmer = make_farmer(plot)
    with transaction.atomic():
        warn(farmer)
        transaction.set_rollback(True)
    send()
    assert twilio.requests == []


def test_with_no_provider_a_message_waits_visibly_then_expires(plot, manager, clock):
    message = warn(make_farmer(plot))
    send()
    assert "not sent: no provider" in logged_in(manager).get("/c/dong-tam/messages/outbox/").text

    send_after(clock, minutes=31)
    assert Notice.objects.get(user=manager.user).subject == "A warning has not reached every farmer"
    send_after(clock, hours=24)
    assert status(message) == "expired: no provider"
    assert (message.sent_at, message.due_at, Notice.objects.count()) == (None, None, 1)


def test_a_waiting_message_goes_once_a_provider_is_set_up(plot, request):
    warn(make_farmer(plot))
    send()
    twilio = request.getfixturevalue("twilio")
    reconsider_held()
    send()
    assert twilio.texts_to(PHONE) == [TEXT]


def test_a_demo_uses_no_provider_even_when_they_are_set_up(plot, twilio, smtp):
    Site.objects.create(id=1, is_demo=True)
    warn(make_farmer(plot, email=EMAIL), subject="Blast")
    send()
    assert twilio.requests == smtp.emails == []
    assert [message.status_text for message in Message.objects.all()] == ["not sent: no provider"] * 2


def test_a_restored_site_sends_nothing_until_it_is_resumed(plot, twilio, smtp, clock):
    Site.objects.create(id=1, sending_paused=True)
    message = warn(make_farmer(plot, email=EMAIL), subject="Blast")
    send()
    assert twilio.requests == smtp.emails == []
    assert status(message) == "not sent: sending is paused"

    Site.objects.update(sending_paused=False)
    send_after(clock, minutes=5)
    assert (len(twilio.texts), len(smtp.emails)) == (1, 1)


def test_consent_is_checked_when_sending_not_when_queueing(plot, twilio, smtp):
    farmer = make_farmer(plot, email=EMAIL)
    message = warn(farmer, subject="Blast")
    withdraw(farmer, How.IN_PERSON)
    send()
    assert twilio.requests == smtp.emails == []
    assert status(message) == "cancelled: no consent"


def test_people_who_share_a_phone_get_one_text_even_if_the_first_leaves(plot, twilio):
    lan, minh, hoa = (make_farmer(plot, name) for name in ("Lan", "Minh", "Hoa"))
    assert warn(lan) == warn(minh) == warn(hoa)
    withdraw(lan, How.IN_PERSON)
    send()
    assert twilio.texts_to(PHONE) == [TEXT]


def test_too_many_requests_is_retried_with_growing_waits(plot, twilio, clock):
    twilio.answer(TOO_MANY, TOO_MANY)
    message = warn(make_farmer(plot))
    requests = []
    for seconds in (0, 16, 16, 16):
        send_after(clock, seconds=seconds)
        requests.append(len(twilio.requests))
    assert requests == [1, 2, 2, 3]
    assert [attempt.outcome for attempt in message.history.all()] == ["temporary", "temporary", "sent"]


def test_a_refused_connection_is_retried_and_then_fails_visibly(plot, twilio, monkeypatch, clock, manager):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv("TWILIO_BASE_URL", f"http://127.0.0.1:{closed.getsockname()[1]}")
        message = warn(make_farmer(plot))
        for minutes in (0, 1, 2):
            send_after(clock, minutes=minutes)
        assert [attempt.outcome for attempt in message.history.all()] == ["temporary"] * 3
        assert status(message) == "not sent: its route has a fault"
        send_after(clock, minutes=31)
        assert Notice.objects.filter(user=manager.user).count() == 1
        send_after(clock, hours=24)
    assert status(message) == "expired: its route has a fault"
    assert Notice.objects.filter(user=manager.user).count() == 1


@pytest.mark.parametrize("has_dead_modem", [False, True])
def test_a_warning_outlasts_an_outage_while_email_stands_in(plot, twilio, smtp, clock, has_dead_modem):
    if has_dead_modem:
        make_node(plot, has_modem=True, last_contact_at=None)
    twilio.answer(*[TOO_MANY] * 6)
    message = warn(make_farmer(plot, email=EMAIL))
    for _ in range(6):
        send_after(clock, minutes=5)
    assert (message.history.count(), len(smtp.emails)) == (6, 1)
    send_after(clock, minutes=30)
    assert (status(message), len(twilio.texts), len(smtp.emails)) == ("sent", 1, 1)


def test_a_recalled_warning_is_not_resent_but_its_farmer_counts_as_told(plot, twilio, clock):
    twilio.lists = False
    twilio.answer(SERVER_ERROR)
    doubtful = make_farmer(plot)
    warn(doubtful)
    send()
    waiting = warn(make_farmer(plot, "Minh", OTHER_PHONE))

    assert recall(Message.objects.filter(key=KEY)) == 1
    send_after(clock, minutes=11)
    assert len(twilio.requests) == 1
    assert status(waiting) == "cancelled: no longer needed"
    assert [message.farmer for message in Message.objects.filter(state__in=MAY_HAVE_GONE)] == [doubtful]


def test_a_bad_number_is_flagged_blocks_nobody_and_falls_back_to_email(plot, twilio, smtp, manager):
    twilio.answer(refuse(21211), to=PHONE)
    farmer = make_farmer(plot, email=EMAIL)
    message = warn(farmer)
    warn(make_farmer(plot, "Minh", OTHER_PHONE))
    send()

    assert twilio.texts_to(OTHER_PHONE) == [TEXT]
    assert status(message) == "failed: every route failed"
    assert "912345678" not in message.history.get().detail
    assert TEXT in text_of(smtp.emails_to(EMAIL)[0])
    assert not Notice.objects.exists()
    assert "Check the number" in logged_in(manager).get("/c/dong-tam/farmers/").text


def test_managers_hear_once_when_text_and_email_both_fail(plot, twilio, smtp, manager):
    twilio.answer(refuse(21614), refuse(21614))
    smtp.unknown_addresses.add(EMAIL)
    warn(make_farmer(plot, email=EMAIL))
    warn(make_farmer(plot, "Minh", OTHER_PHONE))
    send()

    (email,) = smtp.emails
    assert email["To"] == manager.user.email
    assert "/c/dong-tam/messages/outbox/" in text_of(email)
    assert (
        logged_in(manager).get("/c/dong-tam/messages/outbox/").text.count("failed: every route failed") == 3
    )


def test_error_21610_is_an_opt_out_that_no_other_route_gets_round(plot, twilio, smtp):
    twilio.answer(refuse(21610))
    farmer = make_farmer(plot, email=EMAIL)
    message = warn(farmer)
    send()

    farmer.refresh_from_db()
    assert (farmer.consent, farmer.consent_history.first().how) == (Consent.WITHDRAWN, How.PROVIDER)
    assert status(message) == "cancelled: no consent"
    assert smtp.emails == []


def test_wrong_credentials_tell_the_admins_once(plot, twilio, monkeypatch, admin):
    monkeypatch.setenv("TWILIO_AUTH_TOKEN", "mistyped")
    warn(make_farmer(plot))
    warn(make_farmer(plot, "Minh", OTHER_PHONE))
    send()
    assert "20003" in Notice.objects.get(subject="Twilio is refusing messages").body


def test_email_is_retried_after_a_passing_refusal(plot, smtp, clock):
    smtp.answer("451 Greylisted")
    message = warn(make_farmer(plot, phone="", email=EMAIL), purpose=Purpose.CORRECTION)
    send()
    assert status(message) == "not sent: the last try failed"
    send_after(clock, seconds=16)
    assert (status(message), len(smtp.emails)) == ("sent", 1)
