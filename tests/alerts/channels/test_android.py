from datetime import timedelta
from itertools import permutations

import pytest
from django.utils import timezone

from alerts.farmers.numbers import text_in_number
from alerts.models.farmers import Consent, IncomingText
from alerts.models.notices import Notice
from farm.models.site import Site
from tests.support.android import NUMBER
from tests.support.outbox import OTHER_PHONE, PHONE, TEXT, make_farmer, send, send_after, status, warn
from tests.support.providers import HANG_AFTER_SENDING, HANG_BEFORE_SENDING, Answer

pytestmark = pytest.mark.usefixtures("clock")


@pytest.fixture
def message(plot, android):
    message = warn(make_farmer(plot))
    send()
    return message


def test_android_sends_under_our_id_and_shows_its_health(message, android, desk):
    (text,) = android.texts
    assert (text.to, text.body, text.sid) == (PHONE, TEXT, str(message.history.get().uuid))
    assert text.fields["ttl"] == 1200
    assert status(message) == "sent"
    assert "Battery 94%, not charging." in desk.page


@pytest.mark.parametrize("hang", [HANG_BEFORE_SENDING, HANG_AFTER_SENDING])
def test_android_timeout_is_repeated_under_the_same_id_and_arrives_once(
    plot, android, twilio, clock, impatient, hang
):
    android.answer(hang)
    message = warn(make_farmer(plot))
    with impatient():
        send()
    android.wait_until(lambda: android.requests)
    assert status(message) == "outcome unknown: asking the provider"
    send_after(clock, seconds=30)
    assert (status(message), len(android.texts), twilio.texts) == ("sent", 1, [])
    assert [text.sid for text in android.requests] == [android.texts[0].sid] * 2


def test_android_doubt_is_not_repeated_to_someone_who_has_left(plot, android, clock):
    android.answer(Answer(500, accepts=False))
    message = warn(make_farmer(plot))
    send()
    android.receive("HUY", PHONE)
    send_after(clock, minutes=1)
    assert TEXT not in android.texts_to(PHONE)
    assert status(message) == "outcome unknown"


@pytest.mark.parametrize("events", list(permutations(["sent", "delivered"])))
def test_android_receipts_end_in_delivered_in_any_order_and_with_repeats(message, android, events):
    assert {android.report(android.texts[0], event) for event in events * 2} == {204}
    assert status(message) == "delivered"


def test_android_forged_or_stale_calls_change_nothing(message, android, desk):
    text = android.texts[0]
    assert android.report(text, "delivered", key="guess") == 403
    assert android.report(text, "delivered", age=600) == 403
    assert android.receive("HUY", PHONE, key="") == 403
    assert android.call("sms:sent", ["not", "an", "object"]) == 400
    assert android.call("sms:failed", {"messageId": "someone else's"}) == 204
    desk.change("android", action="remove")
    assert android.report(text, "delivered") == 403
    assert (status(message), message.farmer.consent) == ("sent", Consent.GIVEN)


@pytest.mark.parametrize(("sender", "age"), [(PHONE, 0), ("84912345678", 0), ("0912345678", 86400)])
def test_android_stop_covers_every_route_and_is_answered_once(plot, android, twilio, desk, sender, age):
    desk.change("twilio", before="android")
    farmer = make_farmer(plot)
    for _ in range(2):
        assert android.receive("Hủy", sender, event_id="e1", age=age) == 204
    message = warn(farmer)
    send()
    assert (status(message), twilio.texts) == ("cancelled: no consent", [])
    (reply,) = android.texts_to(PHONE)
    assert "khong nhan tin nua" in reply


def test_android_keeps_a_banks_code_from_the_managers(android):
    assert android.receive("Ma OTP 123456", "Agribank") == android.receive("Khuyen mai", "198") == 204
    assert not IncomingText.objects.exists()


def test_android_number_is_the_way_to_stop_only_while_its_webhooks_arrive(
    message, android, coop, plot, clock
):
    assert text_in_number(coop) == ""
    android.report(android.texts[0], "sent")
    assert text_in_number(coop) == NUMBER

    clock.shift(timedelta(minutes=1))
    warn(make_farmer(plot, "Minh", OTHER_PHONE))
    send()
    android.states[android.texts[1].sid] = ("Sent", None)
    send_after(clock, minutes=6)
    assert text_in_number(coop) == ""


def test_android_is_polled_where_its_webhooks_cannot_reach_us(plot, phone, desk, settings, clock, coop):
    settings.PUBLIC_URL = "http://192.168.1.5:8000"
    desk.save("android", phone.form)
    desk.allow()
    message = warn(make_farmer(plot))
    send()
    phone.states[phone.texts[0].sid] = ("Delivered", None)
    send_after(clock, minutes=3)
    assert (status(message), phone.hooks, text_in_number(coop)) == ("delivered", {}, "")
    assert "Replies cannot reach the site" in desk.page


def test_android_replies_are_not_taken_over_by_a_restored_copy_until_it_resumes(
    android, desk, settings, clock
):
    settings.PUBLIC_URL = "https://copy.example.org"
    for paused in (True, False):
        Site.objects.update_or_create(id=1, defaults={"sending_paused": paused})
        clock.shift(timedelta(minutes=11))
        desk.check()
        assert {"copy.example" in hook["url"] for hook in android.hooks.values()} == {not paused}


def test_android_hourly_limit_holds_the_rest_or_hands_them_on(plot, android, desk, clock, request):
    desk.save("android", android.form, hourly_limit=2)
    messages = [warn(make_farmer(plot, phone=f"+8491200000{number}")) for number in range(5)]
    send()
    assert (len(android.texts), status(messages[4])) == (2, "not sent: the route's hourly limit is reached")
    android.states = {text.sid: ("Sent", None) for text in android.texts}
    send_after(clock, minutes=59)
    assert len(android.texts) == 2
    twilio = request.getfixturevalue("twilio")
    send_after(clock, minutes=2)
    assert (len(android.texts), len(twilio.texts)) == (4, 1)


@pytest.mark.parametrize(
    ("state", "minutes", "words"),
    [
        (("Failed", "RESULT_ERROR_LIMIT_EXCEEDED"), 3, "limit"),
        (("Pending", None), 30, "phone is not sending"),
    ],
)
def test_android_that_cannot_send_rests_and_the_next_route_takes_over(
    message, android, twilio, clock, state, minutes, words
):
    android.states[android.texts[0].sid] = state
    send_after(clock, minutes=minutes)
    assert (status(message), message.route, message.attempts) == ("sent", "twilio", 1)
    assert words in Notice.objects.latest("id").body


def test_android_cloud_mode_names_the_third_party_and_the_phones_absence(plot, phone, desk):
    assert "pass through a third party" in desk.client.get(f"{desk.root}android/").text
    phone.last_seen = timezone.now() - timedelta(hours=5, minutes=1)
    desk.save("android", phone.form, mode="cloud", address=f"{phone.url}/3rdparty/v1")
    desk.allow()
    warn(make_farmer(plot))
    send()
    assert phone.calls[-1].path == "/3rdparty/v1/messages"
    assert "has been offline for 5" in desk.page
    assert len(phone.hooks) == 4
