"""Every pest and disease that PaddyWatch knows. To add one, add a file to `conditions/`.

Which of them a model can see is for its model file to say.
"""

import re
from pathlib import Path

from paddyrules.catalogue.entries import Condition, read_entry
from paddyrules.languages import SOURCE_LANGUAGE
from paddyrules.segments import unaccent

_FILES = sorted((Path(__file__).parent / "conditions").glob("*.toml"))

CATALOGUE: dict[str, Condition] = {
    entry.key: entry for entry in sorted(map(read_entry, _FILES), key=lambda entry: entry.order)
}


def condition_name(key: str, language: str = SOURCE_LANGUAGE) -> str:
    """The name in lower case, as it stands inside a sentence."""
    return CATALOGUE[key].say(language).name


def condition_colour(key: str) -> str:
    """Grey for anything that is not in the catalogue."""
    return CATALOGUE[key].colour if key in CATALOGUE else Condition.colour


def bare_name(name: str) -> str:
    """A name without what writers differ in: case, accents, spacing, and a leading "rice" or "bệnh"."""
    return re.sub(r"^(rice|benh)(?=.)", "", re.sub(r"[\W_]", "", unaccent(name).casefold()))


def keys_by_name() -> dict[str, str]:
    """The key for the `bare_name` of each key, name and other name."""
    return {
        bare_name(name): key
        for key, entry in CATALOGUE.items()
        for name in (key, *entry.other_names, *(words.name for words in entry.words.values()))
    }


def find_condition(name: str) -> str | None:
    """Read "Rice-Blast", "BPH" or "bệnh đạo ôn lá" as a key."""
    return keys_by_name().get(bare_name(name))
