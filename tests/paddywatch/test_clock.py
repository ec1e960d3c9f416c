"""The server's clock jumps, while the machine's uptime does not."""

import time
from datetime import timedelta

import pytest
from django.utils import timezone

from alerts.models.farmers import Consent
from alerts.models.notices import Notice
from detection.analysis import queue
from detection.models import DailyTotal, Photo
from farm.background import clock as server_clock
from farm.background.wakeups import PERIODS
from farm.models.people import User
from farm.models.site import Clock, Site
from paddywatch import scheduler
from paddywatch.celery import app
from paddywatch.operations import timekeeping
from paddywatch.operations.switch import set_sending
from tests.support.outbox import make_farmer, send, status, text_to_twilio, warn
from tests.support.photos import add_photo, pending_photo, picture, put_photo
from tests.support.world import logged_in, run_jobs, without_scope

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
