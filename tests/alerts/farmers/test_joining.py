import re
from datetime import timedelta

import pytest

from alerts.farmers import joining
from alerts.farmers.links import join_path
from alerts.models.farmers import Consent, Farmer, How, IncomingText, JoinRequest
from alerts.models.messages import Message
from alerts.models.notices import Notice
from tests.support.outbox import PHONE, TEXT, make_farmer, make_modem, send, text_to_modem, warn
from tests.support.world import logged_in, make_plot, run_jobs

pytestmark = pytest.mark.usefixtures("clock")


def ask(client, plot, phone="0912 345 678", name="Lan", address="127.0.0.1"):
    answer = client.post(
        f"{join_path(plot)}?language=en", {"name": name, "phone": phone}, REMOTE_ADDR=address
    )
    send()
    return answer


def code_in(twilio):
    return re.search(r"\d{6}", twilio.texts[-1].body)[0]


def test_a_farmer_joins_only_by_entering_the_code_even_at_night(client, plot, twilio, manager, clock):
    clock.shift(timedelta(hours=14))
    page = ask(client, plot).url
    assert not Farmer.objects.exists()
    assert code_in(twilio) not in logged_in(manager).get("/c/dong-tam/messages/").text

    for _ in range(2):
        answer = client.post(page, {"code": f" {code_in(twilio)}"}, follow=True)
    assert "You will get warnings for plot A1" in answer.text
    farmer = plot.farmers.get()
    assert (farmer.name, farmer.phone, farmer.language, farmer.consent) == ("Lan", PHONE, "en", Consent.GIVEN)
    assert farmer.consent_history.get().how == How.POSTER


def test_joining_a_second_plot_adds_no_second_farmer(client, plot, twilio):
    farmer = make_farmer(plot, "Nguyễn Lan")
    page = ask(client, make_plot(plot.cooperative, "B1"), name="nguyen lan").url
    client.post(page, {"code": code_in(twilio)})
    assert Farmer.objects.get().name == "Nguyễn Lan"
    assert farmer.plots.count() == 2


def test_a_code_dies_after_five_guesses_or_fifteen_minutes(client, plot, twilio, clock):
    page = ask(client, plot).url
    for _ in range(5):
        assert "not the code" in client.post(page, {"code": "x"}).text
    assert "no longer works" in client.post(page, {"code": code_in(twilio)}).text

    page = ask(client, plot).url
    clock.shift(timedelta(minutes=16))
    assert "no longer works" in client.post(page, {"code": code_in(twilio)}).text
    assert not Farmer.objects.exists()


def test_codes_for_one_phone_are_limited_and_leave_its_warnings_alone(client, plot, twilio):
    for number in range(5):
        answer = ask(client, plot, address=f"192.0.2.{number}")
    assert "Too many codes" in answer.text
    warn(make_farmer(plot))
    send()
    assert len(twilio.texts) == 4
    assert twilio.texts[-1].body == TEXT


def test_codes_are_limited_for_a_visitor_and_for_the_cooperative(client, plot, twilio, admin, monkeypatch):
    monkeypatch.setattr(joining, "MOST_CODES_A_VISITOR", 2)
    monkeypatch.setattr(joining, "MOST_CODES", 3)
    addresses = ["192.0.2.1"] * 3 + ["192.0.2.2", "192.0.2.3"]
    answers = [ask(client, plot, f"091200000{n}", address=address) for n, address in enumerate(addresses)]
    assert [answer.status_code for answer in answers] == [302, 302, 200, 302, 200]
    assert Notice.objects.get().user == admin.user

    warn(make_farmer(plot))
    send()
    assert twilio.texts_to(PHONE) == [TEXT]


def test_no_code_goes_abroad(client, plot, twilio):
    assert "cannot be sent abroad" in ask(client, plot, "+63 917 123 4567").text
    assert twilio.requests == []


def test_with_no_way_to_text_the_page_says_so(client, plot):
    assert "No code can be sent" in ask(client, plot).text
    assert not Message.objects.exists()


def test_an_altered_address_leads_nowhere(client, plot):
    other = make_plot(plot.cooperative, "B1")
    assert client.get(join_path(plot)).status_code == 200
    assert client.get(join_path(plot).replace(f"/{plot.pk}:", f"/{other.pk}:")).status_code == 404


def test_numbers_that_never_joined_are_forgotten(client, plot, twilio, clock):
    ask(client, plot)
    text_to_modem(make_modem(plot), "hello")
    clock.shift(timedelta(days=31))
    run_jobs("chores.forget_strangers")
    assert not JoinRequest.objects.exists()
    assert not IncomingText.objects.exists()
    assert Message.objects.get().address == ""


def test_after_a_double_tap_the_code_in_either_text_works(client, plot, twilio):
    ask(client, plot)
    first = code_in(twilio)
    client.post(ask(client, plot).url, {"code": first})
    assert plot.farmers.get().consent == Consent.GIVEN
