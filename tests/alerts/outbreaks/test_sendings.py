"""Advice, the order of the queue, the caps, and mending what failed."""

import pytest
from django.urls import reverse

from alerts.farmers.consent import withdraw
from alerts.models.farmers import How
from alerts.models.messages import Message
from alerts.models.sendings import Sending
from alerts.outbreaks import deciding
from tests.support.history import words
from tests.support.outbox import make_modem, modem_sends, send, send_after, status
from tests.support.outbreaks import (
    PHONE,
    break_out,
    decide,
    end_countdown,
    farmer_of,
    go_ahead,
    page_of,
    set_policy,
    tell_at_once,
    texts,
    undo,
)
from tests.support.twilio import refuse
from tests.support.world import logged_in, make_plot

NEAR = "+84911111111"


def broadcast(manager, plot, message):
    client = logged_in(manager)
    go_ahead(
        client,
        client.post(page_of("broadcast", plot.cooperative), {"field": plot.field_id, "message": message}),
    )
    end_countdown()


def mend(manager, what, press):
    name, client = "sending:mend" if isinstance(what, Sending) else "sending:mend-message", logged_in(manager)
    return client.post(reverse(name, args=[manager.cooperative.slug, what.pk]), {press: ""}, follow=True)


def test_a_cooperatives_own_advice_goes_to_the_farmers_of_a_confirmed_outbreak(coop, plot, manager):
    farmer_of(plot)
    farmer_of(plot, NEAR, language="vi")
    outbreak, client = break_out(plot), logged_in(manager)
    assert "open, confirmed outbreak" in decide(manager, outbreak, "advise").text
    client.post(page_of("edit-advice", coop, "leaf_blast"), {"en": "Come to the {office} at 7", "vi": ""})
    decide(manager, outbreak, "confirm")
    decide(manager, outbreak, "advise")
    assert "advice on leaf blast, plot A1. Come to the {office} at 7. To stop" in texts()[0]
    assert "Hướng dẫn về đạo ôn lá" in texts(NEAR)[0]
    assert Message.objects.get(address=PHONE).slots["advice"].startswith("Give no more nitrogen")


def test_a_warning_goes_before_a_broadcast_that_was_queued_first(plot, manager):
    modem = make_modem(plot)
    farmer_of(plot)
    broadcast(manager, plot, "Pump at 7")
    decide(manager, break_out(plot), "warn")
    assert ["leaf blast" in body for _, body in modem_sends(modem)] == [True, False]


def test_neither_broadcasts_nor_withdrawn_warnings_use_up_the_cap(coop, plot, manager, twilio):
    set_policy(coop, daily_cap=1)
    farmer_of(plot)
    outbreak = break_out(plot)
    decide(manager, outbreak, "warn")
    send()
    undo(manager, outbreak)
    for message in ("Pump at 7", "Pump at 8"):
        broadcast(manager, plot, message)
        send()
    decide(manager, outbreak, "warn", condition="brown_spot")
    send()
    held = [
        (message.body[14:23], status(message)) for message in Message.objects.filter(kind="sms", sent_at=None)
    ]
    assert held == [("Pump at 8", "not sent: daily cap reached")]
    assert len(twilio.texts_to(PHONE)) == 4


def test_a_failed_warning_to_a_neighbour_and_its_failed_correction_can_be_sent_again(
    coop, plot, manager, twilio
):
    farmer_of(make_plot(coop, "B1", longitude=105.702), NEAR)
    outbreak = break_out(plot)
    for decision in ("warn", "dismiss"):
        twilio.answer(refuse(30004))
        decide(manager, outbreak, decision)
        send()
        sending = Sending.objects.first()
        assert "Nobody told" in words(logged_in(manager).get(sending.get_absolute_url()))
        for _ in range(2):
            page = go_ahead(logged_in(manager), mend(manager, sending, "again"))
            end_countdown()
            send()
        assert "1 of 1 told" in words(page)
    assert ["was wrong" in text for text in twilio.texts_to(NEAR)] == [False, True]


def test_a_failed_warning_is_not_sent_again_once_it_is_replaced_or_withdrawn(plot, manager, twilio):
    farmer_of(plot)
    outbreak = break_out(plot)
    twilio.answer(refuse(30004))
    decide(manager, outbreak, "warn")
    send()
    failed = Message.objects.get(address=PHONE)
    decide(manager, outbreak, "warn")
    assert "a later warning has taken its place: 1" in words(mend(manager, failed, "again"))
    decide(manager, outbreak, "dismiss")
    assert "nothing to send again" in mend(manager, failed, "again").text


def again(manager, message):
    page = go_ahead(logged_in(manager), mend(manager, message, "again"))
    end_countdown()
    send()
    return page


