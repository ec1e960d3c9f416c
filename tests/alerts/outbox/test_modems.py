from collections import Counter
from datetime import timedelta

import pytest

from alerts.channels.modem import lending
from alerts.channels.modem.lending import queue_modem_test, report_outcome
from alerts.farmers.consent import withdraw
from alerts.models.farmers import How
from alerts.models.notices import Notice
from devices.models.nodes import Node
from devices.registration import roll_token, trust
from farm.access import working_for
from farm.models.site import Site
from tests.support.outbox import (
    OTHER_PHONE,
    PHONE,
    TEXT,
    lease,
    make_farmer,
    make_modem,
    modem_sends,
    send,
    send_after,
    status,
    text_to_modem,
    warn,
)
from tests.support.twilio import SERVER_ERROR, refuse
from tests.support.world import logged_in, make_plot, without_scope

pytestmark = pytest.mark.usefixtures("clock")


@pytest.fixture
def modem(plot):
    return make_modem(plot)


def warn_many(plot, count):
    for number in range(count):
        warn(make_farmer(plot, phone=f"+849120000{number:02d}"))
    send()


def test_without_twilio_a_text_waits_for_a_modem(plot, modem):
    message = warn(make_farmer(plot))
    send()
    assert status(message) == "not sent: waiting for a modem"
    assert modem_sends(modem) == [(PHONE, TEXT)]
    assert (status(message), message.history.get().node) == ("sent", modem)


def test_a_modem_gets_a_text_only_once_twilio_has_definitely_failed(plot, modem, twilio):
    twilio.answer(refuse(21408), to=PHONE)
    twilio.answer(SERVER_ERROR, to=OTHER_PHONE)
    warn(make_farmer(plot))
    warn(make_farmer(plot, "Minh", OTHER_PHONE))
    assert lease(modem) is None
    send()
    assert modem_sends(modem) == [(PHONE, TEXT)]


def test_no_modem_takes_a_text_that_a_provider_may_have_sent(plot, modem, twilio, clock):
    twilio.lists = False
    twilio.answer(SERVER_ERROR)
    message = warn(make_farmer(plot))
    for _ in range(4):
        send_after(clock, minutes=11)
        assert (len(twilio.requests), modem_sends(modem)) == (1, [])
    assert status(message) == "outcome unknown"


def test_another_cooperatives_modem_gets_nothing_and_cannot_report(plot, modem, other_coop):
    with working_for(other_coop):
        stranger = make_modem(make_plot(other_coop))
    warn(make_farmer(plot))
    send()
    assert lease(stranger) is None
    assert not without_scope(report_outcome, stranger, lease(modem).id, "sent")


def test_a_modem_holds_one_lease_and_gets_it_again_if_the_answer_was_lost(plot, modem):
    warn_many(plot, 2)
    first = lease(modem)
    assert lease(modem) == first
    assert lease(make_modem(plot, "M2")).phone != first.phone


def test_a_modem_is_bound_by_consent_quiet_hours_and_the_pause(plot, modem, clock):
    leaver = make_farmer(plot)
    warn(leaver)
    message = warn(make_farmer(plot, "Minh", OTHER_PHONE))
    send()
    assert lease(modem).phone == PHONE
    withdraw(leaver, How.BY_PHONE)
    assert lease(modem) is None

    clock.shift(timedelta(hours=13))
    assert (lease(modem), status(message)) == (None, "not sent: quiet hours")
    clock.shift(timedelta(hours=9))
    Site.objects.create(id=1, sending_paused=True)
    assert (lease(modem), status(message)) == (None, "not sent: sending is paused")


def test_an_expired_lease_is_unknown_until_a_late_report_settles_it(plot, modem, clock):
    message = warn(make_farmer(plot))
    text = lease(modem)
    send_after(clock, minutes=11)
    assert status(message) == "outcome unknown"
    assert report_outcome(modem, text.id, "sent")
    assert report_outcome(modem, text.id, "failed")
    send_after(clock, minutes=11)
    assert (status(message), lease(modem)) == ("sent", None)


