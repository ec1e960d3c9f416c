import pytest

from alerts.farmers.consent import withdraw
from alerts.farmers.erasure import erase
from alerts.models.farmers import How, IncomingText
from alerts.models.messages import Message
from alerts.models.notices import Notice
from surveys.models import Task
from tests.support.outbox import (
    OTHER_PHONE,
    PHONE,
    make_farmer,
    make_modem,
    modem_sends,
    send,
    send_after,
    text_to_modem,
)
from tests.support.world import logged_in, make_plot

pytestmark = pytest.mark.usefixtures("clock")
PAGE = "/c/dong-tam/messages/received/"


@pytest.fixture
def modem(plot):
    return make_modem(plot)


@pytest.fixture
def farmer(plot):
    return make_farmer(plot)


def report(modem, body, sender=PHONE):
    text_to_modem(modem, body, sender)
    return f"{PAGE}{IncomingText.objects.latest('id').pk}/"


def test_a_report_becomes_a_task_in_one_click_and_can_be_undone(farmer, modem, manager, coop):
    second = make_plot(coop, "B2", longitude=105.71)
    farmer.plots.add(second)
    url, client = report(modem, "Ruong b2 nha toi nhieu ray nau qua"), logged_in(manager)
    page = client.get(PAGE).text
    assert page.index("Task for B2: Brown planthopper") < page.index("Task for A1")

    for _ in range(2):
        client.post(url, {"plot": second.pk})
    task = Task.objects.get()
    assert (task.plot, task.condition, task.reason, task.note) == (second, "brown_planthopper", "report", "")
    assert "Needs a person" not in client.get(PAGE).text

    client.post(url, {"undo": ""})
    assert Task.objects.get().state == "cancelled"
    assert "Needs a person" in client.get(PAGE).text


@pytest.mark.parametrize(
    ("body", "condition"),
    [("Lúa bị đạo ôn cổ bông", "neck_blast"), ("dao on hay dom nau?", ""), ("Lúa vàng hết rồi", "")],
)
def test_a_task_names_a_problem_only_if_the_text_names_just_one(
    farmer, plot, modem, manager, body, condition
):
    logged_in(manager).post(report(modem, body), {"plot": plot.pk})
    assert Task.objects.get().condition == condition


def test_only_a_listed_farmers_report_makes_a_task_and_only_on_their_plot(farmer, plot, modem, manager, coop):
    client, elsewhere = logged_in(manager), make_plot(coop, "Z9", longitude=105.71)
    assert client.post(report(modem, "Lúa vàng", OTHER_PHONE), {"plot": plot.pk}).status_code == 404
    client.post(report(modem, "Lúa vàng"), {"plot": elsewhere.pk})
    assert not Task.objects.exists()


def test_managers_hear_of_a_report_again_once_the_last_is_dealt_with(farmer, modem, manager):
    urls = [report(modem, "Lúa vàng"), report(modem, "Vàng lắm")]
    assert Notice.objects.count() == 1
    for url in urls:
        logged_in(manager).post(url, {"done": ""})
    report(modem, "Có chuột")
    assert Notice.objects.count() == 2


def test_an_answer_waits_out_quiet_hours_and_shows_beside_the_report(farmer, modem, manager, clock):
    url = report(modem, "<b>Lúa vàng</b>")
    send_after(clock, hours=13)  # 22:00
    client = logged_in(manager)
    client.post(url, {"words": "Sáng mai cán bộ ra xem"})
    assert modem_sends(modem) == []
    send_after(clock, hours=9)
    assert modem_sends(modem) == [(PHONE, "HTX Đồng Tâm: Sáng mai cán bộ ra xem. Hủy tin: báo HTX")]
    page = client.get(PAGE).text
    assert "cán bộ ra xem" in page
    assert "&lt;b&gt;Lúa vàng" in page

    erase(farmer, None)
    assert "cán bộ ra xem" not in client.get(PAGE).text


def test_an_answer_pressed_twice_goes_once_unless_it_failed(farmer, modem, manager):
    url, client = report(modem, "Lúa vàng"), logged_in(manager)
    client.post(url, {"words": "Mai xem"})
    Message.objects.filter(purpose="answer").update(state="failed", due_at=None)
    for words in ("Mai xem", "Mai xem", "Chiều mai"):
        client.post(url, {"words": words})
    assert ["Mai xem" in body for _, body in modem_sends(modem)] == [True, False]


def test_an_answer_that_cannot_go_is_refused_with_the_reason(farmer, modem, manager, twilio, monkeypatch):
    url, client = report(modem, "Lúa vàng"), logged_in(manager)
    modem.trusted = False
    modem.save()
    monkeypatch.setenv("TWILIO_FROM", "DongTam")
    assert "only registered wording" in client.post(url, {"words": "Mai xem"}).text
    withdraw(farmer, How.IN_PERSON)
    assert "call them instead" in client.post(url, {"words": "Mai xem"}).text
    send()
    assert not Message.objects.filter(purpose="answer").exists()
