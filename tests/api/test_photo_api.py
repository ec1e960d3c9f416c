import errno
import os
from datetime import UTC, datetime, timedelta
from uuid import uuid4

import pytest
import time_machine
from django.utils import timezone

from detection.models import DailyTotal, Photo
from devices.placements import move
from farm.access import working_for
from paddyvision.decoding import MAX_BYTES
from paddyvision.detector import Detector
from paddyvision.sketches import sketch_jpeg
from tests.support.photos import picture, put_photo
from tests.support.world import make_node, make_plot, run_jobs


def get(client, node, uuid):
    return client.get(f"/api/v1/photos/{uuid}", headers={"Authorization": f"Bearer {node.token}"})


def stored_files(settings):
    return [path.read_bytes() for path in settings.MEDIA_ROOT.rglob("*") if path.is_file()]


def test_a_photo_waits_and_then_has_the_detectors_own_answer(client, node):
    data, uuid = sketch_jpeg("leaf_blast", 1), uuid4()
    response = put_photo(client, node, data, uuid=uuid)
    assert (response.status_code, response.json()["status"]) == (201, "pending")
    assert int(response["Content-Length"]) == len(response.content)
    assert "verdict" not in get(client, node, uuid).json()

    run_jobs("photos.analyse")

    answer, expected = get(client, node, uuid).json(), Detector().with_second_opinion().detect(data).as_json()
    assert (answer["status"], answer["plot"]) == ("analysed", "A1")
    assert (answer["verdict"], answer["boxes"]) == (expected["verdict"], expected["boxes"])
    assert set(answer["conditions"]) == set(expected["conditions"])
    node.refresh_from_db()
    assert node.last_photo == uuid


def test_sending_it_again_changes_nothing(client, node, settings):
    data, uuid = picture(), uuid4()
    put_photo(client, node, data, uuid=uuid)
    run_jobs("photos.analyse")
    before = list(Photo.objects.values())

    again = put_photo(client, node, data, timezone.now() - timedelta(days=1), uuid)

    assert (again.status_code, again.json()["status"]) == (200, "analysed")
    assert list(Photo.objects.values()) == before
    assert stored_files(settings) == [data]


def test_other_bytes_under_the_same_uuid_conflict(client, node, settings):
    data, uuid = picture(), uuid4()
    put_photo(client, node, data, uuid=uuid)
    response = put_photo(client, node, picture(), uuid=uuid)
    assert (response.status_code, response.json()["code"]) == (409, "conflict")
    assert stored_files(settings) == [data]


