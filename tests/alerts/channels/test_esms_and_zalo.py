import csv
import re
from itertools import permutations

import pytest

from alerts.models.farmers import Consent
from alerts.models.messages import Kind, Message
from alerts.models.notices import Notice
from alerts.outbox.notices import notify_staff
from alerts.outbox.routing import Routes
from alerts.outbreaks import deciding
from alerts.routes.wording import TEMPLATES
from paddyrules.wording import Text
from tests.support.esms import BRAND, DELIVERED, FAILED, FORM, QUEUED, ZALO_FORM, call_back, refuse
from tests.support.history import words
from tests.support.outbox import OTHER_PHONE, PHONE, WARNING, make_farmer, send, send_after, status, warn
from tests.support.outbreaks import break_out, decide, end_countdown, go_ahead, page_of, set_policy
from tests.support.providers import HANG_AFTER_SENDING, HANG_BEFORE_SENDING, Answer
from tests.support.world import logged_in

pytestmark = pytest.mark.usefixtures("clock")


@pytest.fixture
def brandname(clock, esms, desk):
    desk.save("esms", FORM)
    desk.approve("esms")
    return esms


@pytest.fixture
def zalo(brandname, desk):
    desk.save("zalo", ZALO_FORM)
    desk.approve("zalo")
    return brandname


@pytest.fixture(params=["brandname", "zalo"], ids=["esms", "zalo"])
def either(request):
    return request.getfixturevalue(request.param)


def zalo_error(code):
    return FAILED | {"error_info": f'{{"error":{code},"message":"No"}}Object reference not set'}


def test_esms_sends_exactly_the_wording_that_the_carrier_was_handed(plot, brandname, desk):
    listed = desk.client.get(f"{desk.root}esms/wording/?download").content.decode("utf-8-sig")
    wordings = [row[1] for row in csv.reader(listed.splitlines())][1:]
    assert len(wordings) == len(TEMPLATES)
    assert all(wording.startswith(BRAND) for wording in wordings)

    long = Text(WARNING.body, "alert", "vi", {**WARNING.slots, "plot": "Đồng Trên " * 5 + "A1"})
    message = warn(make_farmer(plot), text=long)
    send()
    (text,) = brandname.texts
    patterns = [re.sub(r"\\\{P\d,(\d+)\\\}", r".{1,\1}", re.escape(wording)) for wording in wordings]
    assert sum(bool(re.fullmatch(pattern, text.body)) for pattern in patterns) == 1
    assert text.body.endswith("A1 nghi bi dao on la. Hay tim vet hinh thoi tren la. Huy tin: bao HTX")
    assert [text.fields[name] for name in ("Phone", "Brandname", "IsUnicode")] == ["0912345678", BRAND, "0"]
    assert (status(message), message.shown_body, message.segments) == ("sent", text.body, 1)
    assert "Balance: 250,000 VND" in desk.page


def test_zalo_sends_the_approved_id_with_its_slots(plot, zalo, desk):
    assert "&lt;problem&gt;" in desk.client.get(f"{desk.root}zalo/wording/").text
    warn(make_farmer(plot))
    send()
    (text,) = zalo.texts
    assert (text.fields["TempID"], text.fields["TempData"]) == ("T-alert", WARNING.slots)


@pytest.mark.parametrize("hang", [HANG_BEFORE_SENDING, HANG_AFTER_SENDING])
def test_timeout_is_repeated_under_the_same_request_id_and_arrives_once(plot, either, clock, impatient, hang):
    either.answer(hang)
    message = warn(make_farmer(plot))
    with impatient():
        send()
    either.wait_until(lambda: either.requests)
    send_after(clock, seconds=30)
    assert (status(message), len(either.texts), len(either.requests)) == ("sent", 1, 2)


def test_a_doubt_is_not_repeated_to_an_account_that_never_had_its_id(plot, either, desk, clock):
    either.answer(Answer(500))
    message = warn(make_farmer(plot))
    send()
    desk.save("esms", FORM, api_key="another-account")
    calls = len(either.calls)
    send_after(clock, seconds=30)
    assert (status(message), len(either.calls)) == ("outcome unknown", calls)


def test_callbacks_end_in_delivered_in_any_order_and_with_repeats(plot, either):
    for number, order in enumerate(permutations([QUEUED, {"SendStatus": 7}, DELIVERED])):
        message = warn(make_farmer(plot, phone=f"+8491200000{number}"))
        send()
        assert {call_back(either.texts[-1], news) for news in order * 2} == {200}
        assert status(message) == "delivered"


def test_forged_callback_changes_nothing(plot, either):
    message = warn(make_farmer(plot))
    send()
    (text,) = either.texts
    assert call_back(text, FAILED, re.sub(r"/\w{40}/", f"/{'0' * 40}/", text.callback_url)) == 403
    assert status(message) == "sent"


def test_lost_callback_is_made_up_for_by_polling(plot, either, clock):
    message = warn(make_farmer(plot))
    send()
    send_after(clock, minutes=3)
    assert status(message) == "sent"
    either.fates[either.texts[0].sid] = DELIVERED
    send_after(clock, minutes=10)
    assert status(message) == "delivered"


def test_esms_finished_is_not_success(plot, brandname):
    message = warn(make_farmer(plot))
    send()
    call_back(brandname.texts[0], FAILED)
    send()
    assert status(message) == "failed: every route failed"
    assert message.history.get().explanation == "The carrier could not deliver it."


