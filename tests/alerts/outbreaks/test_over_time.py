from datetime import timedelta

from alerts.models.messages import Message
from alerts.models.notices import Notice
from alerts.outbreaks import deciding
from tests.support.outbreaks import (
    assess,
    break_out,
    decide,
    farmer_of,
    finding,
    page_of,
    texts,
    timeline,
)
from tests.support.world import logged_in, make_plot, run_jobs


def pass_time(clock, **span):
    clock.shift(timedelta(**span))
    run_jobs("chores.outbreak_round", "chores.digests")


def test_an_outbreak_nobody_looks_at_for_a_day_escalates_to_admins_once(coop, plot, admin, manager, clock):
    ignored = break_out(plot)
    decide(manager, break_out(make_plot(coop, "B1")), "look")
    escalations = Notice.objects.filter(key__endswith="escalation")
    pass_time(clock, hours=23)
    assert not escalations.exists()
    pass_time(clock, hours=2)
    pass_time(clock, hours=24)
    assert [(notice.user, notice.url) for notice in escalations] == [(admin.user, ignored.get_absolute_url())]
    assert timeline(ignored).count("escalated") == 1
    pass_time(clock, hours=24)
    assert escalations.all().count() == 2, "nobody has come back from the look"


def test_more_scenes_on_later_days_are_a_worsening_that_only_staff_hear_of(plot, node, manager, clock):
    farmer_of(plot)
    outbreak = break_out(plot, node=node)
    decide(manager, outbreak, "warn")
    for scene in ("second", "second", "c", "d", "e"):
        assert outbreak.worsening is (scene == "e")
        clock.shift(timedelta(days=1))
        finding(plot, scene, node=node)
        assess()
        outbreak.refresh_from_db()
    assert Notice.objects.filter(key__contains="worse").count() == 1
    assert len(texts()) == 1
    decide(manager, outbreak, "look")
    assert not outbreak.worsening


def test_one_batch_of_photos_is_not_a_worsening(plot):
    outbreak = break_out(plot)
    for scene in "cdefgh":
        finding(plot, scene)
        assess()
    assert "worsened" not in timeline(outbreak)


def test_clean_photos_resolve_an_outbreak_but_silence_does_not(plot, clock):
    outbreak = break_out(plot)
    pass_time(clock, days=15)
    assert "faded" not in timeline(outbreak)
    for days_ago in range(3):
        finding(plot, "green", days_ago, condition=None)
    pass_time(clock, minutes=10)
    assert timeline(outbreak)[-1] == "faded"


def test_what_a_person_found_in_the_field_is_not_resolved_by_a_camera(plot, manager, clock):
    outbreak = break_out(plot)
    deciding.confirm([outbreak], manager.user)
    clock.shift(timedelta(days=15))
    for days_ago in range(5):
        finding(plot, "green", days_ago, condition=None)
    pass_time(clock, minutes=10)
    assert "faded" not in timeline(outbreak)


def test_a_manager_can_take_one_digest_each_morning_instead(coop, plot, admin, manager, clock):
    logged_in(manager).post(page_of("digest", coop), {"digest": "yes"})
    outbreaks = [break_out(plot), break_out(make_plot(coop, "B1"), condition="brown_spot")]
    emails = Message.objects.filter(user=manager.user)
    assert Message.objects.filter(user=admin.user).count() == 2
    assert Notice.objects.filter(user=manager.user).count() == 2

    pass_time(clock, hours=20)  # five in the morning
    assert not emails.exists()
    pass_time(clock, hours=1, minutes=5)
    pass_time(clock, minutes=10)
    assert all(outbreak.get_absolute_url() in emails.get().body for outbreak in outbreaks)

    for outbreak in outbreaks:
        decide(manager, outbreak, "resolve")
    pass_time(clock, days=1)
    pass_time(clock, days=1)
    assert emails.count() == 2, "one that lists the closures, and none when there is nothing to say"


def test_texts_that_ask_staff_to_look_are_dropped_once_someone_has(coop, plot, admin, clock):
    admin.user.phone = "+84933333333"
    admin.user.save()
    outbreak = break_out(plot)
    clock.shift(timedelta(hours=25))
    run_jobs("chores.outbreak_round")
    assert len(texts(admin.user.phone)) == 2
    decide(admin, outbreak, "confirm")
    assert texts(admin.user.phone) == []
