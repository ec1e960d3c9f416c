import io
from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from openpyxl import load_workbook
from pypdf import PdfReader

from farm.models.land import Hamlet, Plot, Season
from surveys import rota
from surveys.infection import Week
from surveys.recording import withdraw_survey
from surveys.treatments import record_treatment
from tests.support import world
from tests.support.surveys import count

ROOT = "/c/dong-tam"


@pytest.fixture
def plots(coop):
    """S1, S2, A and B are one stratum of 20 ha. L was sown a month later, and V is another variety."""
    made = {}
    for code, hectares in {"S1": 1, "S2": 2, "A": 3, "B": 14, "L": 5, "V": 7}.items():
        made[code] = world.make_plot(coop, code, sown_days_ago=20 if code == "L" else 50)
        Plot.objects.filter(code=code).update(hectares=hectares)
        made[code].refresh_from_db()
    Season.objects.filter(plot=made["V"]).update(variety="BC15")
    rota.add_samples(coop, [made["S1"].pk, made["S2"].pk])
    return made


def blast(coop, hamlet=None):
    found = Week(coop.today(), hamlet).infection("leaf_blast", "percent")
    return {name: hectares for name, hectares in found.hectares.items() if hectares}


def test_sample_plots_stand_for_their_stratum_and_other_land_is_unknown(coop, manager, plots):
    count(manager, plots["S1"], 15), count(manager, plots["S2"], 0)
    assert blast(coop) == {"medium": 1 + 8.5, "none": 2 + 8.5, "unknown": 12}


def test_a_plot_that_was_counted_for_being_sick_stands_only_for_itself(coop, manager, plots):
    count(manager, plots["A"], 90)
    assert blast(coop) == {"heavy": 3, "unknown": 29}
    count(manager, plots["S1"], 0)
    assert blast(coop) == {"heavy": 3, "none": 17, "unknown": 12}


def test_a_plot_counts_once_at_its_worst_and_a_withdrawn_survey_not_at_all(coop, manager, plots):
    worst = count(manager, plots["A"], 90, days_ago=6)
    count(manager, plots["A"], 7), count(manager, plots["V"], 90, days_ago=7)
    assert blast(coop) == {"heavy": 3, "unknown": 29}
    withdraw_survey(manager, worst)
    assert blast(coop) == {"light": 3, "unknown": 29}


def test_lost_land_is_never_scaled_up_and_stays_lost(coop, manager, plots):
    count(manager, plots["S1"], 90, lost=True), count(manager, plots["V"], 90, days_ago=20, lost=True)
    assert blast(coop) == {"lost": 8, "heavy": 19, "unknown": 5}


def test_a_surveyed_plot_counts_though_nobody_started_its_new_season(coop, manager, plots):
    Season.objects.update(harvested_on=coop.today() - timedelta(days=10))
    count(manager, plots["A"], 90)
    assert blast(coop) == {"heavy": 3}


def test_a_hamlet_has_its_share_though_the_sample_plots_lie_elsewhere(coop, manager, plots):
    hamlet = Hamlet.objects.create(cooperative=coop, name="Thôn 1")
    Plot.objects.filter(code__in="BL").update(hamlet=hamlet)
    count(manager, plots["S1"], 15), count(manager, plots["S2"], 0)
    assert blast(coop, hamlet) == {"medium": 7, "none": 7, "unknown": 5}


def test_the_files_give_the_weeks_figures_and_the_forecast_in_the_language_asked_for(coop, manager, plots):
    count(manager, plots["S1"], 7, days_ago=7), count(manager, plots["S2"], 0, days_ago=7)
    count(manager, plots["S1"], 15), count(manager, plots["S2"], 7), count(manager, plots["A"], 90)
    count(manager, plots["A"], 9, "brown_spot")
    for _ in range(2):
        record_treatment(manager, [plots["A"]], "leaf_blast", coop.today(), product="X")
    office = world.logged_in(manager)
    office.post(f"{ROOT}/district/forecast/", {"forecast": "=Blast <b>will spread", "number": "12/BC"})
    sheet = load_workbook(io.BytesIO(office.get(f"{ROOT}/district/report.xlsx?lang=en").getvalue())).active
    values, areas = (row for row in sheet.values if row[0] == "Leaf blast")
    assert values[3:8] == (11, 90, 10, 3, 2)
    assert areas[1:] == (20, 9, 8, 3, 0, 9.5, 10.5, 3, 0, 0, 12, 12)
    assert [row for row in sheet.values if row[0] == "Brown spot"][1][1:] == (*"–––––––", 0, 0, 3, 29, 32)
    assert [cell.data_type for cell in sheet["A"] if "will spread" in str(cell.value)] == ["s"]
    pages = PdfReader(io.BytesIO(office.get(f"{ROOT}/district/report.pdf").getvalue())).pages
    text = " ".join(page.extract_text() for page in pages)
    assert all(part in text for part in ("Đạo ôn lá", "10,5", "12/BC", "=Blast <b>will spread"))


def test_no_page_makes_more_queries_for_more_surveys(coop, manager, plots):
    office = world.logged_in(manager)

    def queries(codes):
        for code in codes:
            count(manager, plots[code], 30, days_ago=2)
            record_treatment(
                manager, [plots[code]], "leaf_blast", coop.today(), product="X", interval_days=90
            )
        with CaptureQueriesContext(connection) as made:
            for page in (
                "district",
                "surveys",
                "tasks",
                "treatments",
                "tasks/sample-plots",
                "hamlets",
                "trends",
            ):
                assert office.get(f"{ROOT}/{page}/").status_code == 200
        return len(made)

    assert queries(["S1"]) >= queries(["S2", "A", "B", "L", "V"])


def test_it_is_emailed_once_a_week(coop, manager, plots, smtp, clock):
    world.logged_in(manager).post(f"{ROOT}/district/weekly/", {"wanted": "yes"})
    for days, sent in ((0, 1), (0, 1), (7, 2)):
        clock.shift(timedelta(days=days))
        world.run_jobs("chores.weekly_reports", "messages.send")
        assert len(smtp.emails) == sent
    [attachment] = smtp.emails[-1].iter_attachments()
    assert "7-days" in attachment.get_filename()
