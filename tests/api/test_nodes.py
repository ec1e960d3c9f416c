from datetime import timedelta
from uuid import uuid4

import pytest
import time_machine
from django.utils import timezone

from alerts.channels.modem.lending import queue_modem_test
from alerts.farmers.consent import add_farmer
from detection.models import Photo
from detection.registry.versions import active_model
from devices import placements, registration
from devices.models.nodes import Node
from paddyvision.modelfile import FORMAT
from tests.support import world
from tests.support.node_api import VITALS, beat, call
from tests.support.outbreaks import tell_at_once

LAN = "+84912345601"


def enrol(client, code):
    return client.post("/api/v1/node/enrol", {"code": code}, "application/json")


def later(**span):
    return time_machine.travel(timezone.now() + timedelta(**span))


def test_enrolling_a_new_pi_locks_the_old_one_out(client, node):
    token = enrol(client, registration.issue_code(node)).json()["token"]
    assert call(node, "post", "/heartbeat", VITALS).status_code == 401
    node.token = token
    assert beat(node)["settings"]["name"] == "N1"


def test_a_code_expires_and_dies_with_its_node(client, plot, node):
    code = registration.issue_code(node)
    with later(days=31):
        assert enrol(client, code).status_code == 400
    registration.retire(node)
    assert enrol(client, code).status_code == 400


def test_guessing_codes_is_throttled(client, db):
    assert [enrol(client, "AAAA-AAAA-AAAA").status_code for _ in range(11)] == [400] * 10 + [429]


def test_a_heartbeat_stores_the_vitals_and_gives_the_settings(plot):
    node = world.make_node(plot, capture_minutes=15, paused=True)
    settings = beat(node, temperature=61.5, signal_dbm=-80)["settings"]
    assert (settings["capture_minutes"], settings["active"], settings["latitude"]) == (
        15,
        False,
        plot.latitude,
    )
    assert Node.objects.values_list("temperature", "signal_dbm", "backlog").get() == (61.5, -80, 2)


@pytest.mark.parametrize(
    "vitals", [{"backlog": -1}, {"backlog": 10**30}, {"problems": ["\0"]}, {"temperature": "nan"}]
)
def test_senseless_vitals_are_refused(node, vitals):
    assert call(node, "post", "/heartbeat", VITALS | vitals).status_code == 400


def test_only_a_node_with_a_modem_gets_numbers_and_only_its_plots(coop, plot, node):
    add_farmer(coop, name="Lan", phone=LAN, plots=[plot])
    add_farmer(coop, name="Minh", phone="+84912345602", plots=[world.make_plot(coop, "B2")])
    tell_at_once(coop)
    assert beat(node, has_modem=False)["duty"] is None
    duty = beat(node)["duty"]
    assert ([person["phone"] for person in duty["farmers"]], duty["managers"]) == ([LAN], [])
    assert "Lan" not in str(duty)


def test_the_duty_passes_on_only_when_its_holder_has_let_go(coop, plot, node):
    second = world.make_node(plot, "N2")
    assert beat(node)["duty"]
    placements.move(node, world.make_plot(coop, "B2"))
    beat(node, holding=plot.pk)  # this answer may be lost
    assert beat(second)["duty"] is None
    beat(node, holding=node.plot.pk)
    assert beat(second)["duty"]["watch"]["plot"] == plot.pk


def test_the_duty_of_a_silent_node_passes_on_when_its_list_expires(plot, node):
    second = world.make_node(plot, "N2")
    beat(node)
    with later(hours=71):
        assert beat(second)["duty"] is None
    with later(hours=73):
        assert beat(second)["duty"]
        assert beat(node, holding=plot.pk)["duty"] is None


def test_retiring_its_holder_frees_the_duty(plot, node):
    beat(node)
    registration.retire(node)
    assert beat(world.make_node(plot, "N2"))["duty"]


def test_a_broken_modem_yields_the_duty_to_a_sound_one(plot, node):
    second = world.make_node(plot, "N2")
    assert beat(node, modem_problem="No SIM")["duty"]
    beat(second)
    assert beat(node, modem_problem="No SIM")["duty"] is None
    assert beat(second)["duty"]


def test_harvest_withdraws_the_duty(coop, plot, node):
    plot.seasons.update(harvested_on=coop.today())
    answer = beat(node)
    assert (answer["settings"]["active"], answer["duty"]) == (False, None)


def test_a_node_cannot_see_or_settle_anothers_text(plot, node):
    second = world.make_node(plot, "N2")
    beat(node), beat(second)
    queue_modem_test(node, LAN)
    assert call(second, "post", "/texts/lease").status_code == 204
    lease = call(node, "post", "/texts/lease").json()
    assert call(second, "put", f"/texts/{lease['id']}", {"outcome": "sent"}).status_code == 404
    assert call(node, "put", f"/texts/{lease['id']}", {"outcome": "sent"}).status_code == 204


def test_a_check_in_takes_few_queries(node, django_assert_max_num_queries):
    beat(node, has_modem=False, model_format=FORMAT)
    # Two of them are the test's own savepoint.
    with django_assert_max_num_queries(7):
        beat(node, has_modem=False, model_format=FORMAT, temperature=50)


def test_a_node_is_not_offered_a_model_that_it_cannot_read(manager, node):
    assert beat(node, model_format=0)["model"] == {"sha256": VITALS["model_sha256"], "class_map": None}
    assert "Upgrade its program" in world.logged_in(manager).get(f"/c/dong-tam/nodes/{node.pk}/").text
    assert beat(node, model_format=99)["model"]["sha256"] == active_model(node.cooperative).sha256


def test_a_malformed_result_is_refused(node):
    body = {
        "taken_at": timezone.now(),
        "sha256": "a" * 64,
        "model_sha256": "b" * 64,
        "result": {"verdict": "fine"},
    }
    assert call(node, "put", f"/results/{uuid4()}", body).status_code == 400
    assert not Photo.objects.exists()
