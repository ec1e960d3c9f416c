"""Each thing has one word, in each language. docs/developing.md has the table."""

import re

import polib
import pytest

from farm.models.changes import in_todays_words
from tests.paddywatch.test_translations import CATALOGUE, PLACEHOLDER, vietnamese
from tests.support.needs import ROOT

# The word, and those that must not stand in for it.
ENGLISH = {
    "camera": "nodes?",
    "problem": "conditions?",
    "warning or notice": "alerts?|notifications?",
    "crop stage": "growth stages?|panicle to flowering",
    "plot": "parcels?|paddy|paddies",
    "hamlet": "villages?",
    "cooperative": "co-?ops?|tenants?",
    "nothing seen": "clear photos?|called clear",
    "the answer of a model": "verdicts?|detections?|inference|confidence",
    "sample plot": "strat(um|a)",
    "route": "channels?|gateways?(?! for Android)",
}
# Where the English has the first, the Vietnamese has the second and never the third.
VIETNAMESE = [
    ("plots?", "thửa", "lô|mảnh"),
    ("hamlets?", "thôn", "xóm|ấp|làng"),
    ("treatments?", "phòng trừ", "xử lý"),
    ("routes?", "đường gửi", "kênh"),
    ("tokens?", "khóa", "mã API|mã truy cập|mã của|token"),
    ("links?", "liên kết", "đường dẫn"),
    ("advice", "hướng dẫn", "khuyến cáo"),
    ("outlines?", "ranh giới", "ranh thửa"),
    ("stages?", "giai đoạn sinh trưởng", "giai đoạn lúa"),
    ("sample plots?", "thửa mẫu", "thửa điều tra định kỳ"),
    ("managers?", "cán bộ quản lý", "người quản lý"),
    ("surveys?", "điều tra", "khảo sát"),
    ("cameras?", "trạm camera", "nút|node"),
    ("damage", "hư hại", "tổn thương|vết hại"),
]
# A released spreadsheet's headings, which programs read, and what is said to those who make model files.
KEPT = re.compile(
    r"Conditions?$|The model (names|must name|'s task)|The model's task|A file from “paddywatch"
)


@pytest.fixture(scope="module")
def catalogue():
    return polib.pofile(ROOT / CATALOGUE)


def has(words, text):
    return re.search(rf"\b({words})\b", PLACEHOLDER.sub(" ", text), re.IGNORECASE)


def test_english_has_one_word_for_each_thing(catalogue):
    texts = [f"{entry.msgid} {entry.msgid_plural}".strip() for entry in catalogue]
    strays = [(text, word) for word, others in ENGLISH.items() for text in texts if has(others, text)]
    assert [(text, word) for text, word in strays if not KEPT.match(text)] == []


def test_vietnamese_has_one_word_for_each_thing(catalogue):
    strays = []
    for english, word, others in VIETNAMESE:
        texts = [vietnamese(entry) for entry in catalogue if has(english, entry.msgid)]
        assert any(has(word, text) for text in texts), word
        strays += [(text, word) for text in texts if has(others, text)]
    assert strays == []


@pytest.mark.parametrize("sample", sorted(ROOT.glob("tests/releases/*-log.txt")), ids=lambda path: path.name)
def test_every_sentence_that_a_release_wrote_in_the_change_log_is_still_translated(catalogue, sample):
    sentences = {in_todays_words(line) for line in sample.read_text().splitlines()}
    assert sentences - {entry.msgid for entry in catalogue} == set()
