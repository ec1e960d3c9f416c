import re
from datetime import timedelta
from types import SimpleNamespace

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils import timezone

from alerts.models.messages import Message
from devices.models.nodes import Node, Placement
from tests.support import browser, world
from tests.support.node_api import beat
from tests.support.outbreaks import farmer_of, tell_at_once
from tests.support.photos import add_photo

FLEET = "/c/dong-tam/nodes/"


@pytest.fixture
def technician(coop):
    return world.logged_in(world.make_member(coop, "technician"))


def works(client, token):
    return client.get("/api/v1/node", headers={"Authorization": f"Bearer {token}"}).status_code == 200


def listed(client, query=""):
    return [node.name for node in client.get(FLEET + query).context["page"]]


def codes_in(response):
    return re.findall(r"--code ([\w-]+)", response.text)


def enrol(client, code):
    return client.post("/api/v1/node/enrol", {"code": code}, "application/json").json()["token"]


def many_nodes(plot, count):
    now = timezone.now()
    nodes = Node.objects.bulk_create(
        Node(cooperative=plot.cooperative, name=f"M{n}", token_digest=str(n), last_contact_at=now)
        for n in range(count)
    )
    Placement.objects.bulk_create(
        Placement(cooperative=plot.cooperative, node=node, plot=plot) for node in nodes
    )


def test_a_new_nodes_token_works_is_shown_once_and_is_not_stored(technician, client, plot):
    response = technician.post(FLEET + "new/", {"name": "Gate", "plot": plot.pk})
    token, node = response.context["token"], Node.objects.get()
    assert token in response.text
    assert "no-store" in response["Cache-Control"]
    assert works(client, token)
    assert node.plot == plot
    assert token not in technician.get(f"{FLEET}{node.pk}/").text + str(Node.objects.values().get())
    assert "already a camera" in technician.post(FLEET + "new/", {"name": "Gate", "plot": plot.pk}).text


def test_a_fields_bare_plots_get_nodes_with_codes_that_enrol(technician, client, coop, plot, node):
    world.make_plot(coop, "B2")
    codes = codes_in(technician.post(FLEET + "new/many/", {"field": plot.field_id, "each": 2}))
    assert listed(technician) == ["B2-1", "B2-2", "N1"]
    assert [works(client, enrol(client, code)) for code in codes] == [True, True]


def test_an_unknown_plot_code_is_named_and_makes_no_node(technician, plot):
    assert (
        "No plot has the code Z9" in technician.post(FLEET + "new/many/", {"codes": "a1, Z9", "each": 1}).text
    )
    assert not Node.objects.exists()


def test_the_list_puts_trouble_first_and_can_be_searched(technician, coop, plot):
    now = timezone.now()
    world.make_node(plot, "Good", last_contact_at=now, last_usable_at=now, sim_number="+84912345600")
    world.make_node(world.make_plot(coop, "B2"), "Quiet", last_contact_at=now - timedelta(days=1))
    world.make_node(plot, "Mute", last_contact_at=now, last_usable_at=now, modem_problem="No SIM")
    assert listed(technician, "?state=trouble") == ["Quiet", "Mute"]
    assert listed(technician) == ["Quiet", "Mute", "Good"]
    assert listed(technician, "?state=silent") == listed(technician, "?q=b2") == ["Quiet"]
    assert listed(technician, "?q=0912 345") == ["Good"]
    assert listed(technician, "?state=nonsense") == []
    assert listed(technician, "?plot=0") == listed(technician, f"?plot={10**30}") == []


def test_a_nodes_page_shows_its_clock_and_model_and_links_its_plot(technician, coop, plot):
    node = world.make_node(plot, software_version="1", clock_skew_seconds=-437, model_sha256="ab" * 32)
    assert all(words in technician.get(f"{FLEET}{node.pk}/").text for words in ("-437 s", "abababab"))
    assert reverse("dashboard:plot", args=[coop.slug, plot.pk]) in technician.get(f"{FLEET}{node.pk}/").text


def test_a_fault_in_another_releases_words_shows_as_it_came(technician, plot):
    faults = {"problems": ["<b>Lens is wet"], "modem_problem": "No SIM"}
    node = world.make_node(plot, last_contact_at=timezone.now(), **faults)
    page = technician.get(f"{FLEET}{node.pk}/", headers={"Accept-Language": "vi"}).text
    assert all(f'<span lang="en">{words}</span>' in page for words in ("&lt;b&gt;Lens is wet", "No SIM"))


def test_a_thousand_nodes_take_no_more_queries_than_one(technician, plot, node):
    with CaptureQueriesContext(connection) as queries:
        technician.get(FLEET)
    few = len(queries)
    many_nodes(plot, 999)
    with CaptureQueriesContext(connection) as queries:
        response = technician.get(FLEET)
    assert (len(queries), len(response.context["markers"]["nodes"])) == (few, 1000)


