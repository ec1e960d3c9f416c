from datetime import timedelta
from uuid import uuid4

import pytest

from alerts.models.notices import Notice
from alerts.models.outbreaks import Outbreak, Visit
from alerts.outbreaks.visits import log_visit
from alerts.overview.epidemics import decisions_waiting
from alerts.overview.states import survey
from farm.land import seasons
from farm.models.land import Plot
from surveys.models import Task
from tests.support.outbreaks import break_out, decide, farmer_of, finding, page_of, texts, timeline
from tests.support.world import logged_in, make_member, make_plot

HOPPERS = {"finding": "present", "condition": "other", "problem": "rầy nâu"}


def log(member, about, days_ago=0, **fields):
    coop = member.cooperative
    url = page_of("outbreak-visit" if isinstance(about, Outbreak) else "visit", coop, about.pk)
    form = {"on": coop.today() - timedelta(days=days_ago)} | fields
    return logged_in(member).post(url, form, follow=True)


def test_visits_show_on_the_outbreak_and_acknowledge_it(coop, plot):
    outbreak, scout = break_out(plot), make_member(coop, "scout")
    log(scout, outbreak, finding="unsure", note="<b>A few spots</b>")
    page = log(scout, outbreak, finding="unsure", note="Stopped nitrogen").text
    outbreak.refresh_from_db()
    assert "&lt;b&gt;A few spots" in page
    assert "Stopped nitrogen" in page
    assert outbreak.status == "acknowledged"


def test_a_manager_opens_an_outbreak_of_any_problem_from_a_visit(coop, plot, manager):
    farmer_of(plot, language="vi")
    farmer_of(make_plot(coop, "B1", longitude=105.701), "+84911111111", language="vi")
    log(manager, plot, confirm="on", **HOPPERS)
    page = log(manager, plot, confirm="on", **HOPPERS | {"problem": " Rầy  nâu"}).text
    assert "Rầy nâu on plot A1" in page
    assert texts() == []
    decide(manager, Outbreak.objects.get(), "warn")
    assert timeline(Outbreak.objects.get()) == ["reported", "confirmed", "announced"]
    assert texts() == ["HTX Đồng Tâm: Thửa A1 đã có rầy nâu. Hãy thăm ruộng. Hủy tin: báo HTX"]
    assert "GẦN thửa B1 có rầy nâu" in texts("+84911111111")[0]

    log(manager, plot, confirm="on", **HOPPERS | {"problem": "sâu keo"})
    assert Outbreak.objects.count() == 2


def test_a_scouts_find_texts_nobody_until_a_manager_takes_it_up(coop, plot, manager):
    farmer_of(plot)
    log(make_member(coop, "scout"), plot, confirm="on", finding="present", condition="brown_spot")
    assert texts() == []
    (epidemic,) = decisions_waiting()
    assert Notice.objects.values_list("subject", "url").get() == (
        "Brown spot reported on plot A1",
        epidemic.get_absolute_url(),
    )
    assert survey(coop, coop.today())[0].state() == "outbreak"

    decide(manager, Outbreak.objects.get(), "warn")
    assert ["brown spot found" in text for text in texts()] == [True]


def test_a_visit_logged_from_the_plot_answers_its_outbreak_and_its_task(coop, plot, manager):
    outbreak, scout = break_out(plot), make_member(coop, "scout")
    decide(manager, outbreak, "look", scout=scout.pk)
    assert Task.objects.get(state="open").assignee == scout
    assert Notice.objects.get(user=scout.user).subject == "Please look at plot A1"

    log(scout, plot, finding="absent")

    assert Visit.objects.get().outbreak == outbreak
    assert Task.objects.get().state == "done"
    assert Notice.objects.filter(user=manager.user).first().subject == "Plot A1 was visited: Found nothing"


def test_a_visit_that_found_nothing_shows_in_the_plots_state_for_a_week(coop, plot, manager, clock):
    def state():
        return survey(coop, coop.today())[0].state()

    log(manager, plot, finding="unsure")
    assert state() == "unwatched"
    finding(plot, "one misread leaf", 1)
    log(manager, plot, finding="absent")
    assert state() == "clear"
    clock.shift(timedelta(days=1))
    finding(plot, "another")
    assert state() == "suspected"
    clock.shift(timedelta(days=9))
    assert state() == "stale"


def test_a_visit_that_a_phone_sends_twice_is_logged_once(coop, plot, manager):
    fields = {"plot": plot, "uuid": uuid4(), "on": coop.today(), "finding": "absent"}
    assert log_visit(manager, Visit(**fields)) == log_visit(manager, Visit(**fields)) == Visit.objects.get()


def test_what_a_scout_found_is_the_first_name_offered(coop, plot, manager):
    outbreak = break_out(plot)
    log(make_member(coop, "scout"), plot, finding="present", condition="tungro")
    offered = logged_in(manager).get(outbreak.get_absolute_url()).context["candidates"]
    assert [name.key for name in offered] == ["tungro", "leaf_blast"]


def test_a_find_that_would_rename_what_farmers_were_told_says_that_it_is_not_confirmed(plot, manager):
    outbreak = break_out(plot)
    Outbreak.objects.update(condition="", opened_as="", announced_at=outbreak.opened_at)
    assert "not confirmed yet" in log(manager, plot, confirm="on", finding="present", condition="tungro").text
    assert "not confirmed yet" not in log(manager, outbreak, confirm="on", finding="unsure").text


def test_a_find_of_what_is_already_open_confirms_that_outbreak(plot, manager):
    outbreak = break_out(plot)
    log(manager, plot, confirm="on", finding="present", condition="leaf_blast")
    assert Outbreak.objects.get().confirmed_at
    assert Visit.objects.get().outbreak == outbreak


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({}, "Say what you found"),
        ({"finding": "present"}, "Say which problem"),
        ({"finding": "present", "condition": "other"}, "Name the problem"),
        ({"finding": "absent", "days_ago": -1}, "not come yet"),
        ({"days_ago": 9, "confirm": "on", **HOPPERS}, "more than a week old"),
    ],
)
def test_a_visit_that_makes_no_sense_is_refused_with_its_cause(plot, manager, fields, cause):
    assert cause in log(manager, plot, **fields).text
    assert not Visit.objects.exists()


def test_no_outbreak_opens_from_a_visit_after_harvest(coop, plot, manager):
    seasons.harvest(manager, Plot.objects.all(), coop.today())
    assert "harvested or archived" in log(manager, plot, confirm="on", **HOPPERS).text
    assert not Outbreak.objects.exists()


def test_a_manager_can_delete_a_mistaken_entry(coop, plot, manager):
    log(manager, plot, finding="absent")
    logged_in(manager).post(page_of("visit-delete", coop, Visit.objects.get().pk))
    assert not Visit.objects.exists()


def test_a_bare_note_answers_no_outbreak(coop, plot):
    break_out(plot)
    visit = log_visit(
        make_member(coop, "scout"), Visit(plot=plot, on=coop.today(), note="The gate is broken")
    )
    assert (visit.outbreak, Outbreak.objects.get().status) == (None, "open")
