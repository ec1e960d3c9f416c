import pytest

from tests.support.android import PASSWORD, SIGNING_KEY, USERNAME
from tests.support.browser import assert_sound, log_in
from tests.support.esms import FORM, ZALO_FORM
from tests.support.outbox import send

pytestmark = [pytest.mark.slow, pytest.mark.django_db(transaction=True)]


def test_an_admin_sets_up_an_android_phone_and_sends_a_test(page, live_server, admin, desk, phone, esms):
    log_in(page, live_server, admin)
    page.goto(f"{live_server.url}/c/dong-tam/routes/")
    page.get_by_role("link", name="Set up Office phone").click()
    typed = {"address": phone.address, "username": USERNAME, "password": PASSWORD, "signing_key": SIGNING_KEY}
    for name, value in (typed | {"number": "0900 111 222"}).items():
        page.fill(f"[name={name}]", value)
    assert_sound(page)
    page.get_by_role("button", name="Save and check").click()
    page.get_by_text("Checking").wait_for()
    desk.check()
    page.get_by_role("link", name="Allow it").click()
    page.get_by_role("button", name="Allow it").click()
    page.get_by_text("Stop allowing").wait_for()
    desk.check()

    desk.save("esms", FORM)
    desk.save("zalo", ZALO_FORM)
    desk.approve("esms", ["found"])
    page.goto(f"{live_server.url}/c/dong-tam/routes/esms/wording/")
    assert_sound(page)
    page.get_by_role("link", name="Go back").click()
    page.locator("#route-android").get_by_role("link", name="Send a test").click()
    page.fill("[name=to]", "0912 345 678")
    page.get_by_role("button", name="Send", exact=True).click()
    page.get_by_role("heading", name="Attempts").wait_for()
    send()
    phone.report(phone.texts[0], "delivered")
    page.goto(f"{live_server.url}/c/dong-tam/routes/")
    page.get_by_text("1 known to have arrived").wait_for()
    assert_sound(page)
