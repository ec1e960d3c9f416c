import re

import pytest

from farm.models.land import Field, Season
from farm.models.people import User
from tests.support.history import ago, outbreak_on, photographed, plot_at, visited, words
from tests.support.outbox import PHONE, clock, make_farmer  # noqa: F401
from tests.support.world import logged_in, make_member, make_node

pytestmark = pytest.mark.usefixtures("clock")
TODAY = "/c/dong-tam/"


def to_visit(member):
    return re.findall(r">Plot (\w+)</a>", logged_in(member).get(TODAY).text)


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


@pytest.mark.parametrize("page", ["", "map/"])
def test_an_empty_cooperative_is_told_how_to_start(manager, coop, page):
    assert "Draw a plot" in words(logged_in(manager).get(TODAY + page))
    assert "Ask a manager" in words(logged_in(make_member(coop, "viewer")).get(TODAY + page))


def test_plots_are_ranked_by_urgency(manager, coop):
    plots = {code: plot_at(coop, code, 1000 * n) for n, code in enumerate("ABCDEFGH")}
    photographed(plots["A"], "other")
    photographed(plots["B"], "brown_spot")
    photographed(plots["C"], "brown_spot", "brown_spot")
    visited(plots["D"], 4, outbreak=outbreak_on(plots["D"], days_ago=6, status="acknowledged"))
    outbreak_on(plots["E"], status="acknowledged")
    outbreak_on(plots["F"])
    outbreak_on(plots["G"], status="acknowledged", worsening=True)
    photographed(plots["H"], "clear")
    assert to_visit(manager) == list("GFEDCBA")
    assert "4 plots need a visit today 3 more are worth a look." in words(logged_in(manager).get(TODAY))


def test_a_call_has_its_reason_photo_and_phone(manager, plot):
    shown, _later = photographed(plot, "leaf_blast", "clear", is_drawing=True)
    make_farmer(plot)
    response = logged_in(manager).get(TODAY)
    text = words(response)
    assert "1 plot is worth a look today" in text
    assert "Leaf blast Suspected in photos, but not an outbreak. 1 of 2 usable photos" in text
    assert "Drawing, not a photo" in text
    assert str(shown.uuid) in response.text
    assert f"tel:{PHONE}" in response.text


def test_an_outbreak_of_another_problem_is_listed_by_its_name(manager, plot):
    outbreak_on(plot, "other", problem="rats")
    assert "Rats Outbreak since 9 Mar 2026." in words(logged_in(manager).get(TODAY))


def test_a_visit_takes_a_plot_off_the_list_but_not_out_of_sight(manager, plot):
    photographed(plot, "brown_spot")
    visited(plot, outbreak=outbreak_on(plot, status="acknowledged"))
    assert to_visit(manager) == []
    assert "1 plot with an outbreak has just been visited" in words(logged_in(manager).get(TODAY))


def test_a_dismissed_finding_does_not_come_back_as_a_suspicion(manager, plot):
    outbreak_on(plot, days_ago=3, closed_days_ago=2, status="dismissed")
    photographed(plot, "leaf_blast")
    assert to_visit(manager) == []
    photographed(plot, "brown_spot")
    assert to_visit(manager) == ["A1"]


def test_a_dismissed_finding_does_not_hide_other_damage(manager, plot):
    outbreak_on(plot, days_ago=3, closed_days_ago=2, status="dismissed")
    photographed(plot, "leaf_blast", "other")
    assert "damage that is none of the four" in words(logged_in(manager).get(TODAY))


def test_a_scouts_find_is_urgent_until_it_is_taken_up_or_denied(manager, coop):
    codes = ["Found", "Denied", "Dismissed", "Old"]
    plots = {code: plot_at(coop, code, 1000 * n) for n, code in enumerate(codes)}
    for code, plot in plots.items():
        visited(plot, 8 if code == "Old" else 1, finding="present", condition="leaf_blast")
    visited(plots["Found"], finding="absent", condition="brown_spot")
    visited(plots["Denied"], finding="absent")
    outbreak_on(plots["Dismissed"], days_ago=0, closed_days_ago=0, status="dismissed")
    assert to_visit(manager) == ["Found"]
    text = words(logged_in(manager).get(TODAY))
    assert "1 plot needs a visit today" in text
    assert "Leaf blast Found on a visit on 9 Mar 2026." in text

    outbreak_on(plots["Found"], days_ago=0)
    assert "Found on a visit" not in words(logged_in(manager).get(TODAY))


def test_a_visit_from_before_an_outbreak_opened_does_not_hide_it(manager, plot):
    visited(plot, 1, outbreak=outbreak_on(plot, days_ago=0), finding="unsure")
    assert "Nobody has checked it" in words(logged_in(manager).get(TODAY))


def test_photos_that_a_visit_answered_do_not_list_the_plot_again(manager, plot):
    photographed(plot, "brown_spot", days_ago=5)
    visited(plot, 4, finding="absent")
    assert to_visit(manager) == []
    photographed(plot, "brown_spot", days_ago=1)
    assert to_visit(manager) == ["A1"]


def test_a_quiet_day_does_not_pass_unseen_plots_as_healthy(manager, plot):
    photographed(plot, "unusable")
    assert "its health is unknown" in words(logged_in(manager).get(TODAY))


def test_silent_nodes_are_flagged(manager, plot):
    make_node(plot, last_contact_at=ago(1))
    assert "1 node is silent" in words(logged_in(manager).get(TODAY))


def test_a_missing_sowing_date_is_flagged(manager, plot):
    Season.objects.update(sown_on=None)
    assert "1 plot has no sowing date" in words(logged_in(manager).get(TODAY))


@pytest.mark.parametrize("role", ["admin", "manager", "scout", "technician", "viewer"])
def test_only_admins_and_managers_see_farmers(coop, plot, role):
    due = plot_at(coop, "A2", 100)
    outbreak_on(plot)
    make_farmer(plot).plots.add(due)
    client = logged_in(make_member(coop, role))
    for page in ("", "round/", f"plots/{plot.pk}/"):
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
    text = words(logged_in(manager).get(TODAY))
    assert "Near Not seen for 4 days. 100 m from the outbreak on Sick. Far Not seen for 8 days." in text


def test_a_round_is_in_walking_order_and_can_be_one_fields(manager, coop):
    for code, metres in {"A": 0, "B": 900, "C": 300, "D": 600}.items():
        last = plot_at(coop, code, metres)
    assert on_the_round(manager) == list("ACDB")
    last.field = Field.objects.create(cooperative=coop, name="South")
    last.save()
    assert on_the_round(manager, field=last.field_id) == ["D"]
