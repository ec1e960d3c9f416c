"""A scout's day without signal: tasks, surveys and visits."""

import random
from datetime import timedelta

import pytest
from playwright.sync_api import expect

from alerts.models.outbreaks import Visit
from detection.models import Photo
from surveys import sums, tasks
from surveys.models import OwnProblem, Survey, Task, Threshold
from tests.support import browser, world
from tests.support.colour_models import leaf
from tests.support.waiting import wait_for

pytestmark = pytest.mark.slow


def fetch_tasks_and_leave(app):
    app.page.reload()
    expect(app.page.locator("#task-count")).to_be_visible()
    app.context.set_offline(True)


def test_ten_points_take_few_taps_and_give_the_servers_result_on_the_spot(app):
    app.context.set_offline(True)
    app.start_survey("brown_planthopper", stage="booting", hills="33,3")
    app.count(*({"count": count} for count in [300, 700] * 5))
    app.shows("#results", "1,665 hoppers/m²")
    app.shows("#results .state", "Medium")
    app.shows("#survey-next", "Over threshold")
    app.save_survey()
    assert app.taps <= 25

    app.hand_in()
    survey = Survey.objects.get()
    assert (survey.value, survey.level, survey.stage, survey.hills_per_m2) == (
        1665,
        "medium",
        "booting",
        33.3,
    )
    assert (survey.plot.code, len(survey.points)) == ("A1", 10)


def test_a_survey_outlasts_a_dead_phone_and_a_lost_reply_and_is_stored_once(app, mast, plot):
    app.context.set_offline(True)
    app.start_survey("leaf_blast", "rats")
    app.count({"examined": 20, "grade3": 2, "grade9": 1}, {"examined": 50, "affected": 51})
    app.shows("#step-fault", "More are affected")
    app.count({"affected": 5})
    app.page.click("[data-counter=grade1] [data-add='1']")
    app.take(leaf("sick"), button="#survey-photo")
    app.shows("#survey-verdict", "Suspected: Leaf blast")
    browser.assert_sound(app.page)

    app.page.goto("about:blank")
    app.page.goto(f"{mast.url}/scout/")
    app.shows("#point", "Point 2 of 10")
    app.page.dblclick("#step-next")
    app.page.click("#finish-early")
    app.shows("#results", "Disease index 4.4")
    app.page.fill("#survey-note", "Worse by the\nditch")
    browser.assert_sound(app.page)
    app.save_survey()

    honest = mast.tamper
    mast.tamper = lambda path, status, body: (
        ("502 Bad Gateway", b"") if "/surveys/" in path else (status, body)
    )
    app.context.set_offline(False)
    app.shows("#done", "will try again")
    mast.tamper = honest
    app.tab("queue")
    app.page.click("#send-now")
    app.hand_in()
    blast, rats = Survey.objects.order_by("condition")
    assert (blast.value, len(blast.points), rats.value, len(rats.points)) == (10, 2, 10, 1)
    assert (blast.photos, rats.photos) == ([str(Photo.objects.get(plot=plot).uuid)], [])
    assert blast.note == "Worse by the\nditch"


