"""Photos wait on the phone, for their own user, until the server has them."""

import pytest
from django.contrib.sessions.models import Session
from playwright.sync_api import expect

from detection.models import Photo
from tests.support import browser, world
from tests.support.colour_models import leaf
from tests.support.waiting import wait_for

pytestmark = pytest.mark.slow


def queue_one(app):
    app.context.set_offline(True)
    app.take(leaf("sick"))
    app.shows("#shown-verdict", "Suspected")


def expire_login(app):
    Session.objects.all().delete()
    app.context.set_offline(False)
    app.shows("#log-in-notice", "Your work waits")


def test_a_photo_outlasts_an_expired_login_and_is_never_sent_as_someone_else(app, mast, coop, scout):
    queue_one(app)
    expire_login(app)

    colleague = world.make_member(coop, "scout", "colleague")
    browser.log_in(app.page, mast, colleague)
    app.page.goto(f"{mast.url}/c/{coop.slug}/guide/")
    wait_for(lambda: app.stored("state") == [])
    app.open(mast, colleague)
    expect(app.page.locator("#unsent-count")).to_be_hidden()
    app.tab("account")
    app.page.click("#leave")
    app.page.wait_for_url("**/login/**")
    assert not Photo.objects.exists()

    app.open(mast, scout)
    assert wait_for(Photo.objects.first).user == scout.user


def test_a_lost_reply_stores_the_photo_once(app, mast):
    honest = mast.tamper
    mast.tamper = lambda path, status, body: (
        ("502 Bad Gateway", b"") if "/photos/" in path else (status, body)
    )
    app.take(leaf("clear"))
    app.tab("queue")
    app.shows("#queue", "will try again")
    mast.tamper = honest
    app.page.click("#send-now")
    app.shows("#queue-title", "Nothing is waiting")
    assert [method for method, _, _ in mast.requests].count("PUT") > 1
    assert Photo.objects.count() == 1


def test_a_refused_photo_names_its_cause_and_holds_up_no_other(app):
    app.context.set_offline(True)
    app.take(b"", "empty.jpg")
    app.shows("#complaint", "empty.jpg is empty")
    app.take(b"minutes of the meeting", "minutes.jpg")
    app.take(leaf("clear"))
    app.shows("#unsent-count", "2")
    app.context.set_offline(False)
    app.tab("queue")
    app.shows("#queue [data-state=refused]", "not a JPEG, PNG, WebP or HEIC")
    app.shows("#queue [data-state=sent]", "Sent.")
    app.page.errors.clear()  # Chromium logs the refusal
    browser.assert_sound(app.page)


def test_the_service_worker_sends_the_queue_after_the_app_is_closed(app, mast):
    queue_one(app)
    app.page.goto("about:blank")
    app.context.set_offline(False)
    # Emulated signal does not wake the browser's own scheduler, so the event is sent as its debugger does.
    debugger, registrations = app.context.new_cdp_session(app.page), []
    debugger.on(
        "ServiceWorker.workerRegistrationUpdated", lambda news: registrations.extend(news["registrations"])
    )
    debugger.send("ServiceWorker.enable")
    wait_for(lambda: app.page.wait_for_timeout(50) or registrations)
    assert not Photo.objects.exists()
    event = {"origin": mast.url, "registrationId": registrations[0]["registrationId"], "tag": "photos"}
    debugger.send("ServiceWorker.dispatchSyncEvent", event | {"lastChance": False})
    assert wait_for(lambda: app.page.wait_for_timeout(50) or Photo.objects.first(), 40).plot.code == "A1"


def log_out_in_app(app, mast, coop):
    app.tab("account")
    app.page.click("#leave")


def log_out_on_site(app, mast, coop):
    app.page.goto(f"{mast.url}/c/{coop.slug}/guide/")
    app.page.locator("#log-out").evaluate("(form) => form.requestSubmit()")


@pytest.mark.parametrize("log_out", [log_out_in_app, log_out_on_site])
def test_logging_out_warns_of_unsent_photos_and_then_clears_the_phone(app, mast, coop, plot, log_out):
    app.stand_in(plot, accuracy=900)
    app.shows("#plot-name", "No plot yet")
    app.take(leaf("clear"))
    app.shows("#unsent-count", "1")

    warnings = []
    app.page.once("dialog", lambda dialog: (warnings.append(dialog.message), dialog.dismiss()))
    log_out(app, mast, coop)
    wait_for(lambda: app.page.wait_for_timeout(50) or warnings)
    assert "not been sent" in warnings[0]
    assert (len(app.stored()), Session.objects.count()) == (1, 1)

    app.page.once("dialog", lambda dialog: dialog.accept())
    log_out(app, mast, coop)
    app.page.wait_for_url("**/login/**")
    assert (app.stored(), app.stored("files"), app.stored("state"), Session.objects.count()) == (
        [],
        [],
        [],
        0,
    )


def test_an_iphone_is_told_to_install_before_it_logs_in_or_downloads(phone, mast, scout):
    phone.context.add_init_script(
        "navigator.standalone = false; Object.defineProperty(navigator, 'maxTouchPoints', {value: 5})"
    )
    phone.page.goto(f"{mast.url}/scout/")
    phone.shows("#iphone", "Add to Home Screen")
    assert [path for _, path, _ in mast.requests if path.startswith("/api/")] == []
    phone.page.click("#iphone button")
    phone.page.wait_for_url("**/login/**")
