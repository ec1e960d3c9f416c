from datetime import time
from decimal import Decimal

import pytest

from alerts.models.messages import Message
from alerts.models.policy import AlertPolicy
from farm.access import working_for
from farm.models.changes import LogEntry
from tests.support.outbox import send
from tests.support.outbreaks import break_out, decide, farmer_of, go_ahead, page_of, set_policy, texts
from tests.support.world import logged_in, make_plot

SETTINGS = {
    "sensitivity": "cautious",
    "review_first": "True",
    "nearby_metres": 100,
    "quiet_from": "20:30",
    "quiet_until": "05:00",
    "daily_cap": 2,
    "sender_name": "HTX DT",
    "help_phone": "024 3812 3456",
    "monthly_segment_budget": 500,
}


def test_settings_are_saved_logged_and_shown_in_a_sample_text(coop, manager):
    client = logged_in(manager)
    assert "Texts give no number" in client.get(page_of("settings", coop)).text
    page = client.post(page_of("settings", coop), SETTINGS, follow=True).text
    rules = AlertPolicy.of(coop).rules()
    assert (rules.sensitivity, rules.review_first, rules.quiet_from) == ("cautious", True, time(20, 30))
    assert "HTX DT: Thửa A1 đã có" in page
    assert "To stop texts call 02438123456" in page
    logged = str(LogEntry.objects.get())
    assert "Most warnings to one farmer in a day: 2" in logged
    assert "outbreak: Cautious" in logged

    client.post(page_of("settings", coop), SETTINGS | {"review_first": "False"})
    assert not AlertPolicy.of(coop).review_first


def test_a_warning_waits_out_quiet_hours_and_goes_once_they_are_lifted(coop, plot, manager, twilio):
    set_policy(coop, quiet_from=time(8), quiet_until=time(12))
    farmer_of(plot)
    decide(manager, break_out(plot), "warn")
    send()
    assert twilio.texts == []
    logged_in(manager).post(page_of("settings", coop), SETTINGS)
    send()
    assert len(twilio.texts) == 1


@pytest.mark.parametrize("wrong", [{"help_phone": "12"}, {"daily_cap": 0}, {"nearby_metres": 99999}])
def test_a_wrong_setting_is_marked_and_nothing_is_saved(coop, manager, wrong):
    response = logged_in(manager).post(page_of("settings", coop), SETTINGS | wrong)
    assert list(response.context["form"].errors) == list(wrong)
    assert "This was not accepted" in response.text
    assert not AlertPolicy.objects.exists()


@pytest.mark.parametrize(
    ("typed", "currency", "price"),
    [
        ("1.200", "VND", "1200"),
        ("1,200", "", "1200"),
        ("1 200", "USD", "1200"),
        ("1.200,5", "VND", "1200.5"),
        ("0,055", "USD", "0.055"),
        ("1.2050", "PHP", "1.205"),
        ("1.200", "PHP", None),
    ],
)
def test_a_number_is_saved_as_it_was_meant_or_refused_as_unclear(coop, manager, typed, currency, price):
    client, url = logged_in(manager), page_of("settings", coop)
    form = SETTINGS | {"segment_price": typed, "currency": currency, "monthly_segment_budget": "1.000"}
    page = client.post(url, form, follow=True)
    if price is None:
        assert "Write 1200 or 1.2." in page.text
        return
    client.post(url, form | {"segment_price": page.context["form"]["segment_price"].value()})
    assert AlertPolicy.objects.values_list("segment_price", "monthly_segment_budget").get() == (
        Decimal(price),
        1000,
    )


def test_a_fields_farmers_are_texted_once_and_only_after_the_cost_is_shown(
    transactional_db, coop, plot, manager
):
    set_policy(coop, segment_price=Decimal(800), currency="VND")
    farmer_of(plot, language="vi")
    farmer_of(make_plot(coop, "A2"))  # shares the phone
    farmer_of(plot, "+84911111111", language="vi", unaccented=True)
    farmer_of(plot, "+84922222222", how="")
    client, url = logged_in(manager), page_of("broadcast", coop)
    form = {"field": plot.field_id, "message": "Sáng mai bơm nước cho cả cánh đồng, bà con mở bờ"}

    preview = client.post(url, form)
    assert "2,400 VND" in preview.text
    assert "Has not agreed to messages: 1" in preview.text
    edited = client.post(url, form | {"message": "Mai bơm nước", "previewed": preview.context["seen"]})
    assert "have changed. Nothing is sent yet" in edited.text
    assert not Message.objects.exists()
    assert not LogEntry.objects.exists()

    for _ in range(2):
        client.post(url, form | {"previewed": preview.context["seen"], "sent-once": "one drawing"})
    assert set(Message.objects.values_list("purpose", flat=True)) == {"broadcast"}
    assert sorted(Message.objects.values_list("segments", flat=True)) == [1, 2]
    assert texts("+84911111111")[0].startswith("HTX Dong Tam: Sang mai bom nuoc")


def test_the_farmers_of_chosen_plots_are_texted(coop, plot, manager):
    farmer_of(plot)
    farmer_of(make_plot(coop, "A2"), "+84911111111")
    client, url = logged_in(manager), page_of("broadcast", coop)
    plots = client.get(url, {"plot": [plot.pk, 10**6]}).context["form"]["plots"].value()
    go_ahead(client, client.post(url, {"plots": plots, "message": "Pump at 7"}))
    assert (len(texts()), texts("+84911111111")) == (1, [])


def test_another_cooperatives_field_cannot_be_chosen(coop, other_coop, manager):
    with working_for(other_coop):
        theirs = make_plot(other_coop).field_id
    response = logged_in(manager).post(page_of("broadcast", coop), {"field": theirs, "message": "Hello"})
    assert list(response.context["form"].errors) == ["field"]
