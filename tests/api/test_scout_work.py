from datetime import timedelta
from uuid import uuid4

import pytest
from django.utils import timezone

from alerts.models.outbreaks import Visit
from farm.access import working_for
from surveys import tasks
from surveys.models import OwnProblem, Survey, Task
from tests.support import world

API = "/api/v1/scout/dong-tam"
SURVEY = {"condition": "leaf_blast", "points": [{"examined": 40, "affected": 6}]}
BODIES = {"surveys": SURVEY, "visits": {"finding": "unsure", "note": "Yellow by the ditch"}}


@pytest.fixture
def scout(coop):
    return world.make_member(coop, "scout")


@pytest.fixture
def send(scout, plot):
    client = world.logged_in(scout)

    def send(kind, uuid=None, language="en", **changes):
        body = {"user": scout.user_id, "plot": plot.pk, "taken_at": timezone.now(), **BODIES[kind], **changes}
        headers = {"Accept-Language": language}
        return client.put(f"{API}/{kind}/{uuid or uuid4()}", body, "application/json", headers=headers)

    client.cookies["django_language"] = "en"
    return send


def test_the_work_holds_the_scouts_tasks_and_the_problems_in_each_language(coop, scout, plot, manager):
    own = OwnProblem.objects.create(cooperative=coop, name="Bọ xít")
    mine = tasks.ask(plot, "rats", reason="asked", assignee=scout)
    tasks.ask(plot, "hispa", reason="asked", assignee=manager)
    client = world.logged_in(scout)

    first = client.get(f"{API}/work")
    work = first.json()
    assert [task["id"] for task in work["tasks"]["vi"]] == [mine.pk]
    assert [work["problems"][language][0]["name"] for language in ("en", "vi")] == ["Leaf blast", "Đạo ôn lá"]
    assert work["problems"]["en"][-1]["key"] == own.key
    assert work["stages"][str(plot.pk)] in ("tillering", "booting")
    assert client.get(f"{API}/work", headers={"If-None-Match": first["ETag"]}).status_code == 304


@pytest.mark.parametrize(("kind", "model"), [("surveys", Survey), ("visits", Visit)])
def test_sending_twice_stores_once_and_leaves_a_reopened_task_open(send, plot, kind, model):
    uuid, task = uuid4(), tasks.ask(plot, "leaf_blast", reason="outbreak")
    first = send(kind, uuid, task=task.pk)
    assert tasks.reopen(Task.objects.all()) == 1
    assert send(kind, uuid, task=task.pk).json() == first.json()
    assert (model.objects.count(), Task.objects.get(pk=task.pk).state) == (1, "open")


@pytest.mark.parametrize(("days", "days_ago"), [(-3, 3), (400, 0), (-20_000, 0)])
@pytest.mark.parametrize("kind", BODIES)
def test_work_keeps_its_day_unless_the_phones_clock_was_impossible(send, coop, kind, days, days_ago):
    stored = send(kind, taken_at=timezone.now() + timedelta(days=days)).json()
    assert stored["day"] == str(coop.today() - timedelta(days=days_ago))


def test_a_look_answers_neither_a_recount_nor_a_task_on_another_plot(send, coop, plot):
    for task in tasks.ask(plot, reason="recount"), tasks.ask(world.make_plot(coop, "B2"), reason="asked"):
        assert send("visits", task=task.pk).status_code == 200
    assert tasks.open_tasks().count() == 2


@pytest.mark.parametrize(
    ("kind", "changes", "cause"),
    [
        ("surveys", {"points": [{"examined": 4, "affected": 6}]}, "Point 1: More are affected"),
        ("surveys", {"points": [{"examined": "many"}]}, "examined: A valid number"),
        ("surveys", {"points": []}, "from 1 to 200 points"),
        ("surveys", {"condition": "dragons"}, "not a known problem"),
        ("visits", {"condition": "dragons"}, "not a known problem"),
        ("visits", {"finding": "present"}, "Choose what you found"),
        ("visits", {"finding": "", "note": " "}, "write a note"),
    ],
)
def test_a_refusal_names_its_cause(send, kind, changes, cause):
    answer = send(kind, **changes)
    assert (answer.status_code, Survey.objects.count(), Visit.objects.count()) == (400, 0, 0)
    assert cause in answer.json()["detail"]


@pytest.mark.parametrize("kind", BODIES)
def test_work_goes_in_under_no_other_user_and_on_no_other_cooperatives_plot(send, manager, other_coop, kind):
    with working_for(other_coop):
        foreign = world.make_plot(other_coop)
    assert [send(kind, user=manager.user_id).status_code, send(kind, plot=foreign.pk).status_code] == [
        403,
        400,
    ]


def test_the_apps_language_outranks_the_sites_cookie(send):
    english, vietnamese = (
        send("surveys", language=code, condition="dragons").json()["detail"] for code in ("en", "vi")
    )
    assert "not a known problem" in english
    assert "not a known problem" not in vietnamese
