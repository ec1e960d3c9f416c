"""The manager's pages in Chromium, with no map tiles."""

from datetime import timedelta

import openpyxl
import pypdf
import pytest
from playwright.sync_api import expect

from api.models import ReaderToken
from farm.models.weather import Source
from farm.weather.epirice import DailyWeather
from farm.weather.store import save_days
from tests.support.browser import PHONE, assert_sound, log_in
from tests.support.history import outbreak_on, photographed, plot_at, visited
from tests.support.outbox import clock, make_farmer  # noqa: F401
from tests.support.world import make_node

pytestmark = [pytest.mark.slow, pytest.mark.django_db(transaction=True), pytest.mark.usefixtures("clock")]
SLOWLY = {"timeout": 60_000}
ODD_CODE = "Đồng <b>3"


@pytest.fixture
def home(page, live_server, coop, manager, plot):
    photographed(plot, "clear", days_ago=9)
    photo, _ = photographed(plot, "leaf_blast", "clear", days_ago=2, is_drawing=True)
    visited(plot, 4, outbreak=outbreak_on(plot, days_ago=4, photo=photo))
    photographed(plot_at(coop, "A2", 110), "clear")
    plot_at(coop, ODD_CODE, 220)
    make_farmer(plot)
    make_node(plot, "N1")
    make_node(plot, "N2")
    save_days(
        coop,
        [DailyWeather(coop.today() + timedelta(days=n), 28, 95, 20) for n in range(3)],
        Source.OPEN_METEO,
    )
    log_in(page, live_server, manager)
    return f"{live_server.url}/c/dong-tam/"


def expect_state(page, code, state):
    expect(page.locator(f'path[data-plot="{code}"]')).to_have_attribute("data-state", state, **SLOWLY)


def test_today_fits_two_phone_screens_and_leads_to_the_map_and_the_plot(page, home, coop):
    for number in range(30):
        outbreak_on(plot_at(coop, f"A long plot code {number}", 900 * (number + 1)), "brown_spot")
    page.context.add_cookies([{"name": "django_language", "value": "vi", "url": home}])
    page.set_viewport_size(PHONE)
    page.goto(home)
    expect(page.locator(".leaflet-container")).to_have_attribute("data-distance", "far", **SLOWLY)
    expect(page.locator(".epidemic-label").first).to_be_visible()
    assert page.evaluate("document.documentElement.scrollHeight") <= 2 * PHONE["height"]
    page.locator('path[data-plot="A2"]').dispatch_event("click")
    page.locator("#chosen h2 a").click()
    expect(page.get_by_role("heading", level=1)).to_contain_text("A2", **SLOWLY)
    assert page.errors == []


def test_plots_are_selected_on_the_map_for_a_task_and_stay_so_after_back(page, home):
    page.goto(f"{home}map/")
    expect_state(page, "A1", "unchecked")
    page.locator('path[data-plot="A1"]').click()
    expect(page.locator("#chosen")).to_contain_text("Decide", **SLOWLY)
    assert_sound(page)
    page.get_by_role("button", name="Select plots").click()
    page.get_by_label("Which plots to add").select_option("Not known")
    page.get_by_role("button", name="Add", exact=True).click()
    for _ in range(3):
        page.locator('path[data-plot="A2"]').dispatch_event("click")
    expect(page.locator("#selection")).to_contain_text("Plots selected: 3 · 3 ha")
    assert_sound(page)
    with page.expect_navigation():
        page.get_by_role("button", name="Send someone to look").click()
    assert ("/tasks/new/" in page.url, page.url.count("plot=")) == (True, 3)
    page.go_back()
    expect(page.locator("#selected-count")).to_have_text("3", **SLOWLY)


def test_the_map_replays_filters_and_finds(page, home):
    page.goto(f"{home}map/")
    expect_state(page, "A1", "unchecked")
    expect_state(page, ODD_CODE, "unwatched")
    page.get_by_role("checkbox", name="Cameras").check()
    expect(page.locator(".node-cluster")).to_have_text("2", **SLOWLY)
    assert_sound(page)

    page.get_by_role("slider").press("Home")
    expect_state(page, "A1", "clear")
    expect_state(page, "A2", "unwatched")
    page.get_by_role("button", name="Replay").click()
    expect_state(page, "A2", "clear")
    page.get_by_label("What to show").select_option("Brown spot")
    expect_state(page, "A1", "clear")
    page.get_by_label("What to show").select_option("Weather risk: bacterial blight")
    expect_state(page, "A1", "moderate")
    expect(page.get_by_text("Weather data by Open-Meteo.com")).to_be_visible()

    page.get_by_label("Go to a plot").fill("dong <")
    page.get_by_label("Go to a plot").press("Enter")
    page.get_by_role("link", name=f"Plot {ODD_CODE}").click()
    expect(page.get_by_role("heading", level=1)).to_have_text(f"Plot {ODD_CODE}", **SLOWLY)
    assert page.errors == []


def test_the_maps_own_buttons_are_in_the_pages_language(page, home, plot):
    page.context.add_cookies([{"name": "django_language", "value": "vi", "url": home}])
    page.goto(f"{home}map/?plot={plot.pk}")
    for name in ("Phóng to", "Thu nhỏ", "Đóng"):
        expect(page.get_by_role("button", name=name, exact=True)).to_be_visible(**SLOWLY)


def test_a_manager_downloads_a_report_of_the_dates_just_typed_and_makes_a_token(page, home, tmp_path):
    def download(name):
        with page.expect_download() as started:
            page.get_by_role("button", name=name, exact=True).click()
        started.value.save_as(tmp_path / started.value.suggested_filename)
        return tmp_path / started.value.suggested_filename

    page.goto(f"{home}reports/")
    page.get_by_label("From", exact=True).fill("2026-03-02")
    assert "2 Mar 2026 – 10 Mar 2026" in pypdf.PdfReader(download("PDF")).pages[0].extract_text()
    assert openpyxl.load_workbook(download("Excel"))["Outbreaks"]["A2"].value == "A1"
    page.get_by_role("button", name="CSV").click()
    assert "A2,North,1.0,Nothing seen" in download("Plots").read_text("utf-8-sig")

    page.goto(f"{home}tokens/")
    page.get_by_label("What will use it?").fill("District office")
    page.get_by_role("button", name="Make a token").click()
    page.locator("#secret").wait_for()
    assert_sound(page)


def test_reload_and_back_do_not_make_a_second_token(page, home):
    def make():
        page.get_by_label("What will use it?").fill("District office")
        with page.expect_navigation():
            page.get_by_role("button", name="Make a token").click()

    refused = page.get_by_text("not done a second time")
    page.goto(f"{home}tokens/")
    make()
    page.reload()
    expect(refused).to_be_visible(**SLOWLY)
    page.go_back()  # the form is never cached, so it is fetched afresh
    make()
    expect(refused).to_be_visible(**SLOWLY)
    assert ReaderToken.objects.count() == 1
    make()
    assert ReaderToken.objects.count() == 2
