import json
import uuid
from dataclasses import replace
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from alerts.fallback.briefing import export_watch
from alerts.fallback.reports import adopt, record_offline_text
from alerts.models.outbreaks import Outbreak
from detection.review.corrections import save_review
from detection.sightings import sightings
from paddyrules.protocol.watch import Watch
from tests.support.outbox import send
from tests.support.outbreaks import PHONE, assess, break_out, decide, farmer_of, finding, texts, timeline
from tests.support.sightings import seen
from tests.support.world import run_jobs

OTHER_PHONE = "+84911111111"


def watch_of(plot):
    return Watch.from_json(json.loads(json.dumps(export_watch(plot))))


def sighted(node, *scenes):
    """What the node sees on the next days, one scene a day."""
    start = timezone.now()
    return [
        replace(seen(0, scene, 0.9, str(node.pk)), taken_at=start + timedelta(days=day))
        for day, scene in enumerate(scenes, 1)
    ]


def go_offline_and_announce(plot, node, clock):
    watch, own = watch_of(plot), sighted(node, "x", "y")
    clock.shift(timedelta(days=2, hours=1))
    (due,) = watch.due(own, timezone.now())
    return due, watch.text(due, "en")


def report(plot, node, due, body, outcome="sent", days_ago=0):
    now = timezone.now() - timedelta(days=days_ago)
    with transaction.atomic():
        outbreak = adopt(plot, due.condition, due.episode, now, due.to_farmers)
        text = {"key": due.key, "phone": PHONE, "body": body, "sent_at": now, "outcome": outcome}
        record_offline_text(node, text_id=uuid.UUID(int=1), outbreak=outbreak, **text)
    assess()
    return outbreak


def test_after_a_nodes_report_the_server_texts_only_those_it_missed(plot, node, clock, twilio):
    farmer_of(plot)
    due, body = go_offline_and_announce(plot, node, clock)
    farmer_of(plot, OTHER_PHONE)
    report(plot, node, due, body)
    outbreak = report(plot, node, due, body)  # the reply to the first was lost
    finding(plot, "x", 1, node=node)
    finding(plot, "y", node=node)
    assess()
    send()
    assert [(text.to, text.body) for text in twilio.texts] == [(OTHER_PHONE, body)]
    assert Outbreak.objects.get() == outbreak
    assert outbreak.evidence.count() == 2


def test_a_report_replaces_the_text_that_the_server_had_queued_meanwhile(plot, node, clock, twilio):
    farmer_of(plot)
    due, body = go_offline_and_announce(plot, node, clock)
    assert break_out(plot) == report(plot, node, due, body)
    send()
    assert twilio.texts == []


def test_farmers_whom_a_node_warned_of_something_dismissed_meanwhile_get_a_correction(
    plot, node, manager, clock
):
    farmer_of(plot)
    due, body = go_offline_and_announce(plot, node, clock)
    decide(manager, break_out(plot), "dismiss")
    assert report(plot, node, due, body).status == "dismissed"
    assert "was wrong" in texts()[-1]


def test_a_text_that_a_node_failed_to_send_days_ago_goes_from_the_server(plot, node, clock, twilio):
    farmer_of(plot)
    due, body = go_offline_and_announce(plot, node, clock)
    report(plot, node, due, body, "failed", days_ago=2)
    send()
    assert twilio.texts_to(PHONE) == [body]


def test_but_not_if_the_outbreak_was_dismissed_meanwhile(plot, node, manager, clock, twilio):
    due, body = go_offline_and_announce(plot, node, clock)
    decide(manager, break_out(plot), "dismiss")
    farmer_of(plot)
    report(plot, node, due, body, "failed")
    send()
    assert twilio.texts == []


def test_a_late_report_is_not_escalated_at_once(plot, admin):
    outbreak = adopt(plot, "leaf_blast", 1, timezone.now() - timedelta(days=3), True)
    run_jobs("messages.assess", "chores.outbreak_round")
    assert timeline(outbreak) == ["adopted", "nobody"]


def test_a_node_learns_what_is_open_and_what_was_dismissed(plot, node, manager):
    outbreak, later = break_out(plot, node=node), timezone.now() + timedelta(days=2, hours=1)
    assert not watch_of(plot).due(sighted(node, "x", "y"), later)
    decide(manager, outbreak, "dismiss")
    assert not watch_of(plot).due(sighted(node, "first", "second"), later)
    assert [due.episode for due in watch_of(plot).due(sighted(node, "x", "y"), later)] == [2]


def test_a_node_builds_on_the_servers_evidence_unless_a_reviewer_rejected_it(plot, node, manager):
    photo = finding(plot, "a", node=node)
    ((_, uploaded),) = sightings(plot, photo.taken_at, photo.taken_at)
    own, later = [uploaded, *sighted(node, "b")], timezone.now() + timedelta(days=1, hours=1)
    assert watch_of(plot).due(own[1:], later)
    save_review(photo, manager, "clear")
    assert not watch_of(plot).due(own, later)
