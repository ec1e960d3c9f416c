"""What the words of a heading or a cell mean, by the synonyms in the language packs.

Case, spacing and signs never count. Accents count where they are written: "hộ" is not "họ", but "ho" is both.
"""

import re
import unicodedata
from collections.abc import Collection
from functools import cache, lru_cache
from typing import NamedTuple

from paddyrules.languages import PACKS
from paddyrules.languages.pack import spellings
from paddyrules.segments import unaccent

LONGEST_HEADING = 200
_LONGEST_PHRASE = 8
_WORD = re.compile(r"[^\W\d_]+|\d+|[%✓✔☑✅√✗✘❌]")


class Term(NamedTuple):
    meaning: str  # "" for a word that is not known
    text: str  # without accents or spaces


def words(text: str) -> list[str]:
    text = unicodedata.normalize("NFKC", text[:LONGEST_HEADING]).replace("Ð", "Đ").replace("º", "°")
    parted = "".join(
        f" {b}" if a.islower() and b.isupper() else b for a, b in zip(f" {text}", text, strict=False)
    )
    return _WORD.findall(parted.lower())


def fold(text: str) -> str:
    """ "Mã thửa" and "MA_THUA" both give "mathua"."""
    return unaccent("".join(words(text)))


@lru_cache(maxsize=4096)
def terms(heading: str, among: tuple[str, ...]) -> tuple[Term, ...]:
    """The heading cut into the longest phrases that have one of these meanings. Earlier meanings win ties."""
    found, left = [], words(heading)
    while left:
        for size in range(min(len(left), _LONGEST_PHRASE), 0, -1):
            if (meaning := _meaning("headings", left[:size], among)) or size == 1:
                found.append(Term(meaning, unaccent("".join(left[:size]))))
                del left[:size]
                break
    return tuple(found)


@lru_cache(maxsize=4096)
def word_meaning(cell: str, among: tuple[str, ...]) -> str:
    """Which of the packs' `words` the whole cell is, or ""."""
    return _meaning("words", words(cell), among)


def opening(cell: str, meaning: str) -> list[str] | None:
    """If the cell begins with a phrase of this meaning, the words after the longest such."""
    written = words(cell)
    sizes = range(min(len(written), _LONGEST_PHRASE), 0, -1)
    return next((written[size:] for size in sizes if _meaning("words", written[:size], (meaning,))), None)


def is_heading(cell: str) -> bool:
    """Whether all its words are those of headings, of any kind, but for a unit or a remark in brackets."""
    found = terms(re.split(r"[(\[]", cell[:LONGEST_HEADING])[0], _all_headings())
    return bool(found) and all(term.meaning for term in found) and not re.search(r"[;\t|]", cell)


def every_spelling(meaning: str, table: str = "words") -> list[str]:
    return [word for pack in PACKS.values() for word in spellings(getattr(pack, table).get(meaning, ""))]


def _meaning(table: str, run: list[str], among: Collection[str]) -> str:
    written = "".join(run)
    plain = unaccent(written)
    known = _phrases(table).get(plain)
    if not known:
        return ""
    fitting = [meaning for meaning in among if meaning in known]
    letters = _letters(written)
    if exact := [meaning for meaning in fitting if letters in known[meaning]]:
        return exact[0]
    # In a phrase of several words, a wrong accent is a slip of the hand.
    return fitting[0] if fitting and (written == plain or len(run) > 1) else ""


def _letters(text: str) -> str:
    """The same for "khỏe" and "khoẻ", which are both right."""
    return "".join(sorted(unicodedata.normalize("NFD", text)))


@cache
def _all_headings() -> tuple[str, ...]:
    return tuple(dict.fromkeys(meaning for pack in PACKS.values() for meaning in pack.headings))


@cache
def _phrases(table: str) -> dict[str, dict[str, set[str]]]:
    found: dict[str, dict[str, set[str]]] = {}
    for meaning in {meaning for pack in PACKS.values() for meaning in getattr(pack, table)}:
        for phrase in every_spelling(meaning, table):
            written = "".join(words(phrase))
            found.setdefault(unaccent(written), {}).setdefault(meaning, set()).add(_letters(written))
    return found
