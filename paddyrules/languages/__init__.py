"""The languages. Each is one file in this folder, named by its code, and its catalogue for the pages."""

import pkgutil
from collections.abc import Mapping
from importlib import import_module
from typing import TypeVar

from paddyrules.languages.pack import Pack

T = TypeVar("T")

# The language of the source and the command line, which stands in for whatever another lacks.
SOURCE_LANGUAGE = "en"
# What a new cooperative and its farmers read until someone chooses.
DEFAULT_LANGUAGE = "vi"

PACKS: dict[str, Pack] = {
    module.name: import_module(f"{__name__}.{module.name}").PACK
    for module in pkgutil.iter_modules(__path__)
    if module.name != "pack"
}
LANGUAGES = tuple(PACKS)


def in_language(versions: Mapping[str, T], language: str) -> T:
    return versions[language if language in versions else SOURCE_LANGUAGE]


def pack_of(language: str) -> Pack:
    """A node may be told of a language that is newer than its program."""
    return in_language(PACKS, language)


def language_choices() -> list[tuple[str, str]]:
    return [(pack.code, pack.name) for pack in PACKS.values()]


def verdict_name(verdict: str, language: str = SOURCE_LANGUAGE) -> str:
    return pack_of(language).verdicts[verdict]
