"""The menu, the search box, and forms that are sent again."""

import re
from datetime import timedelta

import pytest
from django.utils import timezone

from devices.models.nodes import Node
from farm.models.cooperative import Cooperative
from farm.models.people import Invitation, Role
from paddywatch.models import SentForm
from tests.support import world
from tests.support.outbreaks import PHONE, break_out, farmer_of

HOME = "/c/dong-tam/"
INVITATION = {"name": "Lan", "role": "scout"}
commits = pytest.mark.django_db(transaction=True)


def links(page, menu):
    found = re.search(rf'<nav class="{menu}".*?</nav>', page.text, re.S)[0]
    return {url: bool(current) for url, current in re.findall(r'href="(/c/[^"]+)"( aria-current)?', found)}


def filled(client, url, **answers):
    """As a browser would send the page's last form."""
    return {"sent-once": re.findall(r'name="sent-once" value="(.+?)"', client.get(url).text)[-1], **answers}


@pytest.mark.parametrize("role", Role.values)
def test_each_role_has_at_most_six_destinations_and_may_open_them(coop, role):
    client = world.logged_in(world.make_member(coop, role))
    destinations = links(client.get(HOME), "destinations")
    assert 4 <= len(destinations) <= 6
    assert {client.get(url, follow=True).status_code for url in destinations} == {200}
    assert (f"{HOME}nodes/" in destinations) == (role == "technician")
    assert (f"{HOME}scout/" in destinations) == (role == "scout")


def test_a_page_below_a_link_marks_that_link_and_its_destination(manager, plot):
    page = world.logged_in(manager).get(f"{HOME}plots/{plot.pk}/")
    assert [url for url, current in links(page, "destinations").items() if current] == [f"{HOME}map/"]
    assert [url for url, current in links(page, "tabs").items() if current] == [f"{HOME}plots/"]


def test_search_finds_plots_cameras_and_farmers_however_they_are_typed(coop, manager, plot, node):
    world.make_plot(coop, "A12", longitude=105.8)
    farmer = farmer_of(plot)
    farmer.name = "Đỗ Thị Hồng"
    farmer.save()
    client = world.logged_in(manager)

    def leads_to(words):
        return client.get(f"{HOME}search/", {"find": words}).url

    assert leads_to("a1") == f"{HOME}plots/{plot.pk}/"
    assert leads_to("n1") == f"{HOME}nodes/{node.pk}/"
    assert leads_to("do thi") == leads_to(f"0{PHONE[3:6]} {PHONE[6:]}") == f"{HOME}farmers/{farmer.pk}/"
    typed = client.get(f"{HOME}search/", {"find": "a1"}, headers={"HX-Request": "true"}).text
    assert re.findall("<b>(.+?)</b>", typed) == ["A1", "A12"]
    scout = world.logged_in(world.make_member(coop, "scout"))
    assert "Nothing has that name" in scout.get(f"{HOME}search/", {"find": "hong"}).text


@commits
def test_a_form_sent_again_is_done_once(admin, plot):
    admin.user.is_superuser = True
    admin.user.save()
    client = world.logged_in(admin)
    place = {"time_zone": "Asia/Ho_Chi_Minh", "phone_region": "VN", "language": "vi"}
    for url, answers, made in [
        (f"{HOME}people/invite/", INVITATION, Invitation.objects),
        (f"{HOME}nodes/new/", {"plot": plot.pk, "name": "N2"}, Node.objects),
        (f"{HOME}nodes/new/many/", {"codes": plot.code, "each": 1}, Node.objects.exclude(name="N2")),
        ("/cooperatives/new/", {"name": "Mới", **place}, Cooperative.objects.filter(name="Mới")),
    ]:
        form = filled(client, url, **answers)
        client.post(url, form)
        assert "not done a second time" in client.post(url, form, follow=True).text
        assert made.count() == 1


@commits
def test_other_answers_a_fresh_form_and_a_program_are_not_held_back(admin):
    client, url = world.logged_in(admin), f"{HOME}people/invite/"
    form = filled(client, url, **INVITATION)
    for sent in (
        form,
        form | {"name": "Huệ"},
        form,
        filled(client, url, **INVITATION),
        INVITATION,
        INVITATION,
    ):
        assert client.post(url, sent).status_code == 200
    client.post(url, form, headers={"X-CSRFToken": "a script's"})
    assert Invitation.objects.count() == 7


@commits
def test_a_preview_can_be_asked_for_again_after_back(manager, plot):
    farmer_of(plot)
    client, page = world.logged_in(manager), break_out(plot).get_absolute_url()
    form = filled(client, page, decision="warn")
    for _ in range(2):
        assert "Nothing is sent yet" in client.post(f"{page}decide/", form).text


@commits
def test_a_refused_form_shows_its_errors_again_and_old_forms_are_forgotten(admin):
    client, url = world.logged_in(admin), f"{HOME}people/invite/"
    form = filled(client, url, role="scout")
    for _ in range(2):
        assert '<a class="alert-link" href="#id_name">' in client.post(url, form).text
    client.post(url, form | INVITATION)
    assert SentForm.objects.update(at=timezone.now() - timedelta(days=15)) == 1
    world.run_jobs("chores.tidy_database")
    assert not SentForm.objects.exists()
