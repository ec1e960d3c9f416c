import csv
import io
from datetime import timedelta

import pytest

from alerts.models.farmers import Farmer
from farm.models.land import Hamlet, Season
from surveys import rota, tasks
from surveys.models import OwnProblem, SamplePlot, Survey, Task, Treatment
from tests.support import world
from tests.support.history import words
from tests.support.outbreaks import farmer_of
from tests.support.surveys import count

ROOT = "/c/dong-tam"
DAY = timedelta(days=1)


@pytest.fixture
def office(manager):
    return world.logged_in(manager)


def type_in(client, plot, condition, **boxes):
    url = f"{ROOT}/surveys/new/?plot={plot.pk}&condition={condition}"
    return client.post(url, {"day": plot.cooperative.today(), **boxes}, follow=True)


def treat(client, coop, codes, url=f"{ROOT}/treatments/new/", **answers):
    usual = {
        "day": coop.today(),
        "condition": "leaf_blast",
        "product": "X",
        "interval_days": 14,
        "recount_days": 5,
    }
    return client.post(url, {"codes": codes, **usual, **answers}, follow=True)


def test_a_typed_survey_shows_its_result_and_can_be_corrected(office, coop, plot):
    page = type_in(office, plot, "leaf_blast", examined_1=40, affected_1=4, affected_2=0, affected_4=14)
    survey = Survey.objects.get()
    assert (survey.value, survey.level, len(survey.points)) == (15, "medium", 3)
    assert "unverified default" in words(page)
    form = office.get(f"{ROOT}/surveys/{survey.pk}/correct/").context["form"]
    typed = {box.name: box.value() for box in form if box.value() not in (None, False) or box.value() == "0"}
    office.post(f"{ROOT}/surveys/{survey.pk}/correct/", typed | {"affected_3": 2})
    assert Survey.objects.values_list("value", "level").get() == (5, "light")


def test_a_plot_is_chosen_by_typing_its_code(office, plot):
    assert "There is no plot “Z9”" in words(office.get(f"{ROOT}/surveys/new/?code=Z9&condition=rats"))
    assert "A1: Rats" in words(office.get(f"{ROOT}/surveys/new/?code=a1&condition=rats"))


def test_hills_become_square_metres_by_their_spacing(office, plot):
    type_in(office, plot, "brown_planthopper", hills_per_m2=40, area_m2_1=10, count_1=500, count_2=300)
    survey = Survey.objects.get()
    assert survey.value == 1600  # 800 on 20 hills, at 40 hills to the m²
    assert office.get(f"{ROOT}/surveys/{survey.pk}/correct/").context["form"]["area_m2_2"].value() == "10"


@pytest.mark.parametrize(
    ("boxes", "cause"),
    [
        ({"area_m2_1": "0,2", "count_1": "1.000"}, "read in two ways"),
        ({"area_m2_1": 1}, "Point 1: Count"),
        ({}, "at least one point"),
    ],
)
def test_a_doubtful_grid_is_refused_with_the_cause(office, plot, boxes, cause):
    assert cause in words(type_in(office, plot, "brown_planthopper", **boxes))
    assert not Survey.objects.exists()


def test_a_scout_may_change_their_own_survey_and_nobody_elses(coop, manager, plot):
    scout = world.make_member(coop, "scout")
    own, other = count(scout, plot, 1), count(manager, plot, 2)
    answers = [
        world.logged_in(scout).post(f"{ROOT}/surveys/{s.pk}/withdraw/").status_code for s in (own, other)
    ]
    assert answers == [302, 403]


def test_a_new_threshold_regrades_the_standing_crop_and_not_the_last(office, coop, manager, plot):
    cut = world.make_plot(coop, "B1")
    now, old = count(manager, plot, 15), count(manager, cut, 15, days_ago=5)
    Season.objects.filter(plot=cut).update(harvested_on=coop.today() - DAY)
    assert "unverified" in words(office.get(f"{ROOT}/thresholds/leaf_blast/percent/"))
    office.post(f"{ROOT}/thresholds/leaf_blast/percent/", {now.stage: "40,5", "source": "Province"})
    levels = dict(Survey.objects.values_list("pk", "level"))
    assert (levels[now.pk], levels[old.pk]) == ("none", "medium")
    assert not tasks.open_tasks().filter(plot=plot).exists()
    office.post(f"{ROOT}/thresholds/leaf_blast/percent/", {"reset": ""})
    assert Survey.objects.get(pk=now.pk).level == "medium"


def test_a_cooperatives_own_problem_is_counted_like_any_other(office, plot):
    assert "already in the list" in words(
        office.post(f"{ROOT}/thresholds/problems/new/", {"name": "Rầy nâu", "unit": "per_m2"})
    )
    thresholds = office.post(f"{ROOT}/thresholds/problems/new/", {"name": "Bọ trĩ", "unit": "per_m2"}).url
    key = OwnProblem.objects.get().key
    assert "No threshold" in words(type_in(office, plot, key, area_m2_1=1, count_1=70, stage="tillering"))
    office.post(thresholds, {"tillering": 30, "source": "District"})
    survey = Survey.objects.get()
    assert (str(survey), survey.level) == ("Bọ trĩ: 70/m²", "heavy")


