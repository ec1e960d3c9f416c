import pytest

from paddyrules.keywords import Intent, Keyword, is_personal_number, plot_key, read_keyword


@pytest.mark.parametrize(
    "text",
    ["STOP", " stop. ", "Unsubscribe", "optout", "HUY", "hủy", "Huỷ", "từ  chối", "tc", "Dừng", "dung"],
)
def test_stop_is_read_in_both_languages_however_it_is_typed(text):
    assert read_keyword(text).intent is Intent.STOP


@pytest.mark.parametrize("text", ["", "stop by my field", "Đúng", "dùng", "cảm ơn", "joint", "dkm"])
def test_ordinary_words_ask_for_nothing(text):
    assert read_keyword(text) is None


@pytest.mark.parametrize(
    ("text", "keyword"),
    [
        ("join a-12", Keyword(Intent.JOIN, "en", "A-12")),
        ("ĐK  a12", Keyword(Intent.JOIN, "vi", "A12")),
        ("Đăng ký Đồng 3.", Keyword(Intent.JOIN, "vi", "DONG 3")),
        ("dk", Keyword(Intent.JOIN, "vi", "")),
        ("start", Keyword(Intent.START, "en")),
        ("Hướng dẫn", Keyword(Intent.HELP, "vi")),
    ],
)
def test_a_keyword_carries_its_language_and_plot(text, keyword):
    assert read_keyword(text) == keyword


def test_huy_may_name_a_plot_but_a_man_called_huy_stops_nothing():
    assert {read_keyword(text).intent for text in ("Hủy A1", "huy dk b-12", "Hủy tin")} == {Intent.STOP}
    assert {read_keyword(text) for text in ("Huy oi", "Huy 0912345678", "Huy ra ruong A1")} == {None}


def test_plot_codes_match_as_typed_on_a_keypad():
    assert plot_key("Đồng 3") == plot_key("dong3") != plot_key("dong 4")
    assert plot_key("a - 1") == plot_key("A-1") != plot_key("A1") != plot_key("A.1")


@pytest.mark.parametrize("sender", ["191", "+84191", "8079", "VIETTEL", "", "+84912345678\n"])
def test_short_codes_and_named_senders_are_not_people(sender):
    assert not is_personal_number(sender)
    assert is_personal_number("+84912345678")


@pytest.mark.parametrize(
    "text",
    ["STOP A1", "stop plot 12", "STOP A1*3", "Hủy đăng ký A1", "Huỷ đăng kí Cửa Đình", "HUYA1", "huy A1, B2"],
)
def test_a_stop_that_names_a_plot_is_a_stop(text):
    keyword = read_keyword(text)
    assert (keyword.intent, keyword.plot_code) == (Intent.STOP, "")


@pytest.mark.parametrize("text", ["Đúng A1", "Huyen 3", "Huynh1", "stop at 5 please", "ENDS 5"])
def test_a_word_that_only_begins_like_a_stop_is_none(text):
    assert read_keyword(text) is None


@pytest.mark.parametrize(
    ("text", "code"), [("DKA1", "A1"), ("dk12", "12"), ("JOINb-7", "B-7"), ("DK-A1", "A1")]
)
def test_the_code_may_follow_the_keyword_without_a_space(text, code):
    keyword = read_keyword(text)
    assert (keyword.intent, keyword.plot_code) == (Intent.JOIN, code)


@pytest.mark.parametrize("written", ["1,3", "1-3", "1.3", "1 3", "1/3", "1+3"])
def test_two_numbers_never_run_together_into_another_code(written):
    assert plot_key(read_keyword(f"DK {written}").plot_code) != plot_key("13")
