import pytest

from alerts.models.messages import Message, Purpose
from alerts.models.notices import Notice
from alerts.models.policy import AlertPolicy
from alerts.outbox.budget import segments_this_month
from tests.support.outbox import OTHER_PHONE, PHONE, make_farmer, send, send_after, status, warn
from tests.support.twilio import refuse
from tests.support.world import logged_in, run_jobs

pytestmark = pytest.mark.usefixtures("clock")


def test_a_text_waits_out_local_quiet_hours_but_an_email_does_not(plot, twilio, smtp, clock):
    send_after(clock, hours=13)  # 22:00
    message = warn(make_farmer(plot, email="lan@example.org"), subject="Blast")
    send()
    assert (status(message), len(smtp.emails)) == ("not sent: quiet hours", 1)
    send_after(clock, hours=7, minutes=58)
    assert twilio.requests == []
    send_after(clock, minutes=2)
    assert status(message) == "sent"


def test_the_daily_cap_holds_a_phones_extra_warnings_until_morning(plot, twilio, clock):
    AlertPolicy.objects.create(cooperative=plot.cooperative, daily_cap=2)
    lan, minh = make_farmer(plot), make_farmer(plot, "Minh")
    messages = [warn(lan, "first"), warn(minh, "second"), warn(lan, "third")]
    messages.append(warn(lan, "sorry", purpose=Purpose.CORRECTION))
    messages.append(warn(make_farmer(plot, "Hoa", OTHER_PHONE), "third"))
    send()
    assert list(map(status, messages)) == ["sent", "sent", "not sent: daily cap reached", "sent", "sent"]

    send_after(clock, hours=20)  # 05:00
    assert len(twilio.texts_to(PHONE)) == 3
    send_after(clock, hours=1)
    assert len(twilio.texts_to(PHONE)) == 4


def test_a_refused_text_uses_up_neither_the_cap_nor_the_budget(plot, twilio):
    AlertPolicy.objects.create(cooperative=plot.cooperative, daily_cap=1)
    twilio.answer(refuse(30004))
    farmer = make_farmer(plot)
    for key in ("first", "second"):
        message = warn(farmer, key)
        send()
    assert status(message) == "sent"
    assert segments_this_month(plot.cooperative) == message.segments == 2


def test_the_budget_warns_admins_at_four_fifths_and_at_its_end_but_stops_nothing(
    plot, twilio, admin, manager, clock
):
    AlertPolicy.objects.create(cooperative=plot.cooperative, monthly_segment_budget=5, daily_cap=9)
    farmer = make_farmer(plot)
    notices = []
    for key in "abcd":
        warn(farmer, key)
        run_jobs("messages.send", "chores.check_budgets", "chores.check_budgets")
        notices.append(Notice.objects.count())

    assert notices == [0, 1, 2, 2]
    assert len(twilio.texts) == 4
    assert {notice.user for notice in Notice.objects.all()} == {admin.user}
    assert "8 of a budget of 5" in logged_in(manager).get("/c/dong-tam/messages/").text
    send_after(clock, days=21, hours=15)  # just past local midnight on 1 April
    assert segments_this_month(plot.cooperative) == 0


def test_a_test_message_goes_through_the_queue_even_at_night(manager, twilio, smtp, clock):
    send_after(clock, hours=14)
    client = logged_in(manager)
    page = client.post("/c/dong-tam/messages/test/", {"to": "0912 345 678"}).url
    client.post("/c/dong-tam/messages/test/", {"to": "me@example.org"})
    assert twilio.requests == []
    send()
    assert "tin nhan thu" in twilio.texts_to(PHONE)[0]
    assert len(smtp.emails_to("me@example.org")) == 1
    assert ">sent<" in client.get(page).text


def test_test_messages_need_a_real_address_and_are_limited(manager):
    client = logged_in(manager)
    assert "is not a phone number" in client.post("/c/dong-tam/messages/test/", {"to": "0912"}).text
    for _ in range(21):
        answer = client.post("/c/dong-tam/messages/test/", {"to": PHONE})
    assert "At most 20 tests" in answer.text
    assert Message.objects.count() == 20
