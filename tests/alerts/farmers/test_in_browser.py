import re

import pytest

from tests.support.browser import assert_sound, log_in
from tests.support.outbox import make_modem, modem_sends

pytestmark = [pytest.mark.slow, pytest.mark.django_db(transaction=True)]


def test_a_manager_imports_a_list_and_a_farmer_joins_from_the_poster(
    page, live_server, settings, manager, plot
):
    settings.PUBLIC_URL = live_server.url
    modem = make_modem(plot, sim_number="+84333444555")
    log_in(page, live_server, manager)
    page.goto(f"{live_server.url}/c/dong-tam/farmers/import/")
    content = "Họ tên;SĐT;Thửa;Đồng ý\nNguyễn Thị Lan;912345678;A1;Có\nTrần Minh;0912;A1;Có\n".encode()
    page.set_input_files("[name=file]", {"name": "xa vien.csv", "mimeType": "text/csv", "buffer": content})
    page.get_by_role("button", name="Show the preview").click()
    page.get_by_text("Row 3").wait_for()
    assert_sound(page)
    page.get_by_role("button", name="Save 1 row").click()
    page.get_by_role("link", name="See the result").click()
    page.get_by_role("link", name="A1", exact=True).click()
    page.get_by_role("link", name="Poster").click()
    page.locator(".poster a").click()

    page.fill("[name=name]", "Trần Minh")
    page.fill("[name=phone]", "0987 654 321")
    assert_sound(page)
    page.click("button")
    page.wait_for_selector("[name=code]")
    ((_, text),) = modem_sends(modem)
    page.fill("[name=code]", re.search(r"\d{6}", text)[0])
    page.click("button")
    page.get_by_text("0333 444 555").wait_for()
    assert [farmer.name for farmer in plot.farmers.filter(consent="given")] == ["Nguyễn Thị Lan", "Trần Minh"]
