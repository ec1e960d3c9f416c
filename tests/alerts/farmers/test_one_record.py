"""One person is one record, however they were listed."""

import pytest
from django.utils import timezone

from alerts.farmers.consent import withdraw
from alerts.farmers.erasure import erase
from alerts.farmers.links import join_path
from alerts.models.farmers import Consent, Farmer, How, JoinRequest
from alerts.models.messages import Message, State
from tests.support.imports import Preview
from tests.support.outbox import make_farmer, make_modem, text_to_modem, warn
from tests.support.world import logged_in, make_plot

FARMERS = "/c/dong-tam/farmers/"


@pytest.fixture
def ask_for_code(client, plot):
    make_modem(plot)
    return lambda name: (
        client.post(f"{join_path(plot)}?language=en", {"name": name, "phone": "0912345678"}).url
    )


@pytest.mark.parametrize(("is_listed", "names"), [(True, ["Lan"]), (False, ["Bà Lan", "Lan"])])
def test_the_poster_asks_who_joins_from_a_listed_phone(client, plot, ask_for_code, is_listed, names):
    lan = make_farmer(make_plot(plot.cooperative, "A2"))
    url = ask_for_code("Bà Lan")
    code = JoinRequest.objects.get().code
    assert "I am Lan" not in client.post(url, {"code": "wrong", "who": lan.pk}).text
    assert "I am Lan" in client.post(url, {"code": code}).text
    client.post(url, {"code": code, "who": lan.pk if is_listed else "another"})
    assert [farmer.name for farmer in Farmer.objects.all()] == names
    assert plot.farmers.get().name == names[0]


def test_the_poster_admits_that_a_code_will_not_come(client, ask_for_code):
    url = ask_for_code("Lan")
    assert "on its way" in client.get(url).text
    Message.objects.update(state=State.FAILED)
    page = client.get(url).text
    assert "could not be sent" in page
    assert "on its way" not in page


def test_a_text_never_joins_the_plot_that_its_digits_spell(plot):
    for code in ("1", "3", "13"):
        make_plot(plot.cooperative, code)
    text_to_modem(make_modem(plot), "DK 1,3")
    assert not Farmer.objects.filter(plots__code="13").exists()
    assert "Khong tim thay thua" in Message.objects.get().body


def test_adding_a_listed_number_under_another_name_needs_a_word(manager, plot):
    make_farmer(plot)
    form = {"name": "Bà Lan", "phone": "0912345678", "language": "vi", "how": "in_person"}
    assert "Lan is already listed" in logged_in(manager).post(f"{FARMERS}add/", form).text
    logged_in(manager).post(f"{FARMERS}add/", form | {"is_another": "on"})
    assert Farmer.objects.count() == 2


@pytest.mark.parametrize(("ticked", "left"), [({}, 2), ({"only_them": "on"}, 1)])
def test_stopping_a_farmer_stops_their_phone_unless_it_is_someone_elses_too(manager, plot, ticked, left):
    lan, _ = make_farmer(plot), make_farmer(plot, "Bà Lan")
    logged_in(manager).post(f"{FARMERS}{lan.pk}/leaves/", {"how": "in_person", **ticked})
    assert Farmer.objects.filter(consent=Consent.WITHDRAWN).count() == left


def test_erasing_a_double_neither_marks_the_farmer_as_left_nor_lets_the_double_return(manager, plot):
    make_farmer(plot, how="")
    erase(make_farmer(plot, "Bà Lan"), None)
    page = Preview(manager, "farmers", "name;phone;consent\nLan;0912345678;yes\nBà Lan;0912345678;yes\n")
    assert [line[-1] for line in page.lines] == ["Gets warnings", "Left, so not imported"]


def test_a_merge_joins_plots_messages_and_history_and_the_later_word_stands(manager, plot):
    lan, double = make_farmer(plot), make_farmer(make_plot(plot.cooperative, "A2"), "Bà Lan")
    message = warn(double)
    withdraw(double, How.IN_PERSON)
    visitor, url = logged_in(manager), f"{FARMERS}{lan.pk}/merge/?with={double.pk}"
    assert url in visitor.get(f"{FARMERS}shared-numbers/").text
    assert "A1, A2" in visitor.get(url).text
    visitor.post(url, {"kept": lan.pk})
    one = Farmer.objects.get()
    assert (one.name, one.consent, one.plots.count(), one.consent_history.count()) == (
        "Lan",
        "withdrawn",
        2,
        3,
    )
    assert one.messages.get() == message


def test_an_archived_plot_says_so_to_the_manager_and_on_its_poster(manager, client, plot):
    farmer = make_farmer(plot)
    plot.archived_at = timezone.now()
    plot.save()
    visitor = logged_in(manager)
    for url in (FARMERS, f"{FARMERS}{farmer.pk}/"):
        assert "Plot archived, so no warnings" in visitor.get(url).text
    assert "is archived" in visitor.get(f"{FARMERS}poster/{plot.pk}/", follow=True).text
    assert "no longer watched" in client.get(f"{join_path(plot)}?language=en").text
