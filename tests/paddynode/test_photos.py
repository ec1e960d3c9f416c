"""From the camera to the server's database."""

import hashlib
import io
import os
import sys
from datetime import timedelta
from uuid import uuid4

import onnx
import pytest
from django.core.files.base import ContentFile
from django.utils import timezone
from PIL import Image

from detection.models import Activation, ModelVersion, Photo
from detection.models.totals import DailyTotal
from devices import placements
from devices.models.nodes import Node
from paddynode.config import Config
from paddyvision.detector import SHIPPED_MODEL
from tests.support import world
from tests.support.nodes import Pi, pictures

FAKE_CAMERA = """#!/bin/sh
echo "$@" > "$0.arguments"
for last; do :; done
cp "$0.jpg" "$last" || echo "No such device" >&2
"""


@pytest.fixture
def camera(tmp_path, monkeypatch):
    """A program in the place of fswebcam, which gives the picture that lies beside it."""
    program = tmp_path / "bin" / "fswebcam"
    program.parent.mkdir()
    program.write_text(FAKE_CAMERA)
    program.chmod(0o755)
    monkeypatch.setenv("PATH", f"{program.parent}{os.pathsep}{os.environ['PATH']}")
    picture = program.with_suffix(".jpg")
    picture.write_bytes(pictures(None, 1)[0])
    return picture


def fit_usb_camera(pi, machine=None):
    config = Config.load(pi.folder)
    config.camera = "usb"
    config.save(pi.folder)
    return pi.boot(machine)


def row_of(pi):
    return Node.objects.get(pk=pi.row.pk)


def activate(admin, data):
    coop = admin.cooperative
    sha256 = hashlib.sha256(data).hexdigest()
    file = ContentFile(data, "model.onnx")
    version = ModelVersion.objects.create(
        cooperative=coop, name="New", file=file, sha256=sha256, size=len(data), uploaded_by=admin.user
    )
    Activation.objects.create(cooperative=coop, version=version)
    return sha256


def test_photos_are_taken_at_the_servers_interval_in_daylight_only(boot_node, camera):
    pi = fit_usb_camera(boot_node(capture_minutes=180))
    for _ in range(24):
        pi.work(turns=2, hours=1)
    assert sorted(timezone.localtime(photo.taken_at).hour for photo in Photo.objects.all()) == [
        6,
        9,
        10,
        13,
        16,
    ]
    assert "-S 30 --no-banner" in camera.with_suffix(".arguments").read_text()


def test_after_harvest_a_node_takes_only_test_shots(coop, plot, boot_node, camera):
    plot.seasons.update(harvested_on=coop.today())
    pi = fit_usb_camera(boot_node(test_shot=None))
    Node.objects.update(test_shot=(asked := uuid4()))
    pi.work(hours=1)
    pi.work(hours=1)
    assert list(Photo.objects.values_list("uuid", "is_test")) == [(asked, True)]


@pytest.mark.parametrize(
    ("language", "camera_fault", "modem_fault"),
    [("en", "The camera gave no picture", "There is no SIM"), ("vi", "Camera không cho ảnh", "Không có SIM")],
)
def test_a_dead_camera_and_modem_show_on_the_nodes_page_in_the_readers_language(
    boot_node, camera, admin, language, camera_fault, modem_fault
):
    camera.unlink()
    pi = fit_usb_camera(boot_node())
    pi.modem.sim_inserted = False
    pi.work(minutes=2)
    address = f"/c/dong-tam/nodes/{pi.row.pk}/"
    page = world.logged_in(admin).get(address, headers={"Accept-Language": language}).text
    assert '<span lang="en">(No such device)</span>' in page
    assert camera_fault in page
    assert modem_fault in page


def test_after_an_offline_boot_with_the_wrong_time_day_photos_keep_their_time_and_dark_ones_go(
    boot_node, camera
):
    pi = boot_node()
    pi.link.cut()
    pi.traveller.shift(timedelta(days=3))
    fit_usb_camera(pi, Pi(error=-400 * 86400)).work(turns=2)
    taken = timezone.now()
    dark = io.BytesIO()
    Image.new("RGB", (640, 480), (2, 2, 2)).save(dark, "JPEG")
    camera.write_bytes(dark.getvalue())
    pi.work(hours=12)
    pi.link.restore()
    pi.work(minutes=10)
    assert abs(Photo.objects.get().taken_at - taken) < timedelta(minutes=1)
    assert row_of(pi).clock_skew_seconds == pytest.approx(-400 * 86400, abs=30)


def test_a_lost_reply_stores_the_photo_once(boot_node):
    pi = boot_node()
    pi.link.lose_reply_to = b"PUT /api/v1/photos/"
    pi.feed(pictures(None, 1)[0])
    pi.work()
    assert (Photo.objects.count(), pi.runner.spool.backlog(), pi.link.up) == (1, 1, False)
    pi.link.restore()
    pi.work(minutes=20)
    assert (Photo.objects.count(), pi.runner.spool.size()) == (1, 0)


