from datetime import date, timedelta

import pytest

from farm.land.growth import Stage, stage_on, stage_starts
from farm.models.changes import ChangedPlot
from farm.models.land import Season
from tests.support.imports import Preview
from tests.support.outbreaks import break_out
from tests.support.world import logged_in, make_plot, run_jobs

SEASONS = "/c/dong-tam/seasons/"


@pytest.fixture
def change(manager):
    visitor = logged_in(manager)

    def post(action, plots, **data):
        query = {"plot": [plot.pk for plot in plots]} if isinstance(plots, list) else plots
        return visitor.post(f"{SEASONS}{action}/", data, query_params=query, follow=True).text

    return post


@pytest.fixture
def ago(coop):
    return lambda days: coop.today() - timedelta(days=days)


def test_a_season_starts_on_every_listed_plot_that_has_none(change, coop, plot, ago):
    fallow = [make_plot(coop, code, sown_days_ago=None) for code in ("B1", "B2", "C1")]

    change("start", {"all": "on", "q": "1"}, sown_on=ago(10), variety="BC15", duration_days=120)

    assert set(Season.objects.values_list("plot__code", "sown_on", "variety")) == {
        ("A1", ago(50), ""),
        ("B1", ago(10), "BC15"),
        ("C1", ago(10), "BC15"),
    }
    assert {row.plot for row in ChangedPlot.objects.all()} == {fallow[0], fallow[2]}


def test_a_filter_that_cannot_be_read_chooses_no_plot(change, plot, ago):
    change("harvest", {"all": "on", "field": "999999"}, harvested_on=ago(0))
    assert Season.objects.get().harvested_on is None


def test_a_missing_sowing_date_is_flagged_until_it_is_given(change, coop, plot, ago):
    undated = make_plot(coop, "B1", sown_days_ago=None)
    assert "1 plot has no sowing date" in change("start", [undated], variety="BC15", duration_days=110)

    page = change("correct", [undated], sown_on=ago(25), variety="BC15", duration_days=110)

    assert "plot has no sowing date" not in page
    assert "Tillering, day 25" in page
    assert undated.seasons.get().started_on == ago(25)


def test_correcting_many_plots_keeps_what_differs_between_them(change, coop, plot, ago):
    other = make_plot(coop, "B1", sown_days_ago=20)
    change("correct", [plot, other], variety="ST25", duration_days=110)
    assert set(Season.objects.values_list("sown_on", "variety")) == {(ago(50), "ST25"), (ago(20), "ST25")}


def test_a_harvest_closes_outbreaks_and_can_be_taken_back(change, plot, ago):
    outbreak = break_out(plot)

    assert "Harvested on" in change("harvest", [plot], harvested_on=ago(0))
    run_jobs("messages.assess")
    outbreak.refresh_from_db()
    assert outbreak.closed_at is not None

    change("reopen", [plot])
    assert Season.objects.get().harvested_on is None


def test_a_harvest_date_that_one_plot_refuses_ends_no_season(change, coop, plot, ago):
    late = make_plot(coop, "B1", sown_days_ago=5)
    assert "season of B1 began after" in change("harvest", [plot, late], harvested_on=ago(10))
    assert "future" in change("harvest", [plot], harvested_on=ago(-2))
    assert Season.objects.filter(harvested_on=None).count() == 2


def test_a_nursery_sown_before_the_last_harvest_does_not_overlap_the_seasons(change, plot, ago):
    change("harvest", [plot], harvested_on=ago(5))
    assert "before the last harvest" in change("start", [plot], sown_on=ago(365), duration_days=110)
    assert "must follow sowing" in change(
        "start", [plot], sown_on=ago(1), transplanted_on=ago(2), duration_days=110
    )

    change("start", [plot], sown_on=ago(20), transplanted_on=ago(2), duration_days=110)
    assert plot.seasons.get(harvested_on=None).started_on == ago(5)


@pytest.mark.parametrize(
    ("duration", "age", "stage"),
    [
        (110, -1, None),
        (110, 19, Stage.SEEDLING),
        (110, 44, Stage.TILLERING),
        (110, 45, Stage.BOOTING),
        (110, 69, Stage.BOOTING),
        (110, 70, Stage.FLOWERING),
        (110, 80, Stage.RIPENING),
        (130, 64, Stage.TILLERING),
        (130, 99, Stage.FLOWERING),
    ],
)
def test_only_the_vegetative_phase_grows_with_the_variety(duration, age, stage):
    season = Season(sown_on=date(2026, 2, 1), duration_days=duration)
    assert stage_on(season, season.sown_on + timedelta(days=age)) == stage


def test_a_crop_cut_early_never_reaches_its_later_stages():
    season = Season(
        sown_on=date(2026, 2, 1), transplanted_on=date(2026, 3, 1), harvested_on=date(2026, 3, 10)
    )
    assert stage_starts(season) == [(date(2026, 2, 1), Stage.SEEDLING), (date(2026, 3, 1), Stage.TILLERING)]
    assert stage_on(season, date(2026, 3, 11)) is None


@pytest.mark.parametrize(
    ("sown", "harvested", "cause"),
    [
        (-10, 0, "began after"),
        (3, 0, "ripe after 3 days"),
        (50, 60, "began after"),
        (400, 0, "stands for 400 days"),
    ],
)
def test_an_impossible_harvest_is_refused(change, coop, ago, sown, harvested, cause):
    plot = make_plot(coop, sown_days_ago=None)
    change("start", [plot], sown_on=ago(sown), duration_days=110)
    assert cause in change("harvest", [plot], harvested_on=ago(harvested))
    assert Season.objects.get().harvested_on is None
    change("harvest", [plot], harvested_on=ago(harvested), is_lost="on")
    assert (Season.objects.get().harvested_on is not None) == ("ripe" in cause)


def test_a_season_entered_by_mistake_is_removed_and_the_one_before_stays(change, coop, ago):
    plot = make_plot(coop, sown_days_ago=120)
    change("harvest", [plot], harvested_on=ago(10))
    change("start", [plot], sown_on=ago(0), duration_days=110)
    change("remove", [plot])
    assert Season.objects.get().harvested_on == ago(10)


def test_a_list_harvests_starts_and_corrects_seasons_and_can_be_undone(manager, coop, ago):
    for code, days in (("A1", 130), ("A2", 20), ("A3", None), ("A4", 100)):
        make_plot(coop, code, sown_days_ago=days)

    def seasons():
        return sorted(Season.objects.values_list("plot__code", "sown_on", "variety", "harvested_on"))

    before = seasons()
    page = Preview(
        manager,
        "seasons",
        "Mã thửa;Giống lúa;Ngày gieo;Ngày thu hoạch;Dự kiến thu hoạch\n"
        f"A1, A3;ST25;{ago(5)};;{ago(-100)}\nA1;BC15;{ago(130)};{ago(15)}\nA2;;{ago(22)}\nA4;;{ago(3)}\n",
    )
    assert "Row 5: A4: this overlaps another season" in page.text
    page.save()
    assert seasons() == [
        ("A1", ago(130), "BC15", ago(15)),
        ("A1", ago(5), "ST25", None),
        ("A2", ago(22), "", None),
        ("A3", ago(5), "ST25", None),
        ("A4", ago(100), "", None),
    ]
    page.undo()
    assert seasons() == before
