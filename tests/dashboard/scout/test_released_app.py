"""`tests/releases/*-phone.json` hold a released app's store, with photos waiting, and its requests."""

import hashlib
import json
import re
from base64 import b64decode
from datetime import timedelta

import pytest
from django.utils import timezone
from playwright.sync_api import expect

from detection.models import Photo
from tests.support import browser, needs, world

RELEASES = sorted((needs.ROOT / "tests" / "releases").glob("*-phone.json"))
FILL_STORE = """async ({ version, state, photos, localStorage: settings }) => {
    const opening = indexedDB.open("paddywatch-scout", version);
    opening.onupgradeneeded = () => {
        for (const name of ["state", "runtime"]) opening.result.createObjectStore(name);
        opening.result.createObjectStore("photos", { keyPath: "uuid" });
    };
    await new Promise((resolve) => (opening.onsuccess = resolve));
    const revived = (value) => JSON.parse(JSON.stringify(value), (_, part) =>
        part?.blob ? new Blob([Uint8Array.from(atob(part.blob), (c) => c.charCodeAt(0))], part) : part);
    const transaction = opening.result.transaction(["state", "photos"], "readwrite");
    for (const key in state) transaction.objectStore("state").put(revived(state[key]), key);
    for (const photo of revived(photos)) transaction.objectStore("photos").put(photo);
    await new Promise((resolve) => (transaction.oncomplete = resolve));
    Object.assign(localStorage, settings);
}"""


@pytest.fixture(params=RELEASES, ids=lambda path: path.name)
def release(request, scout, plot, neighbour):
    """With this database's ids for the user and the two plots, and taken an hour ago."""
    release = json.loads(request.param.read_text())
    store, plots = release["store"], {1: plot.pk, 2: neighbour.pk}
    store["state"]["account"]["id"] = store["localStorage"]["scout-user"] = scout.user_id
    outlines, check = store["state"]["plots/dong-tam"]["plots"], store["state"]["check/dong-tam"]
    for named in [*outlines, check["plot"], *filter(None, (photo["plot"] for photo in store["photos"]))]:
        named["id"] = plots[named["id"]]
    for photo in store["photos"]:
        photo.update(user=scout.user_id, takenAt=(timezone.now() - timedelta(hours=1)).timestamp() * 1000)
    ids = {b"user": {1: scout.user_id}, b"plot": plots}
    for sent in release["requests"]:
        sent["body"] = re.sub(
            rb'(name="(user|plot)"\s+)(\d+)',
            lambda field: b"%s%d" % (field[1], ids[field[2]][int(field[3])]),
            b64decode(sent["body"]),
        )
    return release


def replay(scout, requests):
    client = world.logged_in(scout)
    return [client.generic(sent["method"], sent["path"], sent["body"], sent["type"]) for sent in requests]


def placed():
    return dict(Photo.objects.values_list("name", "plot__code"))


def test_a_released_apps_requests_are_accepted_and_answered_as_it_expects(release, scout):
    answers = replay(scout, release["requests"])

    assert [answer.status_code for answer in answers] == [200, 201, 200, 200, 200, 201, 201]
    assert placed() == {"moved.jpg": "Đồng 2", "camera.jpg": "A1", "picked.jpg": "Đồng 2"}
    account, stored, plots, model = (answer.json() for answer in answers[:4])
    held = release["store"]["state"]
    assert account.keys() >= {*held["account"], "csrf_token", "now"}
    assert plots == held["plots/dong-tam"]["plots"]
    assert model.keys() >= held["model/dong-tam"].keys() - {"file", "version"}
    assert stored["plot_id"] == plots[0]["id"]


@pytest.mark.slow
def test_a_released_apps_store_opens_whole_without_signal_and_is_handed_in(release, phone, mast, scout):
    store = release["store"]
    replay(scout, release["requests"][:2])  # the photo that had gone before the signal did
    browser.log_in(phone.page, mast, scout)
    phone.page.goto(f"{mast.url}/scout/manifest.json")
    phone.page.evaluate(FILL_STORE, store)
    honest = mast.tamper
    mast.tamper = lambda path, status, body: ("502 Bad Gateway", b"") if "/api/" in path else (status, body)
    phone.page.goto(f"{mast.url}/scout/#queue")

    phone.shows("#queue-title", "Not sent yet: 4")
    expect(phone.page.locator("#queue .state-suspected")).to_have_count(2)
    for image in phone.page.locator("#queue img").all():
        expect(image).to_have_js_property("naturalWidth", 320)
    phone.page.click("#queue [data-part=move] >> nth=0")
    phone.page.click("#plot-choices button >> nth=0")
    expect(phone.page.locator("#queue")).not_to_contain_text("No plot yet")

    mast.tamper = honest
    phone.page.click("#send-now")
    phone.shows("#queue-title", "Nothing is waiting")
    assert placed() == {
        "moved.jpg": "Đồng 2",
        "camera.jpg": "A1",
        "picked.jpg": "Đồng 2",
        "unplaced.jpg": "A1",
    }
    for photo in filter(lambda photo: photo["file"], store["photos"]):
        sha256 = hashlib.sha256(b64decode(photo["file"]["blob"])).hexdigest()
        assert Photo.objects.get(uuid=photo["uuid"]).sha256 == sha256
