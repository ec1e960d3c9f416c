import uuid
from datetime import timedelta

import pytest
from django.utils import timezone

from alerts.farmers.consent import withdraw
from alerts.models.farmers import Consent, Farmer, How, IncomingText
from alerts.models.messages import Message
from alerts.models.notices import Notice
from farm.access import across_cooperatives, working_for
from tests.support.outbox import (
    PHONE,
    lease,
    make_farmer,
    make_modem,
    modem_sends,
    post_as_twilio,
    send,
    text_to_modem,
    text_to_twilio,
    warn,
)
from tests.support.outbreaks import break_out, warned
from tests.support.world import logged_in, make_plot

pytestmark = pytest.mark.usefixtures("clock")


@pytest.fixture
def modem(plot):
    return make_modem(plot, sim_number="+84333444555")


def consents():
    with across_cooperatives("the test looks at all"):
        return list(Farmer.objects.order_by("id").values_list("consent", flat=True))


def test_a_farmer_joins_is_warned_leaves_and_returns_with_a_basic_phone_alone(plot, modem, manager):
    poster = logged_in(manager).get(f"/c/dong-tam/farmers/poster/{plot.pk}/").text
    assert all(f"<b>{words}</b>" in poster for words in ("DK A1", "HUY", "0333 444 555"))

    text_to_modem(modem, "dk a1")
    assert modem_sends(modem) == [
        (PHONE, "HTX Dong Tam: Ban se nhan canh bao sau benh lua thua A1. De ngung, nhan HUY.")
    ]
    farmer = plot.farmers.get()
    warned(break_out(plot))
    ((phone, warning),) = modem_sends(modem)
    assert phone == PHONE
    assert all(words in warning for words in ("A1", "đạo ôn", "HUY", "0333444555"))

    warn(farmer, "second")
    text_to_modem(modem, "Hủy")
    ((_, goodbye),) = modem_sends(modem)
    assert "khong nhan tin nua" in goodbye

    text_to_modem(modem, "tiep tuc")
    assert [event.given for event in farmer.consent_history.all()] == [True, False, True]


def test_a_bare_join_means_the_nodes_plot_and_an_unknown_code_is_answered(plot, modem):
    text_to_modem(modem, "JOIN Z9")
    assert "Plot not found" in modem_sends(modem)[0][1]
    assert consents() == []
    text_to_modem(modem, "JOIN")
    assert plot.farmers.get().language == "en"


@pytest.mark.parametrize(
    ("sender", "body"),
    [("191", "HELP"), ("VIETTEL", "STOP"), (PHONE, "Lúa nhà tôi bị vàng"), ("+12025550123", "JOIN A1")],
)
def test_short_codes_foreign_strangers_and_unrecognised_texts_get_no_reply(
    plot, modem, manager, sender, body
):
    make_farmer(plot)
    text_to_modem(modem, body, sender)
    assert not Message.objects.filter(kind="sms").exists()
    assert consents() == [Consent.GIVEN]
    assert body in logged_in(manager).get("/c/dong-tam/messages/received/").text


def test_one_phone_gets_five_replies_a_day_but_its_stop_always_counts(plot, modem):
    make_farmer(plot)
    for body in ["HELP"] * 7 + ["STOP"]:
        text_to_modem(modem, body)
    assert (len(modem_sends(modem)), consents()) == (5, [Consent.WITHDRAWN])


def test_a_repeated_report_and_one_already_answered_get_no_second_reply(plot, modem):
    text_id = uuid.uuid4()
    text_to_modem(modem, "DK A1", text_id=text_id, answered=True)
    text_to_modem(modem, "DK A1", text_id=text_id)
    assert lease(modem) is None
    assert plot.farmers.get().consent_history.count() == 1


@pytest.mark.parametrize(
    ("newer", "older", "result"), [("STOP", "DK A1", "withdrawn"), ("DK A1", "STOP", "withdrawn")]
)
def test_a_stop_wins_whatever_the_order_and_the_times(plot, modem, newer, older, result):
    make_farmer(plot)
    text_to_modem(modem, newer)
    text_to_modem(modem, older, received_at=timezone.now() - timedelta(hours=5))
    assert consents() == [result]


