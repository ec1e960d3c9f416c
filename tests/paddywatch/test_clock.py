"""The server's clock jumps, while the machine's uptime does not."""

import time
from datetime import timedelta

import pytest
from django.utils import timezone

from alerts.channels.modem import lending
from alerts.fallback import gate
from alerts.models.farmers import Consent, IncomingText
from alerts.models.messages import Attempt
from alerts.models.notices import Notice
from alerts.models.sendings import Sending
from alerts.outbox import routing
from detection.analysis import queue
from detection.models import DailyTotal, Photo
from farm.background import clock as server_clock
from farm.background.wakeups import PERIODS
from farm.changes import mark_changed
from farm.imports import running
from farm.models.imports import Import
from farm.models.people import User
from farm.models.site import Clock, Site
from paddywatch import scheduler
from paddywatch.celery import app
from paddywatch.operations import timekeeping
from paddywatch.operations.switch import set_sending
from tests.support.imports import Preview
from tests.support.node_api import pass_on
from tests.support.outbox import (
    OTHER_PHONE,
    make_farmer,
    make_modem,
    modem_sends,
    send,
    send_after,
    status,
    text_to_modem,
    text_to_twilio,
    warn,
)
from tests.support.outbreaks import assess, break_out, decide, set_policy, tell_at_once, texts
from tests.support.photos import add_photo, pending_photo, picture, put_photo
from tests.support.world import logged_in, make_node, run_jobs, without_scope

FAR = timedelta(days=400)
HEALTH = "/c/dong-tam/health/"


def watch():
    without_scope(timekeeping.watch)


@pytest.fixture
def jump(db, clock):
    if not server_clock.read().boot:
        pytest.skip("This system does not tell its uptime.")
    watch()

    def jump(step, noticed=True):
        clock.shift(step)
        if noticed:
            watch()

    return jump


def kept_files():
    run_jobs("chores.drop_old_pixels")
    return Photo.objects.with_pixels().count()


@pytest.mark.parametrize("noticed", [True, False])
def test_a_fast_clock_deletes_and_expires_nothing_and_all_goes_on_when_it_is_right(
    jump, plot, twilio, noticed
):
    add_photo(plot)
    message = warn(make_farmer(plot))

    jump(FAR, noticed)
    send()
    assert (kept_files(), status(message)) == (1, "not sent: the server's clock may be wrong")
    watch()
    meanwhile = add_photo(plot)

    jump(-FAR)
    send()
    meanwhile.refresh_from_db()
    assert (len(twilio.texts), server_clock.in_doubt()) == (1, False)
    assert abs(meanwhile.taken_at - timezone.now()) < timedelta(minutes=1)
    assert list(DailyTotal.objects.values_list("day", "photos")) == [(plot.cooperative.today(), 2)]


def test_the_operator_is_told_and_only_their_word_lets_the_new_time_count(jump, plot, admin):
    add_photo(plot)
    jump(FAR)
    visitor = logged_in(admin)
    assert Notice.objects.get().subject == "The server's clock may be wrong"
    assert "clock may be wrong, so dates" in visitor.get("/c/dong-tam/people/").text
    assert visitor.post(f"{HEALTH}clock/").status_code == 403
    assert kept_files() == 1

    User.objects.update(is_superuser=True)
    assert "The clock is right" in visitor.get(HEALTH).text
    visitor.post(f"{HEALTH}clock/")
    assert kept_files() == 0


@pytest.mark.parametrize("step", [FAR, timedelta(hours=1)])
def test_a_clock_set_back_strands_nothing_and_loses_no_stop(jump, plot, node, client, twilio, step):
    stays, leaves = make_farmer(plot), make_farmer(plot, phone="+84987654321", how="")
    text_to_twilio("START", leaves.phone)
    warn(stays)
    pending_photo(plot)
    true_time = timezone.now()

    jump(-step)
    text_to_twilio("STOP", leaves.phone)
    assert put_photo(client, node, picture(), true_time).status_code == 201
    send()

    leaves.refresh_from_db()
    assert (leaves.consent, leaves.consent_history.first().given) == (Consent.WITHDRAWN, False)
    assert [text.to for text in twilio.texts] == [stays.phone]
    assert [photo.impossible_time for photo in queue.take()] == ["", ""]


