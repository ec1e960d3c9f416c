import itertools
import unicodedata
from datetime import date, timedelta

import pytest

from paddyrules.catalogue import CATALOGUE, condition_name
from paddyrules.languages import LANGUAGES
from paddyrules.segments import count_segments, is_gsm7, unaccent
from paddyrules.wording import (
    News,
    Place,
    Sender,
    broadcast_text,
    compose,
    review_text,
)

TODAY = date(2026, 8, 20)
NAME = "Hợp tác xã Dịch vụ Nông nghiệp Đông Phương Yên"
NUMBER = "0912345678"


def worded(kind):
    return lambda *details: compose(kind, *details).body


alert_text = worded("alert")
TO_FARMERS = [worded(kind) for kind in ("alert", "found", "nearby", "correction")]


def test_a_text_about_damage_names_no_condition_and_fits_its_segments():
    for language, unaccented in (("en", False), ("vi", True), ("vi", False)):
        text = compose("damage", news(), language, unaccented)
        assert "blast" not in text.body
        assert "đạo ôn" not in text.body
        assert count_segments(text.body) <= (2 if language == "vi" and not unaccented else 1)
        assert text.body.endswith(NUMBER)


def news(condition="leaf_blast", name=NAME, plot="Đồng Mai 12B", stop_by="call", age=20, problem=""):
    place = Place(Sender(name, stop_by, NUMBER), plot, sown_on=TODAY - timedelta(days=age))
    return News(place, condition, TODAY, problem)


@pytest.mark.parametrize("word", TO_FARMERS)
@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize("unaccented", [False, True])
def test_with_real_names_a_text_says_everything_within_its_segments(word, language, unaccented):
    for condition, stop_by in itertools.product(CATALOGUE, ["call", "text"]):
        text = word(news(condition, stop_by=stop_by), language, unaccented)
        assert count_segments(text) <= (1 if unaccented else 2)
        for part in (
            "Dong Phuong Yen",
            "Dong Mai 12B",
            unaccent(condition_name(condition, language)),
            NUMBER,
        ):
            assert part in unaccent(text)


@pytest.mark.parametrize("kind", ["alert", "found", "nearby"])
@pytest.mark.parametrize(
    ("language", "unaccented", "said"),
    [("en", False, "Ask us before you spray."), ("vi", False, "trước khi phun."), ("vi", True, "khi phun.")],
)
def test_a_warning_with_room_says_to_ask_before_spraying(kind, language, unaccented, said):
    assert said in compose(kind, news(name="HTX Đồng Tâm", plot="A12"), language, unaccented).body


def test_the_vietnamese_alert_reads_as_intended():
    assert alert_text(news(plot="Thửa A12", stop_by="text"), "vi") == (
        "HTX DVNN Đông Phương Yên: Thửa A12 nghi bị đạo ôn lá. Hãy tìm vết hình thoi trên lá. "
        "Hủy: nhắn HUY tới 0912345678"
    )


@pytest.mark.parametrize("word", [*TO_FARMERS, review_text])
@pytest.mark.parametrize("language", LANGUAGES)
def test_absurdly_long_names_are_cut_and_the_text_still_fits(word, language):
    for condition, problem in (("leaf_folder", ""), ("other", "rầy nâu " * 7)):
        long = news(condition, "Đ" * 120, "ử" * 39 + "7", "text", problem=problem)
        assert count_segments(word(long, language)) <= 2
        assert count_segments(word(long, language, True)) == 1
        assert word is review_text or word(long, language).endswith(NUMBER)


def test_names_typed_with_loose_accents_give_the_same_text():
    assert alert_text(news(name=unicodedata.normalize("NFD", NAME)), "vi") == alert_text(news(), "vi")


def test_a_name_in_another_script_is_kept_rather_than_turned_into_question_marks():
    text = alert_text(news(name="สหกรณ์บางปลาม้า", plot="A1"), "en", True)
    assert text.startswith("สหกรณ์บางปลาม้า:")
    assert count_segments(text) == 2


def test_braces_in_a_name_stay_text():
    assert alert_text(news(name="{stop}", plot="{0}"), "en").startswith(
        "{stop}: leaf blast suspected on plot {0}."
    )


def test_only_leaf_folder_in_young_rice_mentions_spraying_and_advises_against_it():
    assert "Do not spray" in alert_text(news("leaf_folder", age=40), "en")
    assert "khong phun" in alert_text(news("leaf_folder", age=40), "vi", True)
    assert "spray" not in alert_text(news("leaf_folder", age=41), "en")
    assert "spray" not in alert_text(news("leaf_blast", age=20), "en")


def test_a_transplanted_crop_is_young_for_thirty_days_from_transplanting():
    place = Place(Sender(NAME), "A1", TODAY - timedelta(days=50), TODAY - timedelta(days=30))
    assert place.is_young(TODAY)
    assert not place.is_young(TODAY + timedelta(days=1))


def test_a_broadcast_keeps_the_managers_words_and_adds_the_sender_and_how_to_stop():
    sender = Sender(NAME, "call", NUMBER)
    assert broadcast_text(sender, "Mai  bơm nước", "vi") == (
        "HTX DVNN Đông Phương Yên: Mai bơm nước. Hủy tin: gọi 0912345678"
    )
    assert is_gsm7(broadcast_text(sender, "Mai bơm nước", "vi", True))