def test_a_late_stop_beats_a_managers_later_record(plot, modem):
    make_farmer(plot)
    text_to_modem(modem, "STOP", received_at=timezone.now() - timedelta(hours=5))
    assert consents() == [Consent.WITHDRAWN]


def test_stop_covers_a_shared_phone_and_start_undoes_only_that(plot, modem):
    make_farmer(plot)
    make_farmer(plot, "Minh")
    withdraw(make_farmer(plot, "Hoa"), How.IN_PERSON)
    text_to_modem(modem, "STOP")
    assert consents() == ["withdrawn"] * 3
    text_to_modem(modem, "START")
    assert consents() == ["given", "given", "withdrawn"]


def test_stop_to_twilio_leaves_every_cooperative_and_twilio_answers_it(plot, other_coop, twilio):
    make_farmer(plot)
    with working_for(other_coop):
        make_farmer(make_plot(other_coop))
    text_to_twilio("Basta", OptOutType="STOP")
    send()
    assert (consents(), twilio.requests) == (["withdrawn"] * 2, [])


def test_a_stop_that_names_a_plot_is_obeyed_and_answered_since_twilio_does_not_know_it(plot, twilio):
    make_farmer(plot)
    text_to_twilio("STOP A1")
    assert (consents(), Message.objects.filter(purpose="reply").count()) == (["withdrawn"], 1)


def test_a_repeated_webhook_does_not_undo_a_later_one(plot, twilio):
    make_farmer(plot)
    for body, sid in [("START", "SM1"), ("HUY", "SM2"), ("START", "SM1"), ("HUY", "SM2")]:
        text_to_twilio(body, MessageSid=sid)
    send()
    assert consents() == [Consent.WITHDRAWN]
    assert len(twilio.texts) == 1


def test_an_unsigned_stop_is_refused(plot, twilio):
    make_farmer(plot)
    answer = post_as_twilio("http://127.0.0.1:8000/twilio/inbound", {"From": PHONE, "Body": "STOP"}, "wrong")
    assert (answer.status_code, consents()) == (403, [Consent.GIVEN])


def test_on_a_shared_twilio_number_the_posters_code_tells_cooperatives_apart(
    coop, plot, other_coop, twilio, manager
):
    coop.phone_region, coop.language = "MY", "en"
    coop.save()
    with working_for(other_coop):
        make_plot(other_coop, "A1")
    text_to_twilio("JOIN A1", "+60123456789")
    assert consents() == []

    assert f"JOIN A1*{coop.pk}" in logged_in(manager).get(f"/c/dong-tam/farmers/poster/{plot.pk}/").text
    text_to_twilio(f"JOIN A1*{coop.pk}", "+60123456789")
    send()
    assert plot.farmers.get().phone == "+60123456789"
    assert "plot A1" in twilio.texts[0].body


def test_a_vietnamese_poster_never_offers_twilios_number(plot, twilio, manager):
    poster = logged_in(manager).get(f"/c/dong-tam/farmers/poster/{plot.pk}/").text
    assert "DK A1" not in poster
    assert "no number to call" in poster


def test_a_keyword_from_a_number_of_no_country_is_kept_and_not_answered(modem):
    text_to_modem(modem, "HELP", "+999123456789")
    assert IncomingText.objects.get().body == "HELP"
    assert not Message.objects.exists()


def test_managers_hear_once_a_day_of_farmers_own_words_and_can_find_who_wrote(plot, modem, manager):
    farmer = make_farmer(plot)
    text_to_modem(modem, "Khuyến mãi", sender="+84911111111")
    assert not Notice.objects.exists()
    for _ in range(2):
        text_to_modem(modem, "dung gui nua")
    page = logged_in(manager).get(Notice.objects.get(user=manager.user).url).text
    assert page.count(f'/farmers/{farmer.pk}/">Lan</a>') == 2
    assert modem_sends(modem) == []
