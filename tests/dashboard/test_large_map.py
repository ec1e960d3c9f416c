"""A map of more plots than are sent in full."""

import re
from html import unescape
from itertools import accumulate

import pytest
from playwright.sync_api import expect

from dashboard.maps import outlines
from dashboard.reports import views as reports
from farm.models.land import Plot
from tests.support.browser import log_in
from tests.support.history import ago, outbreak_on, plot_at
from tests.support.world import logged_in

MAP = "/c/dong-tam/map/"


@pytest.fixture
def plots(coop, monkeypatch):
    monkeypatch.setattr(outlines, "MOST_IN_FULL", 2)
    return [plot_at(coop, code, metres) for code, metres in (("A1", 0), ("A2", 9000), ("A3", 18_000))]


def make_a_strip(plot):
    """About 200 m by 50, lying north and south."""
    corners = [(-1, -1), (1, -1), (1, 1), (-1, 1), (-1, -1)]
    ring = [[plot.longitude + x * 0.00024, plot.latitude + y * 0.0009] for x, y in corners]
    plot.boundary = {"type": "Polygon", "coordinates": [ring]}
    plot.save()


def test_each_plot_comes_as_a_rectangle_that_follows_an_edit(manager, plots):
    client = logged_in(manager)
    rough = client.get(f"{MAP}outlines").json()["rough"]
    assert list(accumulate(rough["ids"])) == [plot.pk for plot in plots]
    assert list(accumulate(rough["x"])) == [round(plot.longitude * 1e5) for plot in plots]
    assert (rough["codes"], rough["areas"], rough["stretches"]) == (["A1", "A2", "A3"], [1000] * 3, [0] * 3)
    make_a_strip(plots[1])
    rough = client.get(f"{MAP}outlines").json()["rough"]
    assert (rough["stretches"], [abs(turn) for turn in rough["turns"]]) == ([0, 4, 0], [0, 9, 0])


def test_a_part_of_the_map_comes_in_full(manager, plots):
    within = {"west": 105.75, "east": 105.8, "south": 20, "north": 21}
    [feature] = logged_in(manager).get(f"{MAP}outlines", within).json()["features"]
    assert feature["geometry"] == plots[1].boundary
    assert logged_in(manager).get(f"{MAP}outlines", within | {"west": "nan"}).status_code == 400


def test_the_reports_map_follows_an_edit(manager, plots):
    def drawn():
        return re.findall(r'<path d="(M [^"]+)"', logged_in(manager).get("/c/dong-tam/reports/").text)

    [before] = drawn()
    make_a_strip(Plot.objects.get(code="A1"))
    [after] = drawn()
    assert (before.count("M"), after.count("M")) == (3, 3)
    assert before.split("z")[0] != after.split("z")[0]


def test_the_reports_map_of_many_plots_follows_its_page(manager, plots, monkeypatch):
    client, path = logged_in(manager), r'<path d="M [^"]+"'
    outbreak_on(plots[0], days_ago=50, closed_days_ago=45)
    address = f"/c/dong-tam/reports/?start={ago(60).date()}"
    at_once = re.findall(path, client.get(address).text)
    monkeypatch.setattr(reports, "MOST_DRAWN_AT_ONCE", 2)
    page = client.get(address).text
    later = client.get(unescape(re.search(r'hx-get="([^"]+/map/[^"]+)"', page)[1])).text
    assert (len(at_once), re.findall(path, page), re.findall(path, later)) == (2, [], at_once)


@pytest.mark.django_db(transaction=True)
def test_a_painted_plot_is_chosen_by_a_click_and_gets_its_own_outline(page, live_server, manager, plots):
    outbreak_on(plots[1])
    log_in(page, live_server, manager)
    page.goto(live_server.url + MAP)
    drawn = page.locator(".leaflet-container[data-coloured][data-distance=far]")
    drawn.click()  # in the middle, where A2 lies
    expect(page.locator("#chosen h2")).to_contain_text("A2", timeout=60_000)
    page.fill("#search", "a3")
    with page.expect_response(re.compile(r"outlines\?west")) as asked:
        page.press("#search", "Enter")
    assert [feature["id"] for feature in asked.value.json()["features"]] == [plots[2].pk]
    expect(page.locator("#chosen h2")).to_contain_text("A3", timeout=60_000)
    page.click("#account-menu")  # whose script comes after the map
    expect(page.get_by_role("link", name="My account")).to_be_visible()
    assert page.errors == []
