import io
import itertools
import re
from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone
from PIL import Image, ImageChops

from alerts.models.messages import Message
from alerts.models.notices import Notice
from alerts.models.outbreaks import Outbreak
from benchmarks.season.scenes import swayed
from detection.review.corrections import correct, save_review
from detection.sightings import evidence
from farm.changes import mark_changed
from farm.land import seasons
from farm.models.changes import ChangedPlot
from farm.models.land import Plot, Season
from paddyrules.evidence import WINDOW
from surveys.models import Task
from tests.support import needs
from tests.support.nodes import pictures
from tests.support.outbox import send
from tests.support.outbreaks import (
    PHONE,
    assess,
    break_out,
    decide,
    farmer_of,
    finding,
    set_policy,
    tell_at_once,
    texts,
    timeline,
)
from tests.support.photos import pending_photo, put_photo
from tests.support.smtp import text_of
from tests.support.world import logged_in, make_plot, run_jobs


def test_enough_evidence_opens_one_outbreak_and_a_decision_sends_one_text_and_one_email(
    plot, node, manager, client, twilio, smtp
):
    set_policy(plot.cooperative, help_phone="+842438123456")
    farmer_of(plot, language="vi", email="lan@example.org")
    finding(plot, "a", 2, node=node)
    assess()
    assert not Outbreak.objects.exists()

    for scene, days_ago in (("b", 1), ("c", 0)):
        finding(plot, scene, days_ago, node=node)
        assess()
        send()

    assert twilio.texts_to(PHONE) == []
    decide(manager, Outbreak.objects.get(), "warn")
    send()

    assert timeline(Outbreak.objects.get()) == ["opened", "confirmed", "announced"]
    assert twilio.texts_to(PHONE) == [
        "HTX Đồng Tâm: Thửa A1 đã có đạo ôn lá. Hãy tìm vết hình thoi trên lá. Hỏi HTX trước khi phun. "
        "Hủy tin: báo HTX"
    ]
    (email,) = (email for email in smtp.emails if email["To"] == "lan@example.org")
    assert email["Subject"].strip() == "HTX Đồng Tâm: thửa A1 đã có đạo ôn lá"
    assert email["List-Unsubscribe"]
    (picture,) = (part for part in email.walk() if part.get_content_type() == "image/jpeg")
    edge = Image.open(io.BytesIO(picture.get_content())).crop((38, 100, 44, 140))
    plain = Image.open(Outbreak.objects.get().photo.image).crop((38, 100, 44, 140))
    assert max(high for _, high in ImageChops.difference(edge, plain).getextrema()) > 40, "a box is drawn"
    link = re.search(r"/warning/\S+", text_of(email))[0]
    page = client.get(link, headers={"Accept-Language": "en"})
    assert "thửa A1" in page.text
    assert "vết hình thoi" in page.text, "in the farmer's language, not their phone's"
    assert client.get(f"{link}photo.jpg")["Content-Type"] == "image/jpeg"
    assert client.get(link.replace("/warning/", "/warning/x")).status_code == 404


def test_pictures_from_a_node_reach_a_farmer_through_the_shipped_model(plot, node, manager, client, twilio):
    farmer_of(plot)
    for days_ago, jpeg in enumerate(pictures("leaf_blast", 3)):
        taken_at = timezone.now() - timedelta(days=days_ago)
        assert put_photo(client, node, jpeg, taken_at).status_code == 201
    run_jobs()
    decide(manager, Outbreak.objects.get(), "warn")
    send()
    assert ["leaf blast found on plot A1" in text for text in twilio.texts_to(PHONE)] == [True]


def test_a_camera_that_misreads_one_scene_for_a_fortnight_opens_nothing_and_asks_for_one_visit(
    plot, node, manager, clock
):
    for _ in range(14):
        finding(plot, "the same weeds", node=node, strength=1.0)
        finding(plot, "the same weeds", node=node, strength=0.9)
        assess()
        clock.shift(timedelta(days=1))
    assert not Outbreak.objects.exists()
    assert Task.objects.values_list("reason", "condition").get() == ("damage", "leaf_blast")
    assert Notice.objects.get().subject == "Plot A1 needs a visit"


