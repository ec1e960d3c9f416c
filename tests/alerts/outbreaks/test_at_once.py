"""The choice to tell farmers at once."""

from datetime import timedelta

import pytest
from django.utils import timezone

from alerts.outbreaks import at_once, deciding
from detection.review.corrections import correct
from tests.alerts.outbreaks.test_settings_and_broadcasts import SETTINGS
from tests.support.history import words
from tests.support.outbox import send
from tests.support.outbreaks import (
    PHONE,
    assess,
    break_out,
    decide,
    farmer_of,
    finding,
    go_ahead,
    page_of,
    tell_at_once,
    texts,
    undo,
)
from tests.support.world import logged_in, make_plot

NEAR = "+84911111111"


@pytest.mark.parametrize(
    ("second_opinion", "said"),
    [(True, "leaf blast suspected on plot A1"), (False, "photos show damage on plot A1")],
)
def test_only_the_plots_farmers_are_told_and_only_a_second_opinion_names_it(
    coop, plot, twilio, second_opinion, said
):
    tell_at_once(coop)
    farmer_of(plot)
    farmer_of(make_plot(coop, "B1", longitude=105.701), NEAR)
    break_out(plot, second_opinion=second_opinion)
    finding(plot, "third", second_opinion=True)
    assess()
    send()
    assert [said in text for text in twilio.texts_to(PHONE)] == [True]
    assert texts(NEAR) == []


def test_a_second_opinion_that_gave_two_names_names_nothing(coop, plot):
    tell_at_once(coop)
    farmer_of(plot)
    finding(plot, "a", condition="brown_spot", second_opinion=True)
    break_out(plot, second_opinion=True)
    assert "photos show damage" in texts()[0]


def test_damage_then_its_name_then_a_false_alarm_make_one_correction(coop, plot, manager, twilio):
    tell_at_once(coop)
    farmer_of(plot)
    outbreak = break_out(plot)
    for decision in ("warn", "dismiss"):
        send()
        decide(manager, outbreak, decision)
    assert ["leaf blast" in text for text in texts()] == [False, True, True]


def test_farmers_are_corrected_when_the_photos_turn_out_to_be_of_another_plot(coop, plot, manager, twilio):
    tell_at_once(coop)
    farmer_of(plot)
    outbreak, elsewhere = break_out(plot), make_plot(coop, "C1", longitude=105.8)
    send()
    for photo in outbreak.evidence.all():
        correct(photo, manager, plot=elsewhere, taken_at=timezone.now() - timedelta(days=30))
    assess()
    assert "was wrong" in texts()[1]


def test_the_choice_shows_the_record_offers_what_waits_and_can_be_taken_back(coop, plot, manager):
    farmer_of(plot)
    for number, decision in enumerate(("warn", "dismiss", "dismiss", "dismiss")):
        decide(manager, break_out(make_plot(coop, f"C{number}", longitude=105.8)), decision)
    break_out(plot)
    client, url = logged_in(manager), page_of("settings", coop)
    assert "1 were confirmed and 3 were false alarms (75%)" in words(client.get(url))

    assert "1 outbreak is still waiting" in words(
        client.post(url, SETTINGS | {"review_first": "False"}, follow=True)
    )
    assert texts() == []
    go_ahead(client, client.post(page_of("release", coop)))
    assert ["photos show damage" in text for text in texts()] == [True]
    assert "still waiting" not in words(client.get(url))

    client.post(url, SETTINGS)
    assert texts() == []


def test_releasing_an_epidemic_that_is_only_partly_named_makes_one_text(coop, plot, manager):
    beside = make_plot(coop, "B1", longitude=105.701)
    farmer_of(plot).plots.add(beside)
    break_out(plot, second_opinion=True), break_out(beside)
    tell_at_once(coop)
    client = logged_in(manager)
    go_ahead(client, client.post(page_of("release", coop)))
    assert ["photos show damage on plot A1, B1" in text for text in texts()] == [True]


def test_a_persons_warning_takes_the_place_of_a_text_about_damage_that_still_waits(
    coop, plot, manager, twilio
):
    tell_at_once(coop)
    farmer_of(plot)
    decide(manager, break_out(plot), "warn")
    send()
    assert ["leaf blast found" in text for text in twilio.texts_to(PHONE)] == [True]


def test_a_text_about_damage_stays_true_when_its_outbreak_gives_way_to_another(coop, plot, manager, twilio):
    tell_at_once(coop)
    farmer_of(plot)
    from_photos = break_out(plot)
    send()
    reported = deciding.open_outbreak(plot, "brown_spot", user=manager.user)
    decide(manager, from_photos, "confirm", condition="brown_spot")
    assert (from_photos.merged_into, len(texts()), at_once.record().dismissed) == (reported, 1, 0)

    decide(manager, reported, "dismiss")
    assert ["was wrong" in text for text in texts()] == [False, True]
    for _ in range(2):
        undo(manager, reported)
    from_photos.refresh_from_db()
    assert (from_photos.merged_into, from_photos.closed_at, len(texts())) == (None, None, 1)


def test_a_correction_about_one_plot_does_not_stand_for_damage_on_another(coop, plot, manager, twilio):
    tell_at_once(coop)
    beside = make_plot(coop, "B1", longitude=105.701)
    farmer_of(plot).plots.add(beside)
    both = break_out(plot), break_out(beside)
    send()
    decide(manager, both[1], "warn")
    send()
    decide(manager, both[0], "dismiss", together="1", outbreaks=[each.pk for each in both])
    corrections = [text.split("our ")[1].split(" was")[0] for text in texts()[2:]]
    assert sorted(corrections) == ["crop damage warning for plot A1", "leaf blast warning for plot B1"]


def test_a_false_alarm_for_an_epidemic_spares_what_was_found_in_the_field(coop, plot, manager):
    found, suspected = break_out(plot), break_out(make_plot(coop, "B1", longitude=105.701))
    deciding.confirm([found], manager.user)
    page = decide(manager, suspected, "dismiss", together="1", outbreaks=[found.pk, suspected.pk])
    found.refresh_from_db()
    assert (found.closed_at, suspected.status) == (None, "dismissed")
    assert "stay open: A1" in page.text


def test_the_preview_of_a_false_alarms_corrections_says_which_plots_are_spared(coop, plot, manager, twilio):
    tell_at_once(coop)
    beside = make_plot(coop, "B1", longitude=105.701)
    farmer_of(beside)
    found, suspected = break_out(plot), break_out(beside)
    send()
    deciding.confirm([found], manager.user)
    answers = {"decision": "dismiss", "together": "1", "outbreaks": [found.pk, suspected.pk]}
    preview = logged_in(manager).post(page_of("decide", coop, suspected.pk), answers)
    assert all(said in words(preview) for said in ("was wrong", "stay open: A1"))
