from datetime import UTC, datetime, timedelta

import pytest
import time_machine
from django.utils import timezone

from alerts.models.notices import Notice
from devices.models.nodes import Node
from devices.registration import roll_token
from tests.support import world

# 08:00 in Hanoi.
START = datetime(2026, 7, 1, 1, tzinfo=UTC)


class Fleet:
    """Four nodes, and the server's clock."""

    def __init__(self, traveller, plot):
        self.traveller = traveller
        for name in "ABCD":
            world.make_node(plot, name)
        self.run(hours=0.25)

    def run(self, hours, silent="", blind=""):
        for _ in range(int(hours * 6)):
            heard = Node.objects.exclude(name__in=silent)
            heard.update(last_contact_at=timezone.now(), last_photo_at=timezone.now())
            heard.exclude(name__in=blind).update(last_usable_at=timezone.now())
            self.traveller.shift(timedelta(minutes=10))
            world.run_jobs("chores.watch_fleet")


@pytest.fixture
def fleet(coop, plot):
    coop.language = "en"
    coop.save()
    world.make_member(coop, "technician")
    world.make_member(coop, "viewer")
    with time_machine.travel(START, tick=False) as traveller:
        yield Fleet(traveller, plot)


def subjects():
    return list(Notice.objects.order_by("id").values_list("subject", flat=True))


def test_nodes_that_fall_silent_and_return_about_together_make_two_notices(fleet):
    fleet.run(0.34, silent="A")
    fleet.run(4, silent="ABC")
    assert subjects() == ["3 cameras need a visit"]
    assert "A (A1), B (A1), C (A1)" in Notice.objects.get().body
    fleet.run(0.34, silent="BC")
    fleet.run(2)
    assert subjects() == ["3 cameras need a visit", "3 cameras work again"]


def test_a_node_that_sleeps_through_the_night_is_not_reported_and_a_dead_one_waits_for_the_morning(fleet):
    fleet.traveller.shift(timedelta(hours=9.5))
    fleet.run(0.5)
    fleet.run(12.5, silent="AB")
    assert subjects() == []
    fleet.run(3, silent="B")
    assert subjects() == ["1 camera needs a visit"]


def test_a_node_that_sends_only_unusable_pictures_is_reported_once(fleet):
    Node.objects.update(last_usable_at=START - timedelta(hours=23))
    fleet.run(5, blind="A")
    assert "No usable photos: A (A1)" in Notice.objects.get().body


def test_a_notice_names_the_cause_and_comes_again_only_for_a_worse_one(fleet):
    Node.objects.filter(name="A").update(disk_free_megabytes=150, last_usable_at=None)
    fleet.run(3, blind="A")
    Node.objects.filter(name="A").update(temperature=92)
    fleet.run(1, blind="A")
    Node.objects.update(temperature=50)
    fleet.run(1, blind="A")
    bodies = [notice.body.partition(":")[0] for notice in Notice.objects.order_by("id")]
    assert bodies == ["Card full or failing", "Too hot"]


def test_paused_and_resting_nodes_are_not_reported(fleet, coop, plot):
    Node.objects.filter(name="A").update(paused=True)
    fleet.run(3, silent="A")
    plot.seasons.update(harvested_on=coop.today())
    fleet.run(3, silent="ABCD")
    assert subjects() == []


def test_the_servers_own_outage_is_not_blamed_on_the_nodes(fleet):
    fleet.run(2)
    fleet.traveller.shift(timedelta(hours=3))
    fleet.run(0.5, silent="ABCD")
    fleet.run(2)
    assert subjects() == []


def test_sims_in_trouble_are_reported_once_a_week(fleet, coop):
    Node.objects.filter(name="A").update(sim_expires_on=coop.today() + timedelta(days=10))
    Node.objects.filter(name="B").update(has_modem=True, self_test_passed=False)
    fleet.run(4)
    assert "A (A1), B (A1)." in Notice.objects.get().body


def test_managers_alone_are_asked_to_allow_a_modem_once_for_each_token(fleet, manager):
    Node.objects.filter(name="A").update(has_modem=True)
    for times in (1, 2):
        roll_token(Node.objects.get(name="A"))
        fleet.run(1)
        assert [notice.user for notice in Notice.objects.all()] == [manager.user] * times
    assert "until a manager allows it: A (A1)." in Notice.objects.first().body
