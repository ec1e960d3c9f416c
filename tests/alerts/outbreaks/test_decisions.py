from datetime import timedelta
from decimal import Decimal

import pytest
from django.urls import reverse
from django.utils import timezone

from alerts.farmers.consent import withdraw
from alerts.models.farmers import How
from alerts.models.messages import Message
from alerts.models.outbreaks import Decision, Outbreak
from detection.review.corrections import save_review
from farm.land import seasons
from farm.models.land import Plot
from surveys.models import Task
from tests.support.history import words
from tests.support.outbox import send, send_after
from tests.support.outbreaks import (
    PHONE,
    assess,
    break_out,
    decide,
    farmer_of,
    finding,
    go_ahead,
    page_of,
    set_policy,
    texts,
    timeline,
    undo,
)
from tests.support.world import logged_in, make_member, make_plot

NEAR, FAR = "+84911111111", "+84922222222"


def test_a_warning_is_shown_first_then_waits_and_then_goes(coop, plot, manager, twilio, clock):
    set_policy(coop, segment_price=Decimal(800), currency="VND")
    farmer_of(plot)
    withdraw(farmer_of(plot, FAR, name="Hoa"), How.KEYWORD)
    farmer_of(make_plot(coop, "B1", longitude=105.702), NEAR)
    outbreak, client = break_out(plot), logged_in(manager)

    preview = client.post(page_of("decide", coop, outbreak.pk), {"decision": "warn"})
    for shown in (
        "found on plot A1",
        "found NEAR plot B1",
        "Send to 2 farmers",
        "1,600 VND",
        "Left the list: 1 Hoa",
    ):
        assert shown in words(preview)
    assert (texts(), timeline(outbreak)) == ([], ["opened"])

    assert "It goes in 30 seconds" in words(go_ahead(client, preview))
    Message.objects.update(due_at=timezone.now())  # as a change of consent or settings does
    send_after(clock, seconds=20)
    assert twilio.texts == []
    send_after(clock, seconds=11)
    assert [twilio.texts_to(phone)[0] in words(preview) for phone in (PHONE, NEAR)] == [True, True]
    assert "2 of 3 told" in words(client.get(page_of("list", coop)))
    assert "Hoa · A1" in words(client.get(reverse("outbox:log", args=[coop.slug]), {"state": "left_out"}))


def test_a_farmer_who_joins_after_the_preview_makes_it_show_again(coop, plot, manager):
    farmer_of(plot)
    client = logged_in(manager)
    preview = client.post(page_of("decide", coop, break_out(plot).pk), {"decision": "warn"})
    farmer_of(plot, NEAR)
    assert "Send to 2 farmers" in words(go_ahead(client, preview))
    assert texts() == []


@pytest.mark.parametrize("decision", ["warn", "confirm", "look", "dismiss", "resolve"])
def test_undoing_a_decision_restores_the_outbreak_and_sends_nothing(plot, manager, twilio, decision):
    farmer_of(plot)
    outbreak = break_out(plot)
    before = Outbreak.objects.values().get()
    decide(manager, outbreak, decision, countdown=True, condition="tungro")
    assess()
    assert Outbreak.objects.values().get() != before
    undo(manager, outbreak)
    assess()
    send()
    assert Outbreak.objects.values().get() == before
    assert twilio.texts == []
    assert not Task.objects.filter(state="open").exists()


@pytest.mark.parametrize("take_back", [undo, lambda manager, outbreak: decide(manager, outbreak, "dismiss")])
def test_taking_back_a_warning_that_went_sends_one_correction(plot, manager, twilio, take_back):
    farmer_of(plot)
    outbreak = break_out(plot)
    decide(manager, outbreak, "warn")
    send()
    take_back(manager, outbreak)
    decide(manager, outbreak, "dismiss", "Mud on the leaves")
    response = decide(manager, outbreak, "dismiss")
    send()
    _, correction = twilio.texts_to(PHONE)
    assert "leaf blast warning for plot A1 was wrong" in correction
    assert "closed meanwhile" in response.text


@pytest.mark.parametrize("take_back", [undo, lambda *who, **how: decide(*who, "dismiss", **how)])
def test_cancelling_a_correction_lets_the_warning_stand(coop, plot, manager, twilio, take_back):
    farmer_of(plot)
    outbreak, client = break_out(plot), logged_in(manager)
    decide(manager, outbreak, "warn")
    send()
    cancel = take_back(manager, outbreak, countdown=True).context["undoable"]
    client.post(page_of("undo", coop, cancel.pk))
    decide(manager, outbreak, "warn")
    send()
    assert len(twilio.texts) == 1
    decide(manager, outbreak, "dismiss")
    assert "was wrong" in texts()[1]


def test_warning_again_while_the_correction_waits_sends_neither(plot, manager, twilio):
    farmer_of(plot)
    outbreak = break_out(plot)
    decide(manager, outbreak, "warn")
    send()
    undo(manager, outbreak, countdown=True)
    decide(manager, outbreak, "warn")
    send()
    assert len(twilio.texts) == 1


