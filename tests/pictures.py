"""Makes the manual's pictures again from a fresh demo: `make pictures`, or ARGS="today map" for some."""

import io
import json
import os
import sqlite3
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import django
from PIL import Image

from paddyvision.sketches import sketch_jpeg
from tests.support.needs import ROOT
from tests.support.site import RunningSite
from tests.support.waiting import wait_for

os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
django.setup()

from tests.support.phones import READY, Phone, chromium  # noqa: E402  (it imports models)

FOLDER = ROOT / "docs" / "pictures"
LAPTOP = {"width": 1280, "height": 760}
# The address below the cooperative's, and then what to press.
PAGES = {
    "today": [""],
    "map": ["map/?plot={A20}"],
    "plot": ["plots/{D26}/"],
    "tasks": ["tasks/"],
    "survey": ["plots/{A20}/", "a.reading"],
    "decide": ["", "#decisions .btn"],
    "send": ["", "#decisions .btn", "button[value=warn]"],
    "district-report": ["district/"],
    "report": ["reports/"],
    "review": ["review/"],
    "cameras": ["nodes/"],
    "camera": ["plots/{A20}/", "text=Camera A20"],
}
FARMERS = """Họ và tên,Số điện thoại,Thửa,Đồng ý
Sample farmer 901,+19075550197,"A1, A2",có
Sample farmer 902,+19075550198,A3,có
Sample farmer 903,+19075550199,A4,chưa
"""


def main(wanted):
    with tempfile.TemporaryDirectory() as scratch, chromium() as browser:
        data = Path(scratch) / "demo"
        site = RunningSite(
            Path(scratch) / "log", {"PADDYWATCH_DATA": str(data), "PADDYWATCH_TILES": ""}, "demo"
        )
        try:
            site.start(900)
            with closing(sqlite3.connect(data / "paddywatch.sqlite3")) as database:
                wait_for(lambda: database.execute("SELECT 1 FROM detection_review").fetchone(), 900)
            take_all(browser, data, site.url, wanted)
        finally:
            site.stop()


def take_all(browser, data, url, wanted):
    def save(page, name):
        if not wanted or name in wanted:
            page.wait_for_load_state("networkidle")
            picture = Image.open(io.BytesIO(page.screenshot(animations="disabled")))
            picture.convert("RGB").save(FOLDER / f"{name}.webp", quality=72, method=6)

    FOLDER.mkdir(exist_ok=True)
    with closing(sqlite3.connect(data / "paddywatch.sqlite3")) as database:
        plots = dict(database.execute("SELECT code, id FROM farm_plot"))
        place = database.execute("SELECT longitude, latitude FROM farm_plot WHERE code = 'A20'").fetchone()
    login, home = json.loads((data / "demo.json").read_text()), f"{url}/c/htx-demo/"
    phone = Phone(browser)
    phone.page.goto(url)
    phone.page.fill("[name=username]", login["username"])
    phone.page.fill("[name=password]", login["password"])
    phone.page.press("[name=password]", "Enter")
    phone.page.wait_for_url(home)

    laptop = phone.context.new_page()
    laptop.set_viewport_size(LAPTOP)
    for name, (address, *presses) in PAGES.items():
        if not wanted or name in wanted:
            laptop.goto(home + address.format(**plots))
            for selector in presses:
                press(laptop, selector)
            if name == "map":
                laptop.wait_for_selector("#chosen img")  # the side panel is fetched after the plots
            save(laptop, name)

    if not wanted or any(name.startswith("scout-") for name in wanted):
        phone.context.set_geolocation({"longitude": place[0], "latitude": place[1], "accuracy": 5})
        phone.page.goto(f"{home}scout/")
        phone.shows("#readiness", READY)
        phone.tab("tasks")
        save(phone.page, "scout-tasks")
        phone.tab("scout")
        for seed in (1, 2):
            phone.take(sketch_jpeg("leaf_blast", seed))
            phone.page.wait_for_timeout(5000)
        save(phone.page, "scout-photo")
        phone.start_survey("leaf_blast", stage="tillering")
        phone.count({"examined": 30, "grade3": 2})
        phone.page.click("[data-counter=grade3] [data-add='1']", click_count=2)
        phone.page.click("[data-counter=grade5] [data-add='1']")
        save(phone.page, "scout-survey")

    take_setting_up(laptop, url, home, save)


def take_setting_up(page, url, home, save):
    """Last, since it adds a camera and a cooperative to the demo."""
    page.goto(f"{home}imports/new/farmers/")
    file = {"name": "farmers.csv", "mimeType": "text/csv", "buffer": FARMERS.encode()}
    page.set_input_files("[type=file]", file)
    press(page, "main button.btn-primary")
    save(page, "import")

    page.set_viewport_size(LAPTOP | {"height": 640})
    page.goto(f"{home}nodes/new/many/")
    page.fill("main textarea", "A1, A2")
    press(page, "main button.btn-primary")
    save(page, "add-camera")

    page.goto(f"{url}/cooperatives/new/")
    page.fill("[name=name]", "HTX Sample")
    press(page, "main button.btn-primary")
    page.goto(f"{url}/c/htx-sample/")
    save(page, "checklist")


def press(page, selector):
    with page.expect_navigation():
        page.click(selector)


if __name__ == "__main__":
    main(sys.argv[1:])
