import gzip
import re

import brotli
import pytest
from django.contrib.staticfiles import finders
from django.templatetags.static import static

from tests.support.needs import ROOT
from tests.support.world import logged_in


@pytest.mark.parametrize(
    ("accepted", "packing", "unpack"),
    [("gzip, br", "br", brotli.decompress), ("gzip", "gzip", gzip.decompress), ("", None, bytes)],
)
def test_a_style_sheet_is_packed_as_the_browser_asks_and_kept_for_good(client, accepted, packing, unpack):
    answer = client.get(static("site.css"), headers={"Accept-Encoding": accepted})
    assert unpack(answer.getvalue()) == (ROOT / "static" / "site.css").read_bytes()
    assert (answer.get("Content-Encoding"), answer["Vary"]) == (packing, "Accept-Encoding")
    assert answer["Content-Type"].startswith("text/css")
    assert "immutable" in answer["Cache-Control"]


def test_a_page_from_before_an_upgrade_gets_its_files_but_does_not_keep_them(client):
    answer = client.get(re.sub(r"/assets/\w+/", "/assets/0ld/", static("site.css")))
    assert answer.status_code == 200
    assert "immutable" not in answer["Cache-Control"]


def test_what_is_packed_already_is_sent_as_it_is(client):
    name = "scout/icon-192.png"
    answer = client.get(static(name), headers={"Accept-Encoding": "gzip, br"})
    assert answer.getvalue() == (ROOT / finders.find(name)).read_bytes()


def test_an_unknown_file_is_not_found(client, db):
    assert client.get(static("absent.css")).status_code == 404


def test_pages_are_packed(manager):
    answer = logged_in(manager).get("/c/dong-tam/", headers={"Accept-Encoding": "gzip"})
    assert b"Welcome to PaddyWatch" in gzip.decompress(answer.content)
