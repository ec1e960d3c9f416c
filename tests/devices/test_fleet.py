from datetime import UTC, date, datetime, timedelta
from uuid import uuid4

import pytest
from django.utils import timezone

from devices import activity, placements, registration
from devices.fleet import modems_in_reach, with_state
from devices.models.nodes import Node
from devices.uptime import uptime
from tests.support import world


def ago(**span):
    return timezone.now() - timedelta(**span)


def state_of(node):
    return with_state(Node.objects.all()).get(pk=node.pk).state


@pytest.mark.parametrize(
    ("hours_since", "state"),
    [
        ({}, "waiting"),
        ({"last_contact_at": 0, "last_usable_at": 14}, "working"),
        ({"last_contact_at": 3, "last_usable_at": 3}, "silent"),
        ({"last_contact_at": 0, "last_usable_at": 30}, "unusable"),
        ({"last_contact_at": 0}, "unusable"),
        ({"last_contact_at": 0, "last_usable_at": 900, "last_idle_at": 5}, "working"),
    ],
)
def test_contact_and_usable_photos_are_judged_apart(plot, hours_since, state):
    node = world.make_node(plot, **{name: ago(hours=hours) for name, hours in hours_since.items()})
    assert state_of(node) == state


def test_a_node_rests_from_harvest_until_the_next_season(coop, plot, node):
    plot.seasons.update(harvested_on=coop.today())
    assert state_of(node) == "resting"
    plot.seasons.create(cooperative=coop, started_on=coop.today())
    assert state_of(node) == "waiting"


def test_a_node_on_a_plot_that_never_had_a_season_does_not_rest(coop):
    assert state_of(world.make_node(world.make_plot(coop, sown_days_ago=None))) == "waiting"


def test_photos_from_before_a_move_stay_with_the_old_plot(coop, plot, node):
    new = world.make_plot(coop, "B2")
    placements.move(node, new)
    assert placements.plot_at(node, ago(hours=1)) == plot
    assert placements.plot_at(node, timezone.now()) == node.plot == new
    assert [each.plot_code for each in with_state(Node.objects.all())] == ["B2"]


def test_a_retired_node_stands_nowhere(node):
    registration.retire(node)
    assert (state_of(node), node.plot, placements.plot_at(node, timezone.now())) == ("retired", None, None)


def test_a_late_photo_does_not_replace_a_newer_one(node):
    newer, usable_at = uuid4(), ago(days=1)
    activity.note_photos([activity.Shot(node.pk, ago(hours=1), newer, usable=False)])
    activity.note_photos([activity.Shot(node.pk, usable_at, uuid4(), usable=True)])
    node.refresh_from_db()
    assert (node.last_photo, node.last_usable_at) == (newer, usable_at)


def test_only_sound_modems_heard_from_lately_are_in_reach(coop, plot):
    sound = {"has_modem": True, "last_contact_at": ago(minutes=1)}
    faults = [
        {"paused": True},
        {"modem_problem": "No SIM"},
        {"last_contact_at": ago(hours=1)},
        {"has_modem": False},
        {"trusted": False},
    ]
    for number, fault in enumerate([{}, *faults]):
        world.make_node(plot, f"N{number}", **sound | fault)
    assert [node.name for node in modems_in_reach(coop)] == ["N0"]


def test_uptime_is_the_share_of_hours_heard(coop, plot):
    midnight = datetime(2025, 6, 1, 17, tzinfo=UTC)
    node, _ = registration.register_node(plot, "N1", since=midnight - timedelta(days=9))
    for minutes in range(-60, 6 * 60, 20):
        activity.note_contact(node, midnight + timedelta(minutes=minutes))
    assert uptime(coop, date(2025, 6, 2), date(2025, 6, 2)) == {node.pk: 0.25}
    assert uptime(coop, date(2025, 1, 1), date(2025, 1, 31)) == {}