def test_todays_photo_goes_before_the_backlog_though_it_has_failed_once(boot_node):
    pi = boot_node()
    pi.runner.contact.timer.succeeded(3600)  # so that it is the upload which finds the link dead
    pi.link.cut()
    for days_ago, jpeg in enumerate(pictures(None, 3)):
        pi.feed(jpeg, timezone.now() - timedelta(days=days_ago))
    pi.work()
    assert pi.runner.store.value("SELECT max(attempts) FROM photos") == 1
    pi.link.restore()
    pi.work(minutes=20)
    arrived = list(Photo.objects.order_by("pk").values_list("taken_at", flat=True))
    assert (len(arrived), arrived) == (3, sorted(arrived, reverse=True))


def test_a_camera_that_silently_gives_a_smaller_picture_is_reported(boot_node, camera):
    pi = fit_usb_camera(boot_node())
    pi.work(minutes=10)
    pi.work(minutes=10)
    assert "smaller picture than was asked for" in row_of(pi).problems[0]
    Image.open(camera).resize((1920, 1080)).save(camera)
    pi.work(hours=1)
    pi.work(minutes=10)
    assert row_of(pi).problems == []


def test_a_full_server_disk_costs_no_photo_and_the_result_gets_through(boot_node, settings):
    pi = boot_node()
    room, settings.MIN_FREE_BYTES = settings.MIN_FREE_BYTES, sys.maxsize
    pi.feed(pictures("leaf_blast", 1)[0])
    for _ in range(5):
        pi.work(turns=2, minutes=20)
    assert (Photo.objects.get().verdict, Photo.objects.get().has_pixels) == ("suspected", False)
    assert "answered 507" in row_of(pi).problems[0]
    settings.MIN_FREE_BYTES = room
    pi.work(minutes=20)
    assert Photo.objects.get().has_pixels


def test_a_refused_photo_and_a_broken_file_are_kept_and_block_nothing(boot_node, plot, client):
    pi = boot_node()
    pi.link.cut()
    good, other = pictures(None, 2)
    pi.feed(good, timezone.now() - timedelta(hours=1))
    pi.feed(other)
    pi.feed(good[:500])
    pi.work()
    taken = pi.runner.spool.waiting(pi.runner.clock)[0]
    when = timezone.now()
    Photo.objects.create(
        cooperative=plot.cooperative, uuid=taken, taken_at=when, day=when.date(), sha256="0" * 64
    )
    pi.link.restore()
    pi.work(minutes=10)
    assert Photo.objects.get(node=pi.row).sha256 == hashlib.sha256(good).hexdigest()
    assert (row_of(pi).refused, row_of(pi).backlog) == (2, 0)
    assert (pi.folder / "spool" / taken).read_bytes() == other
    assert len(list((pi.camera / "refused").iterdir())) == 1


def test_a_copy_that_pauses_half_way_is_waited_for(boot_node):
    pi, jpeg = boot_node(), pictures(None, 1)[0]
    file = pi.camera / "IMG_0001.JPG"
    file.write_bytes(jpeg[:2000])
    pi.runner.clock.machine.error = file.stat().st_ctime - timezone.now().timestamp()
    pi.work(turns=3)
    with file.open("ab") as copy:
        copy.write(jpeg[2000:])
    pi.work(turns=3)
    assert Photo.objects.get().sha256 == hashlib.sha256(jpeg).hexdigest()


def test_data_saver_sends_suspected_photos_and_a_sample_but_counts_them_all(boot_node):
    pi = boot_node(data_saver=True)
    for minutes, jpeg in enumerate([*pictures(None, 3), *pictures("leaf_blast", 1)]):
        pi.feed(jpeg, timezone.now() - timedelta(minutes=minutes))
    pi.work()
    world.run_jobs("photos.analyse")
    assert sorted((photo.verdict, photo.has_pixels) for photo in Photo.objects.all()) == [
        ("clear", False),
        ("clear", False),
        ("clear", True),
        ("suspected", True),
    ]
    assert DailyTotal.objects.values_list("usable", "conditions").get() == (4, {"leaf_blast": 1})


def test_a_backlog_from_before_a_move_lands_on_the_old_plot(coop, plot, boot_node):
    pi = boot_node()
    pi.link.cut()
    pi.feed(pictures(None, 1)[0])
    pi.work()
    placements.move(pi.row, world.make_plot(coop, "B2"))
    pi.link.restore()
    pi.work(minutes=10)
    assert Photo.objects.get().plot == plot


def test_the_active_model_is_fetched_and_a_broken_one_leaves_it_in_place(admin, boot_node):
    pi = boot_node()
    model = onnx.load(SHIPPED_MODEL)
    model.doc_string = "retrained"
    good = activate(admin, model.SerializeToString())
    pi.work(minutes=10)
    assert row_of(pi).model_sha256 == good

    activate(admin, b"not a model")
    pi.work(minutes=10)
    pi.boot().work(minutes=10)
    assert row_of(pi).model_sha256 == good
    assert "keeps its old one" in row_of(pi).problems[0]
