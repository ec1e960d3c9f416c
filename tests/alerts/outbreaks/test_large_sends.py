"""A send to many farmers is left to a worker, and those of its messages that wait are looked at together."""

from datetime import time, timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from alerts.models.farmers import Consent, Farmer
from alerts.models.messages import Message
from alerts.models.notices import Notice
from alerts.models.outbreaks import Decision
from alerts.models.sendings import Sending
from alerts.outbreaks import deciding
from alerts.sending import errands
from alerts.sending.drafts import dispatch
from farm.models.people import Member
from tests.support.history import words
from tests.support.outbox import send_after, status
from tests.support.outbreaks import break_out, decide, go_ahead, page_of, set_policy
from tests.support.world import logged_in, run_jobs

MANY = 12


@pytest.fixture(autouse=True)
def _few_are_many(monkeypatch):
    monkeypatch.setattr(errands, "MOST_AT_ONCE", MANY - 1)


def add_farmers(plot, count, first=0):
    plot.farmers.add(
        *Farmer.objects.bulk_create(
            Farmer(cooperative=plot.cooperative, phone=f"+84913{n:06}", language="en", consent=Consent.GIVEN)
            for n in range(first, first + count)
        )
    )


def when_ready(client, waiting):
    page = waiting.request["PATH_INFO"]
    assert "Nothing is sent yet" in words(waiting)
    assert "HX-Refresh" not in client.get(page, headers={"HX-Request": "true"})
    for _ in range(2):
        run_jobs("messages.prepare")
    assert client.get(page, headers={"HX-Request": "true"})["HX-Refresh"] == "true"
    client.get(page)  # as when two polls both ask for a reload
    return client.get(page, follow=True)


@pytest.fixture
def outbreak(plot):
    add_farmers(plot, MANY)
    return break_out(plot)


def previewed(client, outbreak):
    url = page_of("decide", outbreak.cooperative, outbreak.pk)
    return when_ready(client, client.post(url, {"decision": "warn"}, follow=True))


def test_a_worker_draws_the_preview_and_then_sends_once(outbreak, manager):
    client = logged_in(manager)
    preview = previewed(client, outbreak)
    assert all(said in words(preview) for said in ("leaf blast found", f"Send to {MANY} farmers"))
    waiting = go_ahead(client, preview)
    assert not Decision.objects.exists()
    countdown = when_ready(client, waiting)
    assert "It goes in" in words(countdown)
    assert Sending.objects.get(user=manager.user).messages.count() == MANY

    cancel = client.post(page_of("undo", manager.cooperative, Decision.objects.get().pk), follow=True)
    assert {message.state for message in Sending.objects.get().messages.all()} == {"cancelled"}
    assert words(when_ready(client, cancel)).count("It is undone") == 1


def test_corrections_that_are_cancelled_in_time_wait_for_the_worker(outbreak, manager, twilio, clock):
    dispatch(deciding.warn([outbreak], None))
    send_after(clock, seconds=1)
    dispatch(deciding.dismiss([outbreak], manager.user), manager.user)
    send_after(clock, seconds=28)
    logged_in(manager).post(page_of("undo", manager.cooperative, Decision.objects.latest("pk").pk))
    clock.shift(timedelta(seconds=5))
    run_jobs("messages.send")
    run_jobs("messages.prepare")
    assert set(Message.objects.filter(purpose="correction").values_list("state", flat=True)) == {"cancelled"}


def test_a_farmer_who_joins_after_the_preview_makes_the_worker_ask_again(plot, outbreak, manager):
    client = logged_in(manager)
    waiting = go_ahead(client, previewed(client, outbreak))
    add_farmers(plot, 1, first=MANY)
    assert "have changed. Nothing is sent yet" in words(when_ready(client, waiting))
    assert not Sending.objects.exists()
    assert Notice.objects.filter(key__startswith="errand").count() == 1


@pytest.mark.parametrize("stop", ["cancel", "loses the right", "an hour passes"])
def test_nothing_is_sent_if_it_is_stopped_before_a_worker_comes_to_it(outbreak, manager, clock, stop):
    client = logged_in(manager)
    waiting = go_ahead(client, previewed(client, outbreak))
    if stop == "cancel":
        assert "Nothing was sent" in client.post(waiting.request["PATH_INFO"], follow=True).text
    elif stop == "loses the right":
        Member.objects.filter(pk=manager.pk).update(role="viewer")
    else:
        clock.shift(errands.KEPT_FOR * 1.1)
    run_jobs("messages.prepare")
    assert not Decision.objects.exists()
    if stop != "loses the right":
        assert Notice.objects.filter(key__startswith="errand").exists() == (stop != "cancel")


def test_looking_again_at_held_messages_takes_no_more_queries_for_more_of_them(
    coop, plot, manager, twilio, clock, monkeypatch
):
    monkeypatch.setattr(errands, "MOST_AT_ONCE", 1000)
    set_policy(coop, quiet_from=time(1), quiet_until=time(23))
    outbreak, counts = break_out(plot), []
    for first, count in ((0, 60), (60, 240)):
        add_farmers(plot, count, first)
        decide(manager, outbreak, "warn")
        send_after(clock, minutes=6)
        with CaptureQueriesContext(connection) as queries:
            send_after(clock, minutes=6)
        counts.append(len(queries))
    assert counts[0] == counts[1]
    assert set(map(status, Message.objects.filter(purpose="alert")[:5])) == {"not sent: quiet hours"}
