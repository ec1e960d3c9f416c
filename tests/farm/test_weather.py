from datetime import date, timedelta

import pytest
import time_machine
from django.utils import timezone

from farm.models.land import Season
from farm.models.weather import Source, WeatherDay
from farm.weather.epirice import DISEASES, DailyWeather, favourability, simulate
from farm.weather.risk import outlook_by_plot, plot_risk
from farm.weather.store import save_days
from tests.support.imports import Preview
from tests.support.openmeteo import OpenMeteoStandIn
from tests.support.world import logged_in, make_plot, run_jobs

WEATHER = "/c/dong-tam/weather/"
DAY = date(2026, 6, 1)


@pytest.fixture
def open_meteo(settings):
    with OpenMeteoStandIn() as server:
        settings.OPEN_METEO_URL = f"{server.url}?apikey=paid"
        yield server


def wet_days(coop, offsets):
    return [DailyWeather(coop.today() + timedelta(days=offset), 25, 95, 0) for offset in offsets]


def fetch(hours_later=0):
    with time_machine.travel(timezone.now() + timedelta(hours=hours_later)):
        run_jobs("chores.fetch_weather")


@pytest.mark.parametrize(
    ("condition", "age", "weather", "expected"),
    [
        ("leaf_blast", 10, (20, 90, 0), 1),
        ("leaf_blast", 10, (20, 89, 4.9), 0),
        ("leaf_blast", 10, (20, 78, 0, 90), 1),
        ("leaf_blast", 10, (20, 78, 0, 89), 0),
        ("leaf_blast", 22, (27.5, 60, 5), 0.76 * 0.4),
        ("brown_spot", 70, (30, 95, 0), 0.53 * 0.85),
        ("bacterial_blight", 45, (32.5, 95, 0), 0.525 * 0.94),
        ("bacterial_blight", 45, (15, 95, 20), 0),
    ],
)
def test_favourability_is_age_times_temperature_on_wet_days(condition, age, weather, expected):
    assert favourability(DISEASES[condition], age, DailyWeather(DAY, *weather)) == pytest.approx(expected)


def test_a_simulated_epidemic_waits_out_its_onset_and_latency_and_needs_wet_days():
    blast = DISEASES["leaf_blast"]
    wet, dry = (simulate(blast, [DailyWeather(DAY, 20, humidity, 0)] * 120) for humidity in (95, 60))
    # One site is infected on day 15 and first infects others on day 22, which shows on day 23.
    assert wet[14] == 0 < wet[15]
    assert wet[:22] == dry[:22]
    assert wet[22] / dry[22] == pytest.approx(1 + 1.14 * 0.78, abs=0.01)
    assert dry[-1] == 0
    assert 0.05 < max(wet) < 1


def test_risk_is_unknown_rather_than_low_without_weather_or_a_crop_of_known_age(coop, plot):
    make_plot(coop, "Old", sown_days_ago=125)
    undated = make_plot(coop, "Undated")
    undated.seasons.update(sown_on=None)
    today = coop.today()
    assert outlook_by_plot(coop, today) == {}

    save_days(coop, wet_days(coop, [-51, -50, 0, 1]), Source.STATION)
    assert outlook_by_plot(coop, today) == {}
    save_days(coop, wet_days(coop, [2]), Source.STATION)

    at_day_51 = {"leaf_blast": 0.3 * 0.6, "brown_spot": 0.416, "bacterial_blight": 0.428 * 0.9}
    assert outlook_by_plot(coop, today) == {plot.pk: pytest.approx(at_day_51)}
    risks = plot_risk(plot, today - timedelta(days=60), today)
    assert [((risk.day - today).days, risk.forecast) for risk in risks] == [(-50, False), (0, True)]
    assert plot_risk(undated, today, today) == []


def test_a_transplanted_crop_ages_from_transplanting_until_harvest(coop, plot):
    today = coop.today()
    save_days(coop, wet_days(coop, range(-2, 3)), Source.STATION)
    Season.objects.update(transplanted_on=today - timedelta(days=22), harvested_on=today - timedelta(days=2))
    (risk,) = plot_risk(plot, today - timedelta(days=2), today)
    assert risk.favourability["leaf_blast"] == pytest.approx(0.8 * 0.6)
    assert outlook_by_plot(coop, today) == {}


def test_a_station_file_rates_the_days_just_past(manager, coop, plot):
    rows = [f"{weather.day},25,95,0" for weather in wet_days(coop, range(-50, 0))]
    preview = Preview(manager, "weather", "\n".join(["date,temp,rh,rain", *rows, f"{coop.today()},,,1"]))
    assert "part of the day is missing: 1 " in preview.text
    preview.save()

    page = logged_in(manager).get(WEATHER)

    assert "There is no forecast" in page.text
    assert [row["level"] for row in page.context["summary"]] == [*["moderate"] * 3, None]
    assert page.context["rows"][0][1][0]["potential"] > 0
    assert "open-meteo.com" not in page.text


