import logging
from datetime import timedelta

import pytest
from django.utils import timezone
from prometheus_client.parser import text_string_to_metric_families

from alerts.models.notices import Notice
from farm.models.site import Site
from paddywatch.logs import DiscreetFormatter
from paddywatch.models import Pulse
from tests.support.outbox import make_farmer, make_modem, send, send_after, status, warn
from tests.support.outbreaks import break_out, warned
from tests.support.photos import pending_photo
from tests.support.site import paddywatch
from tests.support.world import logged_in, run_jobs

HOME, HEALTH = "/c/dong-tam/", "/c/dong-tam/health/"


def text_of(member, url):
    return logged_in(member).get(url).text


def test_a_banner_shows_while_photos_are_stuck_and_only_to_their_cooperative(clock, manager, outsider, plot):
    pending_photo(plot)
    assert "Photos are stuck" not in text_of(manager, HOME)
    clock.shift(timedelta(minutes=11))
    assert "Photos are stuck" in text_of(manager, HOME)
    assert "Photos are stuck" not in text_of(outsider, "/c/tan-lap/")
    run_jobs()
    assert "are stuck" not in text_of(manager, HOME)


def test_a_banner_shows_while_messages_are_stuck_or_have_no_route(clock, manager, plot):
    warn(make_farmer(plot))
    clock.shift(timedelta(minutes=11))
    assert "Messages are stuck" in text_of(manager, HOME)
    send()
    assert "no way to send them" in text_of(manager, HOME)


def test_a_text_in_line_for_a_modem_raises_a_banner_only_once_no_modem_is_in_reach(clock, manager, plot):
    make_modem(plot)
    warn(make_farmer(plot))
    send_after(clock, minutes=16)
    assert "Messages are" not in text_of(manager, HOME)
    clock.shift(timedelta(minutes=11))
    send()
    assert "no way to send them" in text_of(manager, HOME)


def test_a_site_without_email_has_a_banner_only_for_a_farmer_who_has_no_phone(clock, twilio, manager, plot):
    make_farmer(plot, email="lan@example.org")
    warned(break_out(plot))
    send_after(clock, minutes=16)
    assert "Messages are" not in text_of(manager, HOME)
    warn(make_farmer(plot, "Minh", "", email="minh@example.org"))
    send_after(clock, minutes=11)
    assert "no way to send them" in text_of(manager, HOME)


def test_quiet_hours_raise_no_banner(clock, twilio, manager, plot):
    clock.shift(timedelta(hours=13))
    message = warn(make_farmer(plot))
    send()
    clock.shift(timedelta(hours=1))
    send()
    assert status(message) == "not sent: quiet hours"
    assert "Messages are" not in text_of(manager, HOME)


def test_the_health_page_names_the_part_that_has_stopped(admin):
    Pulse.objects.create(part="photos", at=timezone.now())
    Pulse.objects.create(part="messages", at=timezone.now() - timedelta(minutes=5))
    page = text_of(admin, HEALTH)
    assert "2 things need" in page
    assert "paddywatch run messages" in page
    assert "paddywatch run scheduler" in page
    assert "paddywatch run photos" not in page


def test_only_the_operator_resumes_sending_and_held_texts_then_go(clock, twilio, admin, plot):
    Site.objects.create(id=1, sending_paused=True)
    message = warn(make_farmer(plot))
    send()
    assert "Sending is paused" in text_of(admin, HOME)
    assert logged_in(admin).post(f"{HEALTH}resume/").status_code == 403

    admin.user.is_superuser = True
    admin.user.save()
    logged_in(admin).post(f"{HEALTH}resume/")
    send()
    assert status(message) == "sent"


def test_admins_hear_once_a_day_of_a_nearly_full_disk(clock, settings, admin, manager):
    run_jobs("chores.watch_disk")
    assert not Notice.objects.exists()
    settings.MIN_FREE_BYTES = 2**62
    run_jobs("chores.watch_disk", "chores.watch_disk")
    assert Notice.objects.get().user == admin.user
    assert "new photos are being refused" in text_of(manager, HOME)


def test_metrics_need_their_token(client, settings, node):
    assert client.get("/metrics", headers={"Authorization": "Bearer "}).status_code == 404
    settings.METRICS_TOKEN = "secret"
    assert client.get("/metrics", headers={"Authorization": f"Bearer {node.token}"}).status_code == 401

    pending_photo(node.plot)
    text = client.get("/metrics", headers={"Authorization": "Bearer secret"}).text
    samples = [sample for family in text_string_to_metric_families(text) for sample in family.samples]
    values = {(sample.name, *sample.labels.values()): sample.value for sample in samples}
    assert values["paddywatch_queue_size", "photos"] == 1
    assert sum(value for key, value in values.items() if key[0] == "paddywatch_nodes") == 1


def test_doctor_says_what_to_do_about_a_stopped_site_and_a_missing_broker(site_env):
    done = paddywatch("doctor", env=site_env | {"REDIS_URL": "redis://127.0.0.1:9/0"})
    assert done.returncode == 1
    assert "FAIL  Broker" in done.stdout
    assert "FAIL  Analysis worker: Not running. Start" in done.stdout
    assert "ok    Storage" in done.stdout


@pytest.mark.parametrize(
    ("line", "shown"),
    [
        ("Cannot send to +84912345678", "Cannot send to [phone]"),
        ("GET /?q=0912345678&To=%2B84912345678", "GET /?q=[phone]&To=[phone]"),
        (f"Not Found: /invitation/{'ab12' * 12}/", "Not Found: /invitation/[token]/"),
        ("Not Found: /leave/12:Xk3_aZ-9Qw3rTy0uI8oP1aS2dF4gH5jK6lZ", "Not Found: /leave/[token]"),
        ("Gave up on photo 120345 at 2026-03-10 02:00", "Gave up on photo 120345 at 2026-03-10 02:00"),
    ],
)
def test_logs_hide_phone_numbers_and_tokens(line, shown):
    assert DiscreetFormatter().format(logging.makeLogRecord({"msg": line})) == shown
