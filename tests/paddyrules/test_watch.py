import json
from dataclasses import replace
from datetime import date, timedelta

from paddyrules.policy import Policy
from paddyrules.protocol.watch import Standing, Watch
from paddyrules.sightings import Closure, Look
from paddyrules.wording import Place, Sender
from tests.support.sightings import NOW, seen

WATCH = Watch(
    plot=12,
    made_at=NOW - timedelta(days=2),
    policy=Policy("Asia/Ho_Chi_Minh"),
    place=Place(Sender("HTX Tân Lập", "text", "0912345678"), "A1", date(2026, 7, 1)),
)
OWN = [seen(1, "a"), seen(0, "b")]


def test_a_watch_survives_json():
    standing = Standing(2, False, (Closure(NOW, True, tuple(OWN)),))
    watch = replace(
        WATCH, standings={"leaf_blast": standing}, sightings=tuple(OWN), reviewed=("ab",), counts_from=NOW
    )
    assert Watch.from_json(json.loads(json.dumps(watch.to_json()))) == watch


def test_a_node_announces_under_the_key_that_the_server_would_use():
    watch = replace(WATCH, standings={"leaf_blast": Standing(episode=3)})
    (due,) = watch.due(OWN, NOW)
    assert (due.key, due.to_farmers) == ("outbreak:12:leaf_blast:3:review", False)
    assert watch.text(due, "vi").startswith("HTX Tân Lập: Thửa A1 nghi bị đạo ôn lá.")


def test_the_servers_evidence_and_the_nodes_add_up():
    assert not WATCH.due(OWN[1:], NOW)
    assert replace(WATCH, sightings=(seen(3, "c", node=None),)).due(OWN[1:], NOW)


def test_a_node_is_silent_when_the_deciding_photo_may_have_reached_the_server():
    assert WATCH.due(OWN, NOW, maybe_uploaded={OWN[0].photo})
    assert not WATCH.due(OWN, NOW, maybe_uploaded={sighting.photo for sighting in OWN})


def test_a_node_is_silent_about_what_is_open_dismissed_or_rejected():
    dismissal = Closure(NOW - timedelta(days=3), True, (seen(5, "a"), seen(4, "b")))
    assert not replace(WATCH, standings={"leaf_blast": Standing(open=True)}).due(OWN, NOW)
    assert not replace(WATCH, standings={"leaf_blast": Standing(2, False, (dismissal,))}).due(OWN, NOW)
    assert not replace(WATCH, reviewed=(OWN[0].photo,)).due(OWN, NOW)


def test_a_node_is_silent_after_harvest_on_the_last_crops_photos_and_on_stale_knowledge():
    assert not replace(WATCH, paused=True).due(OWN, NOW)
    assert not replace(WATCH, counts_from=NOW - timedelta(hours=1)).due(OWN, NOW)
    assert not replace(WATCH, made_at=NOW - timedelta(hours=73)).due(OWN, NOW)


def test_told_to_tell_farmers_at_once_a_node_speaks_to_them_only_of_damage():
    watch = replace(WATCH, policy=replace(WATCH.policy, review_first=False))
    farmers, managers = watch.due(OWN, NOW)
    assert (farmers.to_farmers, managers.to_farmers) == (True, False)
    assert "photos show damage on plot A1" in watch.text(farmers, "en")


def test_a_node_weighs_its_clear_photos_and_keeps_the_name_that_it_first_gave():
    assert not WATCH.due(OWN, NOW, clear=[Look(NOW, "1")] * 8)
    earlier = [seen(2, "c"), seen(1.5, "d", node="2")]
    rivals = [replace(sighting, condition="hispa", strength=1.0) for sighting in OWN]
    assert WATCH.due([*earlier, *rivals], NOW) == WATCH.due(earlier, NOW) != []
