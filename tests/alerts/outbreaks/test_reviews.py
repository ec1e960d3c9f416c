"""A review changes the evidence and nothing else, so it sends nothing and can always be undone."""

import pytest

from alerts.models.messages import Message
from alerts.models.notices import Notice
from alerts.models.outbreaks import Event, Outbreak
from detection.review.corrections import save_review, withdraw_review
from tests.support.outbox import send
from tests.support.outbreaks import (
    assess,
    break_out,
    decide,
    farmer_of,
    finding,
    set_policy,
    tell_at_once,
    texts,
)
from tests.support.world import logged_in

ANSWERS = [("suspected", ["leaf_blast"]), ("suspected", ["brown_spot"]), ("clear", []), ("other", [])]


def everything():
    tables = (Outbreak.objects, Event.objects, Notice.objects)
    evidence = sorted(Outbreak.evidence.through.objects.values_list("outbreak", "photo"))
    return [evidence, *(list(rows.order_by("pk").values()) for rows in tables)]


@pytest.mark.parametrize("decision", [None, "look", "warn"])
def test_undoing_any_review_restores_the_outbreak_exactly(plot, manager, decision):
    farmer_of(plot)
    clear = finding(plot, "green", condition=None)
    outbreak = break_out(plot)
    if decision:
        decide(manager, outbreak, decision)
    assess()
    before, sent = everything(), Message.objects.count()
    for photo in (outbreak.photo, clear):
        for answer in ANSWERS:
            save_review(photo, manager, *answer)
            assess()
            withdraw_review(photo, manager)
            assess()
            assert everything() == before, answer
    assert Message.objects.count() == sent


def test_ruling_out_a_scene_closes_an_outbreak_that_nobody_was_told_of(plot, node, manager):
    first = finding(plot, "first", 2, node=node)
    break_out(plot, node=node)
    save_review(first, manager, "clear")
    assess()
    assert Outbreak.objects.get().status == "dismissed"


@pytest.mark.parametrize("review_first", [True, False])
def test_one_confirmed_photo_opens_an_outbreak_to_decide_and_sends_nothing(coop, plot, manager, review_first):
    set_policy(coop, review_first=review_first)
    farmer_of(plot)
    photo = finding(plot, "a")
    save_review(photo, manager, "suspected", ["brown_spot"])
    assess()
    assert Outbreak.objects.values_list("condition", "confirmed_at").get() == ("brown_spot", None)
    assert not Message.objects.exists()

    withdraw_review(photo, manager)
    assess()
    assert everything() == [[], [], [], []]


def test_ruling_out_what_farmers_were_told_sends_no_correction_until_a_person_says_so(
    coop, plot, manager, twilio
):
    tell_at_once(coop)
    farmer_of(plot)
    outbreak = break_out(plot)
    send()
    for photo in outbreak.evidence.all():
        save_review(photo, manager, "clear")
    assess()
    assert len(texts()) == 1
    assert "no longer show enough" in logged_in(manager).get(outbreak.get_absolute_url()).text
    decide(manager, outbreak, "dismiss")
    assert "our crop damage warning for plot A1 was wrong" in texts()[1]
