import pytest

from alerts.farmers.numbers import text_in_number
from alerts.models.messages import Kind
from alerts.models.notices import Notice
from alerts.outbox.routing import Routes, can_text
from paddyrules.wording import Text
from tests.support.outbox import (
    PHONE,
    WARNING,
    make_farmer,
    make_modem,
    modem_sends,
    send,
    send_after,
    status,
    warn,
)
from tests.support.twilio import refuse

pytestmark = pytest.mark.usefixtures("clock")


def quote(coop, body, phone=PHONE):
    return Routes(coop).quote(Kind.SMS, phone, body if isinstance(body, Text) else Text(body))


def test_no_number_or_link_goes_to_vietnam_but_a_way_to_stop_does(coop, twilio):
    for ending, instead in {
        "Hủy tin: gọi 02438123456": "Hủy tin: báo HTX",
        "Huy: nhan HUY toi 0900111222": "Huy tin: bao HTX",
        "To stop text STOP to 0900111222": "To stop texts, tell the office",
    }.items():
        assert quote(coop, f"HTX: A1. {ending}").body == f"HTX: A1. {instead}"
    for body in ("Gọi anh Ba 0912 345 678.", "Xem htx.vn/lua", "https://example.org"):
        assert "forbids phone numbers and links" in quote(coop, body).refusal
    assert not quote(coop, "Thửa 120034567 họp ngày 10.03.2026").refusal
    assert quote(coop, "To stop call 0312345678", "+60123456789").body == "To stop call 0312345678"


def test_a_brand_name_in_vietnam_sends_only_registered_wording_with_the_brand(
    coop, twilio, monkeypatch, desk
):
    monkeypatch.setenv("TWILIO_FROM", "DongTam")
    body = quote(coop, WARNING).body
    assert body == "DongTam: Thửa A1 nghi bị đạo ôn lá. Hãy tìm vết hình thoi trên lá. Hủy tin: báo HTX"
    assert "only registered wording" in quote(coop, "Mai họp.").refusal
    assert "DongTam: Thửa {P1,20}" in desk.client.get(f"{desk.root}twilio/wording/").text


@pytest.mark.parametrize("country", ["VN", "PH"])
def test_a_plain_number_is_not_offered_for_replies_and_its_admin_is_warned(coop, twilio, desk, country):
    coop.phone_region = country
    coop.save()
    assert text_in_number(coop) == ""
    assert "Register a brand name" in desk.page


@pytest.mark.parametrize(("country", "phone"), [("VN", PHONE), ("PH", "+639171234567")])
def test_twilio_itself_is_given_no_text_from_a_plain_number(
    coop, plot, twilio, desk, monkeypatch, country, phone
):
    """Only the choice of a route is asked for here, and that calls nobody."""
    monkeypatch.setenv("TWILIO_BASE_URL", "https://twilio.invalid")
    coop.phone_region = country
    coop.save()
    assert "no route reaches" in quote(coop, WARNING, phone).refusal.lower()
    assert "Not for this country" in desk.page
    assert not can_text(coop)
    assert quote(coop, WARNING, "+60123456789").route == "twilio"

    make_modem(plot)
    assert quote(coop, WARNING, phone).route == "modem"
    monkeypatch.setenv("TWILIO_FROM", "DongTam")
    assert quote(coop, WARNING, phone).route == "twilio"


@pytest.mark.parametrize("code", [20003, 21408, 21609, 30002])
def test_an_account_error_rests_the_route_and_the_next_takes_everything(plot, twilio, admin, code):
    modem = make_modem(plot)
    twilio.answer(*[refuse(code)] * 20)
    messages = [warn(make_farmer(plot, phone=f"+849120000{number:02d}")) for number in range(12)]
    send()
    assert len(twilio.requests) <= 8  # those that were in flight
    assert len(modem_sends(modem)) == 12
    assert {(status(message), message.attempts) for message in messages} == {("sent", 1)}
    assert Notice.objects.count() == 1


def test_one_foreign_number_rests_nothing(plot, twilio):
    twilio.answer(refuse(21408))
    abroad = warn(make_farmer(plot, phone="+60123456789"))
    send()
    home = warn(make_farmer(plot))
    send()
    assert (status(abroad), status(home)) == ("failed: every route failed", "sent")


def test_a_refused_smtp_login_holds_emails_until_it_is_mended(plot, smtp, settings, admin, clock):
    settings.EMAIL_HOST_USER = settings.EMAIL_HOST_PASSWORD = "wrong"
    message = warn(make_farmer(plot, phone="", email="lan@example.org"))
    send()
    assert (status(message), message.attempts) == ("not sent: its route has a fault", 0)
    assert "does not accept the keys" in Notice.objects.get().body
    settings.EMAIL_HOST_USER = ""
    send_after(clock, minutes=6)
    assert status(message) == "sent"
