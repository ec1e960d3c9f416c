"""The drill fills a real disk. Here the system reports one as full, and the database refuses every write."""

import errno
import shutil
from contextlib import contextmanager

import pytest
from django.core.files.storage import Storage
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import OperationalError, connection
from django.urls import reverse

from alerts.farmers import kept_stops
from alerts.farmers.links import leave_url
from alerts.models.farmers import Consent, Farmer
from detection.models import Learning
from paddywatch import once
from tests.support.outbox import (
    PHONE,
    make_farmer,
    make_modem,
    modem_sends,
    post_as_twilio,
    send,
    text_to_twilio,
    warn,
)
from tests.support.world import logged_in


@pytest.fixture(autouse=True)
def own_folder(settings, tmp_path, clock):
    settings.DATA_DIR = tmp_path
    kept_stops.claim_space()


@pytest.fixture
def no_room(monkeypatch):
    if connection.vendor != "sqlite":
        pytest.skip("PostgreSQL's disk is not ours to measure.")
    usage = shutil.disk_usage(".")._replace(free=0)
    monkeypatch.setattr(shutil, "disk_usage", lambda folder: usage)


@contextmanager
def writes_refused():
    def refuse(execute, sql, *rest):
        if sql.startswith(("INSERT", "UPDATE", "DELETE")):
            raise OperationalError("database or disk is full")
        return execute(sql, *rest)

    with connection.execute_wrapper(refuse):
        yield


def test_nothing_is_sent_and_the_fault_is_reported(plot, manager, client, twilio, no_room):
    warn(make_farmer(plot))
    send()
    assert twilio.requests == []
    assert (client.get("/healthz").status_code, client.get("/healthz").json()) == (
        503,
        {"status": "disk full"},
    )
    visitor = logged_in(manager)
    assert "disk is full" in visitor.get("/c/dong-tam/plots/").text
    with writes_refused():
        answer = visitor.post("/c/dong-tam/fields/new/", {"name": "South"})
    assert (answer.status_code, "this was not saved" in answer.text) == (503, True)


def test_a_stop_that_cannot_be_recorded_is_kept_and_comes_before_any_text(plot, twilio, tmp_path):
    warn(make_farmer(plot))
    with writes_refused():
        text_to_twilio("STOP")
        other = post_as_twilio("http://127.0.0.1:8000/twilio/inbound", {"From": PHONE, "Body": "HELP"})
        with pytest.raises(OperationalError):
            kept_stops.apply()
    assert other.status_code == 503
    assert (tmp_path / kept_stops.FILE).stat().st_size == kept_stops.SIZE

    send()

    assert (twilio.texts, Farmer.objects.get().consent) == ([], Consent.WITHDRAWN)
    assert not kept_stops.holds(PHONE)


def test_no_modem_is_handed_a_text_for_a_kept_stop(plot):
    modem = make_modem(plot)
    warn(make_farmer(plot))
    warn(make_farmer(plot, phone="+84987654321"))
    kept_stops.keep(PHONE, None)
    assert [phone for phone, _ in modem_sends(modem)] == ["+84987654321"]


def test_leaving_by_an_emails_link_is_kept_too(plot, client):
    farmer = make_farmer(plot, phone="", email="lan@example.org")
    with writes_refused():
        assert client.post(leave_url(farmer)).context["has_left"]
    assert Farmer.objects.get().consent == Consent.GIVEN
    send()
    assert Farmer.objects.get().consent == Consent.WITHDRAWN


def test_a_form_from_a_browser_is_told_the_cause(plot, manager, no_room):
    visitor = logged_in(manager)
    with writes_refused():
        answer = visitor.post("/c/dong-tam/fields/new/", {"name": "South", once.FIELD: "mark"})
    assert (answer.status_code, "this was not saved" in answer.text) == (503, True)


def test_a_file_that_cannot_be_stored_is_told_the_cause(manager, monkeypatch):
    def refuse(*args, **options):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Storage, "save", refuse)
    file = SimpleUploadedFile("farmers.csv", b"name,phone\nLan,0912345678\n")
    answer = logged_in(manager).post("/c/dong-tam/imports/new/farmers/", {"file": file})
    assert (answer.status_code, "disk is full" in answer.text) == (503, True)


def test_learning_does_not_start_where_its_model_could_not_be_stored(admin, settings):
    settings.MIN_FREE_BYTES = 2**62
    answer = logged_in(admin).post(reverse("detection:learn", args=["dong-tam"]), follow=True)
    assert ("disk is nearly full." in answer.text, Learning.objects.exists()) == (True, False)
