"""What a farmer's text asks for. The server and an offline node read it the same way."""

import re
from dataclasses import dataclass
from enum import StrEnum

from paddyrules.languages import PACKS
from paddyrules.languages.pack import Pack, spellings
from paddyrules.segments import normalise, unaccent


class Intent(StrEnum):
    STOP = "stop"
    START = "start"
    JOIN = "join"
    HELP = "help"


@dataclass(frozen=True)
class Keyword:
    intent: Intent
    language: str
    plot_code: str = ""


def _any_of(listed: str) -> str:
    """A pattern that tries the longest spelling first, and never matches if there is none."""
    return "|".join(map(re.escape, sorted(spellings(listed), key=len, reverse=True))) or "(?!)"


_PLOT_WORD = "|".join(unaccent(pack.plot_word).upper() for pack in PACKS.values())
# The digit tells a plot's code from the next word of a sentence, and its length from a phone number.
_CODE = r"[A-Z-]{0,8}[0-9][A-Z0-9/.-]{0,5}(?:\*[0-9]+)?"
_CODES = rf"(?:(?:{_PLOT_WORD}) )?{_CODE}(?:[ ,;+&]+{_CODE})*"


def _patterns(pack: Pack) -> list[tuple[Intent, str, re.Pattern[str]]]:
    words = pack.keywords
    patterns = [
        # Carriers pair "join code" with "stop code". Whichever plot it names, the phone gets no more texts.
        (Intent.STOP, rf"(?:{_any_of(words.stop)})(?:[ :_-]+{_CODES}|[A-Z]?[0-9]{{1,5}})?"),
        (Intent.STOP, rf"(?:{_any_of(words.stop_phrases)})(?:\W.*|{_CODE})?"),
        (Intent.JOIN, rf"(?:{_any_of(words.join)})(?:[ :_.-]+(?P<code>\S.*))?"),
        (Intent.JOIN, rf"(?:{_any_of(words.join)})(?P<code>{_CODES})"),
        (Intent.START, _any_of(words.start)),
        (Intent.HELP, _any_of(words.help)),
    ]
    return [(intent, pack.code, re.compile(pattern)) for intent, pattern in patterns]


_PATTERNS = [pattern for pack in PACKS.values() for pattern in _patterns(pack)]
_FALSE_FRIENDS = {word for pack in PACKS.values() for word in spellings(pack.keywords.false_friends)}
_LONGEST = 100
_PUNCTUATION = " .,!?\"'“”"

# Short codes have up to 8 digits; a mobile number with its country code has more.
_PERSONAL_NUMBER = re.compile(r"\+[1-9][0-9]{8,14}")


def read_keyword(text: str) -> Keyword | None:
    """The keyword must be the whole text, but for a plot's code: "stop by my field" asks for nothing."""
    written = " ".join(normalise(text).upper().split()).strip(_PUNCTUATION)
    if len(written) > _LONGEST or written.partition(" ")[0] in _FALSE_FRIENDS:
        return None
    plain = unaccent(written)
    for intent, language, pattern in _PATTERNS:
        if match := pattern.fullmatch(plain):
            return Keyword(intent, language, match.groupdict().get("code") or "")
    return None


def plot_key(code: str) -> str:
    """A plot code as it compares when typed on a keypad, where case, accents and spaces get lost.

    Every mark counts: "1-2" is not "12", and "A-1" is not "A1".
    """
    key = re.sub(r"\s*([^\w\s])\s*", r"\1", " ".join(unaccent(code).upper().replace("_", " ").split()))
    return re.sub(r"(?<=\D) | (?=\D)", "", key)


def is_personal_number(sender: str) -> bool:
    """False for short codes and named senders, which may charge for a reply or answer it for ever."""
    return _PERSONAL_NUMBER.fullmatch(sender) is not None
