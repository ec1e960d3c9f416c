"""What other people's names for classes and splits mean."""

import re
from functools import cache

from paddyrules.catalogue import bare_name, keys_by_name
from paddyrules.languages import PACKS
from paddyrules.languages.pack import spellings
from paddyrules.segments import unaccent

SPLITS = ("train", "val", "test")
# The packs have words for these. Every other class is in the catalogue.
_CLASSES = {"healthy": "healthy", "not_crop": "not_crop", "other_damage": "other"}
_MOST_WORDS = 12


def class_of(name: str) -> str | None:
    """A catalogue key, "healthy", "other" or "not_crop". None for a name that means nothing here.

    Words such as "disease" and "images" may stand around it, but no others: "narrow brown spot" and "not
    healthy" are not what they end in.
    """
    known = keys_by_name() | _class_words()
    if found := known.get(bare_name(name)) or _within(name, known):
        return found
    # As in "Đạo ôn (Blast)".
    meanings = {_within(part, known) for part in re.split(r"[(\[/]| - ", name)}
    return meanings.pop() if len(meanings) == 1 else None


def split_of(name: str) -> str:
    """The split that a folder such as "Train" or "validation_set2017" holds, or ""."""
    words = [word for word in _words(name) if word not in _spellings("class_filler")]
    written = re.sub("(data)?(set)?$", "", "".join(words), count=1)
    return next((split for split in SPLITS if written in _spellings(f"{split}_split")), "")


def _within(name: str, known: dict[str, str]) -> str | None:
    words, filler = _words(name)[:_MOST_WORDS], _spellings("class_filler")
    for size in range(len(words), 0, -1):
        for start in range(len(words) - size + 1):
            core = bare_name("".join(words[start : start + size]))
            around = (*words[:start], *words[start + size :])
            glued = [core.removesuffix(word) for word in filler if len(word) > 3 and core.endswith(word)]
            found = next((known[form] for form in (core, *sorted(glued)) if form in known), None)
            if found and all(word in filler for word in around):
                return found
    return None


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", unaccent(name)).lower())


@cache
def _class_words() -> dict[str, str]:
    return {bare_name(word): label for meaning, label in _CLASSES.items() for word in _spellings(meaning)}


@cache
def _spellings(meaning: str) -> frozenset[str]:
    listed = (word for pack in PACKS.values() for word in spellings(pack.words.get(meaning, "")))
    return frozenset("".join(_words(word)) for word in listed)
