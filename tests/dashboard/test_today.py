import re
from datetime import timedelta

import pytest

from alerts.models.outbreaks import Outbreak
from farm.models.land import Field, Season
from farm.models.people import User
from surveys.models import Task
from surveys.tasks import ask, close
from tests.support.history import ago, outbreak_on, photographed, plot_at, visited, words
from tests.support.outbox import PHONE, clock, make_farmer  # noqa: F401
from tests.support.outbreaks import break_out, farmer_of, warned
from tests.support.surveys import count
from tests.support.world import logged_in, make_member, make_node, run_jobs

pytestmark = pytest.mark.usefixtures("clock")
TODAY = "/c/dong-tam/"


def on_the_round(member, **query):
    return re.findall(r'/plots/\d+/">(\w+)</a>', logged_in(member).get(f"{TODAY}round/", query).text)


def test_the_root_leads_a_member_to_their_cooperative(manager):
    assert logged_in(manager).get("/").url == TODAY


@pytest.mark.parametrize(
    ("runs_the_site", "heading"), [(True, "Create the cooperative"), (False, "invitation")]
)
def test_the_root_tells_someone_with_no_cooperative_what_to_do(db, client, runs_the_site, heading):
    user = User.objects.create(username="lan", is_superuser=runs_the_site)
    client.force_login(user, backend="django.contrib.auth.backends.ModelBackend")
    assert heading in words(client.get("/", follow=True))


def today(member):
    return words(logged_in(member).get(TODAY))


def test_a_new_cooperative_has_a_checklist_until_it_is_set_up(admin, coop):
    assert "1 Add your plots" in today(admin)
    assert "Invite your scouts" in today(admin)
    assert "Ask a manager" in today(make_member(coop, "viewer"))
    assert "Draw a plot" in words(logged_in(admin).get(f"{TODAY}map/"))
    plot = plot_at(coop, "A1")
    assert ("Add your plots" in today(admin), "3 Add the farmers" in today(admin)) == (False, True)
    make_farmer(plot)
    photographed(plot, "clear")
    assert "Set up your cooperative" not in today(admin)


def test_hectares_over_threshold_count_each_plot_once_and_are_unknown_with_no_survey(manager, coop, plot):
    assert "Over threshold – No recent survey" in today(manager)
    other, light = plot_at(coop, "A2", 200), plot_at(coop, "A3", 400)
    count(manager, plot, 60, days_ago=8)
    count(manager, plot, 60, "brown_spot")
    count(manager, other, 60)
    count(manager, light, 1)
    assert "Over threshold 2.0 ha +1.0 in a week · 3 plots counted" in today(manager)


def test_overdue_tasks_are_set_against_a_week_ago(manager, coop, plot):
    for condition, late in {"leaf_blast": 9, "brown_spot": 2, "rats": 1, "tungro": 0, "hispa": 10}.items():
        ask(plot, condition, reason="asked", due_on=coop.today() - timedelta(days=late))
    Task.objects.update(created_at=ago(20))
    close(Task.objects.filter(condition="hispa"))
    assert "Tasks overdue 3 +1 in a week" in today(manager)


def test_cameras_down_are_those_in_trouble(manager, plot):
    for name, silent_days in {"Lately": 1, "Long ago": 20}.items():
        make_node(plot, name, last_contact_at=ago(silent_days))
    make_node(plot, "Not put up yet")
    assert "Cameras down 2 of 3 +1 in a week" in today(manager)


def test_an_epidemic_is_one_decision_with_its_photo_and_only_a_few_are_listed(manager, coop, plot):
    [photo] = photographed(plot, "leaf_blast", is_drawing=True)
    for place in (plot, plot_at(coop, "A2", 100)):
        outbreak_on(place, photo=photo)
    outbreak_on(plot_at(coop, "Decided", 9000), confirmed_at=ago())
    assert "Decisions waiting 1 +1 since yesterday" in today(manager)
    assert "Drawing Leaf blast 2 ha Suspected A1, A2 Decide" in today(manager)
    Outbreak.objects.filter(plot=plot).update(confirmed_at=ago(), awaits_warning=True)
    assert "Leaf blast 2 ha Partly confirmed" in today(manager)
    for number in range(5):
        outbreak_on(plot_at(coop, f"B{number}", -2000 * (number + 1)), "other", days_ago=3, problem="crabs")
    assert (today(manager).count("Decide:"), "and 2 more" in today(manager)) == (4, True)


def test_a_quiet_day_does_not_pass_unseen_plots_as_healthy(manager, plot):
    photographed(plot, "unusable")
    assert "its health is unknown" in today(manager)


def test_a_missing_sowing_date_is_flagged(manager, plot):
    Season.objects.update(sown_on=None)
    assert "1 plot has no sowing date" in words(logged_in(manager).get(TODAY))


@pytest.mark.parametrize("role", ["admin", "manager", "scout", "technician", "viewer"])
def test_only_admins_and_managers_see_farmers(coop, plot, role):
    due = plot_at(coop, "A2", 100)
    outbreak_on(plot)
    make_farmer(plot).plots.add(due)
    client = logged_in(make_member(coop, role))
    for page in ("round/", f"plots/{plot.pk}/"):
        text = client.get(TODAY + page).text
        assert (PHONE[3:] in text) == ("Lan" in text) == (role in ("admin", "manager")), page


def test_plots_fall_due_by_days_unseen_and_nearness_to_outbreaks(manager, coop):
    outbreak_on(plot_at(coop, "Sick"))
    seen = {
        "Near": (100, 4),
        "NearFresh": (120, 2),
        "Far": (3000, 8),
        "FarFresh": (4000, 6),
        "Visited": (5000, 30),
    }
    plots = {code: plot_at(coop, code, metres) for code, (metres, _) in seen.items()}
    for code, (_, days_ago) in seen.items():
        photographed(plots[code], "clear", days_ago=days_ago)
    photographed(plots["Far"], "unusable")
    visited(plots["Far"], kind="treatment")
    visited(plots["Visited"], 1)
    Season.objects.filter(plot=plot_at(coop, "Harvested", 6000)).update(harvested_on=coop.today())
    assert on_the_round(manager) == ["Near", "Far"]
    assert "Not seen for 4 days. 100 m from the outbreak on Sick." in words(
        logged_in(manager).get(f"{TODAY}round/")
    )
    count(manager, plots["Far"], 0)
    assert on_the_round(manager) == ["Near"]


def test_a_round_is_in_walking_order_and_can_be_one_fields(manager, coop):
    for code, metres in {"A": 0, "B": 900, "C": 300, "D": 600}.items():
        last = plot_at(coop, code, metres)
    assert on_the_round(manager) == list("ACDB")
    last.field = Field.objects.create(cooperative=coop, name="South")
    last.save()
    assert on_the_round(manager, field=last.field_id) == ["D"]


def test_today_says_when_warnings_cannot_leave(coop, manager, plot):
    farmer_of(plot)
    outbreak = break_out(plot)
    assert "not gone yet" not in today(manager)
    warned(outbreak)
    run_jobs("messages.send")
    assert "1 warning has not gone yet" in today(manager)
