import pytest

from alerts.outbreaks.links import warning_link
from tests.support.browser import assert_sound, log_in
from tests.support.outbreaks import break_out, farmer_of, page_of, texts

pytestmark = pytest.mark.slow


def test_a_manager_goes_from_the_list_through_a_visit_to_a_text_for_the_field(
    live_server, page, coop, plot, node, manager, settings
):
    farmer_of(plot)
    outbreak = break_out(plot, node=node)
    log_in(page, live_server, manager)

    page.goto(live_server.url + page_of("list", coop))
    assert_sound(page)
    page.get_by_role("link", name="Leaf blast on plot A1").click()
    page.get_by_text("Another problem, a note, and more").click()
    page.get_by_label("Note (optional)").press("Enter")
    assert_sound(page)
    assert texts() == []

    page.get_by_role("link", name="Log a visit").click()
    page.get_by_label("Found it", exact=True).check()
    page.get_by_label("confirm the outbreak").check()
    assert_sound(page)
    page.get_by_role("button", name="Save").click()
    page.get_by_role("heading", name="Leaf blast on plot A1").wait_for()
    for last_press in ("Cancel", "Back to the outbreak"):
        assert texts() == []
        page.get_by_role("button", name="Warn farmers").click()
        page.get_by_text("leaf blast found on plot A1").wait_for()
        assert_sound(page)
        page.get_by_role("button", name="Send to 1 farmer").click()
        page.get_by_text("It goes in").wait_for()
        assert_sound(page)
        page.get_by_text(last_press, exact=True).click()
        page.get_by_role("heading", name="Leaf blast on plot A1").wait_for()
    assert len(texts()) == 1

    page.goto(live_server.url + page_of("broadcast", coop) + f"?field={plot.field_id}")
    page.get_by_label("Message", exact=True).fill("Meet at the pump at 7")
    page.get_by_role("button", name="Continue").click()
    page.get_by_text("Nothing is sent yet").wait_for()
    assert_sound(page)
    page.get_by_role("button", name="Send").click()
    page.get_by_text("It goes in").wait_for()
    assert "Meet at the pump" in texts()[1]

    page.goto(live_server.url + page_of("settings", coop))
    assert_sound(page)
    page.context.clear_cookies()
    settings.PUBLIC_URL = live_server.url
    page.goto(warning_link(outbreak, plot, "en"))
    assert_sound(page)
