import re

import pytest

from farm.land.plots import set_archived
from farm.models.land import Season
from surveys.models import Treatment
from tests.support.history import ago, outbreak_on, photographed, plot_at, visited, words
from tests.support.outbox import clock, make_farmer, warn  # noqa: F401
from tests.support.surveys import count
from tests.support.world import logged_in

pytestmark = pytest.mark.usefixtures("clock")


def plot_page(member, plot, **query):
    return logged_in(member).get(f"/c/dong-tam/plots/{plot.pk}/", query)


def test_the_plot_page_shows_photos_with_their_boxes(manager, plot):
    photographed(plot, "leaf_blast", is_drawing=True)
    response = plot_page(manager, plot)
    assert 'class="mark-leaf_blast"' in response.text
    assert "Drawing" in words(response)


def test_clean_frames_do_not_push_the_evidence_off_the_page(manager, plot):
    [evidence] = photographed(plot, "leaf_blast", days_ago=2)
    photographed(plot, *["clear"] * 8)
    assert str(evidence.uuid) in plot_page(manager, plot).text


def test_a_new_plot_says_that_nothing_is_known(manager, coop):
    text = words(plot_page(manager, plot_at(coop, "New", sown_days_ago=None)))
    assert "Plot New Not known" in text
    assert "nothing is known of the crop's health" in text
    assert "Start a season" in text


def test_an_archived_plot_keeps_its_page(manager, plot):
    photographed(plot, "clear")
    set_archived(manager, plot, True)
    assert "Plot A1 Archived" in words(plot_page(manager, plot))


def test_the_season_is_one_timeline_newest_first_with_notes_whole(manager, coop, plot):
    note = "Worst by the canal. " * 60 + "<b>The end."
    photographed(plot, "clear", days_ago=12)
    photographed(plot, "leaf_blast", days_ago=10)
    visited(plot, 9, note=note)
    count(manager, plot, 60, days_ago=8)
    outbreak = outbreak_on(plot, days_ago=7)
    outbreak.events.create(cooperative=coop, kind="confirmed", at=ago(7), user=manager.user)
    Treatment.objects.create(
        cooperative=coop, plot=plot, day=ago(5).date(), product="X", hectares=1, user=manager.user
    )
    warn(make_farmer(plot), outbreak=outbreak)
    response = plot_page(manager, plot)
    kinds = re.findall(r'class="entry entry-(\w+)', response.text)
    assert " ".join(kinds) == "texts treatment stage decision count visit photos stage stage"
    assert note in words(response)
    assert "2 photos since 26 Feb" in words(response)


def test_an_earlier_season_has_its_own_timeline(manager, coop, plot):
    sown, cut = ago(200).date(), ago(90).date()
    earlier = Season.objects.create(cooperative=coop, plot=plot, started_on=sown, harvested_on=cut)
    visited(plot, 70, note="Between two crops")
    visited(plot, 1, note="This crop")
    now, then = words(plot_page(manager, plot)), words(plot_page(manager, plot, season=earlier.pk))
    assert ("This crop" in now, "Between" in now, "This crop" in then, "Between" in then) == (1, 0, 0, 1)
