"""The Vietnamese catalogue. After changing a string, run `make translations`, translate, and run it again."""

import os
import re
import shutil
import subprocess
import sys
from datetime import UTC, datetime, timedelta

import polib
import pytest
from django.contrib.auth.password_validation import MinimumLengthValidator
from django.core.exceptions import ValidationError
from django.utils import translation
from django.utils.timesince import timesince

from paddyrules.languages import verdict_name
from paddyrules.verdicts import Verdict
from tests.support import needs
from tests.support.needs import ROOT

CATALOGUE = "paddywatch/locale/vi/LC_MESSAGES/django.po"
# Python's placeholders, those that scripts fill in, and tags.
PLACEHOLDER = re.compile(r"%(?:\(\w+\))?[sd%]|\{\w+\}|</?\w+[^>]*>")


@pytest.fixture(scope="module")
def catalogue():
    return polib.pofile(ROOT / CATALOGUE)


def vietnamese(entry):
    return entry.msgstr_plural[0] if entry.msgid_plural else entry.msgstr


def by_source(entries):
    return {(entry.msgctxt, entry.msgid, entry.msgid_plural): vietnamese(entry) for entry in entries}


@pytest.mark.slow
def test_the_catalogue_holds_exactly_the_strings_of_the_source(catalogue, tmp_path):
    needs.program("xgettext")
    unread = shutil.ignore_patterns("static", "locale", "__pycache__", "*.onnx")
    for marker in ROOT.glob("*/__init__.py"):
        if marker.parent.name != "tests":
            shutil.copytree(marker.parent, tmp_path / marker.parent.name, ignore=unread)
    shutil.copytree(ROOT / "templates", tmp_path / "templates")
    (tmp_path / "locale").mkdir()
    # Without the site's settings, so that nothing is written to the checkout.
    subprocess.run(
        [sys.executable, "-m", "django", "makemessages", "--locale", "vi"],
        cwd=tmp_path,
        env={"PATH": os.environ["PATH"]},
        check=True,
    )
    source = by_source(polib.pofile(tmp_path / "locale/vi/LC_MESSAGES/django.po"))
    assert source.keys() == by_source(catalogue).keys()


def test_no_string_is_empty_or_fuzzy(catalogue):
    assert [entry.msgid for entry in catalogue if entry.fuzzy or not vietnamese(entry).strip()] == []


def test_translations_keep_their_placeholders_and_tags(catalogue):
    def marks(text):
        return sorted(PLACEHOLDER.findall(text))

    assert [e.msgid for e in catalogue if marks(e.msgid_plural or e.msgid) != marks(vietnamese(e))] == []


def test_the_compiled_catalogue_is_up_to_date(catalogue):
    assert by_source(polib.mofile(str((ROOT / CATALOGUE).with_suffix(".mo")))) == by_source(catalogue)


def test_a_suspicion_stays_one_and_nothing_becomes_healthy(catalogue):
    for entry in catalogue:
        english, translated = entry.msgid.lower(), vietnamese(entry).lower()
        if re.search("suspect|suspicion", english):
            assert re.search(r"\bnghi\b", translated), entry.msgid
        if "khỏe" in translated:
            assert "healthy" in english, entry.msgid


def test_pages_name_verdicts_as_texts_do():
    with translation.override("vi"):
        for verdict in Verdict:
            on_pages = translation.gettext(verdict_name(verdict).capitalize())
            assert verdict_name(verdict, "vi").endswith(on_pages.lower())


def test_messages_that_django_leaves_in_english_are_in_vietnamese():
    now = datetime(2026, 6, 1, tzinfo=UTC)
    with translation.override("vi"):
        assert timesince(now - timedelta(days=2, hours=3), now).split() == ["2", "ngày,", "3", "giờ"]
        with pytest.raises(ValidationError, match="ít nhất 8 ký tự"):
            MinimumLengthValidator().validate("short")
