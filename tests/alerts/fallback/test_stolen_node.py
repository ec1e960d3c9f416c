"""A node can act only as its manager allowed, and cannot put words in the server's texts."""

from datetime import timedelta
from functools import partial
from hashlib import sha256
from uuid import uuid4

import pytest
from django.utils import timezone

from alerts.fallback import gate, signals_back
from alerts.fallback.signals import signal_back
from alerts.farmers.consent import farmers_of, left_at
from alerts.farmers.erasure import erase
from alerts.models.farmers import Farmer, IncomingText
from alerts.models.messages import Message
from alerts.models.notices import Notice
from alerts.models.outbreaks import Outbreak
from detection.models import DailyTotal, Photo
from devices.models.nodes import Node
from devices.models.reports import Report
from devices.registration import roll_token
from farm.access import working_for
from tests.support import world
from tests.support.node_api import ITS_WORDS, beat, call, pass_on, report
from tests.support.nodes import pictures
from tests.support.outbox import OTHER_PHONE, PHONE, warn
from tests.support.outbreaks import assess, farmer_of, finding, go_ahead, set_policy, tell_at_once, texts
from tests.support.photos import put_photo, result

FLEET = "/c/dong-tam/nodes/"


@pytest.fixture
def farmer(plot):
    tell_at_once(plot.cooperative)
    return farmer_of(plot)


@pytest.fixture
def stranger(plot):
    """A node that no manager has allowed to text."""
    return world.make_node(plot, "Taken", trusted=False)


def phones(plot):
    return [farmer.phone for farmer in farmers_of([plot])]


def decide(manager, action):
    chosen = list(gate.held().values_list("pk", flat=True))
    return world.logged_in(manager).post(FLEET + "held/", {"report": chosen, "action": action}, follow=True)


@pytest.mark.parametrize("outcome", ["sent", "failed", "unknown"])
def test_a_node_that_is_not_allowed_opens_nothing_and_sends_nothing(
    farmer, plot, stranger, manager, twilio, outcome
):
    beat(stranger)
    report(stranger, plot, outcome=outcome)
    world.run_jobs()
    assert (Outbreak.objects.count(), Message.objects.filter(kind="sms").count(), twilio.texts) == (0, 0, [])
    assert ITS_WORDS not in Notice.objects.get().body
    assert ITS_WORDS in world.logged_in(manager).get(Notice.objects.get().url).text


def test_its_keywords_wait_for_a_manager_who_accepts_or_discards_them(farmer, plot, stranger, manager):
    pass_on(stranger, "JOIN A1", OTHER_PHONE)
    decide(manager, "discard")
    for same in [uuid4()] * 2:
        pass_on(stranger, "STOP", uuid=same)
    assert (phones(plot), gate.held().count(), Notice.objects.count()) == ([PHONE], 1, 2)
    decide(manager, "accept")
    assert (phones(plot), gate.held().count()) == ([], 0)
    pass_on(stranger, "START")
    assert (phones(plot), call(stranger, "post", "/texts/lease").status_code) == ([], 204)


def test_a_held_stop_outlasts_a_flood_and_any_wait(farmer, plot, stranger, manager, clock, monkeypatch):
    monkeypatch.setattr(gate, "MOST_HELD", 2)
    for body, sender in [("hello", PHONE)] * 3 + [("STOP", OTHER_PHONE), ("STOP", PHONE), ("STOP", PHONE)]:
        pass_on(stranger, body, sender)
    assert gate.held().count() == 3
    clock.shift(timedelta(days=31))
    gate.forget_old()
    world.run_jobs("chores.remind_of_held_stops", "chores.remind_of_held_stops")
    assert Notice.objects.count() == 2
    assert list(gate.held().values_list("body", "phone")) == [("STOP", PHONE)]
    erase(farmer, None)
    assert not Report.objects.exclude(phone="", body="").exists()


def test_once_its_permission_is_withdrawn_it_cannot_mark_a_lent_warning_as_sent(farmer, node):
    beat(node)
    message = warn(farmer)
    lease = call(node, "post", "/texts/lease").json()
    Node.objects.update(trusted=False)
    assert call(node, "put", f"/texts/{lease['id']}", {"outcome": "sent"}).status_code == 204
    message.refresh_from_db()
    assert (message.state, gate.held().count()) == ("sending", 1)


