from datetime import UTC, datetime, timedelta
from itertools import accumulate

import pytest
from PIL import ImageColor

from alerts.overview.states import State
from dashboard.legend import STATES
from detection.review.corrections import save_review
from farm.land.plots import set_archived
from farm.models.land import Season
from farm.models.weather import Source
from farm.weather.epirice import DailyWeather
from farm.weather.store import save_days
from tests.support.history import ago, outbreak_on, photographed, plot_at, words
from tests.support.outbox import clock  # noqa: F401
from tests.support.photos import add_photo, pending_photo
from tests.support.surveys import count
from tests.support.world import logged_in, make_member, make_node, make_plot

pytestmark = pytest.mark.usefixtures("clock")
MAP = "/c/dong-tam/map/"


@pytest.fixture
def state(manager, plot):
    client = logged_in(manager)

    def read(days_ago=0, layer="", of=plot):
        day = plot.cooperative.today() - timedelta(days=days_ago)
        found = client.get(f"{MAP}states", {"day": day, "layer": layer}).json()["plots"]
        [state] = [state for state, steps in found.items() if of.pk in accumulate(steps)]
        return state

    return read


@pytest.mark.parametrize(
    ("history", "expected"),
    [
        ({}, "unwatched"),
        ({0: "clear"}, "clear"),
        ({6: "clear"}, "clear"),
        ({7: "clear"}, "stale"),
        ({30: "leaf_blast"}, "stale"),
        ({0: "unusable"}, "unusable"),
        ({30: "unusable"}, "unwatched"),
        ({1: "clear", 0: "unusable"}, "clear"),
        ({2: "clear", 0: "unusable"}, "unusable"),
        ({5: "leaf_blast", 0: "clear"}, "suspected"),
        ({5: "leaf_blast", 0: "unusable"}, "suspected"),
        ({1: "other", 0: "clear"}, "other"),
    ],
)
def test_only_recent_usable_photos_make_a_plot_healthy(state, plot, history, expected):
    for days_ago, finding in history.items():
        photographed(plot, finding, days_ago=days_ago)
    assert state() == expected


def test_photos_that_wait_or_are_test_shots_say_nothing(state, plot):
    pending_photo(plot)
    photographed(plot, "clear", is_test=True)
    assert state() == "unwatched"


def test_a_review_changes_the_colour(state, plot, manager):
    [photo] = photographed(plot, "leaf_blast")
    save_review(photo, manager, "clear", [], [])
    assert state() == "clear"


def test_a_layer_shows_one_condition(state, plot):
    photographed(plot, "brown_spot")
    outbreak_on(plot, "leaf_blast")
    layers = ["", "leaf_blast", "brown_spot", "leaf_folder"]
    assert [state(layer=layer) for layer in layers] == ["unchecked", "unchecked", "suspected", "clear"]


def test_the_slider_replays_what_was_known_on_each_day(state, plot):
    photographed(plot, "clear", days_ago=30)
    photographed(plot, "leaf_blast", days_ago=20)
    outbreak_on(plot, days_ago=18, closed_days_ago=10, confirmed_at=ago(15))
    replay = {
        31: "unwatched",
        30: "clear",
        22: "stale",
        19: "suspected",
        18: "unchecked",
        11: "outbreak",
        10: "stale",
    }
    assert {days_ago: state(days_ago) for days_ago in replay} == replay


def test_a_false_alarm_is_not_replayed_as_spread(state, plot):
    outbreak_on(plot, days_ago=5, closed_days_ago=1, status="dismissed")
    assert state(3) == "unwatched"


def test_days_are_local(state, plot):
    just_after_midnight = datetime(2026, 3, 9, 17, 30, tzinfo=UTC)
    add_photo(plot, "clear", taken_at=just_after_midnight)
    assert (state(1), state(0)) == ("unwatched", "clear")


def test_a_harvested_plot_is_not_healthy_or_neglected(state, plot):
    photographed(plot, "clear", days_ago=3)
    Season.objects.update(harvested_on=plot.cooperative.today() - timedelta(days=1))
    assert (state(2), state(0)) == ("clear", "resting")