def test_an_earlier_decision_cannot_be_undone_over_a_later_one(coop, plot, manager):
    outbreak = break_out(plot)
    decide(manager, outbreak, "look")
    decide(manager, outbreak, "dismiss")
    page = logged_in(manager).post(page_of("undo", coop, Decision.objects.earliest("pk").pk), follow=True)
    assert "Undo that first" in page.text
    assert Outbreak.objects.get().status == "dismissed"


def test_renaming_a_warned_outbreak_corrects_the_old_name_and_warns_of_the_new(plot, manager, twilio):
    farmer_of(plot)
    outbreak = break_out(plot)
    decide(manager, outbreak, "warn")
    send()
    decide(manager, outbreak, "warn", another="brown_spot")
    send()
    _, *later = twilio.texts_to(PHONE)
    assert {"leaf blast warning" in text or "brown spot found" in text for text in set(later)} == {True}
    assert len(later) == 2


def test_a_dismissal_holds_for_a_camera_whatever_the_wind_until_there_is_clearly_more(
    plot, node, manager, clock
):
    decide(manager, break_out(plot, node=node, strength=0.4), "dismiss")
    for day in range(6):
        clock.shift(timedelta(days=1))
        finding(plot, f"windswept {day}", node=node, strength=0.6)
        assess()
    assert Outbreak.objects.count() == 1

    for scene in ("new", "newer"):
        clock.shift(timedelta(days=1))
        finding(plot, scene, node=node, strength=0.9)
        assess()
    assert Outbreak.objects.get(closed_at=None).episode == 2


def test_a_camera_that_was_dismissed_and_still_sees_it_weeks_later_asks_for_a_visit(
    plot, node, manager, clock
):
    decide(manager, break_out(plot, node=node), "dismiss")
    clock.shift(timedelta(days=20))
    for days_ago in range(3):
        finding(plot, f"windswept {days_ago}", days_ago, node=node)
    assess()
    assert (Outbreak.objects.count(), Task.objects.get().reason) == (1, "damage")


def test_dismissing_an_outbreak_with_a_confirmed_photo_sticks_too(plot, manager):
    outbreak = break_out(plot)
    save_review(outbreak.photo, manager, "suspected", ["leaf_blast"])
    assess()
    decide(manager, outbreak, "dismiss")
    finding(plot, "unrelated", condition="brown_spot")
    assess()
    assert Outbreak.objects.count() == 1


def test_neighbours_of_a_confirmed_outbreak_are_warned_once_in_other_words(coop, plot, manager, twilio):
    near, beside = make_plot(coop, "B1", longitude=105.702), make_plot(coop, "B2", longitude=105.701)
    farmer_of(plot).plots.add(near)
    farmer_of(near, NEAR)
    farmer_of(make_plot(coop, "C1", longitude=105.72), FAR)
    outbreak = break_out(plot)
    assert texts(NEAR) == []
    assert "1 on the plot, 1 nearby" in logged_in(manager).get(outbreak.get_absolute_url()).text

    decide(manager, outbreak, "warn")
    decide(manager, outbreak, "warn")
    second = break_out(beside)
    decide(manager, second, "warn")
    (text,) = texts(NEAR)
    assert "leaf blast found NEAR plot B1" in text
    assert "A1" not in text
    assert len(texts()) == 1
    assert texts(FAR) == []

    send()
    decide(manager, outbreak, "dismiss")
    assert len(texts(NEAR)) == 1  # it is still true of the second
    decide(manager, second, "dismiss")
    assert "warning for plot B1 was wrong" in texts(NEAR)[1]
    assert len(texts(NEAR)) == 2


def test_neighbours_are_not_warned_after_their_harvest_or_when_it_is_turned_off(coop, plot, manager, clock):
    farmer_of(make_plot(coop, "B1", longitude=105.702), NEAR)
    farmer_of(make_plot(coop, "B2", longitude=105.701), FAR)
    seasons.harvest(manager, Plot.objects.filter(code="B1"), coop.today())
    decide(manager, break_out(plot), "warn")
    set_policy(coop, nearby_metres=0)
    clock.shift(timedelta(days=2))
    decide(manager, break_out(plot, condition="brown_spot"), "warn")
    assert (len(texts(NEAR)), len(texts(FAR))) == (0, 1)


def test_resolving_sends_no_correction_and_moves_it_to_the_closed_list(coop, plot, manager, twilio):
    farmer_of(plot)
    outbreak = break_out(plot)
    decide(manager, outbreak, "warn")
    send()
    client = logged_in(manager)
    assert "Leaf blast on plot A1" in client.get(page_of("list", coop)).text
    decide(manager, outbreak, "resolve")
    assert len(texts()) == 1
    assert "No outbreak is open" in client.get(page_of("list", coop)).text
    assert "Leaf blast on plot A1" in client.get(page_of("list", coop), {"show": "closed"}).text


def test_only_managers_decide_and_an_unknown_decision_is_refused(coop, plot, manager):
    outbreak = break_out(plot)
    scout = make_member(coop, "scout")
    assert "False alarm" not in logged_in(scout).get(outbreak.get_absolute_url()).text
    assert decide(scout, outbreak, "dismiss").status_code == 403
    assert "Select a valid choice" in decide(manager, outbreak, "delete").text
    assert outbreak.status == "open"
