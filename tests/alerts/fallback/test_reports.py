"""What the server tells the node on duty, and what it makes of the node's report."""

from dataclasses import replace
from datetime import timedelta
from uuid import uuid4

import pytest
from django.utils import timezone

from alerts.farmers.erasure import erase
from alerts.models.messages import Message
from alerts.models.outbreaks import Outbreak
from detection.review.corrections import save_review
from detection.sightings import evidence
from farm.models.site import Site
from paddyrules.protocol.watch import Watch
from tests.support.node_api import beat, report
from tests.support.outbox import make_farmer, send, send_after, status, warn
from tests.support.outbreaks import (
    PHONE,
    assess,
    break_out,
    decide,
    farmer_of,
    finding,
    tell_at_once,
    texts,
    timeline,
)
from tests.support.sightings import seen
from tests.support.world import make_plot, run_jobs

OTHER_PHONE = "+84911111111"


@pytest.fixture(autouse=True)
def _at_once(clock, coop):
    tell_at_once(coop)


@pytest.fixture
def farmer(plot, node, clock):
    """A farmer whose number the node took offline two days ago."""
    farmer = farmer_of(plot)
    beat(node)
    clock.shift(timedelta(days=2, hours=1))
    return farmer


def watch_of(node):
    return Watch.from_json(beat(node)["duty"]["watch"])


def sighted(node, *scenes):
    """What the node sees on the next days, one scene a day."""
    start = timezone.now()
    return [
        replace(seen(0, scene, 0.9, str(node.pk)), taken_at=start + timedelta(days=day))
        for day, scene in enumerate(scenes, 1)
    ]


def test_the_node_is_given_each_consenting_phone_once(plot, node, twilio, manager):
    warn(make_farmer(plot, language="en"))
    make_farmer(plot, "Minh")
    make_farmer(plot, "Hoa", OTHER_PHONE, how="")
    make_farmer(make_plot(plot.cooperative, "B1"), "Nam", "+84922222222")
    manager.user.phone, manager.user.language = "+84933333333", ""
    manager.user.save()
    send()
    duty = beat(node)["duty"]
    people = [(p["phone"], p["language"], p["texts_today"]) for p in duty["farmers"] + duty["managers"]]
    assert people == [(PHONE, "en", 1), ("+84933333333", "vi", 0)]

    Site.objects.update_or_create(id=1, defaults={"sending_paused": True})
    duty = beat(node)["duty"]
    assert duty["farmers"] == duty["managers"] == []


def test_after_a_nodes_report_the_server_texts_only_those_it_missed(farmer, plot, node, twilio):
    farmer_of(plot, OTHER_PHONE)
    for same in [uuid4()] * 2:  # the reply to the first was lost
        report(node, plot, id=same)
    finding(plot, "x", 1, node=node)
    finding(plot, "y", node=node)
    assess()
    send()
    assert [text.to for text in twilio.texts] == [OTHER_PHONE]
    assert Outbreak.objects.get().evidence.count() == 2
    assert Message.objects.get(address=PHONE).history.count() == 1


@pytest.mark.parametrize("queued_first", [True, False])
@pytest.mark.parametrize(("outcome", "count"), [("sent", 0), ("unknown", 0), ("failed", 1)])
def test_the_server_sends_the_warning_only_if_the_node_certainly_did_not(
    farmer, plot, node, twilio, clock, queued_first, outcome, count
):
    if queued_first:
        break_out(plot)
    report(node, plot, outcome=outcome, sent_at=timezone.now() - timedelta(days=1))
    assess()
    send_after(clock, minutes=11)
    assert (len(twilio.texts), Outbreak.objects.count()) == (count, 1)


def test_farmers_whom_a_node_warned_of_something_dismissed_meanwhile_get_a_correction(
    farmer, plot, node, manager
):
    decide(manager, break_out(plot), "dismiss")
    report(node, plot)
    assess()
    assert Outbreak.objects.get().status == "dismissed"
    assert "was wrong" in texts()[-1]


def test_a_text_that_failed_is_not_sent_if_the_outbreak_was_dismissed_meanwhile(
    farmer, plot, node, manager, twilio
):
    decide(manager, break_out(plot), "dismiss")
    report(node, plot, outcome="failed")
    run_jobs()
    assert twilio.texts == []


def test_a_report_does_not_bring_back_an_erased_number(farmer, plot, node):
    erase(farmer, None)
    report(node, plot)
    message = Message.objects.get()
    assert (message.address, status(message), node.reports.get().phone) == ("", "sent", "")


def test_a_late_report_is_not_escalated_at_once(farmer, plot, node, admin):
    report(node, plot, sent_at=timezone.now() - timedelta(days=2))
    run_jobs("messages.assess", "chores.outbreak_round")
    assert timeline(Outbreak.objects.get()) == ["adopted"]


def test_a_node_learns_what_is_open_and_what_was_dismissed(plot, node, manager):
    outbreak, later = break_out(plot, node=node), timezone.now() + timedelta(days=2, hours=1)
    assert not watch_of(node).due(sighted(node, "x", "y"), later)
    decide(manager, outbreak, "dismiss")
    assert not watch_of(node).due(sighted(node, "first", "second"), later)
    assert not watch_of(node).due(sighted(node, "x", "y"), later)
    worse = [replace(sighting, lesions=9) for sighting in sighted(node, "x", "y")]
    assert {due.episode for due in watch_of(node).due(worse, later)} == {2}


def test_a_node_builds_on_the_servers_evidence_unless_a_reviewer_rejected_it(plot, node, manager):
    photo = finding(plot, "a", node=node)
    (uploaded,) = evidence(plot, photo.taken_at, photo.taken_at).sightings
    own, later = [uploaded, *sighted(node, "b")], timezone.now() + timedelta(days=1, hours=1)
    assert watch_of(node).due(own[1:], later)
    save_review(photo, manager, "clear")
    assert not watch_of(node).due(own, later)
