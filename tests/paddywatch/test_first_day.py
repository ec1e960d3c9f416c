"""The main job, end to end, in Chromium against the real processes."""

from datetime import time

from alerts.models.policy import AlertPolicy
from tests.support import plotfiles
from tests.support.browser import assert_sound
from tests.support.nodes import pictures
from tests.support.outbreaks import PHONE, end_countdown
from tests.support.waiting import wait_for
from tests.support.world import PASSWORD


def test_from_login_through_a_drawn_plot_and_its_photos_to_the_map_and_the_message(
    start_site, page, coop, admin, twilio, smtp
):
    AlertPolicy.objects.create(cooperative=coop, quiet_from=time(0), quiet_until=time(0))
    site = start_site(**twilio.env, **smtp.env)

    def press(name):
        page.get_by_role("button", name=name, exact=True).click()

    def follow(*names):
        for name in names:
            page.get_by_role("link", name=name, exact=True).first.click()

    page.goto(site.url)
    page.get_by_label("Username").fill(admin.user.username)
    page.get_by_label("Password").fill(PASSWORD)
    press("Log in")
    follow("Add your plots")
    follow("Draw a plot")
    page.get_by_label("Name").fill("Đồng Trên")
    press("Save")
    plotfiles.draw_square(page, "20.9, 105.7")
    page.get_by_label("Code").fill("A1")
    press("Save the plot")
    press("Start the season")

    follow("Map")
    page.locator("path[data-plot=A1][data-state=unwatched]").wait_for()

    follow("Farmers")
    follow("Add a farmer")
    page.get_by_label("Name").fill("Lan")
    page.get_by_label("Mobile number").fill("0912 345 678")
    page.locator("[name=plot_codes]").fill("A1")
    page.locator("[value=in_person]").check()
    press("Save")

    follow("Field work", "Upload photos")
    page.get_by_label("Plot", exact=True).select_option(label="A1")
    files = [
        {"name": f"{number}.jpg", "mimeType": "image/jpeg", "buffer": jpeg}
        for number, jpeg in enumerate(pictures("leaf_blast", 4))
    ]
    page.get_by_label("Day taken").fill(str(coop.today()))
    page.set_input_files("#files", files)
    press("Upload")
    page.get_by_text("Analysed: 4").wait_for()
    wait_for(lambda: smtp.emails)
    assert twilio.texts == []

    follow("Outbreaks")
    follow("Decide")
    press("Warn farmers")
    press("Send to 1 farmer")
    page.get_by_text("It goes in").wait_for()
    end_countdown()
    wait_for(lambda: twilio.texts)

    follow("Map")
    page.locator("path[data-plot=A1][data-state=outbreak]").wait_for()
    assert_sound(page)
    follow("Farmers", "Messages")
    page.get_by_text("Thửa A1 đã có đạo ôn lá").wait_for()
    assert [text.to for text in twilio.texts] == [PHONE]
    assert len(smtp.emails) == 1