def test_settings_change_for_all_that_match_and_blanks_stay(technician, plot, node):
    many_nodes(plot, 60)
    Node.objects.update(spool_megabytes=777)
    change = {"all": "1", "action": "save", "data_saver": "true"}
    assert technician.post(FLEET + "change/?q=M", change | {"capture_minutes": 0}).context["form"].errors
    technician.post(FLEET + "change/?q=M", change | {"capture_minutes": 20})
    assert Node.objects.filter(capture_minutes=20, data_saver=True, spool_megabytes=777).count() == 60
    assert not Node.objects.get(name="N1").data_saver


def test_new_codes_are_printed_only_for_nodes_not_yet_connected(technician, plot, node):
    working = world.make_node(plot, "N2", last_contact_at=timezone.now())
    sheet = technician.post(FLEET + "change/", {"node": [node.pk, working.pk], "action": "codes"})
    assert [card[0].name for card in sheet.context["cards"]] == ["N1"]


@pytest.mark.parametrize("action", ["roll-token", "revoke-token", "replace", "retire"])
def test_the_old_token_stops_working(technician, client, node, action):
    assert works(client, node.token)
    assert technician.post(f"{FLEET}{node.pk}/{action}/", follow=True).status_code == 200
    assert not works(client, node.token)


def numbers_given_to(token):
    duty = beat(SimpleNamespace(token=token))["duty"]
    return [person["phone"] for person in duty["farmers"]] if duty else []


@pytest.mark.parametrize("action", ["roll-token", "replace"])
def test_a_token_that_a_technician_makes_reads_no_numbers_until_a_manager_allows_it(
    technician, manager, client, plot, node, action
):
    phone, page = farmer_of(plot).phone, f"{FLEET}{node.pk}/"
    tell_at_once(plot.cooperative)
    assert numbers_given_to(node.token) == [phone]
    made = technician.post(f"{page}{action}/")
    token = enrol(client, *codes_in(made)) if action == "replace" else made.context["token"]
    assert technician.post(page + "trust/", {"action": "allow"}).status_code == 403
    assert numbers_given_to(token) == []
    assert "Ask a manager" in technician.get(page).text

    world.logged_in(manager).post(page + "trust/", {"action": "allow"})
    assert numbers_given_to(token) == [phone]
    world.logged_in(manager).post(page + "trust/", {"action": "withdraw"})
    assert numbers_given_to(token) == []


def test_a_code_printed_before_the_permission_does_not_inherit_it(technician, client, plot, node):
    farmer_of(plot)
    tell_at_once(plot.cooperative)
    (code,) = codes_in(technician.post(FLEET + "change/", {"node": node.pk, "action": "codes"}))
    assert numbers_given_to(enrol(client, code)) == []


def test_a_manager_allows_all_waiting_modems_at_once_and_no_other_node(manager, plot):
    world.make_node(plot, "Modem", has_modem=True, trusted=False)
    world.make_node(plot, "Camera", trusted=False)
    client = world.logged_in(manager)
    assert listed(client, "?state=untrusted") == ["Modem"]
    client.post(FLEET + "trust/", {"all": "1"})
    assert [node.name for node in Node.objects.filter(trusted=True)] == ["Modem"]


def test_a_sim_number_is_read_as_people_write_it(technician, node):
    url = f"{FLEET}{node.pk}/edit/"
    form = {name: value for name, value in technician.get(url).context["form"].initial.items() if value}
    technician.post(url, form | {"sim_number": "091 234 5600"})
    assert Node.objects.get().sim_number == "+84912345600"


@pytest.mark.slow
def test_a_technician_tests_a_node_from_a_phone(live_server, page, coop, plot):
    now = timezone.now()
    node = world.make_node(plot, "<b>Gate", has_modem=True, last_contact_at=now, last_usable_at=now)
    browser.log_in(page, live_server, world.make_member(coop, "technician"))
    page.set_viewport_size(browser.PHONE)
    page.goto(live_server.url + FLEET)
    browser.assert_sound(page)
    page.locator(".leaflet-container .fleet-mark.working").click()
    page.get_by_role("link", name="<b>Gate: Working").click()

    page.get_by_label("Your mobile number").fill("0912 345 609")
    page.get_by_role("button", name="Send a test text").click()
    page.get_by_role("button", name="Take a test shot").click()
    page.get_by_text("Not here yet").wait_for()
    assert Message.objects.get().only_through == node
    photo = add_photo(plot, "clear", node=node)
    Node.objects.update(test_shot=photo.uuid)
    page.locator("#tests img").wait_for()
    browser.assert_sound(page)
