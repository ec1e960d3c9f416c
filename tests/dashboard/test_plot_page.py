import pytest

from farm.land.plots import set_archived
from tests.support.history import photographed, plot_at, words
from tests.support.outbox import clock  # noqa: F401
from tests.support.world import logged_in

pytestmark = pytest.mark.usefixtures("clock")


def plot_page(member, plot, **query):
    return logged_in(member).get(f"/c/dong-tam/plots/{plot.pk}/", query)


def test_the_plot_page_shows_photos_with_their_boxes(manager, plot):
    photographed(plot, "leaf_blast", is_drawing=True)
    response = plot_page(manager, plot)
    assert 'class="mark-leaf_blast"' in response.text
    assert "Drawing, not a photo" in words(response)


def test_clean_frames_do_not_push_the_evidence_off_the_page(manager, plot):
    [evidence] = photographed(plot, "leaf_blast", days_ago=2)
    photographed(plot, *["clear"] * 8)
    assert str(evidence.uuid) in plot_page(manager, plot).text


def test_a_new_plot_says_that_nothing_is_known(manager, coop):
    text = words(plot_page(manager, plot_at(coop, "New", sown_days_ago=None)))
    assert "Plot New No data" in text
    assert "nothing is known of the crop's health" in text
    assert "Start a season" in text


def test_an_archived_plot_keeps_its_page(manager, plot):
    photographed(plot, "clear")
    set_archived(manager, plot, True)
    assert "Plot A1 Archived" in words(plot_page(manager, plot))