def test_unnamed_damage_that_persists_asks_for_a_visit(plot, node):
    for days_ago in (2, 1, 0):
        assert not Task.objects.exists()
        finding(plot, f"scene {days_ago}", days_ago, node=node, condition="other")
        assess()
    assert Task.objects.values_list("reason", "condition").get() == ("damage", "")
    assert not Outbreak.objects.exists()


@pytest.mark.parametrize("suspected_first", [True, False])
def test_a_scouts_clear_photos_outweigh_a_few_misread_ones_in_any_order(plot, suspected_first):
    conditions = ["leaf_blast"] * 2 + [None] * 8
    for number, condition in enumerate(conditions if suspected_first else conditions[::-1]):
        finding(plot, f"leaf {number}", condition=condition)
        assess()
    assert not Outbreak.objects.filter(closed_at=None).exists()


def test_one_real_view_in_wind_asks_for_a_visit_and_a_second_view_opens_an_outbreak(plot, node, client):
    def send_in(path, days):
        for days_ago in days:
            swayed(path, days_ago).save(jpeg := io.BytesIO(), "JPEG", quality=90)
            put_photo(client, node, jpeg.getvalue(), timezone.now() - timedelta(days=days_ago))
        run_jobs()

    folder = needs.shared_data("canopy/val/white_stem_borer")
    first, *_, last = sorted(folder.glob("*.jpg"))
    send_in(first, range(1, 6))
    frames = evidence(plot, timezone.now() - WINDOW, timezone.now()).sightings
    assert not all(frames[0].same_scene(frame) for frame in frames), "the wind is too weak to test anything"
    assert (Outbreak.objects.count(), Task.objects.get().reason) == (0, "damage")
    send_in(last, [0])
    assert Outbreak.objects.count() == 1


def test_an_outbreak_waits_for_the_rest_of_a_scouts_photos_but_not_for_ever(plot, clock):
    pending_photo(plot)
    for scene in "ab":
        finding(plot, scene)
    assess()
    assert not Outbreak.objects.exists()
    clock.shift(timedelta(minutes=11))
    assess()
    assert Outbreak.objects.exists()


def test_an_outbreak_closes_when_its_photos_are_corrected_to_older_dates(plot, manager):
    outbreak = break_out(plot)
    for photo in outbreak.evidence.all():
        correct(photo, manager, plot=plot, taken_at=timezone.now() - timedelta(days=90))
    assess()
    assert timeline(outbreak) == ["opened", "overturned"]
    assert not Outbreak.objects.filter(closed_at=None).exists()


@pytest.mark.parametrize("ages", list(itertools.permutations([9, 5, 1])))
def test_evidence_counts_by_capture_time_in_any_order_of_arrival(plot, node, ages):
    arrived = set()
    for days_ago in ages:
        finding(plot, f"scene {days_ago}", days_ago, node=node)
        assess()
        arrived.add(days_ago)
        assert Outbreak.objects.count() == (arrived >= {5, 1})
    assert Outbreak.objects.get().evidence.count() == 2


def test_old_photos_text_nobody_even_when_confirmed(plot, node, manager):
    farmer_of(plot)
    photos = [finding(plot, f"scene {days_ago}", days_ago, node=node) for days_ago in range(8, 14)]
    save_review(photos[0], manager, "suspected", ["leaf_blast"])
    assess()
    assert not Outbreak.objects.exists()
    assert texts() == []


def test_a_farmer_who_joins_later_is_warned_by_the_next_new_photo_and_not_by_a_second_look(coop, plot):
    tell_at_once(coop)
    outbreak = break_out(plot)
    assert outbreak.announced_at is None
    farmer_of(plot)
    mark_changed(plot.cooperative, [plot.pk])  # as re-analysis does
    finding(plot, "old", 20)
    assess()
    assert texts() == []

    finding(plot, "third")
    assess()
    assert len(texts()) == 1
    assert timeline(outbreak) == ["opened", "announced"]