def test_sample_plots_are_suggested_for_each_variety_and_wave_and_get_one_task_a_week(
    office, coop, manager, clock
):
    for number in range(4):
        world.make_plot(coop, f"P{number}", sown_days_ago=50 if number < 3 else 20)
    Season.objects.filter(plot__code="P2").update(variety="BC15")
    office.post(f"{ROOT}/tasks/sample-plots/", {"act": "suggested"})
    samples = [sample.plot for sample in SamplePlot.objects.order_by("plot__code")]
    assert [plot.code for plot in samples] == ["P1", "P2", "P3"]
    office.post(
        f"{ROOT}/tasks/sample-plots/", {"act": "assign", "plot": samples[0].pk, "assignee": manager.pk}
    )
    count(manager, samples[0], 0)
    rota.plan(coop)
    assert tasks.open_tasks().count() == 2
    clock.shift(7 * DAY)
    Season.objects.filter(plot=samples[2]).update(harvested_on=coop.today())
    world.run_jobs("chores.plan_surveys")
    assert set(tasks.open_tasks().values_list("plot__code", "assignee")) == {("P1", manager.pk), ("P2", None)}
    assert [
        task.plot.code for task in tasks.overdue(coop.today() + DAY) if task.from_day < coop.today() - 6 * DAY
    ] == ["P2"]


def test_tasks_are_made_for_selected_plots_cancelled_and_opened_again(office, coop, plot):
    other = world.make_plot(coop, "B, 2")
    codes = office.get(f"{ROOT}/tasks/new/?plot={plot.pk}&plot={other.pk}").context["form"]["codes"].value()
    assert "No plot has this code: Z9" in words(office.post(f"{ROOT}/tasks/new/", {"codes": "a1, Z9"}))
    office.post(f"{ROOT}/tasks/new/", {"codes": codes, "due_on": coop.today() - DAY, "condition": "rats"})
    assert office.get(f"{ROOT}/tasks/").context["overdue"] == 2
    ids = list(Task.objects.values_list("pk", flat=True))
    for act, left in (("cancelled", 0), ("reopen", 2)):
        office.post(f"{ROOT}/tasks/change/", {"act": act, "task": ids})
        assert tasks.open_tasks().count() == left


def test_a_treatment_of_many_plots_warns_of_the_one_that_ripens_too_soon(office, coop, plot):
    world.make_plot(coop, "B1", sown_days_ago=100)
    page = treat(office, coop, "A1, B1", hectares="0,5")
    assert [outcome.treatment.plot.code for outcome in page.context["clashes"]] == ["B1"]
    assert "Do not cut it before" in words(office.get(f"{ROOT}/treatments/"))
    assert list(Treatment.objects.values_list("hectares", flat=True)) == [0.25, 0.25]
    treat(office, coop, "A1, B1", f"{page.request['PATH_INFO']}correct/", interval_days=7)
    assert "Do not cut it before" not in words(office.get(f"{ROOT}/treatments/"))
    assert tasks.open_tasks().count() == 2


def test_a_treatment_goes_without_a_recount_only_by_choice(office, coop, plot):
    treat(office, coop, "A1", condition="")
    assert not Treatment.objects.exists()
    treat(office, coop, "A1", condition="other")
    assert (Treatment.objects.get().condition, Task.objects.count()) == ("", 0)


def test_a_plots_spray_record_holds_this_season_and_keeps_text_as_text(office, coop, manager, plot):
    long_ago = coop.today() - 200 * DAY
    Season.objects.create(cooperative=coop, plot=plot, started_on=long_ago, harvested_on=long_ago + 100 * DAY)
    count(manager, plot, 30, days_ago=1)
    treat(office, coop, "A1", day=long_ago + DAY, product="Old")
    treat(office, coop, "A1", product="=1+1")
    file = office.get(f"{ROOT}/treatments/record.csv?plot={plot.pk}").getvalue().decode("utf-8-sig")
    [row] = csv.DictReader(io.StringIO(file))
    assert (row["Product"], row["Before"]) == ("'=1+1", "30% of leaves")
    assert row["Earliest harvest"] == str(coop.today() + 14 * DAY)


def test_a_hamlet_takes_plots_and_their_farmers_and_filters_the_lists(office, coop, manager, plot):
    other = world.make_plot(coop, "B1")
    farmer = farmer_of(plot)
    count(manager, plot, 30), count(manager, other, 30)
    office.post(f"{ROOT}/hamlets/new/", {"name": "Thôn 1", "codes": "A1", "farmers": "on"})
    query = {"hamlet": Hamlet.objects.get().pk}
    assert [survey.plot for survey in office.get(f"{ROOT}/surveys/", query).context["page"]] == [plot]
    assert list(office.get(f"{ROOT}/plots/", query).context["page"]) == [plot]
    assert list(office.get(f"{ROOT}/farmers/", query).context["page"]) == [farmer]
    office.post(f"{ROOT}/hamlets/{query['hamlet']}/", {"delete": ""})
    assert Farmer.objects.get().hamlet is None