@pytest.mark.parametrize("by_callback", [True, False])
def test_zalo_falls_back_to_sms_once(plot, zalo, clock, by_callback):
    message = warn(make_farmer(plot))
    send()
    zalo.fates[zalo.texts[0].sid] = FAILED
    for news in (zalo_error(-118), QUEUED, zalo_error(-118)):
        if by_callback:
            call_back(zalo.texts[0], news)
        send_after(clock, minutes=3)
    assert ["Brandname" in text.fields for text in zalo.texts] == [False, True]
    assert (status(message), message.route) == ("sent", "esms")


@pytest.mark.parametrize("polled_first", [False, True])
def test_zalo_refusal_by_the_farmer_is_a_stop_on_every_route(plot, zalo, clock, polled_first):
    farmer = make_farmer(plot)
    warn(farmer)
    send()
    if polled_first:
        zalo.fates[zalo.texts[0].sid] = FAILED
        send_after(clock, minutes=3)
    call_back(zalo.texts[0], zalo_error(-141))
    send()
    farmer.refresh_from_db()
    assert (farmer.consent, len(zalo.texts)) == (Consent.WITHDRAWN, 1 + polled_first)


def test_zalo_keeps_out_of_the_night(plot, zalo, desk, clock):
    clock.move_to("2026-03-10 16:00+00:00")  # 23:00
    assert Routes(plot.cooperative).quote(Kind.SMS, PHONE, WARNING).route == "esms"


def test_esms_empty_balance_raises_one_notice_and_costs_no_message_a_try(plot, brandname, desk, clock):
    messages = [warn(make_farmer(plot, phone=f"+849120000{number:02d}")) for number in range(12)]
    brandname.answer(*[refuse(103)] * 200)
    for _ in range(7):
        send_after(clock, minutes=20)
    assert {status(message) for message in messages} == {"not sent: its route has a fault"}
    assert {message.attempts for message in messages} == {0}
    assert "run out of money" in Notice.objects.get(key__startswith="provider").body
    assert "run out of money" in desk.page

    brandname.mend()
    desk.change("esms", action="check")
    send()
    assert len(brandname.texts) == 12


def test_esms_wrong_keys_show_before_any_message(esms, desk):
    desk.save("esms", FORM, secret_key="mistyped")
    assert "does not accept the keys" in desk.page


def test_esms_leaves_free_text_and_unapproved_wording_to_another_route_or_refuses(plot, esms, desk, request):
    desk.save("esms", FORM)
    desk.approve("esms", ["found"])
    free = Text("HTX: Mai họp lúc 8 giờ.")
    routes = Routes(plot.cooperative)
    assert "only registered wording" in routes.quote(Kind.SMS, PHONE, free).refusal
    assert "not approved" in routes.quote(Kind.SMS, PHONE, WARNING).refusal
    assert "that country" in routes.quote(Kind.SMS, "+639171234567", WARNING).refusal

    android = request.getfixturevalue("android")
    desk.change("esms", before="android")
    warn(make_farmer(plot), text=free)
    warn(make_farmer(plot, "Minh", OTHER_PHONE), text=Text("free", "found", "vi", WARNING.slots))
    send()
    assert ([text.to for text in android.texts], [text.to for text in esms.texts]) == ([PHONE], [OTHER_PHONE])


def test_registered_wording_carries_the_standard_advice_and_the_preview_says_so(coop, plot, brandname, desk):
    make_farmer(plot)
    outbreak = break_out(plot)
    deciding.confirm([outbreak], None)
    desk.client.post(page_of("edit-advice", coop, "leaf_blast"), {"vi": "Mai ra kho lấy thuốc"})
    preview = desk.client.post(page_of("decide", coop, outbreak.pk), {"decision": "advise"})
    assert "sends the standard advice and not yours" in preview.text
    go_ahead(desk.client, preview)
    end_countdown()
    send()
    (text,) = brandname.texts
    assert text.body in words(preview)
    assert "Mai ra kho" not in text.body


def test_esms_approvals_lapse_with_the_brand(plot, brandname, desk):
    desk.save("esms", FORM, brand="TanLap")
    assert "not approved" in Routes(plot.cooperative).quote(Kind.SMS, PHONE, WARNING).refusal


def test_esms_carries_a_managers_decision_and_refuses_a_broadcast_before_it_is_queued(
    plot, brandname, manager
):
    make_farmer(plot)
    set_policy(plot.cooperative, help_phone="+842438123456")
    client = logged_in(manager)
    form = {"field": plot.field_id, "message": "Mai họp"}
    preview = client.post(page_of("broadcast", plot.cooperative), form, follow=True)
    assert "only registered wording" in preview.text
    go_ahead(client, preview)
    assert not Message.objects.filter(kind=Kind.SMS).exists()

    decide(manager, break_out(plot), "warn")
    send()
    (body,) = brandname.texts_to(PHONE)
    assert body.startswith(f"{BRAND}: Thua A1 da co dao on la.")
    assert body.endswith("Huy tin: bao HTX")


def test_esms_carries_a_notice_to_staff_in_its_registered_wording(brandname, manager, coop):
    manager.user.phone, manager.user.language, manager.user.first_name = PHONE, "vi", "Hoa"
    manager.user.save()
    notify_staff(
        coop, key="k", subject="A1 cần xem", body="", text="Xem https://example.org", users=[manager.user]
    )
    send()
    assert brandname.texts_to(PHONE) == [f"{BRAND}: Gui Hoa. A1 can xem. Xem tren PaddyWatch."]
