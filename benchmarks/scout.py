"""The phone app: its first download, live frames a second, and the server answering a 12 MP photo."""

import json
import os
import statistics
import tempfile
import time
from pathlib import Path
from typing import Any
from uuid import uuid4

import click
import django
import numpy as np
import requests
from PIL import Image

from benchmarks import lacking
from tests.support import needs

os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"  # a scratch data folder
django.setup()

from django.utils import timezone  # noqa: E402

from farm.access import working_for  # noqa: E402
from farm.models.cooperative import Cooperative  # noqa: E402
from farm.models.land import Plot  # noqa: E402
from farm.models.people import Member  # noqa: E402
from paddyvision.sketches import sketch  # noqa: E402
from tests.support import phones, world  # noqa: E402
from tests.support.site import RunningSite  # noqa: E402

LIVE_SECONDS = 10
ROUNDS = 7


def camera_photo(size: tuple[int, int], seed: int) -> bytes:
    """A drawing with a sensor's grain, without which the file would be far smaller than a phone's."""
    pixels = np.asarray(sketch("leaf_blast", seed).resize(size, Image.Resampling.BICUBIC))
    grain = np.random.default_rng(seed).integers(-10, 11, (*pixels.shape[:2], 1), dtype=np.int16)
    return phones.jpeg(Image.fromarray((pixels + grain).clip(0, 255).astype(np.uint8)))


def frames_a_second(phone: phones.Phone) -> float:
    def frames() -> int:
        return int(phone.page.locator("#live[data-frames]").get_attribute("data-frames") or 0)

    phone.page.click("#use-live")
    phone.page.wait_for_timeout(5000)  # a second worker starts, and hot WebAssembly is compiled again
    first, started = frames(), time.perf_counter()
    phone.page.wait_for_timeout(LIVE_SECONDS * 1000)
    rate = (frames() - first) / (time.perf_counter() - started)
    phone.page.keyboard.press("Escape")
    return rate


def phone_seconds(phone: phones.Phone, photo: Path) -> float:
    if phone.page.is_visible("#next-plot"):
        phone.page.click("#next-plot")
    started = time.perf_counter()
    phone.choose("#use-camera", [photo])
    phone.page.wait_for_function(
        "() => document.querySelector('#shown:not([hidden]) .state:not(.state-unknown)')"
    )
    return time.perf_counter() - started


def in_browser(scout: Member, plot: Plot, photos: list[Path], folder: Path) -> dict[str, Any]:
    film = folder / "camera.mjpeg"
    film.write_bytes(camera_photo((1280, 960), 0))
    with phones.Mast() as mast, phones.chromium(f"--use-file-for-fake-video-capture={film}") as chromium:
        phone = phones.Phone(chromium)
        phone.stand_in(plot)
        phone.open(mast, scout)
        downloaded = sum(length for _, _, length in mast.requests)
        phone.context.set_offline(True)
        return {
            "first_download_mb": round(downloaded / 1e6, 2),
            "live_frames_a_second": round(frames_a_second(phone), 1),
            "phone_answer_seconds": round(statistics.median(phone_seconds(phone, p) for p in photos), 2),
        }


def server_seconds(site: RunningSite, scout: Member, plot: Plot, photo: Path) -> float:
    """From the first byte sent until the worker's verdict is read, as a phone without the model does it."""
    api = f"{site.url}/api/v1/scout"
    address = f"{api}/{plot.cooperative.slug}/photos/{uuid4()}"
    with requests.Session() as session:
        session.cookies["sessionid"] = world.logged_in(scout).cookies["sessionid"].value
        session.headers["X-CSRFToken"] = session.get(f"{api}/account").json()["csrf_token"]
        form = {"user": scout.user_id, "plot": plot.pk, "taken_at": timezone.now().isoformat()}
        started = time.perf_counter()
        answer = session.put(address, data=form, files={"image": photo.read_bytes()}).json()
        while answer.get("status") == "pending":
            time.sleep(0.1)
            answer = session.get(address).json()
    if answer.get("status") != "analysed":
        raise SystemExit(f"The server gave no verdict: {answer}")
    return time.perf_counter() - started


def measure(site: RunningSite, folder: Path) -> dict[str, Any]:
    photos = [folder / f"{seed}.jpg" for seed in range(ROUNDS)]
    for seed, photo in enumerate(photos):
        photo.write_bytes(camera_photo((4000, 3000), seed))
    cooperative = Cooperative.objects.create(name="Benchmark", slug="benchmark")
    with working_for(cooperative):
        scout, plot = world.make_member(cooperative, "scout"), world.make_plot(cooperative)
        # The first photo finds a worker that has yet to load the model.
        first, *later = [server_seconds(site, scout, plot, photo) for photo in photos]
        return in_browser(scout, plot, photos, folder) | {
            "photo_mb": round(photos[0].stat().st_size / 1e6, 1),
            "server_first_answer_seconds": round(first, 2),
            "server_answer_seconds": round(statistics.median(later), 2),
            "server_slowest_answer_seconds": round(max(later), 2),
        }


@click.command(help=__doc__)
def main() -> None:
    lacking.say(lambda: needs.program("chromium", "chromium-browser", "google-chrome"))
    with tempfile.TemporaryDirectory() as folder:
        site = RunningSite(Path(folder) / "site.log", {"DJANGO_SETTINGS_MODULE": "paddywatch.settings"})
        try:
            figures = measure(site.start(), Path(folder))
        finally:
            site.stop()
    print(json.dumps(figures))


if __name__ == "__main__":
    main()
