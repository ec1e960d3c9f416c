from string import Formatter

import pytest

from paddyrules.keywords import Intent, Keyword, read_keyword
from paddyrules.languages import PACKS, SOURCE_LANGUAGE, in_language
from paddyrules.replies import Reply, reply_text


def blanks(sentences):
    joined = {key: text if isinstance(text, str) else " ".join(text) for key, text in sentences.items()}
    return {key: {name for _, name, _, _ in Formatter().parse(text) if name} for key, text in joined.items()}


@pytest.mark.parametrize("part", ["verdicts", "texts", "replies", "letters", "advice"])
def test_every_pack_has_every_sentence_with_the_same_blanks(part):
    for pack in PACKS.values():
        assert blanks(getattr(pack, part)) == blanks(getattr(PACKS[SOURCE_LANGUAGE], part))


@pytest.mark.parametrize("code", PACKS)
def test_the_keywords_that_a_pack_prints_are_read_as_its_own(code):
    keywords = PACKS[code].keywords
    assert PACKS[code].code == code
    assert read_keyword(f"{keywords.join_word} A1") == Keyword(Intent.JOIN, code, "A1")
    assert read_keyword(keywords.stop_word) == Keyword(Intent.STOP, code)


def test_a_missing_language_falls_back_to_english():
    assert in_language({"en": "rats", "vi": "chuột"}, "km") == "rats"
    assert reply_text(Reply.HELP, "km", cooperative="A") == reply_text(Reply.HELP, "en", cooperative="A")