def test_tasks_come_in_walking_order_and_are_done_offline(app, coop, scout, plot, neighbour):
    far, later = (world.make_plot(coop, code, longitude=105.71) for code in ("Far", "Later"))
    tasks.ask(far, "rats", reason="asked", due_on=coop.today() - timedelta(days=2))
    looked = tasks.ask(neighbour, "hispa", reason="outbreak", assignee=scout, note="<b>By the ditch</b>")
    counted = tasks.ask(plot, "tungro", reason="weather")
    tasks.ask(later, reason="asked", due_on=coop.today() + timedelta(days=3))
    fetch_tasks_and_leave(app)
    app.tab("tasks")
    order = app.page.locator("#tasks h3")
    expect(order).to_contain_text(["A1", "Đồng 2", "Far"])
    app.shows("#tasks", "158 m east")
    app.shows("#tasks", "<b>By the ditch</b>")
    browser.assert_sound(app.page)

    app.start_task(plot)
    app.start_survey()
    app.count({"affected": 1})
    app.page.click("#finish-early")
    app.shows("#results .state", "No threshold")
    app.save_survey()
    expect(order).to_have_count(2)

    app.page.click("#tasks [data-part=visit] >> nth=0")
    app.page.check("[name=finding][value=absent]")
    app.page.fill("#visit [name=note]", "Only old damage")
    wait_for(lambda: "Only old damage" in str(app.stored("entries")))  # no finger is faster than the write
    app.page.reload()
    expect(app.page.locator("#visit [name=note]")).to_have_value("Only old damage")
    app.shows("#doubt", "from plot Đồng 2")
    app.page.click("#save-visit")
    app.shows("#visit-fault", "which plot")
    browser.assert_sound(app.page)
    app.stand_in(neighbour)
    expect(app.page.locator("#doubt")).to_be_hidden()
    app.page.click("#save-visit")
    expect(order).to_have_text(["Plot Far, North"])

    app.hand_in()
    assert set(Task.objects.filter(state="done")) == {looked, counted}
    assert Visit.objects.values_list("plot", "finding", "condition", "note").get() == (
        neighbour.pk,
        "absent",
        "hispa",
        "Only old damage",
    )


def test_a_cooperatives_own_problem_is_counted_against_its_own_threshold(
    phone, mast, coop, scout, manager, plot
):
    own = OwnProblem.objects.create(cooperative=coop, name="Rice bug", unit="per_m2")
    limits = {"by_stage": {"booting": 6}, "source": "District", "user": manager.user}
    Threshold.objects.create(cooperative=coop, condition=own.key, unit="per_m2", **limits)
    phone.context.add_init_script("delete window.WebAssembly")  # a survey needs no model
    phone.stand_in(plot)
    phone.open(mast, scout, until="cannot run the model")
    phone.start_survey(own.key, stage="booting", frame=0.2)
    phone.count({"count": 3})
    phone.page.click("#finish-early")
    phone.shows("#results", "Threshold 6.")
    phone.shows("#results .state", "Heavy")
    phone.save_survey()
    phone.hand_in()
    assert Survey.objects.values_list("problem", "value", "level").get() == ("Rice bug", 15, "heavy")


def random_points(chance):
    size, kind, most = chance.choice([1, 2, 5, 10, 14]), chance.randrange(3), chance.choice([0, 1, 4, 300])
    area, points = chance.choice([0.2, 1, 10 / 33.3]), []
    for _ in range(size):
        grades = {key: chance.randint(0, most) for key in sums.GRADE_KEYS}
        affected = sum(grades.values())
        share = {"examined": max(affected + chance.choice([0, 9, 60]), 1), "affected": affected}
        points.append([{"count": affected, "area_m2": area}, share, share | grades][kind])
    return points


def test_the_phones_sums_are_the_servers(phone, mast):
    cases = [random_points(random.Random(seed)) for seed in range(400)]
    # On a level's very edge, and to either side of it.
    thresholds = [[sums.pool(points).value * times for times in (0.4, 0.5, 1, 2, 2.1)] for points in cases]
    phone.page.goto(f"{mast.url}/scout/manifest.json")
    answers = phone.page.evaluate(
        """async ([cases, thresholds]) => {
            const { pool, levelOf } = await import("/static/scout/survey/sums.js");
            return cases.map(pool).map((sums, n) => [sums, thresholds[n].map((t) => levelOf(sums.value, t))]);
        }""",
        [cases, thresholds],
    )
    for points, edges, (ours, levels) in zip(cases, thresholds, answers, strict=True):
        theirs = sums.pool(sums.clean_points(points))
        assert ours == pytest.approx(
            {key: getattr(theirs, key) for key in ("value", "low", "high", "index")}, abs=2e-6
        )
        assert levels == [sums.level_of(theirs.value, edge) for edge in edges]
