import json
import select
import socket
import sqlite3
from contextlib import ExitStack, closing
from datetime import time
from uuid import uuid4

import pytest
import requests
from django.utils import timezone

from alerts.models.messages import Kind, Message, Purpose
from alerts.models.outbreaks import Outbreak
from alerts.models.policy import AlertPolicy
from detection.models import Photo, Review
from devices.models.nodes import Node
from farm.access import across_cooperatives
from farm.models.land import Plot
from paddyvision.sketches import sketch_jpeg
from paddywatch.backups import databases
from paddywatch.demo import tour
from tests.support import needs
from tests.support.browser import assert_sound
from tests.support.site import RunningSite, paddywatch, stored_site
from tests.support.waiting import free_port, wait_for

pytestmark = pytest.mark.slow


@pytest.fixture
def start_demo(tmp_path, django_db_blocker):
    """The demo always has a SQLite file of its own, which `rows` reads."""
    database = databases.sqlite_file(tmp_path / "data" / "paddywatch.sqlite3")
    with ExitStack() as stack:

        def start(*arguments, **env):
            site = RunningSite(
                tmp_path / "log", {"PADDYWATCH_DATA": str(tmp_path / "data"), **env}, "demo", *arguments
            )
            stack.callback(site.stop)
            return site.start()

        stack.enter_context(django_db_blocker.unblock())
        stack.enter_context(databases.opened(database))
        stack.enter_context(across_cooperatives("the test looks at all"))
        yield start


def rows(model):
    return model.objects.using(databases.OTHER)


def test_the_demo_raises_an_outbreak_from_drawings_and_its_node_texts_with_the_link_cut(
    start_demo, page, twilio, tmp_path
):
    site = start_demo(**twilio.env)
    card = json.loads((tmp_path / "data" / "demo.json").read_text())
    assert card["url"] == site.url
    assert card["password"] in site.output
    wait_for(rows(Review).exists, 200)
    assert (rows(Plot).count(), rows(Node).exclude(name="Spare").count()) == (314, 9)
    assert not rows(Photo).filter(is_drawing=False).exists()
    assert rows(Outbreak).filter(plot__code="A20", condition="leaf_blast").exists()
    texts = rows(Message).filter(kind=Kind.SMS, purpose=Purpose.ALERT)
    wait_for(lambda: {text.status_text for text in texts.all()} == {"not sent: no provider"})

    assert not rows(AlertPolicy).exists()  # so every setting is the default
    rows(AlertPolicy).create(cooperative_id=rows(Plot).first().cooperative_id, quiet_until=time(21))
    page.goto(site.url)
    page.get_by_label("Username").fill(card["username"])
    page.get_by_label("Password").fill(card["password"])
    page.get_by_role("button", name="Log in").click()
    page.get_by_role("link", name="Take the tour").click()
    visited = set()
    for step in range(1, len(tour.STEPS)):
        page.get_by_text(f"{step}/{len(tour.STEPS)}", exact=True).wait_for()
        visited.add(page.url)
        page.get_by_label("Tour").get_by_role("link", name="Next").click()
    assert len(visited) == len(tour.STEPS) - 1
    page.get_by_role("button", name="Switch it on").click()
    page.get_by_role("button", name="Cut the link").click()
    page.locator(".bubble", has_text="Sent with the link cut").filter(has_text="D6").wait_for(timeout=120_000)
    assert_sound(page)
    page.get_by_role("button", name="Restore the link").click()
    wait_for(rows(Outbreak).filter(plot__code="D6").exists)
    warned_of = set(texts.values_list("outbreak__condition", flat=True))
    assert warned_of == {"brown_planthopper"}  # the one that the demo's manager decided
    assert twilio.requests == []

    spare = requests.put(
        f"{site.url}/api/v1/photos/{uuid4()}",
        files={"image": sketch_jpeg(None, 1)},
        data={"taken_at": timezone.now().isoformat()},
        headers={"Authorization": f"Bearer {card['node_token']}"},
    )
    assert spare.status_code == 201
    assert not rows(Node).get(name="Spare").trusted
    reader = {"Authorization": f"Bearer {card['api_token']}"}
    assert requests.get(f"{site.url}/api/v1/plots", headers=reader).status_code == 200


def test_the_demo_finds_disease_in_real_photos_and_keeps_them_when_run_again(start_demo, tmp_path):
    photos = needs.shared_data("lesions/images/test")
    site = start_demo("--photos", str(photos))
    card = json.loads((tmp_path / "data" / "demo.json").read_text())
    wait_for(rows(Outbreak).exists)
    before = set(rows(Photo).values_list("uuid", flat=True))
    assert len(before) == len(list(photos.iterdir()))
    assert not rows(Photo).filter(is_drawing=True).exists()

    site.process.terminate()
    assert site.process.wait() == 0
    site.start()
    assert json.loads((tmp_path / "data" / "demo.json").read_text()) == card
    assert set(rows(Photo).values_list("uuid", flat=True)) == before


def test_the_demo_leaves_alone_the_services_and_key_in_its_environment(start_demo, tmp_path):
    (tmp_path / "photos").mkdir()
    (tmp_path / "photos" / "a.jpg").write_bytes(sketch_jpeg(None, 1))
    with socket.create_server(("127.0.0.1", 0)) as service:
        address = f"127.0.0.1:{service.getsockname()[1]}"
        start_demo(
            *("--photos", str(tmp_path / "photos")),
            DATABASE_URL=f"sqlite:///{tmp_path}/real.sqlite3",
            REDIS_URL=f"redis://{address}/0",
            S3_BUCKET="real",
            S3_ENDPOINT=f"http://{address}",
            AWS_ACCESS_KEY_ID="test",
            AWS_SECRET_ACCESS_KEY="test",
        )
        assert select.select([service], [], [], 0)[0] == []
    assert not (tmp_path / "real.sqlite3").exists()
    assert (tmp_path / "data" / "files" / rows(Photo).get().image.name).exists()
    assert (tmp_path / "data" / "secret-key").exists()


@pytest.mark.parametrize("database", ["in the folder", "in its settings", "in its own environment"])
def test_the_demo_refuses_a_real_sites_folder_and_changes_nothing(database, tmp_path):
    folder, url = tmp_path / "data", f"sqlite:///{tmp_path}/real.sqlite3"
    folder.mkdir()
    env = {"PADDYWATCH_DATA": str(folder), "DATABASE_URL": ""}
    if database == "in the folder":
        with closing(sqlite3.connect(stored_site(folder))) as stored, stored:
            stored.execute("UPDATE farm_site SET is_demo = 0")
    elif database == "in its settings":
        (folder / "paddywatch.env").write_text(f"DATABASE_URL={url}\n")
    else:
        paddywatch("migrate", "--help", env=env | {"DATABASE_URL": url})
    before = files_under(tmp_path)

    done = paddywatch("demo", "--port", free_port(), env=env)

    assert (done.returncode, "holds a real site" in done.stderr) == (1, True)
    assert files_under(tmp_path) == before


def files_under(folder):
    # Any reader of a SQLite file makes its -wal and -shm files.
    paths = (path for path in folder.rglob("*") if not path.name.endswith(("-wal", "-shm")))
    return {path: path.is_file() and path.read_bytes() for path in paths}
