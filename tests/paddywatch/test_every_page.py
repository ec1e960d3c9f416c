"""Every page in the URLconf is accessible, fits a phone, and has no English left when it is in Vietnamese."""

import re
from collections import defaultdict
from functools import partial
from html.parser import HTMLParser
from itertools import chain
from pprint import pformat
from urllib.parse import urlsplit

import polib
import pytest
from axe_playwright_python.sync_playwright import Axe
from django import forms
from django.core.files.base import ContentFile
from django.urls import reverse
from django.utils import translation

from alerts.farmers.links import join_url, leave_url
from alerts.models.farmers import Farmer
from alerts.models.outbreaks import Outbreak
from alerts.outbreaks.links import warning_link
from farm.accounts.members import invite
from farm.models.people import Invitation
from tests.paddywatch.test_every_url import URLS, things, undone, url_of  # noqa: F401
from tests.paddywatch.test_translations import CATALOGUE, PLACEHOLDER, vietnamese
from tests.support import browser, world
from tests.support.needs import ROOT
from tests.support.rare_pages import WITHOUT_A_VIEW, rare_pages

WCAG_AA = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"]
FAULTS = """async ([tags, exclude, rules]) =>
    (await axe.run({ exclude }, { runOnly: tags, rules, resultTypes: ["violations"] }))
    .violations.map(({ id, nodes }) => `${id}: ${nodes[0].html.slice(0, 150)}`)"""
# One that ends in c, ch, p or t always has a tone mark.
SYLLABLE = re.compile(r"(ngh?|[cgknpt]h|tr|gi|qu|[bcdghklmnprstvx])?[aeiouy]{1,3}(ng|nh|[mn])?")
NAMES = "secret plot node north dong tam admin another mine blast geojson example org english thrips name"
NAMES += " geometry polygon excel byte apikey secretkey tungro"
# Addresses, acronyms, commands, and texts, which are in the language of the farmer who gets them.
NOT_WORDS = r"\S*[/@_]\S*|\S+\.\w\S*|“paddywatch .*?”|curl .*|HTX Dong Tam:.*|\b[A-Z]{2,}\b"
WRONG_ANSWERS = ["", "-" + "9" * 300]


class Reader(HTMLParser):
    """What a person sees or hears of a page, and the names of its fields."""

    def __init__(self, html):
        super().__init__()
        self.said, self.fields, self.skipping = [], {}, None
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        attributes = dict(attributes)
        verbatim = attributes.get("translate") == "no" or attributes.get("name") == "time_zone"
        if verbatim or tag in ("script", "code", "pre", "kbd", "textarea"):
            self.skipping = self.skipping or tag
        if tag in ("input", "select", "textarea") and attributes.get("type") != "hidden":
            self.fields[attributes.get("name")] = attributes.get("type")
        spoken = ("alt", "title", "placeholder", "aria-label", "data-confirm", "data-label")
        self.said += filter(None, map(attributes.get, spoken))

    def handle_endtag(self, tag):
        if tag == self.skipping:
            self.skipping = None

    def handle_data(self, data):
        if not self.skipping:
            self.said.append(data)


def ascii_words(text):
    return {word for word in re.findall(r"\w+", text.lower()) if re.fullmatch("[a-z]{3,20}", word)}


@pytest.fixture(scope="module")
def english_in():
    """A word with no accent is English unless it is a syllable, a name, or borrowed by the catalogue."""
    catalogue = polib.pofile(ROOT / CATALOGUE)
    translated = " ".join(vietnamese(entry) for entry in catalogue if vietnamese(entry) != entry.msgid)
    known = ascii_words(f"{PLACEHOLDER.sub(' ', translated)} {NAMES}")

    def find(text):
        text = re.sub(NOT_WORDS, " ", PLACEHOLDER.sub(" ", text))
        return {word for word in ascii_words(text) - known if not SYLLABLE.fullmatch(word)}

    assert find("Hãy nhập số. Nothing was saved") == {"nothing", "was", "saved"}
    return find


@pytest.fixture
def addresses(admin, things):  # noqa: F811
    """Of every page, as (address, whether it is opened logged in)."""
    admin.user.is_superuser = True
    admin.user.save()
    urls = {name: url_of(name, things) for name in URLS if not name.startswith("api-")}
    outbreak = Outbreak.objects.get(pk=things["outbreak_id"])
    links = [
        urls["farm:login"],
        urls["farm:forgotten-password"],
        join_url(outbreak.plot),
        leave_url(Farmer.objects.get(pk=things["farmer_id"])),
        warning_link(outbreak, outbreak.plot, "vi"),
        invite(admin, Invitation(name="Lan")),
    ]
    pages = [url for url in urls.values() if "." not in url and not url.startswith("/api/")]  # not files
    return [(url, True) for url in pages] + [(urlsplit(link).path, False) for link in links]


@pytest.fixture
def rare(admin, things):  # noqa: F811
    return partial(rare_pages, admin, things)


def visitors(admin, language):
    clients = {True: world.logged_in(admin), False: world.Visitor()}
    for client in clients.values():
        client.cookies["django_language"] = language
    return clients


def is_page(response):
    return response.get("Content-Type", "").startswith("text/html") and b"<html" in response.getvalue()[:500]


@pytest.fixture
def in_vietnamese(admin):
    """So that what is stored for the admin, such as notices and previews, is made in it."""
    admin.user.language = "vi"
    admin.user.save()
    with translation.override("vi"):
        yield


