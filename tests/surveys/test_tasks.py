from datetime import timedelta
from uuid import uuid4

from django.urls import reverse

from farm.models.land import Season
from farm.models.weather import Source
from farm.weather.epirice import DailyWeather
from farm.weather.store import save_days
from surveys import rota, tasks
from surveys.models import Routine, Survey, Task, Treatment
from surveys.recording import correct_survey, withdraw_survey
from surveys.results import current_counts
from surveys.treatments import earliest_harvests, outcomes, record_treatment, withdraw_treatments
from tests.support import world
from tests.support.surveys import count

DAY = timedelta(days=1)


def waiting(coop):
    return sorted(
        (task.reason, task.condition, (task.due_on - coop.today()).days) for task in tasks.open_tasks()
    )


def test_a_survey_sent_twice_is_kept_once(coop, manager, plot):
    uuid = uuid4()
    assert count(manager, plot, 7, uuid=uuid) == count(manager, plot, 7, uuid=uuid)
    assert Survey.objects.count() == Task.objects.count() == 1


def test_the_threshold_follows_the_stage_which_follows_the_sowing_date(coop, manager):
    young, old = (world.make_plot(coop, code, sown_days_ago=age) for code, age in (("Y", 30), ("O", 75)))
    found = [count(manager, plot, 30, "leaf_folder", per_m2=True) for plot in (young, old)]
    assert [(s.stage, s.threshold, s.level) for s in found] == [
        ("tillering", 50, "light"),
        ("flowering", 20, "medium"),
    ]


def test_with_no_stage_only_a_threshold_for_every_stage_applies(coop, manager):
    plot = world.make_plot(coop, sown_days_ago=None)
    assert count(manager, plot, 30, "leaf_folder", per_m2=True).level == ""
    assert count(manager, plot, 30).level == "heavy"


def test_a_light_count_asks_for_an_early_recount_which_the_next_count_answers(coop, manager, plot):
    count(manager, plot, 7, days_ago=1)
    assert waiting(coop) == [("recount", "leaf_blast", 2)]
    count(manager, plot, 2, "sheath_blight")
    assert waiting(coop) == [("recount", "leaf_blast", 2)]
    recount = count(manager, plot, 2)
    assert waiting(coop) == []
    withdraw_survey(manager, recount)
    assert waiting(coop) == [("recount", "leaf_blast", 2)]
    withdraw_survey(manager, recount, withdrawn=False)
    assert waiting(coop) == []


def test_a_correction_takes_back_the_recount_that_a_slip_asked_for(coop, manager, plot):
    survey = count(manager, plot, 70)
    correct_survey(manager, survey, points=[{"examined": 100, "affected": 7}])
    assert waiting(coop) == [("recount", "leaf_blast", 3)]
    correct_survey(manager, survey, points=[{"examined": 100, "affected": 0}])
    assert waiting(coop) == []


def test_an_old_or_late_survey_neither_asks_for_a_recount_nor_answers_a_newer_task(coop, manager, plot):
    tasks.ask(plot, "leaf_blast", reason="outbreak")
    count(manager, plot, 7, days_ago=30)
    count(manager, plot, 0, days_ago=1)
    count(manager, plot, 50, days_ago=2)
    assert waiting(coop) == [("outbreak", "leaf_blast", 0)]
    assert current_counts(coop.today())[plot.pk]["leaf_blast"].value == 0


def test_a_survey_does_not_speak_for_the_next_crop(coop, manager, plot):
    count(manager, plot, 50, days_ago=3)
    Season.objects.update(harvested_on=coop.today() - DAY)
    assert current_counts(coop.today()) == {}
    assert plot.pk in current_counts(coop.today() - 2 * DAY)


def test_the_weekly_task_stays_until_all_of_the_routine_is_counted(coop, manager, plot):
    Routine.objects.create(cooperative=coop, conditions=["leaf_blast", "rats"])
    tasks.ask(plot, reason="rota")
    count(manager, plot, 0)
    assert waiting(coop) == [("rota", "", 0)]
    count(manager, plot, 0, "rats")
    assert waiting(coop) == []