@pytest.mark.parametrize("outcome", ["sent", "failed", "unknown"])
def test_an_allowed_nodes_words_reach_no_message(farmer, plot, node, twilio, outcome):
    beat(node)
    report(node, plot, outcome=outcome)
    world.run_jobs()
    assert "A1" in Message.objects.get(address=PHONE).body
    assert not Message.objects.filter(body__contains="BrandX").exists()


def test_an_allowed_node_is_believed_only_about_what_it_was_given(
    farmer, coop, other_coop, plot, node, manager, clock
):
    with working_for(other_coop):
        foreign = world.make_plot(other_coop)
    elsewhere = world.make_plot(coop, "B2")
    farmer_of(elsewhere, OTHER_PHONE)
    beat(node)
    report(node, plot, OTHER_PHONE)
    report(node, plot, to_farmers=False)
    report(node, plot, episode=500)
    report(node, plot, condition="nonsense")
    report(node, elsewhere)
    report(node, foreign)
    clock.shift(timedelta(days=4))
    report(node, plot)
    assert (gate.held().count(), Outbreak.objects.count()) == (7, 0)
    assert "Discard them" in decide(manager, "accept").text
    assert (gate.held().count(), {outbreak.plot for outbreak in Outbreak.objects.all()}) == (4, {plot})


def test_where_a_person_decides_a_node_gets_no_farmers_number_and_cannot_claim_to_have_told_one(
    farmer, coop, plot, node
):
    set_policy(coop, review_first=True)
    assert beat(node)["duty"]["farmers"] == []
    report(node, plot)
    assert (gate.held().count(), Outbreak.objects.count()) == (1, 0)


def test_past_its_days_allowance_an_allowed_nodes_reports_are_held(farmer, plot, node, clock, monkeypatch):
    monkeypatch.setitem(gate.MOST_A_DAY, "incoming", 2)
    for body in ("hello", "hello", "STOP", "START"):
        pass_on(node, body)
    assert (phones(plot), gate.held().get().doubt) == ([], "too_many")
    clock.shift(timedelta(hours=25))
    for body, sender in [("START", PHONE), ("STOP", OTHER_PHONE), ("STOP", OTHER_PHONE), ("STOP", PHONE)]:
        pass_on(node, body, sender)
    assert phones(plot) == [PHONE]


def claim(node, data, days_ago=0):
    """A result without its picture."""
    uuid, taken_at = uuid4(), timezone.now() - timedelta(days=days_ago)
    said = {"sha256": sha256(data).hexdigest(), "model_sha256": "a" * 64, "taken_at": taken_at}
    response = call(node, "put", f"/results/{uuid}", said | {"result": result("leaf_blast", 0.99).as_json()})
    return response.status_code, partial(put_photo, world.Visitor(), node, data, taken_at, uuid)


@pytest.mark.parametrize(
    ("allowed", "seen", "told"), [(True, None, 1), (False, "leaf_blast", 1), (False, None, 0)]
)
def test_on_the_word_of_a_node_that_is_not_allowed_farmers_hear_nothing_until_the_pictures_bear_it_out(
    farmer, plot, manager, allowed, seen, told
):
    node = world.make_node(plot, trusted=allowed)
    uploads = [claim(node, jpeg, days_ago)[1] for days_ago, jpeg in enumerate(pictures(seen, 3))]
    assess()
    assert (len(texts()), Notice.objects.count()) == (allowed, 1)
    if not allowed:
        for upload in uploads:
            upload()
        world.run_jobs("photos.analyse", "messages.assess")
    assert len(texts()) == told


def test_the_node_on_duty_is_not_given_anothers_bare_word(farmer, plot, node, stranger):
    claim(stranger, b"made up")
    assert beat(node)["duty"]["watch"]["sightings"] == []


def test_results_count_towards_the_upload_limit(stranger, settings):
    settings.UPLOADS_A_MINUTE = 0
    assert (claim(stranger, b"made up")[0], Photo.objects.count()) == (429, 0)


