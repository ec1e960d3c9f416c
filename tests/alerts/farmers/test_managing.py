import re
from urllib.parse import urlsplit

import pytest
from django.apps import apps
from django.core import serializers
from django.test import Client

from alerts.farmers.consent import plots_with_nobody_to_text, withdraw
from alerts.models.farmers import Consent, Farmer, How
from tests.support.outbox import (
    OTHER_PHONE,
    PHONE,
    TEXT,
    make_farmer,
    make_modem,
    send,
    send_after,
    status,
    text_to_modem,
    warn,
)
from tests.support.smtp import text_of
from tests.support.world import logged_in, make_plot

pytestmark = pytest.mark.usefixtures("clock")
FARMERS = "/c/dong-tam/farmers/"
LAN = {"name": "Lan", "phone": "0912 345 678", "plot_codes": "a1", "language": "vi", "how": "on_paper"}


def test_a_manager_adds_a_farmer_and_records_how_they_agreed_and_left(manager, plot):
    client = logged_in(manager)
    page = client.post(f"{FARMERS}add/", LAN | {"note": "Form 12"}).url
    farmer = plot.farmers.get(phone=PHONE, consent=Consent.GIVEN)
    client.post(f"{page}leaves/", {"how": "by_phone"})
    client.post(f"{page}agrees/", {"how": "in_person"})

    history = [(event.given, event.how, event.recorded_by) for event in farmer.consent_history.all()]
    assert history == [
        (True, "in_person", manager.user),
        (False, "by_phone", manager.user),
        (True, "on_paper", manager.user),
    ]
    assert "Form 12" in client.get(page).text


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"how": ""}, "required"),
        ({"phone": ""}, "mobile number or an email"),
        ({"phone": "0912"}, "not a phone number"),
        ({"plot_codes": "A1, Z9"}, "no plot “Z9”"),
    ],
)
def test_a_bad_entry_names_its_cause(manager, plot, change, cause):
    assert cause in logged_in(manager).post(f"{FARMERS}add/", LAN | change).text
    assert not Farmer.objects.exists()


def test_adding_a_number_that_left_takes_a_second_look(manager, plot):
    withdraw(make_farmer(plot, "Bà Lan"), How.KEYWORD)
    assert "asked to stop" in logged_in(manager).post(f"{FARMERS}add/", LAN).text
    assert (
        logged_in(manager).post(f"{FARMERS}add/", LAN | {"wants_it": "on", "is_another": "on"}).status_code
        == 302
    )


def test_a_corrected_number_gets_the_warning_that_was_waiting(manager, plot, twilio):
    farmer = make_farmer(plot, phone=OTHER_PHONE)
    warn(farmer)
    logged_in(manager).post(f"{FARMERS}{farmer.pk}/edit/", LAN)
    send()
    assert [(text.to, text.body) for text in twilio.texts] == [(PHONE, TEXT)]


@pytest.mark.parametrize("words", ["duc", "ĐỨC", "0912 345", "a1"])
def test_farmers_are_found_by_name_number_or_plot(manager, plot, words):
    farmer = make_farmer(plot, "Lê Văn Đức")
    make_farmer(make_plot(plot.cooperative, "B1"), "Minh", OTHER_PHONE)
    assert list(logged_in(manager).get(FARMERS, {"q": words}).context["page"]) == [farmer]


def test_the_log_is_searched_by_number_and_outcome(manager, plot, twilio):
    sent = warn(make_farmer(plot))
    send()
    waiting = warn(make_farmer(plot, "Minh", OTHER_PHONE))
    for query, found in [({"q": "0912"}, [sent]), ({"state": "queued"}, [waiting]), ({"outbreak": "x"}, [])]:
        assert list(logged_in(manager).get("/c/dong-tam/messages/", query).context["page"]) == found


