from datetime import timedelta

import pytest

from farm.models.land import Field, Season
from farm.models.weather import Source
from farm.weather.epirice import DailyWeather
from farm.weather.store import save_days
from tests.support.history import embedded, outbreak_on, photographed, plot_at, visited, words
from tests.support.outbox import clock  # noqa: F401
from tests.support.world import logged_in

pytestmark = pytest.mark.usefixtures("clock")


def plot_trends(member, plot):
    return logged_in(member).get("/c/dong-tam/trends/", {"plot": plot.pk})


def chart(member, **query):
    return embedded(logged_in(member).get("/c/dong-tam/trends/", query), "chart-data")


def test_the_share_is_of_usable_photos_and_days_without_any_are_gaps(manager, plot):
    photographed(plot, "clear", days_ago=3)
    photographed(plot, "unusable", days_ago=1)
    photographed(plot, ["leaf_blast", "brown_spot"], "leaf_blast", "clear", "other", "unusable")
    data = embedded(plot_trends(manager, plot), "chart-data")
    assert data["conditions"]["leaf_blast"]["share"][-4:] == [0, None, None, 50]
    assert data["conditions"]["brown_spot"]["share"][-1] == 25
    assert (data["usable"][-4:], data["unusable"][-4:]) == ([1, 0, 0, 4], [0, 0, 1, 1])


def test_stages_outbreaks_visits_and_treatments_are_marked(manager, plot):
    outbreak_on(plot, days_ago=3, closed_days_ago=1)
    visited(plot, 2)
    visited(plot, 1, kind="treatment")
    data = chart(manager, plot=plot.pk)
    assert data["conditions"]["leaf_blast"]["outbreaks"][-5:] == [0, 1, 1, 1, 0]
    assert not any(data["conditions"]["brown_spot"]["outbreaks"])
    assert (data["visits"][-3:], data["treatments"][-3:]) == ([1, 0, 0], [0, 1, 0])
    assert [data["stages"][age] for age in (0, 19, 20)] == ["Seedling", "Seedling", "Tillering"]


def test_last_season_is_set_beside_this_one_at_the_same_crop_age(manager, coop, plot):
    sown = coop.today() - timedelta(days=200)
    harvested = sown + timedelta(days=110)
    Season.objects.create(cooperative=coop, plot=plot, started_on=sown, sown_on=sown, harvested_on=harvested)
    photographed(plot, "leaf_blast", days_ago=200 - 30)
    photographed(plot, "clear", days_ago=50 - 30)
    for query in ({"plot": plot.pk}, {"field": plot.field_id}, {}):
        blast = chart(manager, **query)["conditions"]["leaf_blast"]
        assert (blast["share"][30], blast["before"][29:32]) == (0, [None, 100, None])


def test_a_field_and_the_cooperative_pool_their_plots_photos(manager, coop, plot):
    other = plot_at(coop, "B1", 500)
    other.field = Field.objects.create(cooperative=coop, name="South")
    other.save()
    photographed(plot, "leaf_blast")
    photographed(other, "clear", "clear", "clear")
    scopes = [{"field": plot.field_id}, {"field": other.field_id}, {}]
    assert [chart(manager, **q)["conditions"]["leaf_blast"]["share"][-1] for q in scopes] == [100, 0, 25]


def test_a_longer_period_reaches_before_the_season(manager, plot):
    photographed(plot, "leaf_blast", days_ago=89)
    assert chart(manager, days=90)["conditions"]["leaf_blast"]["share"][0] == 100


def test_the_forecast_runs_past_today_and_credits_its_source(manager, coop, plot):
    days = [DailyWeather(coop.today() + timedelta(days=n), 28, 95, 20) for n in range(-1, 3)]
    save_days(coop, days, Source.OPEN_METEO)
    response = plot_trends(manager, plot)
    data = embedded(response, "chart-data")
    blight = data["conditions"]["bacterial_blight"]
    assert data["days"][-1] == "12 Mar"
    assert data["forecast"][-4:] == [False, True, True, True]
    assert blight["weather"][-5] is None
    assert blight["weather"][-1] == pytest.approx(38, abs=1)
    assert set(blight["share"]) == set(data["conditions"]["leaf_folder"]["weather"]) == {None}
    assert "Weather data by Open-Meteo.com" in words(response)


def test_each_chart_sets_the_last_week_against_the_one_before(manager, plot):
    photographed(plot, "leaf_blast", days_ago=7)
    assert "Leaf blast No usable photos in the last 7 days. The 7 before: 100%." in words(
        plot_trends(manager, plot)
    )
    photographed(plot, "leaf_blast", "clear", days_ago=6)
    assert "Leaf blast Last 7 days: 50%. The 7 before: 100%." in words(plot_trends(manager, plot))


def test_another_cooperatives_plot_has_no_trend(outsider, plot):
    for query in ({"plot": plot.pk}, {"field": plot.field_id}):
        assert logged_in(outsider).get("/c/tan-lap/trends/", query).status_code == 404