def pages_and_refusals(admin, addresses):
    """Each page in Vietnamese, and what it answers when all its fields are filled in wrongly."""
    for url, logged_in in addresses:
        client = visitors(admin, "vi")[logged_in]
        yield (page := client.get(url))
        fields = Reader(page.text).fields if is_page(page) else {}
        for wrong in WRONG_ANSWERS if len(fields) > 1 else [""]:
            form = {
                n: ContentFile(wrong, "x.csv") if kind == "file" else wrong for n, kind in fields.items() if n
            }
            if url != reverse("farm:logout"):
                with undone():
                    answer = client.post(url, form, follow=True)
                yield answer


def page_templates():
    """Those that extend another and that none extends."""
    files = [*ROOT.glob("templates/*.html"), *ROOT.glob("*/templates/**/*.html")]
    parents = {
        path.as_posix().rpartition("/templates/")[2]: parent[1]
        for path in files
        if (parent := re.match(r'{% extends "(.+?)"', path.read_text()))
    }
    return parents.keys() - set(parents.values())


def test_no_page_or_form_error_has_english_in_vietnamese(in_vietnamese, admin, addresses, rare, english_in):
    Farmer.objects.update(language="vi")
    found, refusals, drawn = {}, 0, set(WITHOUT_A_VIEW)
    for answer in filter(
        is_page, chain(pages_and_refusals(admin, addresses), rare(*visitors(admin, "vi").values()))
    ):
        refusals += "is-invalid" in answer.text
        drawn.update(template.name for template in getattr(answer, "templates", ()))
        for text in Reader(answer.text).said:
            if english_in(text) or "-----" in text:
                found.setdefault(" ".join(text.split())[:100], answer.wsgi_request.path)
    assert refusals > 30
    assert not found, pformat(found, width=250)
    assert page_templates() - drawn == set(), "add these to tests/support/rare_pages.py"


def test_no_error_that_a_field_can_give_is_in_english(english_in):
    def descendants(parent):
        return [form for child in parent.__subclasses__() for form in (child, *descendants(child))]

    fields = [
        field for form in descendants(forms.BaseForm) for field in getattr(form, "base_fields", {}).values()
    ]
    errors = [error for field in fields for error in field.error_messages.values()]
    errors += [check.message for field in fields for check in field.validators if hasattr(check, "message")]
    assert len(errors) > 200
    with translation.override("vi"):
        texts = {str(error) if error else error % defaultdict(int, max=2, limit_value=2) for error in errors}
    assert "\n".join(filter(english_in, texts)) == ""


def test_an_invitation_is_in_the_cooperatives_language(admin, settings, mailoutbox, english_in):
    settings.EMAIL_CONFIGURED = True
    answers = {"name": "Lan", "role": "scout", "email": "lan@example.org"}
    visitors(admin, "en")[True].post("/c/dong-tam/people/invite/", answers)
    [mail] = mailoutbox
    assert english_in(f"{mail.subject} {mail.body}") == set()


def faults_of(page, sizes, repeated):
    """Contrast is the slow check and no language changes it, so each language has it at its first width."""
    found = []
    for size in sizes:
        page.set_viewport_size(size)
        rules = {"color-contrast": {"enabled": size == sizes[0]}}
        found += page.evaluate(FAULTS, [WCAG_AA, repeated, rules])
        if page.evaluate("document.documentElement.scrollWidth") > size["width"]:
            found.append(f"scrolls sideways at {size['width']} px")
    return found + page.errors


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize(
    ("language", "sizes"),
    [("en", (browser.DESKTOP, browser.PHONE)), ("vi", (browser.PHONE, browser.DESKTOP))],
    ids=["en", "vi"],
)
def test_every_page_meets_wcag_aa_fits_a_phone_and_runs(
    page, live_server, admin, addresses, rare, language, sizes
):
    clients, faults, seen, was_logged_in = visitors(admin, language), {}, set(), None
    answers = (clients[logged_in].get(url) for url, logged_in in addresses)
    plain = (answer for answer in answers if answer.status_code == 200)
    page.add_init_script(Axe().axe_script)
    for answer in filter(is_page, chain(plain, rare(*clients.values()))):
        request = answer.wsgi_request
        url, logged_in = live_server.url + request.get_full_path(), request.user.is_authenticated
        if logged_in != was_logged_in or "/scout/" in page.url:
            page.goto("about:blank")  # or the last page goes on asking the server while the cookies change
            page.errors.clear()
            page.context.clear_cookies()
            jar = clients[was_logged_in := logged_in].cookies.items()
            page.context.add_cookies([{"name": n, "value": c.value, "url": live_server.url} for n, c in jar])
        page.set_viewport_size(sizes[0])
        if request.method == "POST" or answer.status_code != 200:  # opening its address would not show it
            shown = {"body": answer.content, "headers": dict(answer.headers)}
            page.route(url, lambda route, _request, shown=shown: route.fulfill(**shown), times=1)
        page.goto(url)
        # The menu and the tabs are the same on most pages, so every tenth is enough for them.
        repeated = [".masthead", ".tabs"] if logged_in and len(seen) % 10 else []
        if found := faults_of(page, sizes, repeated):
            faults[url] = found
        page.errors.clear()
        seen.add(url)
    assert len(seen) > 90
    assert not faults, pformat(faults, width=250)
