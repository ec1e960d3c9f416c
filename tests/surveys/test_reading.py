"""Surveys as the trends, the plots' states and the read API show them."""

from datetime import timedelta

import pytest

from api.readers.tokens import issue
from farm.models.land import Season
from surveys import rota
from surveys.recording import withdraw_survey
from surveys.treatments import record_treatment
from tests.support import world
from tests.support.history import embedded, outbreak_on, photographed
from tests.support.surveys import count

DAY = timedelta(days=1)


@pytest.fixture
def read(manager, client):
    token = issue(manager, "test")
    return lambda path, **query: client.get(
        f"/api/v1/{path}", query, headers={"Authorization": f"Bearer {token}"}
    )


def charts(member, **query):
    return embedded(world.logged_in(member).get("/c/dong-tam/trends/", query), "count-data")["charts"]


def test_a_plots_counts_are_drawn_against_each_stages_threshold_and_last_season(coop, manager, plot):
    sown = coop.today() - 200 * DAY
    Season.objects.create(
        cooperative=coop, plot=plot, started_on=sown, sown_on=sown, harvested_on=sown + 110 * DAY
    )
    count(manager, plot, 8, "leaf_folder", days_ago=170, per_m2=True)
    count(manager, plot, 30, "leaf_folder", days_ago=20, per_m2=True)
    record_treatment(manager, [plot], "leaf_folder", coop.today(), product="X")
    [chart] = charts(manager, plot=plot.pk)
    assert (chart["value"][30], chart["before"][30], chart["treated"][-1]) == (30, 8, True)
    assert chart["low"][30] < 30 < chart["high"][30]
    assert [chart["threshold"][age] for age in (19, 20, 44, 45)] == [None, 50, 50, 20]


def test_the_cooperatives_line_follows_sample_plots_and_not_where_scouts_were_sent(coop, manager):
    plots = [world.make_plot(coop, code) for code in "ABCD"]
    rota.add_samples(coop, [plot.pk for plot in plots[:2]])
    for plot, value in zip(plots, (2, 4, 60, 70), strict=True):
        count(manager, plot, value)
    [chart] = charts(manager)
    assert (chart["value"][-1], chart["high"][-1]) == (3, 70)


def test_the_api_gives_a_treatment_with_its_counts_and_leaves_out_what_was_withdrawn(
    coop, manager, plot, read
):
    before = count(manager, plot, 30, days_ago=3)
    record_treatment(manager, [plot], "leaf_blast", coop.today() - 2 * DAY, product="X", interval_days=7)
    assert read("treatments").json()["results"][0]["after_id"] is None
    withdraw_survey(manager, count(manager, plot, 99))
    after = count(manager, plot, 3)
    [treatment] = read("treatments", condition="leaf_blast").json()["results"]
    assert (treatment["before_id"], treatment["after_id"]) == (before.pk, after.pk)
    assert treatment["earliest_harvest"] == str(coop.today() + 5 * DAY)
    assert [(row["value"], row["level"]) for row in read("surveys").json()["results"]] == [
        (30, "heavy"),
        (3, "none"),
    ]
    assert [row["survey_id"] for row in read("tasks", state="done").json()["results"]] == [after.pk]
    week = read("infected-area").json()
    assert (week["problems"][0]["hectares"]["heavy"], week["treated"]) == (1, {"leaf_blast": 1})
    assert read("problems").json()[0]["counts"][0]["thresholds"]["tillering"] == 10
    assert (
        read("surveys", condition="dragons").status_code
        == read("infected-area", end="9999-01-01").status_code
        == 400
    )


@pytest.mark.parametrize(
    ("value", "condition", "days_ago", "state"),
    [
        (30, "leaf_blast", 0, "over"),
        (7, "leaf_blast", 0, "light"),
        (1, "leaf_blast", 0, "below"),
        (1, "sheath_blight", 0, "suspected"),
        (1, "leaf_blast", 10, "suspected"),
    ],
)
def test_a_current_count_outranks_photos_of_its_own_problem(
    manager, plot, read, value, condition, days_ago, state
):
    photographed(plot, "leaf_blast")
    count(manager, plot, value, condition, days_ago)
    assert read("plots").json()["results"][0]["state"] == state


def test_only_a_later_count_outranks_an_outbreak(manager, plot, read):
    outbreak_on(plot, days_ago=2)
    for days_ago, state in ((3, "outbreak"), (1, "below")):
        count(manager, plot, 0, days_ago=days_ago)
        assert read("plots").json()["results"][0]["state"] == state


def test_a_survey_is_an_outbreaks_first_visit(manager, plot, read):
    outbreak_on(plot, days_ago=5)
    count(manager, plot, 0, days_ago=6), count(manager, plot, 0, "rats", days_ago=4)
    assert read("outbreaks").json()["results"][0]["days_to_visit"] is None
    count(manager, plot, 0, days_ago=2)
    assert read("outbreaks").json()["results"][0]["days_to_visit"] == 3


def test_a_count_with_no_threshold_is_not_called_healthy(manager, plot, read):
    photographed(plot, "clear")
    count(manager, plot, 40, "brown_spot")
    assert read("plots").json()["results"][0]["state"] == "counted"
