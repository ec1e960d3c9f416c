"""The manager's pages in Chromium, with no map tiles."""

from datetime import timedelta

import openpyxl
import pypdf
import pytest
from playwright.sync_api import expect

from farm.models.weather import Source
from farm.weather.epirice import DailyWeather
from farm.weather.store import save_days
from tests.support.browser import assert_sound, log_in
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


def test_today_leads_to_the_plot_its_charts_and_the_round(page, home):
    page.goto(home)
    expect_state(page, "A1", "outbreak")
    assert_sound(page)
    page.get_by_role("link", name="Plot A1").click()
    page.wait_for_load_state()
    drawn = (
        "[...document.querySelectorAll('canvas')].map(c => Chart.getChart(c).data.datasets[0].data.at(-5))"
    )
    assert page.evaluate(drawn) == [50, 0, 0, 0]  # two days ago, since the charts end two forecast days ahead
    page.locator("canvas").first.hover()
    assert_sound(page)
    for path in ("trends/", "round/"):
        page.goto(home + path)
        assert_sound(page)


def test_the_map_replays_filters_and_finds(page, home):
    page.goto(f"{home}map/")
    expect_state(page, "A1", "outbreak")
    expect_state(page, ODD_CODE, "unwatched")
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

    page.get_by_role("searchbox").fill("dong <")
    page.get_by_role("searchbox").press("Enter")
    page.get_by_role("link", name=f"Plot {ODD_CODE}").click()
    expect(page.get_by_role("heading", level=1)).to_have_text(f"Plot {ODD_CODE}", **SLOWLY)
    assert page.errors == []


def test_the_maps_own_buttons_are_in_the_pages_language(page, home, plot):
    page.context.add_cookies([{"name": "django_language", "value": "vi", "url": home}])
    page.goto(f"{home}map/?plot={plot.pk}")
    for name in ("Phóng to", "Thu nhỏ", "Đóng"):
        expect(page.get_by_role("button", name=name, exact=True)).to_be_visible(**SLOWLY)


def test_a_manager_downloads_a_report_and_makes_a_token(page, home, tmp_path):
    def download(name):
        with page.expect_download() as started:
            page.get_by_role("link", name=name, exact=True).click()
        started.value.save_as(tmp_path / started.value.suggested_filename)
        return tmp_path / started.value.suggested_filename

    page.goto(f"{home}reports/")
    page.get_by_label("From", exact=True).fill("2026-03-02")
    with page.expect_navigation():
        page.get_by_role("button", name="Show").click()
    assert_sound(page)
    assert "2 Mar 2026 – 10 Mar 2026" in pypdf.PdfReader(download("PDF")).pages[0].extract_text()
    assert openpyxl.load_workbook(download("Excel"))["Outbreaks"]["A2"].value == "A1"
    page.get_by_role("button", name="CSV").click()
    assert "A2,North,1.0,Nothing seen" in download("Plots").read_text("utf-8-sig")

    page.get_by_role("link", name="Programs can read").click()
    page.get_by_label("What will use it?").fill("District office")
    page.get_by_role("button", name="Make a token").click()
    page.locator("#secret").wait_for()
    assert_sound(page)