def test_the_weather_layer_is_apart_from_what_was_seen(state, coop, plot):
    undated = plot_at(coop, "A2", 200, sown_days_ago=None)
    assert state(layer="weather-bacterial_blight") == "unknown"
    save_days(
        coop, [DailyWeather(coop.today() + timedelta(days=n), 28, 95, 20) for n in range(3)], Source.STATION
    )
    assert state(layer="weather-bacterial_blight") == "moderate"
    assert state(layer="weather-bacterial_blight", of=undated) == "unknown"
    assert state() == "unwatched"


def test_outlines_are_geojson_of_this_cooperative_alone(manager, coop, other_coop, outsider):
    plot = plot_at(coop, 'Ruộng "1" \\')
    assert logged_in(outsider).get("/c/tan-lap/map/outlines").json()["features"] == []
    [feature] = logged_in(manager).get(f"{MAP}outlines").json()["features"]
    assert (feature["id"], feature["geometry"]) == (plot.pk, plot.boundary)
    assert feature["properties"]["code"] == plot.code


def test_outlines_are_fetched_again_only_after_a_change(manager, plot):
    client = logged_in(manager)
    known = {"If-None-Match": client.get(f"{MAP}outlines")["ETag"]}
    assert client.get(f"{MAP}outlines", headers=known).status_code == 304
    set_archived(manager, plot, True)
    assert client.get(f"{MAP}outlines", headers=known).json()["features"] == []


def test_nodes_stand_on_their_plots(manager, coop):
    node = make_node(make_plot(coop, longitude=105.71))
    [marker] = logged_in(manager).get(f"{MAP}nodes").json()["nodes"]
    assert marker == {"id": node.pk, "name": "N1", "state": "waiting", "latitude": 20.9, "longitude": 105.71}


def test_measured_confirmed_suspected_and_unknown_differ_without_colour():
    def in_grey(look):
        lightness = ImageColor.getcolor(look.fill, "L") // 64
        return lightness, bool(look.stripes), bool(look.dashes)

    kinds = [STATES[state] for state in ("over", "outbreak", "unchecked", "clear", "stale")]
    assert len(set(map(in_grey, kinds))) == len({look.sign for look in kinds}) == 5
    assert set(State.values) <= set(STATES)


def test_epidemics_are_marked_for_today_and_for_their_own_layer(manager, coop, plot):
    plots = [plot, plot_at(coop, "A2", 100)]
    for place in plots:
        outbreak_on(place, days_ago=3)

    def marked(**query):
        found = logged_in(manager).get(f"{MAP}states", query).json()["epidemics"]
        return [(epidemic["title"], epidemic["plots"], epidemic["state"]) for epidemic in found]

    assert marked() == [("Leaf blast", [place.pk for place in plots], "unchecked")]
    assert marked(layer="brown_spot") == marked(day=ago(2).date()) == []


def test_the_side_panel_has_the_photo_the_count_and_the_next_step(manager, coop, plot):
    def panel(member=manager):
        return logged_in(member).get(f"{MAP}plots/{plot.pk}/")

    assert "Send someone to look" in words(panel())
    evidence, _clean = photographed(plot, "leaf_blast", "clear")
    assert ("Review the photos" in words(panel()), str(evidence.uuid) in panel().text) == (True, True)
    outbreak = outbreak_on(plot)
    assert f'{outbreak.get_absolute_url()}">Decide' in panel().text
    count(manager, plot, 60)
    assert "60% of leaves Heavy" in words(panel())
    assert "Enter a survey" in words(panel(make_member(coop, "scout")))
    assert "btn-primary" not in panel(make_member(coop, "viewer")).text


def test_the_side_panel_gives_the_evidence(manager, plot):
    photographed(plot, "leaf_blast", "clear", "unusable", days_ago=2)
    text = words(logged_in(manager).get(f"{MAP}plots/{plot.pk}/"))
    assert "Leaf blast: 1 of 2 usable photos" in text


@pytest.mark.parametrize("query", ["day=soon", "day=0001-01-01", "day=9999-12-31", "layer=photos"])
def test_a_bad_day_or_layer_is_refused(manager, query):
    assert logged_in(manager).get(f"{MAP}states?{query}").status_code == 400