def test_a_message_made_by_a_slow_clock_outlives_its_correction(jump, plot, twilio):
    Site.objects.create(id=1, sending_paused=True)
    jump(-FAR)
    warn(make_farmer(plot))
    jump(FAR)
    set_sending(paused=False)
    send()
    assert len(twilio.texts) == 1


@pytest.mark.parametrize(("off", "doubted"), [(2, False), (4, True), (-1, True)])
def test_after_a_restart_only_a_long_gap_or_an_earlier_time_is_doubted(jump, off, doubted):
    Clock.objects.update(boot="another")
    jump(timedelta(days=off))
    assert server_clock.in_doubt() == doubted
    jump(timedelta(days=1 - off))
    assert server_clock.in_doubt() == (not doubted)


def test_the_scheduler_keeps_its_periods_when_the_clock_is_set_back(clock, monkeypatch):
    app.loader.import_default_modules()
    woken, seconds = [], time.monotonic()
    monkeypatch.setattr(app, "send_task", lambda name, **options: woken.append(name))
    beat = scheduler.Scheduler(app)
    beat.tick()
    assert woken == list(PERIODS)

    clock.shift(-FAR)
    monkeypatch.setattr(time, "monotonic", lambda: seconds + 3600)
    assert beat.tick() <= 5
    assert woken.count("messages.send") == 2


def test_a_clock_set_back_overturns_no_outbreak(jump, plot):
    tell_at_once(plot.cooperative)
    make_farmer(plot)
    outbreak = break_out(plot)
    evidence, told = outbreak.evidence.count(), texts()

    jump(-FAR)
    mark_changed(plot.cooperative, [plot.pk])
    assess()

    outbreak.refresh_from_db()
    assert (outbreak.closed_at, outbreak.evidence.count(), texts()) == (None, evidence, told)


def test_a_clock_set_back_does_not_stretch_the_time_to_cancel(jump, plot, manager, twilio, clock):
    farmer = make_farmer(plot)
    decide(manager, break_out(plot), "warn", countdown=True)
    jump(-timedelta(hours=1))
    assert logged_in(manager).get(Sending.objects.get().get_absolute_url()).context["seconds_left"] == 0
    send_after(clock, minutes=1)
    assert len(twilio.texts_to(farmer.phone)) == 1


def test_a_clock_set_back_does_not_count_old_texts_against_today(jump, plot, monkeypatch):
    for module in (lending, routing):
        monkeypatch.setattr(module, "MOST_TEXTS_A_DAY", 1)
    set_policy(plot.cooperative, daily_cap=1)
    farmer, modem = make_farmer(plot), make_modem(plot)
    warn(farmer)
    assert len(modem_sends(modem)) == 1
    jump(-FAR)
    warn(farmer, key="another")
    assert len(modem_sends(modem)) == 1


def test_a_clock_set_back_still_asks_what_became_of_a_text(jump, plot, twilio):
    warn(make_farmer(plot))
    send()
    jump(-FAR)
    assert Attempt.objects.get().ask_at < timezone.now() + timedelta(minutes=5)


def test_what_waits_from_a_slow_clock_is_not_deleted_as_old(jump, plot, manager):
    farmer, stranger = make_farmer(plot), make_node(plot, "Taken", trusted=False)
    jump(-FAR)
    pass_on(stranger, "JOIN A1", OTHER_PHONE)
    text_to_modem(make_modem(plot), "Rats everywhere", farmer.phone)
    saved = Preview(manager, "farmers", "name,phone,plot\nMai,0911111111,A1\n").save().source
    unsaved = Preview(manager, "farmers", "name,phone,plot\nTam,0922222222,A1\n").source

    jump(FAR)
    run_jobs("chores.forget_node_reports", "chores.forget_strangers", "chores.forget_imports")

    assert (gate.held().count(), IncomingText.objects.count(), running.may_undo(saved)) == (1, 1, True)
    assert Import.objects.filter(pk=unsaved.pk).exists()
