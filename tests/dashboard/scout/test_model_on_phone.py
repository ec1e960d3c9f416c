"""The phone follows the cooperative's active model, and asks the server when it cannot run one."""

import threading
from pathlib import Path
from types import SimpleNamespace

import pytest
from django.contrib.staticfiles import finders
from playwright.sync_api import expect

from dashboard.scout import shell
from detection.models import Photo
from paddyvision.modelfile import SHIPPED_MODEL
from tests.support import colour_models, phones, world
from tests.support.colour_models import leaf
from tests.support.waiting import wait_for

pytestmark = pytest.mark.slow


def downloads(mast, ending="model/file"):
    return sum(path.endswith(ending) for _, path, _ in mast.requests)


def server_answers():
    wait_for(Photo.objects.exists)
    world.run_jobs("photos.analyse")


def test_the_first_download_shows_its_progress_and_outlasts_a_busy_server(phone, mast, scout, plot):
    let_go = threading.Event()

    def stall_then_fail(path, status, body):
        if path.endswith("model/file") and not downloads(mast):
            let_go.wait(120)
            return "502 Bad Gateway", b""
        return status, body

    mast.tamper = stall_then_fail
    engine, model = Path(finders.find(shell.RUNTIME)).stat().st_size, SHIPPED_MODEL.stat().st_size
    phone.open(mast, scout, until=f"{engine / 1e6:.1f} of {(engine + model) / 1e6:.1f} MB")
    bar = phone.page.locator("#download")
    expect(bar).to_be_visible()
    assert bar.evaluate("(bar) => bar.position") == pytest.approx(engine / (engine + model), abs=0.02)

    let_go.set()
    phone.shows("#readiness", "not on this phone yet")
    phone.page.evaluate("dispatchEvent(new Event('online'))")
    phone.shows("#readiness", phones.READY)
    expect(bar).to_be_hidden()


def test_a_new_model_replaces_the_old_only_once_its_checksum_is_right(app, mast, scout):
    version = colour_models.activate(scout, colour_models.paddy_model(red_means="brown_spot"))
    honest = mast.tamper
    mast.tamper = lambda path, status, body: (status, body[::-1] if path.endswith("model/file") else body)
    with app.page.expect_console_message(lambda line: "arrived damaged" in line.text):
        app.page.reload()
    app.shows("#readiness", phones.READY)
    app.take(leaf("sick"))
    app.shows("#shown-verdict", "Leaf blast")

    mast.tamper = honest
    app.page.reload()
    expect(app.page.locator("#model-name")).to_contain_text(version.sha256[:12])
    app.take(leaf("sick"))
    app.shows("#shown-verdict", "Brown spot")

    with app.page.expect_response("**/model"):
        app.page.reload()
    app.shows("#readiness", phones.READY)
    assert (downloads(mast), downloads(mast, ".wasm.gzip")) == (3, 1)


def test_a_second_format_model_is_read_by_its_own_classes_and_faults(phone, mast, scout, plot):
    colour_models.activate(scout, colour_models.second_format_model())
    phone.stand_in(plot)
    phone.open(mast, scout)
    phone.context.set_offline(True)
    phone.take(leaf("sick", (1600, 1200)))
    phone.shows("#shown-verdict", "Suspected: Hispa")
    expect(phone.page.locator("#shown-boxes rect")).to_have_count(0)
    phone.take(leaf("other"))
    phone.shows("#shown-verdict", "Damage, not named")
    phone.take(leaf("dark"))
    phone.shows("#shown-hint", "Move closer")


def test_a_phone_without_webassembly_asks_the_server(phone, mast, scout, plot):
    colour_models.activate(scout, colour_models.paddy_model())
    phone.context.add_init_script("delete window.WebAssembly")
    phone.stand_in(plot)
    phone.open(mast, scout, until="cannot run the model")
    phone.take(leaf("sick"))
    phone.shows("#shown-verdict", "Asking the server")
    server_answers()
    phone.shows("#shown-verdict", "Suspected: Leaf blast")
    expect(phone.page.locator("#shown-boxes rect")).to_have_count(1)
    assert downloads(mast) == 0


def test_without_https_the_page_says_what_is_lost_and_the_rest_works(phone, mast, scout, plot, settings):
    settings.ALLOWED_HOSTS = [*settings.ALLOWED_HOSTS, phones.PLAIN_HOST]
    colour_models.activate(scout, colour_models.paddy_model())
    site = SimpleNamespace(url=mast.url.replace("127.0.0.1", phones.PLAIN_HOST))
    phone.open(site, scout, until="answers come from the server")
    phone.shows("#plain-http", "not served over HTTPS")
    phone.shows("#plot-source", "Choose the plot yourself")
    phone.page.click("#change-plot")
    phone.page.click("#plot-choices button")
    phone.take(leaf("dark"))
    server_answers()
    phone.shows("#shown-hint", "more light")
