from datetime import timedelta

from alerts.models.outbreaks import Outbreak
from detection.review.corrections import save_review, withdraw_review
from farm.land import seasons
from farm.models.land import Plot
from tests.support.outbox import send
from tests.support.outbreaks import (
    PHONE,
    assess,
    break_out,
    decide,
    farmer_of,
    finding,
    page_of,
    set_policy,
    texts,
    timeline,
)
from tests.support.world import logged_in, make_member, make_plot

NEAR, FAR = "+84911111111", "+84922222222"


def test_dismissing_an_announced_outbreak_sends_one_correction(plot, manager, twilio):
    farmer_of(plot)
    outbreak = break_out(plot)
    send()
    decide(manager, outbreak, "dismiss", "Mud on the leaves")
    response = decide(manager, outbreak, "dismiss")
    send()
    warning, correction = twilio.texts_to(PHONE)
    assert "suspected" in warning
    assert "leaf blast warning for plot A1 was wrong" in correction
    assert timeline(outbreak) == ["opened", "announced", "dismissed", "corrected"]
    assert "Mud on the leaves" in response.text
    assert "closed meanwhile" in response.text


def test_dismissing_before_the_warning_has_gone_sends_nothing_at_all(plot, manager):
    farmer_of(plot)
    decide(manager, break_out(plot), "dismiss")
    assert texts() == []


def test_a_dismissal_sticks_until_something_new_is_seen(plot, node, manager, clock):
    decide(manager, break_out(plot, node=node), "dismiss")
    for day in range(12):
        clock.shift(timedelta(days=1))
        finding(plot, ("first", "second")[day % 2], node=node, strength=1.0)
        assess()
    assert Outbreak.objects.count() == 1

    for scene in ("new", "newer"):
        clock.shift(timedelta(days=1))
        finding(plot, scene, node=node)
        assess()
    assert Outbreak.objects.get(closed_at=None).episode == 2


def test_dismissing_an_outbreak_with_a_confirmed_photo_sticks_too(plot, manager):
    outbreak = break_out(plot)
    save_review(outbreak.photo, manager, "suspected", ["leaf_blast"])
    assess()
    decide(manager, outbreak, "dismiss")
    finding(plot, "unrelated", condition="brown_spot")
    assess()
    assert Outbreak.objects.count() == 1


def test_rejecting_a_photo_withdraws_a_warning_that_has_not_gone(plot, manager):
    farmer_of(plot)
    outbreak = break_out(plot)
    save_review(outbreak.photo, manager, "clear")
    assess()
    assert timeline(outbreak)[-1] == "overturned"
    assert texts() == []


def test_once_farmers_are_told_every_scene_must_be_rejected_before_a_correction(
    plot, node, manager, clock, twilio
):
    farmer_of(plot)
    first, second = finding(plot, "first", 1, node=node), finding(plot, "second", node=node)
    finding(plot, "second", node=node)
    assess()
    send()
    save_review(first, manager, "clear")
    assess()
    assert timeline(Outbreak.objects.get(closed_at=None))[-1] == "weakened"

    save_review(second, manager, "clear")
    assess()
    assert "was wrong" in texts()[1]

    clock.shift(timedelta(days=2))
    finding(plot, "first", 1, node=node)
    finding(plot, "second", node=node)
    assess()
    assert Outbreak.objects.get().status == "dismissed"


def test_a_withdrawn_review_no_longer_confirms(plot, manager):
    outbreak = break_out(plot)
    save_review(outbreak.photo, manager, "suspected", ["leaf_blast"])
    assess()
    withdraw_review(outbreak.photo, manager)
    assess()
    outbreak.refresh_from_db()
    assert timeline(outbreak)[-2:] == ["confirmed", "unconfirmed"]
    assert outbreak.confirmed_at is None


def test_neighbours_of_a_confirmed_outbreak_are_warned_once_in_other_words(coop, plot, manager, twilio):
    near, beside = make_plot(coop, "B1", longitude=105.702), make_plot(coop, "B2", longitude=105.701)
    farmer_of(plot).plots.add(near)
    farmer_of(near, NEAR)
    farmer_of(make_plot(coop, "C1", longitude=105.72), FAR)
    outbreak = break_out(plot)
    assert texts(NEAR) == []
    assert "0 on the plot, 1 nearby" in logged_in(manager).get(outbreak.get_absolute_url()).text

    decide(manager, outbreak, "confirm")
    decide(manager, outbreak, "confirm")
    second = break_out(beside)
    decide(manager, second, "confirm")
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


def test_neighbours_are_not_warned_after_their_harvest_or_when_it_is_turned_off(coop, plot, manager):
    farmer_of(make_plot(coop, "B1", longitude=105.702), NEAR)
    farmer_of(make_plot(coop, "B2", longitude=105.701), FAR)
    seasons.harvest(manager, Plot.objects.filter(code="B1"), coop.today())
    decide(manager, break_out(plot), "confirm")
    set_policy(coop, nearby_metres=0)
    decide(manager, break_out(plot, condition="brown_spot"), "confirm")
    assert (len(texts(NEAR)), len(texts(FAR))) == (0, 1)


def test_a_manager_can_warn_without_confirming_where_review_comes_first(coop, plot, manager):
    set_policy(coop, review_first=True)
    farmer_of(plot)
    outbreak = break_out(plot)
    decide(manager, outbreak, "acknowledge")
    assert texts() == []
    decide(manager, outbreak, "warn")
    assert "suspected" in texts()[0]
    assert outbreak.confirmed_at is None


def test_resolving_sends_no_correction_and_moves_it_to_the_closed_list(coop, plot, manager, twilio):
    farmer_of(plot)
    outbreak = break_out(plot)
    send()
    client = logged_in(manager)
    assert "A1: Leaf blast" in client.get(page_of("list", coop)).text
    decide(manager, outbreak, "resolve")
    assert len(texts()) == 1
    assert "No outbreak is open" in client.get(page_of("list", coop)).text
    assert "A1: Leaf blast" in client.get(page_of("list", coop), {"show": "closed"}).text


def test_only_managers_decide_and_an_unknown_decision_is_refused(coop, plot, manager):
    outbreak = break_out(plot)
    scout = make_member(coop, "scout")
    assert "Dismiss" not in logged_in(scout).get(outbreak.get_absolute_url()).text
    assert decide(scout, outbreak, "dismiss").status_code == 403
    assert decide(manager, outbreak, "delete").status_code == 400
    assert outbreak.status == "open"
