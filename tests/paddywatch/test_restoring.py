"""What a restored site does with the work that was waiting in its backup."""

from datetime import timedelta

import pytest
from django.core.files.storage import default_storage
from django.db import DEFAULT_DB_ALIAS
from django.utils import timezone

from alerts.fallback import signals_back
from alerts.fallback.signals import signal_back
from alerts.farmers.consent import withdraw
from alerts.models.farmers import How
from api.readers.tokens import issue
from devices.models.nodes import Node
from paddywatch.backups import aftermath
from paddywatch.operations.switch import set_sending
from tests.support.imports import Preview
from tests.support.node_api import beat, pass_on
from tests.support.outbox import KEY, OTHER_PHONE, PHONE, make_farmer, send, send_after, status, warn
from tests.support.outbreaks import break_out, decide, go_ahead, tell_at_once
from tests.support.photos import pending_photo
from tests.support.world import logged_in, make_node, run_jobs, without_scope

pytestmark = pytest.mark.usefixtures("clock")
PAGE = "/c/dong-tam/restored/"


def restore_and_resume():
    without_scope(aftermath.hold_back, DEFAULT_DB_ALIAS, timezone.now())
    without_scope(set_sending, paused=False)


def test_what_was_waiting_goes_only_if_a_manager_picks_it_and_consent_still_stands(
    plot, manager, twilio, clock
):
    stays, leaves = make_farmer(plot), make_farmer(plot, phone=OTHER_PHONE)
    message = warn(stays)
    warn(leaves)
    warn(stays, key="dismissed since")
    restore_and_resume()
    send_after(clock, hours=1)
    assert (twilio.requests, status(message)) == (
        [],
        "outcome unknown: it was waiting when the backup was made",
    )

    visitor = logged_in(manager)
    assert {g["key"]: g["count"] for g in visitor.get(PAGE).context["groups"]} == {
        KEY: 2,
        "dismissed since": 1,
    }
    assert visitor.post("/c/dong-tam/messages/unknown/").status_code == 302
    withdraw(leaves, How.BY_PHONE)
    for _ in range(2):
        go_ahead(visitor, visitor.post(PAGE, {"key": KEY}))
        send_after(clock, minutes=1)
    assert [text.to for text in twilio.texts] == [PHONE]


def test_managers_are_shown_what_the_backup_cannot_know_until_they_have_checked(plot, node, manager):
    issue(manager, "District office")
    visitor = logged_in(manager)
    assert "has not been restored" in visitor.get(PAGE).text
    restore_and_resume()

    assert PAGE in visitor.get("/c/dong-tam/plots/").text
    page = visitor.get(PAGE).text
    assert all(words in page for words in ("said STOP", "old keys", "District office", f">{node.name}<"))
    visitor.post(PAGE, {"checked": ""})
    assert PAGE not in visitor.get("/c/dong-tam/plots/").text


def test_warnings_that_the_backups_last_photos_lead_to_are_dropped_too(plot, twilio):
    farmer = make_farmer(plot)
    pending_photo(plot)
    restore_and_resume()
    made_again = warn(farmer)
    run_jobs("chores.catch_up_after_restore", "messages.send")
    assert status(made_again) == "not sent: sending is paused"

    run_jobs("photos.analyse", "messages.assess", "chores.catch_up_after_restore", "messages.send")
    assert twilio.requests == []
    warn(farmer, key="new")
    send()
    assert len(twilio.texts) == 1


def test_what_a_manager_decides_meanwhile_is_not_dropped(plot, manager, twilio, clock):
    make_farmer(plot)
    outbreak = break_out(plot)
    pending_photo(plot)
    restore_and_resume()
    decide(manager, outbreak, "warn")
    run_jobs("photos.analyse", "messages.assess", "chores.catch_up_after_restore")
    send_after(clock, minutes=1)
    assert len(twilio.texts_to(PHONE)) == 1


def test_warnings_that_were_left_to_a_node_are_not_sent_when_it_checks_in(plot, node, twilio, clock):
    tell_at_once(plot.cooperative)
    make_farmer(plot)
    Node.objects.update(sim_number="+84912345600")
    beat(node)
    clock.shift(timedelta(hours=3))
    pass_on(make_node(plot, "N2"), signal_back(node, plot.pk, "leaf_blast", 1), "+84912345600")
    signals_back.hear()
    restore_and_resume()
    run_jobs("chores.catch_up_after_restore")

    beat(node)  # with nothing to report, since the original took its report
    send()

    assert (twilio.texts_to(PHONE), aftermath.dropped().count()) == ([], 1)


def test_an_import_whose_file_is_not_in_the_backup_says_so(plot, manager):
    preview = Preview(manager, "farmers", "name,phone,plot\nMai,0911111111,A1\n")
    default_storage.delete(preview.source.file.name)  # saved and dropped while the backup was being made
    assert "Upload it again" in preview.save().text
