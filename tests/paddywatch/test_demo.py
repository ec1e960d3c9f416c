import json
from uuid import uuid4

import pytest
import requests
from django.utils import timezone
from django_scopes import scopes_disabled

from alerts.models.messages import Kind, Message, Purpose
from alerts.models.outbreaks import Outbreak
from detection.models import Photo, Review
from devices.models.nodes import Node
from farm.models.land import Plot
from paddyvision.sketches import sketch_jpeg
from tests.support import needs
from tests.support.browser import assert_sound
from tests.support.site import paddywatch
from tests.support.waiting import free_port, wait_for


@pytest.fixture(autouse=True)
def unscoped():
    with scopes_disabled():
        yield


def test_the_demo_raises_an_outbreak_from_drawings_and_its_node_texts_with_the_link_cut(
    start_site, page, twilio, tmp_path
):
    site = start_site("demo", **twilio.env)
    card = json.loads((tmp_path / "data" / "demo.json").read_text())
    assert card["url"] == site.url
    assert card["password"] in site.output
    wait_for(Review.objects.exists, 200)
    assert (Plot.objects.count(), Node.objects.exclude(name="Spare").count()) == (24, 8)
    assert not Photo.objects.filter(is_drawing=False).exists()
    assert Outbreak.objects.filter(plot__code="A2", condition="leaf_blast").exists()
    texts = Message.objects.filter(kind=Kind.SMS, purpose=Purpose.ALERT)
    wait_for(lambda: {text.status_text for text in texts.all()} == {"not sent: no provider"})

    page.goto(site.url)
    page.get_by_label("Username").fill(card["username"])
    page.get_by_label("Password").fill(card["password"])
    page.get_by_role("button", name="Log in").click()
    page.get_by_role("link", name="Cut a node's link").click()
    page.get_by_role("button", name="Switch it on").click()
    page.get_by_role("button", name="Cut the link").click()
    page.locator(".card", has_text="Sent with the link cut").filter(has_text="D6").wait_for(timeout=120_000)
    assert_sound(page)
    page.get_by_role("button", name="Restore the link").click()
    wait_for(lambda: texts.filter(outbreak__plot__code="D6", state="sent").exists())
    assert twilio.requests == []

    spare = requests.put(
        f"{site.url}/api/v1/photos/{uuid4()}",
        files={"image": sketch_jpeg(None, 1)},
        data={"taken_at": timezone.now().isoformat()},
        headers={"Authorization": f"Bearer {card['node_token']}"},
    )
    assert spare.status_code == 201


def test_the_demo_finds_disease_in_real_photos_and_keeps_them_when_run_again(start_site, tmp_path):
    photos = needs.shared_data("lesions/images/test")
    site = start_site("demo", "--photos", str(photos))
    card = json.loads((tmp_path / "data" / "demo.json").read_text())
    wait_for(Outbreak.objects.exists)
    before = set(Photo.objects.values_list("uuid", flat=True))
    assert len(before) == len(list(photos.iterdir()))
    assert not Photo.objects.filter(is_drawing=True).exists()

    site.process.terminate()
    assert site.process.wait() == 0
    site.start()
    assert json.loads((tmp_path / "data" / "demo.json").read_text()) == card
    assert set(Photo.objects.values_list("uuid", flat=True)) == before


def test_the_demo_refuses_a_real_sites_folder(site_env, admin):
    done = paddywatch("demo", "--port", str(free_port()), env=site_env)
    assert done.returncode == 1
    assert "holds a real site" in done.stderr
    assert not Plot.objects.exists()
