"""What a language's file must hold. Lists of spellings are written as one string, divided by commas."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Keywords:
    """In capitals and without accents. The first of `join` and of `stop` is printed for farmers to copy."""

    join: str
    stop: str
    start: str
    help: str
    # Phrases that can only mean leaving, whatever follows them.
    stop_phrases: str = ""
    # With their accents: ordinary words that read like a keyword without them.
    false_friends: str = ""

    @property
    def join_word(self) -> str:
        return spellings(self.join)[0]

    @property
    def stop_word(self) -> str:
        return spellings(self.stop)[0]


@dataclass(frozen=True)
class Pack:
    code: str
    name: str  # in the language itself
    keywords: Keywords
    # The word before a plot's code.
    plot_word: str
    verdicts: Mapping[str, str]
    # Texts about an outbreak, and answers to a keyword. Every character of these costs money.
    texts: Mapping[str, str]
    replies: Mapping[str, str]
    # Emails to farmers: a subject and an opening for each kind, and the sentences after it.
    letters: Mapping[str, tuple[str, str]]
    advice: Mapping[str, str]
    # Django's format settings, where its own do not suit.
    formats: Mapping[str, Any]
    # For imports: the headings of each kind of column, and the words that stand in cells and folder names.
    headings: Mapping[str, str] = field(default_factory=dict)
    words: Mapping[str, str] = field(default_factory=dict)
    # Shorter forms for a cooperative's name, longest phrase first.
    abbreviations: Mapping[str, str] = field(default_factory=dict)
    # A name that begins with one of these is known by how it ends, and any other by how it begins.
    name_openers: str = ""
    # Whether its texts need letters outside the GSM alphabet, which halve a segment's room.
    accented: bool = False


def spellings(listed: str) -> list[str]:
    return [word for part in listed.split(",") if (word := part.strip())]
