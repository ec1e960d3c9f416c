"""The words that a route will take: registered wording with bounded slots, or free text within its rules."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache, lru_cache

import phonenumbers

from paddyrules.languages import PACKS, pack_of
from paddyrules.replies import Reply
from paddyrules.segments import is_gsm7
from paddyrules.wording import KINDS, in_script, shorten

STAFF = "staff"
# All that goes by a route that takes only registered wording, with the most characters in each slot.
# Each has a slot that identifies its reader, which some providers demand.
TEMPLATES: Mapping[str, Mapping[str, int]] = {
    **KINDS,
    Reply.CODE: {"code": 6, "plot": 20},
    STAFF: {"name": 20, "news": 70},
    Reply.TEST: {"code": 6},
}

SLOT = re.compile(r"\{(\w+),(\d+)\}")
_DIGITS = re.compile(r"\d[\d ().-]{6,}\d")
_LINK = re.compile(r"://|\bwww\.|\w\.(com|net|org|info|app|io|me|ly|gl|vn|ph)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Words:
    body: str
    template_id: str = ""
    slots: Mapping[str, str] = field(default_factory=dict)


@lru_cache(256)
def to_register(template: str, language: str, brand: str, *, accents: bool) -> str:
    """The sentence that other routes send too, with the brand in it and no number in its way to stop."""
    pack = pack_of(language)
    sentence = pack.texts.get(template) or "{sender}: " + pack.replies[template]
    if template == Reply.TEST:
        sentence += " ({code})"
    slots = {name: f"{{{name},{room}}}" for name, room in TEMPLATES[template].items()}
    wording = sentence.format(sender=re.sub("[{}]", "", brand), stop=pack.texts["office"], **slots)
    return in_script(wording, not (accents and pack.accented))


def fill(wording: str, values: Mapping[str, str], template_id: str = "") -> Words:
    slots = {name: _slot(values.get(name, ""), int(room), wording) for name, room in SLOT.findall(wording)}
    return Words(SLOT.sub(lambda slot: slots[slot[1]], wording), template_id, slots)


def without_our_number(body: str) -> str:
    """Takes the number out of the way to stop, and leaves a way that needs none."""
    for ending, instead in _endings():
        body = ending.sub(instead, body)
    return body


def has_contact(text: str, country: str) -> bool:
    """A link, or a number that could be dialled. A long plot code is neither."""
    if _LINK.search(text):
        return True
    return bool(_DIGITS.search(text)) and phonenumbers.PhoneNumberMatcher(text, country).has_next()


@lru_cache(4096)  # Thousands of farmers get the same problem and advice.
def _slot(value: str, room: int, wording: str) -> str:
    return shorten(in_script(" ".join(value.split()), _is_plain(wording)), room) or "-"


_is_plain = lru_cache(256)(is_gsm7)


@cache
def _endings() -> list[tuple[re.Pattern[str], str]]:
    endings = []
    for pack in PACKS.values():
        office = pack.texts["office"]
        pairs = ((pack.texts["text"], office), (pack.texts["call"], office), (pack.replies["help_line"], ""))
        for sentence, instead in pairs:
            for plain in (True, False):
                parts = map(re.escape, re.split(r"\{\w+\}", in_script(sentence, plain)))
                endings.append((re.compile(r"[-+()\d .]+".join(parts) + "$"), in_script(instead, plain)))
    return endings