def test_a_failed_text_tries_another_modem_then_email(plot, modem, smtp, clock):
    other = make_modem(plot, "M2")
    message = warn(make_farmer(plot, email="lan@example.org"))
    report_outcome(modem, lease(modem).id, "failed", detail="+CMS ERROR: 331")
    send_after(clock, seconds=20)
    assert (lease(modem), smtp.emails) == (None, [])
    report_outcome(other, lease(other).id, "failed", permanent=True)
    send()
    assert (status(message), len(smtp.emails)) == ("failed: every route failed", 1)


def test_with_every_modem_out_of_reach_email_goes_at_once_and_managers_hear_of_the_rest(
    plot, modem, smtp, manager, clock
):
    Node.objects.update(last_contact_at=None)
    warn(make_farmer(plot, email="lan@example.org"))
    send()
    assert len(smtp.emails) == 1
    send_after(clock, minutes=31)
    assert not Notice.objects.exists()

    warn(make_farmer(plot, "Minh", OTHER_PHONE))
    send_after(clock, minutes=31)
    assert Notice.objects.get().user == manager.user


def test_a_warning_held_overnight_is_given_time_to_reach_a_modem(plot, modem, manager, clock):
    clock.shift(timedelta(hours=13))
    warn(make_farmer(plot))
    send()
    send_after(clock, hours=8, minutes=1)
    assert not Notice.objects.exists()
    send_after(clock, minutes=31)
    assert Notice.objects.get().user == manager.user


def test_texts_are_spread_even_when_one_modem_asks_more_eagerly(plot, modem):
    other = make_modem(plot, "M2")
    warn_many(plot, 12)
    shares = Counter()
    for node in (modem, other) * 3:
        shares[node] += len(modem_sends(node))
    assert shares == {modem: 6, other: 6}


def test_a_modem_stops_at_its_cap_which_replies_cannot_use_up(plot, modem, monkeypatch):
    monkeypatch.setattr(lending, "MOST_TEXTS_A_DAY", 2)
    monkeypatch.setattr(lending, "MOST_REPLIES_A_DAY", 2)
    for _ in range(3):
        text_to_modem(modem, "HELP")
    assert len(modem_sends(modem)) == 2
    warn_many(plot, 3)
    assert [body for _, body in modem_sends(modem)] == [TEXT, TEXT]


def test_a_paused_node_carries_no_warnings(plot):
    warn(make_farmer(plot))
    assert lease(make_modem(plot, paused=True)) is None


def test_a_modem_that_no_manager_has_allowed_is_no_route_and_sees_only_numbers_that_it_has(plot, manager):
    modem = make_modem(plot, trusted=False, sim_number="+84333444555")
    message = warn(make_farmer(plot))
    without_scope(queue_modem_test, modem, "+84911111111")
    text_to_modem(modem, "HELP", sender=OTHER_PHONE)
    send()
    assert [phone for phone, _ in modem_sends(modem)] == ["+84911111111", OTHER_PHONE]
    assert status(message) == "not sent: no provider"
    pages = logged_in(manager)
    assert "waiting for your permission" in pages.get("/c/dong-tam/messages/outbox/").text
    assert "0333 444 555" not in pages.get(f"/c/dong-tam/farmers/poster/{plot.pk}/").text

    trust(Node.objects.all())
    modem.refresh_from_db()
    assert modem_sends(modem) == [(PHONE, TEXT)]


def test_a_new_token_is_not_shown_the_text_that_the_old_one_held(plot, modem):
    warn(make_farmer(plot))
    assert lease(modem).phone == PHONE
    roll_token(modem)
    assert lease(modem) is None


def test_a_modems_test_goes_through_that_modem_alone(plot, modem, twilio):
    other = make_modem(plot, "M2")
    without_scope(queue_modem_test, modem, PHONE)
    send()
    assert (twilio.requests, lease(other), lease(modem).phone) == ([], None, PHONE)