def test_a_token_reaches_only_its_own_photos(client, node, plot, other_coop):
    data, uuid = picture(), uuid4()
    put_photo(client, node, data, uuid=uuid)
    neighbour = make_node(plot, "N2")
    with working_for(other_coop):
        stranger = make_node(make_plot(other_coop))

    assert get(client, neighbour, uuid).status_code == get(client, stranger, uuid).status_code == 404
    assert put_photo(client, neighbour, data, uuid=uuid).status_code == 409
    assert put_photo(client, stranger, picture(), uuid=uuid).status_code == 201
    assert client.get(f"/api/v1/photos/{uuid}").status_code == 401


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
@pytest.mark.parametrize(
    ("make", "status", "code"),
    [
        (lambda: b"", 400, "empty"),
        (lambda: picture()[:1500], 400, "truncated"),
        (lambda: b"<html></html>", 415, "not_an_image"),
        (lambda: picture().ljust(MAX_BYTES + 1, b"\0"), 413, "too_large"),
        (lambda: picture().replace(b"\x00\xf0\x01\x40", b"\x30\x00\x30\x00", 1), 413, "too_many_pixels"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(client, node, settings, make, status, code):
    uuid = uuid4()
    response = put_photo(client, node, make(), uuid=uuid)
    assert (response.status_code, response.json()["code"]) == (status, code)
    assert stored_files(settings) == []
    assert put_photo(client, node, picture(), uuid=uuid).status_code == 201


@pytest.mark.parametrize("taken_at", ["yesterday", "2026-13-01T00:00", " "])
def test_a_time_that_cannot_be_read_is_named(client, node, taken_at):
    response = put_photo(client, node, picture(), taken_at)
    assert response.status_code == 400
    assert response.json()["detail"].startswith("taken_at:")


@pytest.mark.parametrize(
    "taken_at", ["2025-03-01T18:30:00Z", "2025-03-02T01:30:00+07:00", "2025-03-02 01:30"]
)
def test_the_day_is_the_cooperatives(client, node, taken_at):
    put_photo(client, node, picture(), taken_at)
    photo = Photo.objects.get()
    assert (photo.taken_at, str(photo.day)) == (datetime(2025, 3, 1, 18, 30, tzinfo=UTC), "2025-03-02")


@pytest.mark.parametrize(
    "taken_at", ["1970-01-01T00:02:00Z", "9999-12-31T23:59:59-12:00", "0001-01-01T00:00"]
)
def test_a_photo_with_an_impossible_time_is_kept_but_not_counted(client, node, taken_at):
    response = put_photo(client, node, picture(), taken_at)
    run_jobs("photos.analyse")
    assert (response.status_code, response.json()["impossible_time"]) == (201, True)
    assert Photo.objects.get().status == "analysed"
    assert not DailyTotal.objects.exists()


def test_a_test_shot_is_analysed_but_not_counted(client, node):
    put_photo(client, node, picture(), test="true")
    run_jobs("photos.analyse")
    assert Photo.objects.get().status == "analysed"
    assert not DailyTotal.objects.exists()


def test_a_late_photo_goes_to_the_plot_where_the_node_stood(client, coop, node):
    before = timezone.now() - timedelta(hours=1)
    move(node, make_plot(coop, "B2", longitude=105.71))
    assert put_photo(client, node, picture(), before).json()["plot"] == "A1"
    assert put_photo(client, node, picture()).json()["plot"] == "B2"


def test_a_nearly_full_disk_asks_for_a_retry_but_still_acknowledges_repeats(client, node, settings):
    data, uuid = picture(), uuid4()
    put_photo(client, node, data, uuid=uuid)
    settings.MIN_FREE_BYTES = 2**62

    refused = put_photo(client, node, picture())

    assert (refused.status_code, refused.json()["code"], refused["Retry-After"]) == (507, "disk_full", "600")
    assert put_photo(client, node, data, uuid=uuid).status_code == 200
    assert Photo.objects.count() == 1


def test_a_write_that_fails_half_way_leaves_nothing(client, node, settings, monkeypatch):
    def run_out_of_room(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", run_out_of_room)
    for _ in ("in a new folder", "in one that exists"):
        assert put_photo(client, node, picture()).status_code == 507
        assert (stored_files(settings), Photo.objects.count()) == ([], 0)


def test_each_node_has_its_own_rate_limit(client, node, plot, settings):
    settings.UPLOADS_A_MINUTE = 2
    with time_machine.travel(timezone.now().replace(second=45), tick=False) as clock:
        answers = [put_photo(client, node, picture()) for _ in range(3)]
        assert [answer.status_code for answer in answers] == [201, 201, 429]
        assert put_photo(client, make_node(plot, "N2"), picture()).status_code == 201
        clock.shift(int(answers[-1]["Retry-After"]))
        assert put_photo(client, node, picture()).status_code == 201


def test_a_time_with_any_offset_is_stored(client, node):
    when = timezone.now()
    far_east = (when + timedelta(hours=23)).replace(tzinfo=None).isoformat() + "+23:00"
    assert put_photo(client, node, picture(), far_east).status_code == 201
    assert Photo.objects.get().taken_at == when


@pytest.mark.parametrize(
    ("kind", "body"),
    [
        ("multipart/form-data", b"--B--"),
        ("application/json", b"{}"),
        ("multipart/form-data; boundary=B", b""),
        (
            "multipart/form-data; boundary=B",
            b'--B\r\nContent-Disposition: form-data; name="image"\r\n\r\nhalf',
        ),
    ],
)
def test_a_body_that_is_no_whole_form_is_refused(client, node, kind, body):
    headers = {"Authorization": f"Bearer {node.token}"}
    response = client.put(f"/api/v1/photos/{uuid4()}", body, kind, headers=headers)
    assert (response.status_code, response.json()["code"]) == (400, "invalid")


def test_a_node_is_answered_in_english_unless_it_asks_and_only_at_the_sites_own_name(client, node):
    def refusal(**headers):
        client.defaults = headers
        return put_photo(client, node, b"")

    assert refusal(HTTP_ACCEPT_LANGUAGE="vi").json()["detail"] != "The file is empty."
    assert refusal().json()["detail"] == "The file is empty."
    client.defaults = {"HTTP_HOST": "elsewhere.example"}
    assert put_photo(client, node, picture()).status_code == 400


def test_an_upload_takes_six_queries(client, node, django_assert_max_num_queries):
    put_photo(client, node, picture())
    node.refresh_from_db()
    # Within the minute of its last contact, and with a savepoint round the insert.
    with time_machine.travel(node.last_contact_at, tick=False), django_assert_max_num_queries(6 + 2):
        assert put_photo(client, node, picture()).status_code == 201
