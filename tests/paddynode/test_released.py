"""Version 0.2.0 of the node, and a card that it wrote, against this server and in this program.

The sample holds that version's own source, with a model of no weights in its format. Its card went offline
with three farmers' numbers. One of them texted HUY, it warned the other two, and four photos wait.
"""

import json
import subprocess
import sys
import tarfile
from datetime import timedelta
from importlib import import_module

import pytest
from django.apps import apps
from django.utils import timezone

from alerts.fallback.gate import held
from alerts.farmers.consent import add_farmer, farmers_of
from alerts.models.messages import Message, Purpose
from detection.models import Activation, ModelVersion, Photo
from devices.models.duties import FallbackDuty
from devices.models.nodes import Node
from farm.models.land import Plot
from paddynode.config import Config
from tests.support import world
from tests.support.needs import ROOT
from tests.support.node_api import beat
from tests.support.nodes import SteppedNode
from tests.support.outbreaks import break_out, decide, set_policy

WARNED, LEFT, MANAGER = ["+84912345601", "+84912345602"], "+84912345603", "+84912345609"
# Two libraries that it imports may no longer be installed, and nothing here calls them.
OPENING = """
import sys, json, pathlib, unittest.mock
sys.modules["pi_heif"] = sys.modules["pic_scale"] = unittest.mock.Mock()
import paddynode
assert paddynode.__version__ == "0.1.0"
"""
TURNS = """
from paddynode.runner import Runner
runner = Runner(pathlib.Path(sys.argv[1]))
for _ in range(3):
    runner.contact.timer.hurry()
    runner.turn()
print(json.dumps([runner.spool.backlog(), runner.store.get("model_trial")]))
"""
OFFLINE = """
from datetime import timedelta
from paddyrules.evidence import Sighting
from paddyrules.watch import Watch
watch = Watch.from_json(json.loads(sys.argv[1])["watch"])
days = [watch.made_at + timedelta(days=day) for day in (1, 2)]
own = [Sighting("leaf_blast", at, 1, str(at), "1", scene * 16) for at, scene in zip(days, "0f")]
print(json.dumps([[due.to_farmers, watch.text(due, "en")] for due in watch.due(own, days[-1])]))
"""


@pytest.fixture
def sample(tmp_path):
    with tarfile.open(ROOT / "tests/releases/0.2.0-node.txz") as archive:
        archive.extractall(tmp_path, filter="data")
    return tmp_path


def released(sample, script, argument):
    command = [sys.executable, "-c", OPENING + script, argument]
    done = subprocess.run(command, cwd=sample / "program", capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    # It logs each job that fails, and each request that the server refuses.
    assert not done.stderr
    return json.loads(done.stdout)


@pytest.fixture
def upgraded_site(traveller, live_server, coop, sample):
    """The node's site, upgraded while the node was offline."""
    world.make_plot(coop, sown_days_ago=None)
    Plot.objects.update(id=9001)
    plot = Plot.objects.get()
    for phone in [*WARNED, LEFT]:
        add_farmer(coop, name="Nông dân", phone=phone, plots=[plot])
    node = world.make_node(plot, has_modem=True)
    until = timezone.now() + timedelta(hours=72)
    FallbackDuty.objects.create(cooperative=coop, plot=plot, node=node, until=until)
    import_module("devices.migrations.0004_lists_in_the_field").note_lists_in_the_field(apps, None)
    traveller.shift(timedelta(hours=4))
    return node


def assert_all_was_handed_in(sample_photos):
    assert sorted(photo.image.read() for photo in Photo.objects.all()) == sample_photos
    world.run_jobs()
    warnings = Message.objects.filter(purpose=Purpose.ALERT).order_by("address")
    assert list(warnings.values_list("address", "state")) == [(phone, "sent") for phone in WARNED]
    assert ([farmer.phone for farmer in farmers_of(Plot.objects.all())], held().count()) == (WARNED, 0)


def waiting_photos(sample):
    photos = sorted(file.read_bytes() for file in (sample / "card/spool").iterdir())
    assert len(photos) == 4
    return photos


@pytest.mark.slow
def test_a_released_node_hands_in_what_it_holds_and_keeps_a_model_that_it_can_read(
    sample, upgraded_site, live_server, admin
):
    own = {"cooperative": admin.cooperative}
    newer = ModelVersion.objects.create(**own, uploaded_by=admin.user, size=1, sha256="b" * 64, format=2)
    Activation.objects.create(**own, version=newer)
    photos, card = waiting_photos(sample), sample / "card"
    (card / "camera").mkdir()
    Config(live_server.url, upgraded_site.token, camera=f"folder:{card}/camera").save(card)
    backlog, failed_model = released(sample, TURNS, str(card))
    Activation.objects.all().delete()
    assert_all_was_handed_in(photos)
    node = Node.objects.get()
    assert (backlog, failed_model, node.problems, node.needs_upgrade) == (0, None, [], True)


@pytest.mark.slow
def test_a_released_node_in_data_saver_hands_in_results_of_its_four_conditions(
    sample, upgraded_site, live_server
):
    Node.objects.update(data_saver=True)
    card = sample / "card"
    (card / "camera").mkdir()
    Config(live_server.url, upgraded_site.token, camera=f"folder:{card}/camera").save(card)
    released(sample, TURNS, str(card))
    assert (Photo.objects.count(), Photo.objects.get(image="").verdict) == (4, "clear")


def test_its_card_opens_whole_in_this_program(sample, upgraded_site, live_server, traveller):
    photos = waiting_photos(sample)
    with SteppedNode(sample / "card", live_server.url, upgraded_site, traveller) as pi:
        pi.boot().work()
        pi.runner.store.close()
    assert_all_was_handed_in(photos)
    assert pi.texts() == []


@pytest.mark.parametrize("review_first", [True, False])
def test_a_released_node_can_tell_only_managers(sample, coop, plot, node, manager, clock, review_first):
    manager.user.phone = MANAGER
    manager.user.save()
    add_farmer(coop, name="Lan", phone=LEFT, plots=[plot])
    set_policy(coop, review_first=review_first)
    # So that the duty holds a closed outbreak and its sightings too.
    decide(manager, break_out(plot, condition="brown_spot"), "dismiss")
    duty = beat(node, protocol=1)["duty"]
    assert (duty["farmers"], [person["phone"] for person in duty["managers"]]) == ([], [MANAGER])
    ((to_farmers, text),) = released(sample, OFFLINE, json.dumps(duty))
    assert (to_farmers, "farmers not told" in text) == (False, True)
