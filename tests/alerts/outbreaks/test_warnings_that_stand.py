"""A warning that was lost is made good, and one that is still true is not taken back."""

from datetime import timedelta

import pytest
from django.utils import timezone

from alerts.farmers.consent import give, withdraw
from alerts.models.farmers import How
from alerts.models.messages import Message, Purpose
from alerts.models.outbreaks import Decision
from alerts.outbreaks import deciding
from alerts.overview.epidemics import decisions_waiting
from alerts.sending.drafts import dispatch
from alerts.sending.mending import worth_repeating
from tests.support.outbox import send, send_after
from tests.support.outbreaks import (
    PHONE,
    assess,
    break_out,
    decide,
    farmer_of,
    finding,
    page_of,
    tell_at_once,
    texts,
    undo,
)
from tests.support.twilio import refuse
from tests.support.world import logged_in, make_plot


@pytest.fixture
def near(coop, plot):
    return make_plot(coop, "B1", longitude=105.702)


@pytest.fixture
def beside(coop, plot):
    return make_plot(coop, "B2", longitude=105.701)


def test_a_neighbours_own_warning_is_not_called_wrong(plot, near, manager, twilio):
    farmer_of(near)
    next_door = break_out(plot)
    decide(manager, next_door, "warn")
    decide(manager, break_out(near), "warn")
    send()
    decide(manager, next_door, "dismiss")
    assert [text for text in texts() if "was wrong" in text] == []


@pytest.mark.parametrize("decision", ["dismiss", "resolve", "undo"])
def test_a_neighbour_whose_waiting_warning_is_recalled_hears_of_the_other_outbreak(
    plot, near, beside, manager, twilio, decision
):
    farmer_of(near)
    first = break_out(plot)
    decide(manager, first, "warn")
    decide(manager, break_out(beside), "warn")
    if decision == "undo":
        undo(manager, first)
    else:
        decide(manager, first, decision)
    send()
    (text,) = twilio.texts_to(PHONE)
    assert "found NEAR plot B1" in text


@pytest.mark.parametrize("decision", ["dismiss", "resolve"])
def test_a_waiting_warning_does_not_go_once_every_outbreak_nearby_is_closed(
    plot, near, beside, manager, twilio, decision
):
    farmer_of(near)
    first, second = break_out(plot), break_out(beside)
    for outbreak in (first, second):
        decide(manager, outbreak, "warn")
    decide(manager, first, "resolve")
    decide(manager, second, decision)
    send()
    assert twilio.texts_to(PHONE) == []


@pytest.mark.parametrize("decision", ["dismiss", "resolve"])
def test_undoing_what_cancelled_a_warning_asks_to_warn_again(plot, manager, twilio, decision):
    farmer_of(plot)
    outbreak = break_out(plot)
    decide(manager, outbreak, "warn")
    decide(manager, outbreak, decision)
    undo(manager, outbreak)
    assert [epidemic.waiting for epidemic in decisions_waiting()] == [[outbreak]]
    decide(manager, outbreak, "warn")
    send()
    assert (len(twilio.texts_to(PHONE)), decisions_waiting()) == (1, [])


def test_a_failed_correction_cannot_be_sent_again_once_the_warning_stands(coop, plot, manager, twilio):
    farmer_of(plot)
    outbreak = break_out(plot)
    decide(manager, outbreak, "warn")
    send()
    twilio.answer(refuse(30004))
    decide(manager, outbreak, "dismiss")
    send()
    undo(manager, outbreak)
    failed = Message.objects.filter(purpose=Purpose.CORRECTION, state="failed")
    assert (failed.count(), worth_repeating(failed), decisions_waiting()) == (1, [], [])


def test_after_a_false_alarm_of_their_own_a_farmer_hears_of_the_real_one_nearby(plot, near, manager, twilio):
    farmer_of(near)
    own = break_out(near)
    decide(manager, own, "warn")
    send()
    decide(manager, break_out(plot), "warn")
    decide(manager, own, "dismiss")
    _, correction, nearby = texts()
    assert "was wrong" in correction
    assert "found NEAR plot B1" in nearby


def test_a_manager_can_send_again_a_warning_that_failed(plot, manager, twilio):
    twilio.answer(refuse(30004))
    farmer_of(plot)
    outbreak = break_out(plot)
    decide(manager, outbreak, "warn")
    send()
    assert "1 on the plot, 0 nearby" in logged_in(manager).get(outbreak.get_absolute_url()).text
    for _ in range(2):
        decide(manager, outbreak, "warn")
        send()
    assert len(twilio.texts_to(PHONE)) == 1


def test_an_expired_warning_is_queued_again_by_a_manager_but_not_by_every_photo(coop, plot, manager, clock):
    tell_at_once(coop)
    farmer_of(plot)
    outbreak = break_out(plot)
    send_after(clock, hours=25)
    finding(plot, "third")
    assess()
    assert len(texts()) == 1
    decide(manager, outbreak, "warn")
    assert len(texts()) == 2


def test_a_farmer_who_left_before_the_warning_went_gets_it_on_coming_back(plot, manager, twilio, clock):
    farmer, outbreak = farmer_of(plot), break_out(plot)
    decide(manager, outbreak, "warn")
    withdraw(farmer, How.KEYWORD)
    send()
    clock.shift(timedelta(days=2))
    give(farmer, How.KEYWORD)
    decide(manager, outbreak, "warn")
    send()
    assert len(twilio.texts_to(PHONE)) == 1


def test_an_undo_that_stops_a_warning_halfway_and_is_abandoned_asks_to_warn_again(
    coop, plot, manager, twilio
):
    farmer_of(plot), farmer_of(plot, "+84911111111")
    outbreak = break_out(plot)
    decide(manager, outbreak, "warn")
    Message.objects.filter(address=PHONE).update(due_at=timezone.now() + timedelta(minutes=1))
    send()
    preview = logged_in(manager).post(page_of("undo", coop, Decision.objects.get().pk))
    assert ("was wrong" in preview.text, texts()) == (True, [])
    assert [epidemic.waiting for epidemic in decisions_waiting()] == [[outbreak]]


def test_a_name_taken_back_while_its_correction_waits_warns_a_farmer_of_two_plots_once(
    coop, plot, manager, twilio
):
    beside = make_plot(coop, "B1", longitude=105.701)
    farmer_of(plot).plots.add(beside)
    first, second = break_out(plot), break_out(beside)
    decide(manager, second, "warn", condition="brown_spot")
    send()
    dispatch(deciding.warn([first, second], manager.user, name=("leaf_blast", "")), manager.user)
    decide(manager, first, "warn", condition="brown_spot")
    assert sum("brown spot found on plot A1" in text for text in texts()) == 1