def test_the_log_finds_a_text_by_the_name_of_anyone_on_its_phone_however_it_is_typed(manager, plot):
    shared = warn(make_farmer(plot, "Trần Văn Đức"))
    warn(make_farmer(plot, "Lê Hoa"))
    warn(make_farmer(plot, "Minh", OTHER_PHONE))
    for name in ("đức", "van duc", "Lê Hoa"):
        assert list(logged_in(manager).get("/c/dong-tam/messages/", {"q": name}).context["page"]) == [shared]


def test_plots_with_nobody_to_text_are_listed(manager, plot):
    make_farmer(plot)
    make_farmer(plot, "Hoa", how="")
    make_farmer(make_plot(plot.cooperative, "B1"), how="")
    make_farmer(make_plot(plot.cooperative, "C1"), phone="", email="lan@example.org")
    make_plot(plot.cooperative, "D1")
    assert [plot.code for plot in plots_with_nobody_to_text()] == ["B1", "C1", "D1"]
    assert "3 plots have nobody to text" in logged_in(manager).get(FARMERS).text


def test_the_link_in_an_email_leaves_on_a_click_but_not_on_a_look(plot, smtp):
    farmer = make_farmer(plot, phone="", email="lan@example.org", language="en")
    warn(farmer, subject="Blast")
    send()
    (email,) = smtp.emails
    link = re.search(r"To stop these warnings: (\S+)", text_of(email))[1]
    assert (email["List-Unsubscribe"].strip(), email["List-Unsubscribe-Post"]) == (
        f"<{link}>",
        "List-Unsubscribe=One-Click",
    )

    mail_program = Client(enforce_csrf_checks=True)
    assert "Stop your warnings?" in mail_program.get(urlsplit(link).path).text
    assert Farmer.objects.get().consent == Consent.GIVEN
    assert "no more warnings" in mail_program.post(urlsplit(link).path).text
    assert farmer.consent_history.first().how == How.EMAIL_LINK


def test_erasure_leaves_no_name_number_or_address_in_any_table(manager, plot, twilio, smtp, clock):
    farmer = make_farmer(plot, "Nguyen Thi Lan", email="lan@example.org", note="Nguyen Thi Lan signed")
    warn(farmer, subject="Blast")
    send()
    text_to_modem(make_modem(plot), "This is Nguyen Thi Lan")
    waiting = warn(farmer, "later")

    logged_in(manager).post(f"{FARMERS}{farmer.pk}/erase/")
    send_after(clock, minutes=1)
    everything = "".join(
        serializers.serialize("json", model._base_manager.all()) for model in apps.get_models()
    )
    assert [trace for trace in ("Thi Lan", "912345678", "lan@example") if trace in everything] == []
    assert (len(twilio.texts), status(waiting)) == (1, "cancelled: no consent")
    assert "Erased farmer" in logged_in(manager).get("/c/dong-tam/messages/").text


def test_erasing_one_farmer_spares_the_warning_of_another_on_that_phone(manager, plot, twilio):
    lan, minh = make_farmer(plot), make_farmer(plot, "Minh")
    warn(lan)
    warn(minh)
    logged_in(manager).post(f"{FARMERS}{lan.pk}/erase/")
    send()
    assert twilio.texts_to(PHONE) == [TEXT]


def test_a_double_click_lists_a_farmer_once_so_that_one_stop_is_enough(manager, plot):
    client = logged_in(manager)
    client.post(f"{FARMERS}add/", LAN)
    assert "Lan is already listed" in client.post(f"{FARMERS}add/", LAN | {"name": "LAN"}).text
    client.post(f"{FARMERS}add/", LAN | {"name": "Minh", "is_another": "on"})
    assert [farmer.name for farmer in Farmer.objects.all()] == ["Lan", "Minh"]


@pytest.mark.parametrize("page", [f"{FARMERS}?plot=", "/c/dong-tam/messages/?outbreak="])
def test_a_filter_by_an_absurd_number_finds_nothing(manager, plot, page):
    warn(make_farmer(plot))
    response = logged_in(manager).get(page + "9" * 30)
    assert list(response.context["page"]) == []