def test_warnings_left_to_a_node_are_neither_lent_back_nor_sent_again_on_a_new_pis_check_in(
    farmer, plot, node, clock
):
    Node.objects.update(sim_number="+84912345600")
    beat(node)
    clock.shift(timedelta(hours=3))
    pass_on(world.make_node(plot, "N2"), signal_back(node, plot.pk, "leaf_blast", 1), "+84912345600")
    signals_back.hear()
    assert call(node, "post", "/texts/lease").status_code == 204
    node.token = roll_token(node)
    beat(node)
    Node.objects.update(trusted=True)
    beat(node)
    assert Message.objects.get(address=PHONE).state == "sending"


def undo(manager, node, since, *keeping):
    client, url = world.logged_in(manager), f"{FLEET}{node.pk}/undo/"
    form = {"since": timezone.localtime(since).strftime("%Y-%m-%dT%H:%M")}
    ticked = [row.pk for row, _ in client.get(url, form).context["rows"] if row.phone not in keeping]
    return client.post(url, form | {"report": ticked}, follow=True)


def test_a_manager_undoes_what_a_revoked_node_did(farmer, coop, plot, node, manager, clock):
    real = farmer_of(plot, "+84911111111")
    earlier = finding(plot, "before", node=node, condition=None)
    clock.shift(timedelta(hours=1))
    taken = timezone.now()
    beat(node)
    lent = warn(real, key="advice")
    call(node, "put", f"/texts/{call(node, 'post', '/texts/lease').json()['id']}", {"outcome": "sent"})
    report(node, plot)
    finding(plot, "after", node=node, condition=None)
    for body, sender in [("STOP", PHONE), ("START", PHONE), ("STOP", PHONE), ("DK A1", OTHER_PHONE)]:
        pass_on(node, body, sender)
    pass_on(node, "Rats everywhere", PHONE)
    pass_on(node, "STOP", real.phone)
    assert phones(plot) == [OTHER_PHONE]

    assert "/undo/" in world.logged_in(manager).post(f"{FLEET}{node.pk}/revoke-token/").url
    undo(manager, node, taken, real.phone)
    assert (phones(plot), left_at(coop, PHONE), farmer.consent_history.count()) == ([PHONE], None, 1)
    assert (Farmer.objects.filter(phone=OTHER_PHONE).exists(), left_at(coop, OTHER_PHONE)) == (False, None)
    assert [text.sender for text in IncomingText.objects.all()] == [real.phone]
    assert Message.objects.get(pk=lent.pk).state == "failed"
    assert Outbreak.objects.get().status == "dismissed"
    assert not Message.objects.filter(purpose="correction").exists()
    assert (list(Photo.objects.filter(plot=plot)), DailyTotal.objects.get().photos) == ([earlier], 1)


def test_undoing_a_false_join_leaves_what_a_manager_added_since(farmer, coop, plot, node, manager):
    taken, (_, added) = timezone.now(), (world.make_plot(coop, code) for code in ("B2", "C3"))
    pass_on(node, "JOIN B2")
    farmer.plots.add(added)
    undo(manager, node, taken)
    assert set(farmer.plots.all()) == {plot, added}


def test_the_correction_that_an_undo_sends_is_shown_first(farmer, plot, node, manager, twilio):
    taken = timezone.now()
    beat(node)
    report(node, plot, outcome="failed")
    world.run_jobs()
    preview = undo(manager, node, taken)
    assert (preview.context["people"], len(texts()), Outbreak.objects.get().closed_at) == (1, 1, None)
    go_ahead(preview.client, preview)
    assert "was wrong" in texts()[-1]


def test_a_false_stop_said_twice_is_undone(farmer, plot, node, manager):
    taken = timezone.now()
    for _ in range(2):
        pass_on(node, "STOP", at=taken)
    undo(manager, node, taken)
    assert phones(plot) == [PHONE]


@pytest.mark.parametrize("minutes_late", [0, 60])
def test_undoing_a_false_stop_spares_a_real_one_that_came_after_it(
    farmer, plot, node, manager, clock, minutes_late
):
    taken = timezone.now()
    pass_on(node, "STOP")
    clock.shift(timedelta(minutes=5))
    pass_on(world.make_node(plot, "N2"), "STOP", at=timezone.now() - timedelta(minutes=minutes_late))
    assert "Left as they are" in undo(manager, node, taken).text
    assert phones(plot) == []
