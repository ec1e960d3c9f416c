import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from paddyrules.segments import count_segments, is_gsm7, normalise, split, to_gsm7, unaccent


@pytest.mark.parametrize(
    ("text", "segments"),
    [
        ("a" * 160, 1),
        ("a" * 161, 2),
        ("a" * 306, 2),
        ("a" * 307, 3),
        ("€" * 80, 1),
        ("€" * 81, 2),
        ("đ" + "a" * 69, 1),
        ("đ" + "a" * 70, 2),
        ("đ" * 134, 2),
        ("đ" * 135, 3),
        ("🌾" * 35, 1),
        ("🌾" * 36, 2),
    ],
)
def test_segments_are_counted_as_carriers_bill_them(text, segments):
    assert count_segments(text) == segments


def test_loose_accents_cost_no_extra_positions():
    assert split(unicodedata.normalize("NFD", "ạ" * 70)) == ["ạ" * 70]


def test_a_two_position_character_moves_whole_to_the_next_part():
    assert split("a" * 152 + "€" + "a" * 10) == ["a" * 152, "€" + "a" * 10]
    assert split("a" * 66 + "🌾" + "a" * 10) == ["a" * 66, "🌾" + "a" * 10]


def test_unaccenting_covers_letters_that_do_not_decompose():
    assert unaccent("Đạo ôn – “ruộng” đẹp…") == 'Dao on - "ruong" dep...'


@settings(derandomize=True, deadline=None, max_examples=50)
@given(st.text(max_size=400))
def test_any_text_splits_without_loss_and_has_a_gsm_form(text):
    assert "".join(split(text)) == normalise(text)
    assert is_gsm7(to_gsm7(text))
