import hashlib
from datetime import UTC, datetime, timedelta
from uuid import uuid4

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test.client import BOUNDARY, MULTIPART_CONTENT, encode_multipart
from django.utils import timezone
from PIL import ExifTags, Image

from detection.models import DailyTotal, Photo
from detection.review.corrections import save_review
from farm.access import working_for
from tests.support import colour_models, world
from tests.support.phones import jpeg

API = "/api/v1/scout"


@pytest.fixture
def scout(coop):
    return world.make_member(coop, "scout")


@pytest.fixture
def phone(scout):
    return world.logged_in(scout)


@pytest.fixture
def address():
    return f"{API}/dong-tam/photos/{uuid4()}"


@pytest.fixture
def send(phone, scout, plot, address):
    leaf = colour_models.leaf("sick")

    def send(data=leaf, client=phone, **fields):
        form = {"user": scout.user_id, "plot": plot.pk, "taken_at": timezone.now().isoformat(), **fields}
        body = encode_multipart(BOUNDARY, form | {"image": SimpleUploadedFile("leaf.jpg", data)})
        return client.put(address, body, MULTIPART_CONTENT)

    return send


def move(client, address, plot):
    return client.patch(address, encode_multipart(BOUNDARY, {"plot": plot.pk}), MULTIPART_CONTENT)


def test_the_account_lists_only_cooperatives_where_the_user_may_scout(phone, scout, other_coop, client):
    with working_for(other_coop):
        type(scout).objects.create(cooperative=other_coop, user=scout.user, role="viewer")
    assert phone.get(f"{API}/account").json()["cooperatives"] == [
        {"slug": "dong-tam", "name": "HTX Đồng Tâm"}
    ]
    assert client.get(f"{API}/account").status_code == 401


@pytest.mark.parametrize("path", ["plots", "model", "model/file", "model/gate"])
def test_the_kit_is_for_scouts_of_the_cooperative(path, coop, phone, client, outsider):
    viewer = world.make_member(coop, "viewer")
    clients = [phone, client, world.logged_in(viewer), world.logged_in(outsider)]
    assert [each.get(f"{API}/dong-tam/{path}").status_code for each in clients] == [200, 401, 403, 404]


def test_outlines_are_sent_again_only_when_they_change(phone, coop, plot):
    first = phone.get(f"{API}/dong-tam/plots")
    assert [(each["code"], each["boundary"]) for each in first.json()] == [("A1", plot.boundary)]
    known = {"If-None-Match": first["ETag"]}
    assert phone.get(f"{API}/dong-tam/plots", headers=known).status_code == 304
    plot.archived_at = timezone.now()
    plot.save()
    assert phone.get(f"{API}/dong-tam/plots", headers=known).json() == []


def test_an_ultralytics_model_comes_with_the_shipped_one_as_its_gate(phone, scout):
    assert phone.get(f"{API}/dong-tam/model").json()["gate"] is None
    colour_models.activate(
        scout, colour_models.yolo_model(), {"red": "brown_spot", "green": None, "blue": "other"}
    )
    model = phone.get(f"{API}/dong-tam/model").json()
    assert model["spec"]["classes"] == ["brown_spot", None, "other"]
    for part in (model, model["gate"]):
        assert hashlib.sha256(phone.get(part["url"]).getvalue()).hexdigest() == part["sha256"]


def test_a_photo_is_stored_once_and_answered_by_the_pipeline(send, phone, address, scout, plot):
    colour_models.activate(scout, colour_models.paddy_model())
    assert [send(lon=105.7, lat=20.9).status_code, send().status_code] == [201, 200]
    assert send(colour_models.leaf("clear")).status_code == 409
    photo = Photo.objects.get()
    assert (photo.plot, photo.user, photo.longitude) == (plot, scout.user, 105.7)
    world.run_jobs("photos.analyse")
    answer = phone.get(address).json()
    assert (answer["conditions"], answer["size"]) == (["leaf_blast"], [320, 240])


def test_a_photo_cannot_be_sent_by_another_user_or_to_another_cooperatives_plot(send, manager, other_coop):
    assert send(client=world.logged_in(manager)).json()["code"] == "wrong_user"
    with working_for(other_coop):
        foreign = world.make_plot(other_coop)
    assert "no such plot" in send(plot=foreign.pk).json()["detail"]
    assert not Photo.objects.exists()


def test_an_upload_needs_the_csrf_token(send, phone):
    phone.handler.enforce_csrf_checks = True
    assert send().status_code == 403
    phone.defaults["HTTP_X_CSRFTOKEN"] = phone.get(f"{API}/account").json()["csrf_token"]
    assert send().status_code == 201


@pytest.mark.parametrize("position", [{"lon": 105.7}, {"lon": 200, "lat": 20}, {"lon": "nan", "lat": "nan"}])
def test_a_bad_position_is_refused(send, position):
    assert send(**position).status_code == 400


@pytest.mark.parametrize("picked", [True, False])
def test_only_a_picked_photo_is_dated_by_its_exif(send, picked):
    exif = Image.Exif()
    exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal] = "2024:05:01 09:30:00"
    taken_at = timezone.now() - timedelta(hours=3)
    send(jpeg(Image.new("RGB", (64, 64)), exif=exif), picked=picked, taken_at=taken_at.isoformat())
    assert Photo.objects.get().taken_at == (datetime(2024, 5, 1, 2, 30, tzinfo=UTC) if picked else taken_at)


def test_a_scout_moves_only_their_own_photo_and_the_totals_follow(send, phone, address, coop, manager):
    right = world.make_plot(coop, "B2", longitude=105.71)
    send()
    world.run_jobs("photos.analyse")
    assert move(world.logged_in(manager), address, right).status_code == 404
    assert move(phone, address, right).json()["plot_id"] == right.pk
    assert [total.plot for total in DailyTotal.objects.filter(photos__gt=0)] == [right]


def test_a_scout_cannot_move_a_photo_once_it_is_reviewed(send, phone, address, coop, plot, manager):
    send()
    save_review(Photo.objects.get(), manager, "suspected", ["leaf_blast"])
    response = move(phone, address, world.make_plot(coop, "B2", longitude=105.71))
    assert (response.status_code, Photo.objects.get().plot) == (409, plot)


def test_a_position_must_be_a_number(send):
    assert send(lon="nan", lat=20.9).status_code == 400
