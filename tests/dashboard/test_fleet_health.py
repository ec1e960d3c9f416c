"""The fleet's pages name the real cause, the worst first."""

import sys
from datetime import timedelta
from uuid import uuid4

import numpy as np
import pytest
import time_machine
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test.client import BOUNDARY, MULTIPART_CONTENT, encode_multipart
from django.utils import timezone
from PIL import Image

from detection.models import Analysis, Photo
from devices.models.nodes import Node
from paddyrules.protocol.faults import Fault
from tests.support import needs, world
from tests.support.node_api import beat
from tests.support.nodes import pictures
from tests.support.phones import jpeg
from tests.support.photos import add_photo, put_photo

FLEET = "/c/dong-tam/nodes/"


@pytest.fixture
def pages(manager):
    return world.logged_in(manager)


@pytest.fixture
def blind(plot):
    """In contact all along, with no usable photo for days."""
    return world.make_node(plot, last_contact_at=timezone.now())


def shown(pages, node):
    """Its state in the list, and the troubles on its page."""
    (row,) = pages.get(FLEET).context["page"]
    page = pages.get(f"{FLEET}{node.pk}/")
    return str(row.label), [str(label) for label, *_ in page.context["troubles"]], page.text


@pytest.mark.parametrize(
    ("vitals", "troubles"),
    [
        ({"temperature": 92}, ["Too hot"]),
        ({"disk_free_megabytes": 180}, ["Card full or failing"]),
        ({"problems": [Fault.FILE_ERROR.detailed("Read-only")]}, ["Card full or failing"]),
        ({"refused": 40, "protocol": 1}, ["Photos not getting through"]),
        ({"problems": [Fault.UPLOADS_FAIL.detailed("413")]}, ["Photos not getting through"]),
        ({"problems": [Fault.NO_USB_PICTURE]}, ["Camera not working"]),
        ({"modem_problem": "x"}, ["No photos", "Modem in trouble"]),
        ({"disk_free_megabytes": 0, "temperature": 85}, ["Too hot", "Card full or failing"]),
    ],
)
def test_the_real_cause_is_named_and_the_lens_is_not_blamed(pages, blind, vitals, troubles):
    beat(blind, **vitals)
    label, listed, page = shown(pages, blind)
    assert (label, listed) == (troubles[0], troubles)
    assert "Clean the lens" not in page


def upload(node):
    form = {
        "taken_at": timezone.now().isoformat(),
        "image": SimpleUploadedFile("a.jpg", pictures(None, 1)[0]),
    }
    headers = {"Authorization": f"Bearer {node.token}"}
    body = encode_multipart(BOUNDARY, form)
    return world.Visitor().put(f"/api/v1/photos/{uuid4()}", body, MULTIPART_CONTENT, headers=headers)


def test_a_refusal_shows_until_a_photo_is_taken_and_unread_photos_are_the_servers_fault(
    pages, blind, settings
):
    room, settings.MIN_FREE_BYTES = settings.MIN_FREE_BYTES, sys.maxsize
    assert upload(blind).status_code == 507
    label, _, page = shown(pages, blind)
    assert (label, "disk is nearly full" in page) == ("Photos not getting through", True)
    settings.MIN_FREE_BYTES = room
    upload(blind)
    assert shown(pages, blind)[0] == "Photos not read yet"
    world.run_jobs("photos.analyse")
    assert shown(pages, blind)[:2] == ("Working", [])


def test_a_backlog_that_does_not_move_is_a_fault_but_a_night_offline_is_not(pages, node):
    with time_machine.travel(timezone.now()) as clock:
        for minutes, label in [(0, "Working"), (600, "Working"), (40, "Working"), (40, "Photos not")]:
            clock.shift(timedelta(minutes=minutes))
            beat(node, backlog=5)
            assert shown(pages, node)[0].startswith(label)
        beat(node, backlog=0)
        assert shown(pages, node)[0] == "Working"


@pytest.mark.parametrize(
    ("reason", "width", "said"),
    [
        ("far", 1920, "Too far away"),
        ("blurred", 1920, "Not sharp"),
        ("", 640, "Picture too small"),
        ("", 1920, "Near and sharp enough"),
    ],
)
def test_a_test_shot_says_whether_a_lesion_would_show(pages, plot, node, reason, width, said):
    Node.objects.update(test_shot=add_photo(plot, "clear", node=node).uuid)
    Analysis.objects.update(unusable_because=reason)
    Photo.objects.update(width=width)
    assert said in pages.get(f"{FLEET}{node.pk}/tests/").text


def test_the_shipped_model_tells_a_distant_field_from_leaves_close_by(pages, node, client):
    needs.module("cv2")
    from paddyvision.training.clutter import distant_field

    def is_too_far(picture):
        shot = uuid4()
        Node.objects.update(test_shot=shot)
        put_photo(client, node, jpeg(picture.resize((1920, 1080))), uuid=shot, test=True)
        world.run_jobs("photos.analyse")
        return "Too far away" in pages.get(f"{FLEET}{node.pk}/tests/").text

    near = [Image.open(path) for path in sorted(needs.shared_data("canopy/val/healthy").glob("*.jpg"))[:3]]
    chance = np.random.default_rng(0)
    far = [Image.fromarray(distant_field(np.asarray(picture), 720, chance)) for picture in near]
    assert (sum(map(is_too_far, near)), sum(map(is_too_far, far)) >= 2) == (0, True)


def test_a_refused_move_leaves_the_node_where_it_was(pages, coop, plot, node):
    archived = world.make_plot(coop, "Z-909")
    archived.archived_at = timezone.now()
    archived.save()
    assert pages.post(f"{FLEET}{node.pk}/move/", {"plot": archived.pk}).context["form"].errors
    assert "Z-909" not in pages.get(f"{FLEET}{node.pk}/").text
