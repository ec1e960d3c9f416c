"""From an assigned task to the district's report, as a manager and a scout would do it."""

from datetime import timedelta

import pytest
from django.utils import timezone
from openpyxl import load_workbook
from playwright.sync_api import expect

from alerts.models.outbreaks import Outbreak
from farm.models.land import Plot, Season
from surveys import tasks
from tests.support import browser, colour_models, phones, world
from tests.support.outbox import send_after
from tests.support.outbreaks import farmer_of

pytestmark = pytest.mark.slow

# S1 and S2 are the sample plots of a group of 20 ha. V is another variety, which nobody counts.
HECTARES = {"S1": 1, "S2": 2, "A": 3, "B": 14, "V": 7}


def lay_out(coop):
    plots = {code: world.make_plot(coop, code, 105.7 + east / 20) for east, code in enumerate(HECTARES)}
    for code, hectares in HECTARES.items():
        Plot.objects.filter(code=code).update(hectares=hectares)
    Season.objects.filter(plot=plots["V"]).update(variety="BC15")
    return plots


def count_offline(phone, plot, hoppers):
    """Ten frames of 0.2 m², so the density is five times a frame's count."""
    phone.stand_in(plot)
    phone.page.clock.set_system_time(timezone.now())
    phone.page.reload()
    phone.tab("tasks")
    expect(phone.page.locator(f"#tasks [data-plot='{plot.pk}']")).to_be_attached()
    phone.context.set_offline(True)
    phone.start_task(plot)
    phone.start_survey(frame=0.2)
    phone.count(*[{"count": hoppers}] * 10)
    result = phone.page.inner_text("#results")
    phone.save_survey()
    phone.hand_in()
    world.run_jobs("messages.assess")
    return result


def test_a_task_leads_through_a_warning_and_a_treatment_to_the_report(
    transactional_db, clock, coop, manager, twilio
):
    plots, scout = lay_out(coop), world.make_member(coop, "scout")
    farmer_of(plots["S1"])
    colour_models.activate(scout, colour_models.paddy_model())
    with phones.Mast() as site, phones.chromium() as chromium:
        page, root = phones.Phone(chromium).page, f"{site.url}/c/dong-tam"
        page.set_viewport_size(browser.DESKTOP)
        browser.log_in(page, site, manager)

        def press(name, role="button"):
            page.get_by_role(role, name=name, exact=True).click()

        page.goto(f"{root}/tasks/sample-plots/")
        page.get_by_label("Survey day").select_option("Tuesday")
        page.get_by_label("Brown planthopper").check()
        press("Save")
        press("Choose plots yourself", "link")
        page.get_by_label("Plots", exact=True).fill("S1, S2")
        press("Save")
        press("Tasks", "link")
        page.get_by_label("S1, Weekly survey").check()
        page.get_by_label("Assign the ticked rows to").select_option(str(scout))
        press("Assign")
        expect(page.get_by_role("row", name="S1")).to_contain_text(str(scout))

        phone = phones.Phone(chromium)
        phone.stand_in(plots["S1"])
        phone.open(site, scout)
        assert "2,000 hoppers/m²" in count_offline(phone, plots["S1"], 400)
        assert "Light" in count_offline(phone, plots["S2"], 200)
        assert twilio.texts == []

        press("Surveys", "link")
        press("2,000 hoppers/m²", "link")
        press("Warn farmers")
        press("Send to 1 farmer")
        page.get_by_text("It goes in").wait_for()
        send_after(clock, minutes=1)
        assert ["brown planthopper found on plot S1" in text.body for text in twilio.texts] == [True]

        page.goto(site.url + Outbreak.objects.get().get_absolute_url())
        press("Record a treatment", "link")
        page.get_by_label("Product").fill("Product X")
        page.get_by_label("Pre-harvest interval").fill("14")
        press("Save")
        expect(page.locator(".figures")).to_contain_text("24 Mar")
        treatment = page.url

        clock.shift(timedelta(days=5))
        assert "250 hoppers/m²" in count_offline(phone, plots["S1"], 50)
        assert [str(task) for task in tasks.open_tasks().filter(plot=plots["S1"])] == []
        page.goto(treatment)
        expect(page.get_by_role("row", name="S1")).to_contain_text("-88%")
        press("250 hoppers/m²", "link")
        press("Close the outbreak")
        page.get_by_text("It is closed.").wait_for()

        page.goto(f"{root}/district/")
        page.get_by_label("Language of the file").select_option("English")
        with page.expect_download() as download:
            press("Excel")
        with download.value.path().open("rb") as file:
            rows = list(load_workbook(file).active.values)
        assert page.errors == []

    headings = next(row for row in rows if "Total infected" in row)
    hoppers = dict(zip(headings, rows[rows.index(headings) + 1], strict=True))
    # S1 was medium at its worst and S2 light. They share the group's other 17 ha equally.
    by_hand = {
        "Medium": 1 + 8.5,
        "Light": 2 + 8.5,
        "Heavy": 0,
        "Total infected": 20,
        "Treated": 1,
        "Unknown": 7,
    }
    assert {name: hoppers[name] for name in by_hand} == by_hand