def test_an_outbreak_and_its_messages_commit_together_and_a_failing_plot_blocks_no_other(coop, plot):
    tell_at_once(coop)
    farmer_of(plot)
    other = make_plot(coop, "B1", longitude=105.8)
    for place, scene in itertools.product((plot, other), "ab"):
        finding(place, scene)

    def refuse_messages(execute, sql, params, many, context):
        if sql.startswith('INSERT INTO "alerts_message"'):
            raise OSError("disk full")
        return execute(sql, params, many, context)

    with connection.execute_wrapper(refuse_messages):
        assess()
    assert [outbreak.plot for outbreak in Outbreak.objects.all()] == [other]
    assert {mark.plot for mark in ChangedPlot.objects.all()} == {plot}

    assess()
    assert Outbreak.objects.get(plot=plot).messages.count() == 1
    assert not ChangedPlot.objects.exists()


def test_rival_names_for_one_damage_make_one_outbreak_which_the_person_names(plot, manager, clock):
    farmer_of(plot)
    for number, name in enumerate(["brown_spot"] * 4 + ["leaf_blast"] * 3 + ["bacterial_blight"] * 3):
        finding(plot, f"leaf {number}", condition=name)
        assess()
    outbreak = Outbreak.objects.get()
    offered = logged_in(manager).get(outbreak.get_absolute_url()).context["candidates"]
    assert {name.key: name.photos for name in offered} == {
        "brown_spot": 4,
        "leaf_blast": 3,
        "bacterial_blight": 3,
    }

    decide(manager, outbreak, "warn", condition="leaf_blast")
    clock.shift(timedelta(days=1))
    for number, name in enumerate(
        ["bacterial_blight"] + ["brown_spot", "leaf_blast"] * 3 + ["bacterial_blight"]
    ):
        finding(plot, f"next day {number}", condition=name)
    assess()
    assert Outbreak.objects.get().condition == "leaf_blast"
    assert ["leaf blast found" in text for text in texts()] == [True]


def test_another_problem_beside_a_confirmed_one_opens_its_own_outbreak(plot, manager, clock):
    decide(manager, break_out(plot), "warn")
    clock.shift(timedelta(days=2))
    assert break_out(plot, condition="leaf_folder").condition == "leaf_folder"
    assert Outbreak.objects.filter(closed_at=None).count() == 2


def test_a_cautious_cooperative_needs_more_evidence(coop, plot):
    set_policy(coop, sensitivity="cautious")
    for scene in "ab":
        finding(plot, scene, strength=0.5)
    assess()
    assert not Outbreak.objects.exists()
    for scene in "cde":
        finding(plot, scene, strength=0.5)
    assess()
    assert Outbreak.objects.exists()


def test_staff_are_told_by_every_route_and_texted_once_for_an_epidemic(coop, plot, manager):
    manager.user.phone = "+84987654321"
    manager.user.save()
    farmer_of(plot)
    break_out(plot)
    break_out(make_plot(coop, "B1", longitude=105.702))
    assert texts() == []
    assert ["Farmers are not told until you decide" in text for text in texts(manager.user.phone)] == [True]
    assert Notice.objects.count() == Message.objects.filter(kind="email").count() == 2


def test_a_plot_that_never_had_a_season_is_still_watched(coop):
    assert break_out(make_plot(coop, "B1", sown_days_ago=None)).season is None


def test_harvest_closes_outbreaks_cancels_waiting_texts_and_opens_no_more(coop, plot, manager):
    tell_at_once(coop)
    farmer_of(plot)
    outbreak = break_out(plot)
    seasons.harvest(manager, Plot.objects.all(), coop.today())
    for scene in "xyz":
        finding(plot, scene, condition="brown_spot")
    assess()
    assert timeline(outbreak)[-1] == "harvested"
    assert not Outbreak.objects.filter(closed_at=None).exists()
    assert set(Message.objects.values_list("state", flat=True)) == {"cancelled"}


def test_a_new_crop_inherits_neither_the_outbreak_nor_the_evidence_of_the_last(coop, plot, manager, clock):
    outbreak = break_out(plot)
    seasons.harvest(manager, Plot.objects.all(), coop.today())
    clock.shift(timedelta(days=2))
    Season.objects.create(cooperative=coop, plot=plot, started_on=coop.today())
    finding(plot, "seedlings")
    assess()
    outbreak.refresh_from_db()
    assert outbreak.closed_at
    assert Outbreak.objects.count() == 1
    clock.shift(timedelta(days=2))
    assert break_out(plot).episode == 2