def test_risky_weather_asks_once_for_a_count_on_sample_plots_only(coop, manager):
    sample, counted, _other = (world.make_plot(coop, code, sown_days_ago=15) for code in "SCO")
    count(manager, counted, 0, days_ago=3)
    save_days(coop, [DailyWeather(coop.today() + n * DAY, 19, 98, 20) for n in range(5)], Source.STATION)
    rota.add_samples(coop, [sample.pk, counted.pk])
    asked = Task.objects.filter(reason="weather")
    tasks.close(asked)
    rota.plan(coop)
    assert list(asked.values_list("plot__code", "condition")) == [("S", "leaf_blast")]


def test_asking_twice_makes_one_task(coop, manager, plot):
    first = tasks.ask(plot, "rats", reason="report")
    assert tasks.ask(plot, "rats", reason="report", assignee=manager) == first
    assert Task.objects.get().assignee == manager
    tasks.withdraw(plot, "rats", reason="report")
    assert waiting(coop) == []


def test_a_scout_gets_their_own_tasks_and_anybodys_in_walking_order(coop, manager):
    scout = world.make_member(coop, "scout")
    for code, east, assignee in (
        ("A", 0, scout),
        ("B", 9, None),
        ("C", 2, scout),
        ("D", 1, manager),
        ("E", 5, None),
    ):
        tasks.ask(world.make_plot(coop, code, 105.7 + east / 1000), reason="asked", assignee=assignee)
    assert [task.plot.code for task in tasks.tasks_for(scout)] == ["A", "C", "E", "B"]


def test_a_treatment_moves_the_recount_and_is_judged_by_it(coop, manager, plot):
    before = count(manager, plot, 40, days_ago=4)
    day = coop.today() - 3 * DAY
    [treatment] = record_treatment(manager, [plot], "leaf_blast", day, product="X", interval_days=14)
    assert treatment.survey == before
    assert waiting(coop) == [("recount", "leaf_blast", 2)]
    assert earliest_harvests(coop.today(), [plot.pk]) == {plot.pk: day + 14 * DAY}
    count(manager, plot, 4)
    [outcome] = outcomes([treatment])
    assert (outcome.change, outcome.clash, waiting(coop)) == (-90, False, [])


def test_withdrawing_a_treatment_brings_back_the_surveys_own_recount(coop, manager, plot):
    count(manager, plot, 40)
    record_treatment(manager, [plot], "leaf_blast", coop.today(), product="X", interval_days=14)
    withdraw_treatments(manager, Treatment.objects.all())
    assert waiting(coop) == [("recount", "leaf_blast", 7)]
    assert earliest_harvests(coop.today(), [plot.pk]) == {}


def test_a_recount_is_offered_in_the_way_that_the_first_count_was_made(coop, manager, plot):
    count(manager, plot, 2, "stem_borer", days_ago=2, per_m2=True, stage="tillering")
    assert [task["unit"] for task in tasks.tasks_json(manager)] == ["per_m2"]
    record_treatment(manager, [plot], "stem_borer", coop.today() - DAY, product="X")
    [task] = tasks.tasks_json(manager)
    assert task["unit"] == "per_m2"
    asked = {"plot": plot.pk, "condition": "stem_borer", "task": task["id"]}
    page = world.logged_in(manager).get(reverse("surveys:enter", args=[coop.slug]), asked)
    assert 'name="area_m2_1"' in page.text


def test_a_correction_that_leaves_the_stage_to_the_sowing_date_keeps_a_level(coop, manager):
    plot = world.make_plot(coop, sown_days_ago=30)
    survey = count(manager, plot, 60, "leaf_folder", per_m2=True, stage="booting")
    correct_survey(manager, survey, stage="")
    assert (survey.stage, survey.threshold, survey.level) == ("tillering", 50, "medium")
