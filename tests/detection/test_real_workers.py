"""The photo pipeline in the processes that `paddywatch serve` starts."""

import os
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from http.client import HTTPResponse
from pathlib import Path
from uuid import uuid4

import pytest
import requests
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test.client import BOUNDARY, MULTIPART_CONTENT, encode_multipart
from django.utils import timezone
from redis import Redis

from detection.analysis import queue
from detection.models import DailyTotal, Photo
from paddyvision.decoding import MAX_BYTES
from tests.support.photos import pending_photo, picture, send_photo
from tests.support.waiting import wait_for

pytestmark = pytest.mark.slow


def settled():
    return not Photo.objects.filter(status="pending").exists()


def start_upload(site, node, length):
    link = socket.create_connection(("127.0.0.1", site.port), timeout=60)
    link.sendall(
        f"PUT /api/v1/photos/{uuid4()} HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {node.token}\r\n"
        f"Content-Type: {MULTIPART_CONTENT}\r\nContent-Length: {length}\r\n\r\n".encode()
    )
    return link


def status_of(link):
    with HTTPResponse(link) as response:
        response.begin()
        return response.status


@pytest.mark.parametrize("broker", ["folder", "redis"])
def test_a_worker_analyses_each_photo_once_though_the_web_server_is_killed(
    request, start_site, node, settings, broker
):
    env = {"REDIS_URL": request.getfixturevalue("redis").url} if broker == "redis" else {}
    site = start_site(**env)
    photos, when = {uuid4(): picture() for _ in range(4)}, timezone.now()

    with ThreadPoolExecutor(12) as pool:
        racing = pool.map(
            lambda uuid: send_photo(site, node, photos[uuid], when, uuid), sorted([*photos] * 3)
        )
        assert sorted(response.status_code for response in racing) == [200] * 8 + [201] * 4
    site.kill("web")
    wait_for(settled)

    assert {photo.uuid: photo.image.read() for photo in Photo.objects.filter(status="analysed")} == photos
    assert len(list(settings.MEDIA_ROOT.rglob("*.jpg"))) == DailyTotal.objects.get().photos == 4
    if broker == "redis":
        assert b"_kombu.binding.photos" in Redis.from_url(env["REDIS_URL"]).keys()  # noqa: SIM118


def test_slow_and_oversized_uploads_do_not_stall_the_site(start_site, node):
    site = start_site()
    form = {"image": SimpleUploadedFile("a.jpg", picture()), "taken_at": timezone.now()}
    body = encode_multipart(BOUNDARY, form)
    with ExitStack() as stack:
        links = [stack.enter_context(start_upload(site, node, len(body))) for _ in range(21)]
        for link in links:
            link.sendall(body[:1000])

        assert requests.get(f"{site.url}/healthz", timeout=60).status_code == 200
        assert send_photo(site, node, picture()).status_code == 201
        assert status_of(stack.enter_context(start_upload(site, node, 2**31))) == 413
        assert send_photo(site, node, bytes(MAX_BYTES + 2**20)).json()["code"] == "too_large"

        dropped = links.pop()
        dropped.shutdown(socket.SHUT_WR)
        assert status_of(dropped) == 408
        for link in links:
            link.sendall(body[1000:])
        assert [status_of(link) for link in links] == [201] * 20
    assert Photo.objects.count() == 21


def test_a_photo_that_hangs_or_kills_its_worker_fails_alone(start_site, plot):
    poison = [pending_photo(plot) for _ in range(3)][1]
    # Reading a pipe that nobody writes to hangs outside Python, as a stuck decoder would.
    Path(poison.image.path).unlink()
    os.mkfifo(poison.image.path)
    site = start_site(PADDYWATCH_PHOTO_SECONDS="2")

    # The first worker must end by itself. The next crashes, and so would every later one.
    wait_for(lambda: Photo.objects.get(pk=poison.pk).attempts >= 2)
    site.kill("photos")
    Photo.objects.filter(pk=poison.pk).update(attempts=queue.MAX_ATTEMPTS, due_at=timezone.now())
    wait_for(settled)

    outcomes = Photo.objects.order_by("pk").values_list("status", "failure")
    assert list(outcomes) == [("analysed", ""), ("failed", "crashed"), ("analysed", "")]
    assert "Timeout" in site.output
