import pytest

from paddyrules.catalogue import CATALOGUE, bare_name, find_condition
from paddyrules.catalogue.entries import STAGES

ENTRIES = pytest.mark.parametrize("entry", CATALOGUE.values(), ids=list(CATALOGUE))


@ENTRIES
def test_an_entry_is_whole_in_both_languages(entry):
    for language in ("en", "vi"):
        empty = {name for name, text in vars(entry.words[language]).items() if not text}
        assert empty <= {"young_sms", "young_email"}
        for count in entry.counts:
            assert count.what[language]
            assert count.how[language]
            assert not count.thresholds or count.source[language]
    assert 0 < len(entry.counts) == len({count.unit for count in entry.counts})
    assert all(set(count.thresholds) <= set(STAGES) for count in entry.counts)


@ENTRIES
def test_each_name_leads_to_its_own_entry(entry):
    names = [entry.key, *entry.other_names, *(words.name for words in entry.words.values())]
    assert {find_condition(name) for name in names} == {entry.key}


@ENTRIES
def test_a_colour_is_its_own_and_takes_white_text(entry):
    shares = [int(entry.colour[at : at + 2], 16) / 255 for at in (1, 3, 5)]
    red, green, blue = (s / 12.92 if s <= 0.04045 else ((s + 0.055) / 1.055) ** 2.4 for s in shares)
    assert 1.05 / (0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05) >= 4.5
    assert [other.colour for other in CATALOGUE.values()].count(entry.colour) == 1


@pytest.mark.parametrize(
    ("name", "key"),
    [
        ("Rice-Blast", "leaf_blast"),
        ("BỆNH ĐẠO ÔN CỔ BÔNG", "neck_blast"),
        ("ray nau", "brown_planthopper"),
        ("Sheath_Blight", "sheath_blight"),
        ("narrow brown spot", None),
        ("", None),
    ],
)
def test_names_are_read_as_people_write_them(name, key):
    assert find_condition(name) == key


def test_a_name_in_another_script_is_not_lost():
    assert bare_name("稻瘟病") != bare_name("纹枯病")
