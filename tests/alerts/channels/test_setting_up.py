from decimal import Decimal

import pytest
from django.core import serializers

from alerts.models.farmers import Consent
from alerts.models.messages import Kind
from alerts.models.policy import AlertPolicy
from alerts.models.routes import Route
from alerts.outbox.routing import Routes
from alerts.routes.health import probe_the_site
from farm.access import working_for
from farm.models.site import Site
from paddyrules.wording import Text
from tests.support import twilio as twilio_account
from tests.support.android import PASSWORD, SIGNING_KEY
from tests.support.outbox import (
    OTHER_PHONE,
    PHONE,
    WARNING,
    make_farmer,
    make_modem,
    modem_sends,
    post_as_twilio,
    send,
    status,
    warn,
)
from tests.support.world import make_plot

pytestmark = pytest.mark.usefixtures("clock")


def test_keys_are_stored_encrypted_and_never_shown_again(android, desk):
    stored = serializers.serialize("json", Route.objects.all())
    refused = desk.client.post(f"{desk.root}android/", android.form | {"number": "12"}).text
    shown = desk.page + desk.client.get(f"{desk.root}android/").text + refused
    assert PASSWORD not in stored + shown
    assert SIGNING_KEY not in stored + shown


def test_an_empty_secret_is_kept_unless_the_address_changes(plot, android, desk, twilio):
    blank = android.form | {"password": "", "signing_key": ""}
    assert (
        "enter this again"
        in desk.client.post(f"{desk.root}android/", blank | {"address": twilio.address}).text
    )
    desk.save("android", blank, hourly_limit=30)
    warn(make_farmer(plot))
    send()
    assert (len(android.texts), twilio.calls) == (1, [])


def test_another_secret_key_asks_for_the_keys_again(android, desk, desk_of, admin, settings):
    settings.SECRET_KEY = "another-" * 8
    assert "Enter them again" in desk_of(admin).page


@pytest.mark.parametrize(
    "address", ["", "ftp://127.0.0.1", "a@127.0.0.1", "127.0.0.1/x?y", "127.0.0.1:99999", "[::1"]
)
def test_an_address_that_is_more_or_less_than_one_is_refused(phone, desk, address):
    answer = desk.client.post(f"{desk.root}android/", phone.form | {"address": address})
    assert list(answer.context["form"].errors) == ["address"]


def test_the_order_and_the_switches_decide_the_route(plot, android, twilio, desk):
    farmer, modem = make_farmer(plot), make_modem(plot)
    AlertPolicy.objects.create(cooperative=plot.cooperative, daily_cap=9)
    routes = []
    for channel, button in (
        ("android", {"action": "on"}),
        ("twilio", {"before": "android"}),
        ("twilio", {"action": "off"}),
        ("modem", {"before": "android"}),
    ):
        desk.change(channel, **button)
        message = warn(farmer, f"key-{len(routes)}")
        send()
        modem_sends(modem)
        routes.append((status(message), message.route))
    assert routes == [("sent", route) for route in ("android", "twilio", "android", "modem")]


def test_a_test_takes_its_own_route_and_says_at_once_what_is_wrong(android, twilio, desk):
    desk.save("android", android.form, password="mistyped")
    page = desk.client.post(f"{desk.root}android/test/", {"to": "0912 345 678"}).url
    send()
    assert "does not accept the keys" in desk.client.get(page).text
    assert twilio.texts_to(PHONE) == []


def test_the_preview_is_what_goes_and_the_page_adds_up_its_cost(
    plot, android, twilio, desk, django_assert_num_queries
):
    AlertPolicy.objects.create(cooperative=plot.cooperative, segment_price=900, currency="VND")
    desk.save("android", android.form, hourly_limit=1)
    desk.client.post(f"{desk.root}android/", {"price": "1.250"})
    text = Text("HTX: Mai họp lúc 8 giờ. Hủy: nhắn HUY tới 0900111222")
    routes = Routes(plot.cooperative)
    quotes = [routes.quote(Kind.SMS, PHONE, text)]
    with django_assert_num_queries(0):
        quotes += [routes.quote(Kind.SMS, OTHER_PHONE, text) for _ in range(3)]
    assert [(quote.route, quote.cost) for quote in quotes[:2]] == [
        ("android", Decimal(1250)),
        ("twilio", Decimal(900)),
    ]

    for phone in (PHONE, OTHER_PHONE):
        warn(make_farmer(plot, phone=phone), text=text)
    send()
    assert [android.texts[0].body, twilio.texts[0].body] == [quote.body for quote in quotes[:2]]
    assert "1,250 VND" in desk.page
    assert "900 VND" in desk.page


def test_a_cooperatives_own_twilio_account_hears_only_for_it(plot, twilio, desk, other_coop, monkeypatch):
    monkeypatch.setenv("TWILIO_AUTH_TOKEN", "the site's own")
    desk.save(
        "twilio",
        {
            "sid": twilio_account.ACCOUNT_SID,
            "auth_token": twilio_account.AUTH_TOKEN,
            "sender": "+15005550009",
        },
    )
    with working_for(other_coop):
        theirs = make_farmer(make_plot(other_coop))
    ours = make_farmer(plot)
    warn(ours)
    send()
    assert twilio.texts[0].fields["From"] == "+15005550009"

    url = f"http://127.0.0.1:8000/twilio/inbound/{Route.objects.get().token}"
    assert url in desk.page
    fields = {"MessageSid": "SM1", "From": PHONE, "Body": "STOP"}
    assert post_as_twilio("http://127.0.0.1:8000/twilio/inbound", fields).status_code == 403
    assert post_as_twilio(url, fields).status_code == 200
    ours.refresh_from_db()
    with working_for(other_coop):
        theirs.refresh_from_db()
    assert (ours.consent, theirs.consent) == (Consent.WITHDRAWN, Consent.GIVEN)


def test_a_demo_calls_no_route_that_is_set_up_on_its_pages(plot, phone, desk):
    Site.objects.update_or_create(id=1, defaults={"is_demo": True})
    desk.save("android", phone.form)
    Route.objects.update(allowed=phone.address)
    desk.change("android", action="check")
    desk.check()
    warn(make_farmer(plot), text=WARNING)
    send()
    assert phone.calls == []


def test_doctor_signs_in_to_the_sites_accounts_and_lists_the_cooperatives(android, twilio, smtp, monkeypatch):
    def levels():
        return {finding.subject: finding.level for finding in probe_the_site()}

    assert levels() == dict.fromkeys(["Office phone of dong-tam", "Twilio account", "Email account"], "good")
    monkeypatch.setenv("TWILIO_AUTH_TOKEN", "mistyped")
    assert levels()["Twilio account"] == "bad"