@pytest.mark.parametrize("order", ["pk", "-pk"])
def test_of_two_failed_copies_of_a_warning_only_one_goes_again(plot, manager, twilio, order):
    farmer_of(plot)
    outbreak = break_out(plot)
    for _ in range(2):
        twilio.answer(refuse(30004))
        decide(manager, outbreak, "warn")
        send()
    for failed in Message.objects.filter(address=PHONE).order_by(order):
        again(manager, failed)
    assert len(twilio.texts_to(PHONE)) == 1


def test_a_warning_to_a_neighbour_does_not_replace_a_failed_one_about_their_own_plot(
    coop, plot, manager, twilio
):
    farmer_of(plot)
    twilio.answer(refuse(30004))
    decide(manager, break_out(plot), "warn")
    send()
    failed = Message.objects.get(address=PHONE)
    decide(manager, break_out(make_plot(coop, "B1", longitude=105.701)), "warn")
    send()
    again(manager, failed)
    assert ["found on plot A1" in text for text in twilio.texts_to(PHONE)] == [False, True]


@pytest.mark.parametrize(("code", "corrections"), [("A1", 0), ("Z9", 1)])
def test_a_failed_correction_gives_way_only_to_a_warning_about_the_same_plot(
    coop, plot, manager, twilio, code, corrections
):
    plots = {"A1": plot, "Z9": make_plot(coop, "Z9", longitude=105.9)}
    farmer_of(plot).plots.add(plots["Z9"])
    outbreak = break_out(plot)
    decide(manager, outbreak, "warn")
    send()
    twilio.answer(refuse(30004))
    decide(manager, outbreak, "dismiss")
    send()
    decide(manager, deciding.open_outbreak(plots[code], "leaf_blast", user=manager.user), "warn")
    send()
    again(manager, Message.objects.get(purpose="correction"))
    assert sum("was wrong" in text for text in twilio.texts_to(PHONE)) == corrections


def test_a_failed_text_about_damage_does_not_follow_the_warning_that_named_it(coop, plot, manager, twilio):
    tell_at_once(coop)
    farmer_of(plot)
    outbreak = break_out(plot)
    Message.objects.exclude(address=PHONE).delete()
    twilio.answer(refuse(30004))
    send()
    failed = Message.objects.get(address=PHONE, state="failed")
    decide(manager, outbreak, "warn")
    send()
    again(manager, failed)
    assert ["leaf blast found" in text for text in twilio.texts_to(PHONE)] == [True]


def test_sending_again_is_shown_first_and_waits_and_a_cancel_leaves_it_to_be_tried_later(
    coop, plot, manager, twilio, clock
):
    set_policy(coop, segment_price=500)
    farmer_of(plot)
    leaves, client = farmer_of(plot, NEAR), logged_in(manager)
    twilio.answer(refuse(30004), refuse(30004))
    broadcast(manager, plot, "Pump at 7")
    send()
    withdraw(leaves, How.BY_PHONE)

    preview = mend(manager, Sending.objects.get(), "again")
    for said in ("Pump at 7", "Send to 1 farmer", "Cost 500", "Left the list: 1"):
        assert said in words(preview)
    countdown = go_ahead(client, preview)
    assert "It goes in" in words(countdown)
    send_after(clock, seconds=20)
    assert "Nothing was sent again" in client.post(countdown.request["PATH_INFO"], follow=True).text
    send_after(clock, minutes=1)
    assert (twilio.texts, {message.state for message in Message.objects.filter(kind="sms")}) == (
        [],
        {"failed"},
    )

    go_ahead(client, mend(manager, Sending.objects.get(), "again"))
    send_after(clock, seconds=31)
    assert [text.to for text in twilio.texts] == [PHONE]


def test_a_warning_that_is_undone_while_it_waits_to_go_again_stays_unsent(plot, manager, twilio, clock):
    farmer_of(plot)
    outbreak = break_out(plot)
    twilio.answer(refuse(30004))
    decide(manager, outbreak, "warn")
    send()
    go_ahead(logged_in(manager), mend(manager, Sending.objects.get(), "again"))
    undo(manager, outbreak, countdown=True)
    send_after(clock, minutes=1)
    assert twilio.texts_to(PHONE) == []


def test_any_waiting_message_can_be_cancelled(plot, manager, twilio):
    farmer_of(plot)
    farmer_of(plot, NEAR)
    broadcast(manager, plot, "Pump at 7")
    assert "cancelled: by a manager" in mend(manager, Message.objects.get(address=NEAR), "cancel").text
    assert "cancelled: 1" in mend(manager, Sending.objects.get(), "cancel").text
    send()
    assert twilio.texts == []
