import io

import pytest
from PIL import Image

from alerts.models.sendings import Advice
from farm.models.land import Hamlet
from paddyrules.catalogue import CATALOGUE
from tests.support.browser import assert_sound, log_in
from tests.support.outbreaks import break_out, decide, farmer_of, warned
from tests.support.surveys import count
from tests.support.world import logged_in, make_plot

ROOT = "/c/dong-tam/share/"


@pytest.fixture
def outbreak(coop):
    plot = make_plot(coop, "Ruộng ông Bảy")
    plot.hamlet = Hamlet.objects.create(cooperative=coop, name="Thôn Đoài")
    plot.save()
    farmer_of(plot, name="Nguyễn Văn Bảy")
    return break_out(plot)


def text_of(client, path, language="en"):
    return client.get(ROOT + path, {"language": language}).context["text"]


def test_only_what_a_person_confirmed_is_shared_and_it_names_no_farmer(outbreak, manager, coop):
    client, path = logged_in(manager), f"warning/{outbreak.pk}/"
    assert "There is no warning to share" in client.get(ROOT + path).text
    assert client.get(f"{ROOT}{path}?picture").status_code == 404
    assert "blast" not in text_of(client, "week/")

    warned(outbreak)
    Advice.objects.create(cooperative=coop, condition="leaf_blast", language="en", text="Keep the water in.")
    assert path in client.get(ROOT).text
    text = text_of(client, path)
    assert "confirmed leaf blast on 1 plot (1.0 ha) in North (Thôn Đoài)." in text
    assert "Keep the water in." in text
    for page in (path, "week/", "advice/leaf_blast/"):
        assert "Bảy" not in client.get(ROOT + page).text


def test_a_false_alarm_is_shared_as_a_correction(outbreak, manager):
    decide(manager, warned(outbreak), "dismiss")
    assert text_of(logged_in(manager), f"warning/{outbreak.pk}/").startswith("CORRECTION: LEAF BLAST")


def test_the_week_counts_plots_over_a_threshold_and_admits_what_was_not_seen(plot, manager):
    client = logged_in(manager)
    assert "Not every plot was seen" in text_of(client, "week/")
    count(manager, plot, 60)
    text = text_of(client, "week/")
    assert "last 7 days: 1." in text
    assert "Leaf blast: 1 plot (1.0 ha) in North." in text


def test_advice_is_in_the_farmers_language_and_keeps_the_caution_for_young_rice(manager):
    text = logged_in(manager).get(f"{ROOT}advice/leaf_folder/").context["text"]
    assert CATALOGUE["leaf_folder"].say("vi").young_email in text


@pytest.mark.slow
@pytest.mark.django_db(transaction=True)
def test_a_post_is_copied_shared_with_its_picture_and_printed(page, live_server, outbreak, manager):
    log_in(page, live_server, manager)
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.add_init_script(
        "navigator.canShare = () => true; navigator.share = async (post) => { window.shared = post }"
    )
    page.goto(f"{live_server.url}{ROOT}warning/{warned(outbreak).pk}/")
    page.get_by_role("button", name="Copy the text").click()
    page.get_by_text("The text is copied").wait_for()
    page.get_by_role("button", name="Share", exact=True).click()
    text = page.evaluate("navigator.clipboard.readText()")
    assert (page.evaluate("shared.text"), "Thôn Đoài" in text) == (text, True)
    shared = page.evaluate("async () => [...new Uint8Array(await shared.files[0].arrayBuffer())]")
    assert Image.open(io.BytesIO(bytes(shared))).width == 1080
    assert_sound(page)

    page.emulate_media(media="print")
    assert "Thôn Đoài" in page.locator("article").inner_text()
    assert not page.locator("#picture").is_visible()
