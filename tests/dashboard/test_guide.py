import re

import pytest
from django.template import Context, Template
from django.urls import reverse

from dashboard.guide.entries import entries
from detection.review.corrections import save_review
from paddyrules.catalogue import CATALOGUE
from paddyrules.catalogue.entries import Condition, Words
from tests.support import world
from tests.support.photos import add_photo


@pytest.fixture
def viewer(coop):
    return world.logged_in(world.make_member(coop, "viewer"))


@pytest.mark.parametrize("condition", CATALOGUE)
def test_every_condition_has_a_full_page_that_the_index_leads_to(viewer, coop, condition):
    url = reverse("guide:entry", args=[coop.slug, condition])
    assert url in viewer.get(reverse("guide:index", args=[coop.slug])).text
    page = viewer.get(url).text
    for heading in ("Check first", "Look-alikes", "Weather and fields", "What to do", "What does not help"):
        assert heading in page
    drawings = re.findall(r"/guide/(\w+)\.svg", page)
    assert drawings == [condition, *CATALOGUE[condition].resembles]
    assert len(drawings) > 1


def test_a_problem_with_only_a_name_has_a_page_here_and_on_the_phone(viewer, coop, monkeypatch):
    monkeypatch.setitem(CATALOGUE, "thrips", Condition("thrips", {"en": Words("thrips")}))
    for url in (f"/c/{coop.slug}/guide/", f"/c/{coop.slug}/guide/thrips/", "/scout/"):
        page = viewer.get(url).text
        assert ("Thrips" in page, "thrips.svg" in page) == (True, False)


def test_only_photos_that_a_person_confirmed_join_the_drawings(viewer, plot, manager):
    confirmed, renamed, guessed = (add_photo(plot, "leaf_blast") for _ in range(3))
    save_review(confirmed, manager, "suspected", ["leaf_blast"])
    save_review(renamed, manager, "suspected", ["brown_spot"])
    page = viewer.get("/c/dong-tam/guide/leaf_blast/").text
    assert [str(photo.uuid) in page for photo in (confirmed, renamed, guessed)] == [True, False, False]


def test_an_unknown_condition_has_no_page(viewer, coop):
    assert viewer.get(reverse("guide:entry", args=[coop.slug, "dragons"])).status_code == 404


def test_conditions_go_by_their_vietnamese_names(viewer, coop):
    viewer.cookies["django_language"] = "vi"
    assert "Đạo ôn lá" in viewer.get(reverse("guide:index", args=[coop.slug])).text


def test_no_entry_tells_anyone_to_spray():
    advice = " ".join(str(line) for entry in entries().values() for line in entry.words.actions).lower()
    assert [word for word in ("spray", "icide", "copper", "antibiotic") if word in advice] == []


def test_the_advice_card_warns_against_spraying_a_young_crop_for_leaf_folder(coop):
    card = Template("{% load guide %}{% guide_advice 'leaf_folder' %}").render(Context({"coop": coop.slug}))
    assert "Spraying a young crop" in card.partition("What does not help")[2]
    assert reverse("guide:entry", args=[coop.slug, "leaf_folder"]) in card
