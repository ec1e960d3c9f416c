"""Setting up, drawing and importing, in Chromium."""

import pytest

from farm.access import across_cooperatives
from farm.accounts.first_admin import setup_path
from farm.land.geometry import from_geojson, outline
from farm.land.plots import set_outline
from farm.models.land import Plot, Season
from tests.support import plotfiles
from tests.support.browser import PHONE, assert_sound, log_in
from tests.support.world import PASSWORD

pytestmark = [pytest.mark.slow, pytest.mark.django_db(transaction=True)]


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def test_a_newcomer_goes_from_an_empty_site_to_a_drawn_plot_in_season(page, live_server):
    page.goto(live_server.url + setup_path())
    page.get_by_label("Username").fill("lan")
    page.get_by_label("Password", exact=True).fill(PASSWORD)
    page.get_by_label("Password confirmation").fill(PASSWORD)
    press(page, "Create the account")
    page.get_by_label("Name").fill("HTX Đồng Tâm")
    press(page, "Create the cooperative")
    page.get_by_role("link", name="Add your plots").click()
    page.get_by_role("link", name="Draw a plot").click()
    page.get_by_label("Name").fill("Đồng Trên")
    press(page, "Save")

    plotfiles.draw_square(page, "20.9, 105.7", pixels=100)
    assert_sound(page)
    page.get_by_label("Code").fill("A1")
    press(page, "Save the plot")
    page.get_by_label("Variety").fill("BC15")
    press(page, "Start the season")
    page.get_by_text("1 plot has no sowing date").wait_for()
    assert_sound(page)

    with across_cooperatives("the test looks at all"):
        season = Season.objects.select_related("plot__field").get()
    assert (season.plot.code, season.plot.field.name, season.variety) == ("A1", "Đồng Trên", "BC15")
    assert (season.plot.longitude, season.plot.latitude) == pytest.approx((105.7, 20.9), abs=1e-4)
    assert season.plot.hectares == pytest.approx(1.24, abs=0.03)  # a pixel is 1.116 m at this zoom


def test_each_tap_on_a_phone_is_one_corner_unless_it_crosses(page, live_server, manager, plot):
    phone = page.context.browser.new_context(viewport=PHONE, has_touch=True, is_mobile=True).new_page()
    log_in(phone, live_server, manager)
    phone.goto(f"{live_server.url}/c/dong-tam/plots/new/")
    phone.get_by_text("Move the map to the plot").wait_for()
    phone.get_by_label("Latitude, longitude").fill("20.91, 105.7")
    phone.get_by_role("button", name="Go there").tap()
    phone.get_by_role("button", name="Draw the outline").tap()

    crossing = (180, 40)
    for x, y in [(100, 100), (250, 100), (250, 250), crossing, (100, 250), (100, 100)]:
        phone.locator("#map").tap(position={"x": x, "y": y})
        phone.get_by_text("must not cross").wait_for(state="visible" if (x, y) == crossing else "hidden")
    phone.get_by_text("Drag a corner").wait_for()
    phone.get_by_label("Code").fill("B")
    phone.get_by_role("button", name="Save and draw another").tap()
    phone.get_by_text("Plot B is saved.").wait_for()

    assert Plot.objects.get(code="B").hectares == pytest.approx(2.79, abs=0.06)  # 150 pixels square


def test_dragging_a_corner_keeps_the_plots_hole_and_other_part(page, live_server, manager, plot):
    set_outline(plot, outline(from_geojson(plotfiles.TWO_PARTS_AND_A_HOLE)))
    plot.save()
    before = plot.hectares
    log_in(page, live_server, manager)
    page.goto(f"{live_server.url}/c/dong-tam/plots/{plot.pk}/edit/")

    page.get_by_text("Drag a corner").wait_for()
    handles = [handle.bounding_box() for handle in page.locator(".leaflet-editing-icon").all()]
    corner = min(handles, key=lambda box: box["x"] - box["y"])  # the south-west one
    x, y = corner["x"] + corner["width"] / 2, corner["y"] + corner["height"] / 2
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x - 15, y + 15, steps=3)
    page.mouse.up()
    press(page, "Save the plot")
    page.get_by_text("Plot A1 is saved.").wait_for()

    plot.refresh_from_db()
    assert sorted(len(rings) for rings in plot.boundary["coordinates"]) == [1, 2]
    assert before + 0.02 < plot.hectares < before + 0.3
    assert page.errors == []


def test_a_manager_previews_a_file_picks_the_name_column_and_saves(page, live_server, manager, tmp_path):
    rows = [{"name": "<img src=x>", "owner": "Bà Hoa"}, {"name": "B", "owner": "Ông Đức"}]
    (tmp_path / "Đồng Dưới.zip").write_bytes(plotfiles.zipped(plotfiles.shapefile(tmp_path, rows)))
    log_in(page, live_server, manager)
    page.goto(f"{live_server.url}/c/dong-tam/plots/import/")
    page.get_by_label("File").set_input_files(tmp_path / "Đồng Dưới.zip")
    press(page, "Show the preview")

    page.get_by_text("2 plots cover").wait_for()
    page.locator("#map canvas").first.wait_for()
    page.locator("#map").scroll_into_view_if_needed()
    box = page.locator("#map").bounding_box()
    page.mouse.move(box["x"] + box["width"] / 2 - 150, box["y"] + box["height"] / 2)
    assert page.locator(".leaflet-tooltip").inner_text() == "<img src=x>"
    page.get_by_label("owner").select_option("plot")
    page.get_by_role("cell", name="Bà Hoa").nth(1).wait_for()
    assert_sound(page)
    assert not Plot.objects.exists()
    press(page, "Save 2 rows")

    page.get_by_text("The import is saved.").wait_for()
    assert_sound(page)
    assert set(Plot.objects.values_list("code", "field__name")) == {
        ("Bà Hoa", "Đồng Dưới"),
        ("Ông Đức", "Đồng Dưới"),
    }
