import pytest
from django.template import Context, Template
from django.urls import reverse

from dashboard.guide.entries import entries
from paddyrules.catalogue import CATALOGUE
from tests.support import world


@pytest.fixture
def viewer(coop):
    return world.logged_in(world.make_member(coop, "viewer"))


@pytest.mark.parametrize("condition", CATALOGUE)
def test_every_condition_has_a_full_page_that_the_index_leads_to(viewer, coop, condition):
    url = reverse("guide:entry", args=[coop.slug, condition])
    assert url in viewer.get(reverse("guide:index", args=[coop.slug])).text
    page = viewer.get(url).text
    for heading in ("Signs", "Look-alikes", "Weather", "What to do", "What does not help"):
        assert "<li>" in page.partition(f"<h2>{heading}")[2].partition("</ul>")[0]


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