@pytest.mark.parametrize(
    ("sown_days_ago", "duration", "rated"),
    [(50, 110, False), (75, 110, True), (95, 110, False), (135, 170, True)],
)
def test_neck_blast_is_high_in_blast_weather_from_booting_to_flowering(
    manager, coop, sown_days_ago, duration, rated
):
    plot = make_plot(coop, sown_days_ago=sown_days_ago)
    Season.objects.update(duration_days=duration)
    save_days(coop, wet_days(coop, range(5)), Source.OPEN_METEO)
    assert outlook_by_plot(coop, coop.today())[plot.pk].get("neck_blast") == (0.6 if rated else None)
    visitor = logged_in(manager)
    assert visitor.get(WEATHER).context["summary"][-1]["level"] == ("high" if rated else None)


def test_the_chart_marks_the_risk_days_and_leaves_a_missing_day_unknown(manager, coop, plot):
    dry = DailyWeather(coop.today() + timedelta(days=3), 31, 60, 0)
    save_days(coop, [*wet_days(coop, range(3)), dry], Source.OPEN_METEO)
    page = logged_in(manager).get(WEATHER)
    blight = dict(page.context["chart"].risks)["bacterial blight"]
    assert [level for _day, level in blight[6:12]] == [None, *["moderate"] * 3, "low", None]
    assert ">31°</text>" in page.text


def test_a_station_alone_rates_the_map_from_the_days_just_past(coop, plot):
    save_days(coop, wet_days(coop, range(-5, 0)), Source.STATION)
    assert outlook_by_plot(coop, coop.today())[plot.pk]["leaf_blast"] > 0.2
    assert outlook_by_plot(coop, coop.today() + timedelta(days=3)) == {}


def test_one_dry_morning_does_not_pass_for_a_forecast(manager, coop, plot):
    save_days(coop, [*wet_days(coop, range(-5, 0)), DailyWeather(coop.today(), 25, 70, 0)], Source.STATION)
    page = logged_in(manager).get(WEATHER)
    assert "There is no forecast" in page.text
    assert [row["level"] for row in page.context["summary"]] == [*["moderate"] * 3, None]


def test_a_gap_in_the_record_stops_the_simulation_and_old_weather_rates_nothing(manager, coop, plot):
    save_days(coop, wet_days(coop, range(-50, -20)), Source.STATION)
    assert "the risk is unknown" in logged_in(manager).get(WEATHER).text
    save_days(coop, wet_days(coop, range(-19, 0)), Source.STATION)
    assert logged_in(manager).get(WEATHER).context["rows"][0][1][0]["potential"] is None


def test_open_meteo_is_asked_only_while_it_is_on_and_never_replaces_a_station(admin, coop, plot, open_meteo):
    save_days(coop, wet_days(coop, [-1]), Source.STATION)
    visitor = logged_in(admin)
    fetch()
    assert open_meteo.queries == []

    visitor.post(f"{WEATHER}open-meteo/", {"on": ""})
    fetch()
    fetch(hours_later=1)
    (query,) = open_meteo.queries
    assert (query["latitude"], query["longitude"], query["apikey"]) == ("20.90", "105.70", "paid")
    assert WeatherDay.objects.count() == 92 + 6
    assert WeatherDay.objects.filter(forecast=True).count() == 6
    assert WeatherDay.objects.get(source=Source.STATION).temperature == 25
    assert WeatherDay.objects.last().humidity_max == 97
    page = visitor.get(WEATHER).text
    assert "From the forecast" in page
    assert "Weather data by Open-Meteo.com" in page

    fetch(hours_later=7)
    visitor.post(f"{WEATHER}open-meteo/")
    fetch(hours_later=14)
    assert [query["past_days"] for query in open_meteo.queries] == ["92", "3"]


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ((429, "{}"), "refused"),
        ((502, ""), "could not be reached"),
        ((200, "<html>"), "no usable weather"),
        ((200, '{"daily": {"time": ["2026-01-01"]}}'), "no usable weather"),
    ],
)
def test_a_failed_fetch_is_shown_and_tried_again(admin, plot, open_meteo, fault, words):
    visitor = logged_in(admin)
    visitor.post(f"{WEATHER}open-meteo/", {"on": ""})
    open_meteo.fault = fault
    fetch()
    assert words in visitor.get(WEATHER).text

    open_meteo.fault = None
    fetch(hours_later=0.6)
    assert words not in visitor.get(WEATHER).text
    assert WeatherDay.objects.exists()
