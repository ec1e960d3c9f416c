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
from detection.review.corrections import save_review
from farm.changes import mark_changed
from farm.land import seasons
from farm.models.changes import ChangedPlot
from farm.models.land import Plot, Season
from paddyvision.sketches import sketch_jpeg
from tests.support.outbox import send
from tests.support.outbreaks import PHONE, assess, break_out, farmer_of, finding, set_policy, texts, timeline
from tests.support.photos import put_photo
from tests.support.smtp import text_of
from tests.support.world import make_plot, run_jobs


def test_enough_evidence_opens_one_outbreak_with_one_text_and_one_email(plot, node, client, twilio, smtp):
    set_policy(plot.cooperative, help_phone="+842438123456")
    farmer_of(plot, language="vi", email="lan@example.org")
    finding(plot, "a", 2, node=node)
    assess()
    assert not Outbreak.objects.exists()

    for scene, days_ago in (("b", 1), ("c", 0)):
        finding(plot, scene, days_ago, node=node)
        assess()
        send()

    assert timeline(Outbreak.objects.get()) == ["opened", "announced"]
    assert twilio.texts_to(PHONE) == [
        "HTX Đồng Tâm: Thửa A1 nghi bị đạo ôn lá. Hãy tìm vết hình thoi trên lá. Hủy tin: báo HTX"
    ]
    (email,) = smtp.emails
    assert email["Subject"].strip() == "HTX Đồng Tâm: thửa A1 nghi bị đạo ôn lá"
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


def test_pictures_from_a_node_reach_a_farmer_through_the_shipped_model(plot, node, client, twilio):
    farmer_of(plot)
    for days_ago in (3, 2, 1, 0):
        taken_at = timezone.now() - timedelta(days=days_ago)
        assert put_photo(client, node, sketch_jpeg("leaf_blast", days_ago), taken_at).status_code == 201
    run_jobs()
    assert ["leaf blast suspected on plot A1" in text for text in twilio.texts_to(PHONE)] == [True]


def test_a_camera_that_misreads_one_scene_for_a_fortnight_opens_nothing(plot, node, clock):
    for _ in range(14):
        finding(plot, "the same weeds", node=node, strength=0.2)
        finding(plot, "the same weeds", node=node, strength=0.1)
        assess()
        clock.shift(timedelta(days=1))
    assert not Outbreak.objects.exists()


@pytest.mark.parametrize("ages", list(itertools.permutations([9, 5, 1])))
def test_evidence_counts_by_capture_time_in_any_order_of_arrival(plot, node, ages):
    farmer_of(plot)
    arrived = set()
    for days_ago in ages:
        finding(plot, f"scene {days_ago}", days_ago, node=node)
        assess()
        arrived.add(days_ago)
        assert len(texts()) == (arrived >= {5, 1})
    assert Outbreak.objects.get().evidence.count() == 2


def test_old_photos_text_nobody_even_when_confirmed(plot, node, manager):
    farmer_of(plot)
    photos = [finding(plot, f"scene {days_ago}", days_ago, node=node) for days_ago in range(8, 14)]
    save_review(photos[0], manager, "suspected", ["leaf_blast"])
    assess()
    assert not Outbreak.objects.exists()
    assert texts() == []


def test_a_farmer_who_joins_later_is_warned_by_the_next_new_photo_and_not_by_a_second_look(plot):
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
    assert timeline(outbreak) == ["opened", "nobody", "announced"]


def test_an_outbreak_and_its_messages_commit_together_and_a_failing_plot_blocks_no_other(coop, plot):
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


def test_each_condition_has_its_own_outbreak(plot):
    farmer_of(plot)
    break_out(plot)
    break_out(plot, condition="leaf_folder")
    assert ["leaf blast" in text for text in texts()] == [True, False]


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


def test_where_review_comes_first_managers_are_texted_and_farmers_wait_for_it(coop, plot, manager):
    set_policy(coop, review_first=True)
    manager.user.phone, manager.user.language = "+84987654321", "en"
    manager.user.save()
    farmer_of(plot)
    outbreak = break_out(plot)
    assert texts() == []
    assert "farmers have not been told" in texts(manager.user.phone)[0]

    save_review(outbreak.photo, manager, "suspected", ["leaf_blast"])
    assess()
    outbreak.refresh_from_db()
    assert len(texts()) == 1
    assert outbreak.confirmed_at
    assert Notice.objects.count() == 1


def test_one_confirmed_photo_opens_an_outbreak(plot, manager):
    farmer_of(plot)
    save_review(finding(plot, "a", condition=None), manager, "suspected", ["brown_spot"])
    assess()
    assert Outbreak.objects.get().condition == "brown_spot"
    assert len(texts()) == 1


def test_a_plot_that_never_had_a_season_is_still_watched(coop):
    assert break_out(make_plot(coop, "B1", sown_days_ago=None)).season is None


def test_harvest_closes_outbreaks_cancels_waiting_texts_and_opens_no_more(coop, plot, manager):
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
