"""The texts about an outbreak. The server and an offline node send the same words, from the language packs.

A text names no pesticide, and carries no link, which carriers filter.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, field
from datetime import date
from functools import lru_cache
from typing import Any, Self

from paddyrules.catalogue import CATALOGUE
from paddyrules.catalogue.entries import Words
from paddyrules.languages import PACKS, SOURCE_LANGUAGE, pack_of
from paddyrules.languages.pack import spellings
from paddyrules.segments import count_segments, is_gsm7, normalise, to_gsm7, unaccent
from paddyrules.sightings import UNNAMED

# Until then rice outgrows leaf feeders, and spraying kills their enemies (PhilRice).
YOUNG_DAYS_AFTER_SOWING = 40
YOUNG_DAYS_AFTER_TRANSPLANTING = 30

# A name is written in its own language, whichever the reader's is.
_ABBREVIATIONS = {phrase: short for pack in PACKS.values() for phrase, short in pack.abbreviations.items()}
_NAME_OPENERS = {word for pack in PACKS.values() for word in spellings(pack.name_openers)}
_PLOT_WORDS = "|".join(f"{pack.plot_word}|{unaccent(pack.plot_word)}" for pack in PACKS.values())


# Each kind of text to farmers, by its key in the packs, with the most characters in each slot. Some routes
# take only wording that a carrier has approved, so every kind added here is paperwork for each cooperative.
_WARNING = {"plot": 20, "problem": 30, "check": 50}
KINDS: Mapping[str, Mapping[str, int]] = {
    "found": _WARNING,
    "nearby": _WARNING,
    "alert": _WARNING,
    "damage": {"plot": 20},
    "correction": {"plot": 20, "problem": 30},
    "advice": {"plot": 20, "problem": 30, "advice": 200},
}


@dataclass(frozen=True)
class Text:
    """`body` goes wherever words are free. Elsewhere `slots` fill the registered wording of its `kind`."""

    body: str
    kind: str = ""
    language: str = ""
    slots: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Sender:
    """Who a text is from, and how a farmer stops them: by "text", by "call" or at the "office"."""

    name: str
    stop_by: str = "office"
    number: str = ""


@dataclass(frozen=True)
class Place:
    sender: Sender
    plot: str
    sown_on: date | None = None
    transplanted_on: date | None = None

    def to_json(self) -> dict[str, Any]:
        return {name: v.isoformat() if isinstance(v, date) else v for name, v in asdict(self).items()}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        days = [data[name] and date.fromisoformat(data[name]) for name in ("sown_on", "transplanted_on")]
        return cls(Sender(**data["sender"]), data["plot"], *days)

    def is_young(self, day: date) -> bool:
        if self.transplanted_on:
            return (day - self.transplanted_on).days <= YOUNG_DAYS_AFTER_TRANSPLANTING
        return self.sown_on is not None and (day - self.sown_on).days <= YOUNG_DAYS_AFTER_SOWING


@dataclass(frozen=True)
class News:
    """What there is to say, and about where.

    `problem` holds a person's words for any other condition. With neither, it is damage that has no name.
    """

    place: Place
    condition: str
    day: date
    problem: str = ""

    def name(self, language: str) -> str:
        return self.problem or self.words(language).name or pack_of(language).texts["unnamed"]

    def words(self, language: str) -> Words:
        entry = CATALOGUE.get(self.condition)
        return entry.say(language) if entry else Words(self.condition.replace("_", " "))

    @property
    def spraying_would_harm(self) -> bool:
        return bool(self.words(SOURCE_LANGUAGE).young_sms) and self.place.is_young(self.day)


def compose(kind: str, news: News, language: str, unaccented: bool = False, advice: str = "") -> Text:
    """`advice` is a cooperative's own.

    It goes in the body alone, so registered wording keeps the standard.
    """
    slots = {"plot": _bare(news.place.plot), "problem": news.name(language), "check": _check(news, language)}
    if kind == "advice":
        slots["advice"] = standard_advice(news.condition, language)
        body = _in_full(
            kind, news.place.sender, language, unaccented, **slots | {"advice": advice or slots["advice"]}
        )
    else:
        body = _fit(kind, news, language, unaccented)
        if "check" in KINDS[kind] and not news.spraying_would_harm:
            body = _with_caution(body, slots["check"], language, unaccented)
    return Text(body, kind, language, {name: slots[name] for name in KINDS[kind]})


@lru_cache(4096)
def _with_caution(text: str, check: str, language: str, unaccented: bool) -> str:
    """Tells farmers to ask before they spray, where that costs no further segment."""
    pack = pack_of(language)
    plain = unaccented or not pack.accented
    longer = text.replace(in_script(check, plain), in_script(f"{check}. {pack.texts['ask']}", plain), 1)
    return longer if count_segments(longer) == count_segments(text) else text


def standard_advice(condition: str, language: str) -> str:
    actions = CATALOGUE[condition].say(language).actions if condition in CATALOGUE else ()
    return " ".join(actions[:2]) or pack_of(language).advice["ask"]


def review_text(news: News, language: str, unaccented: bool = False) -> str:
    """To a manager, from an offline node."""
    return _fit("visit" if news.condition == UNNAMED else "review", news, language, unaccented)


def broadcast_text(sender: Sender, message: str, language: str, unaccented: bool = False) -> str:
    return _in_full("broadcast", sender, language, unaccented, message=message)


def _in_full(kind: str, sender: Sender, language: str, unaccented: bool, **values: str) -> str:
    """A manager's own words are never shortened."""
    pack = pack_of(language)
    for name in values.keys() & {"message", "advice"}:
        words = " ".join(values[name].split())
        values[name] = words if words.endswith((".", "!", "?")) else f"{words}."
    name = in_script(_abbreviate(sender.name), not pack.accented)
    return in_script(pack.texts[kind].format(sender=name, stop=_stop(sender, language), **values), unaccented)


@lru_cache(4096)
def _fit(template: str, news: News, language: str, unaccented: bool) -> str:
    """Shorten names, a step at a time, until the text fits. The advice and the way to stop stay whole."""
    words = pack_of(language).texts
    check = _check(news, language)
    stop = _stop(news.place.sender, language)
    # One accented name would make an English text cost more than twice as much.
    plain = unaccented or not pack_of(language).accented
    fitting = text = ""
    for step, (sender, name, plot) in enumerate(
        _shortenings(news.place.sender.name, news.name(language), news.place.plot)
    ):
        text = in_script(
            words[template].format(sender=sender, problem=name, plot=plot, check=check, stop=stop), plain
        )
        segments = count_segments(text)
        # An abbreviation is worth a segment's price to anyone. Losing words is, only to those who asked for
        # one.
        if segments == 1 and (unaccented or step < 2):
            return text
        fitting = fitting or (text if segments <= 2 else "")
        if fitting and step and not unaccented:
            break
    return fitting or text


def _check(news: News, language: str) -> str:
    advice = news.words(language)
    return (advice.young_sms if news.spraying_would_harm else advice.sms) or pack_of(language).texts["other"]


def _bare(plot: str) -> str:
    """The sentence has the word for a plot already."""
    return re.sub(f"^({_PLOT_WORDS}) ", "", " ".join(normalise(plot).split()), flags=re.IGNORECASE)


def _stop(sender: Sender, language: str) -> str:
    return pack_of(language).texts[sender.stop_by].format(number=sender.number)


def in_script(text: str, plain: bool) -> str:
    """Drop accents if asked, unless the text is in a script that would turn into question marks."""
    if plain and all(is_gsm7(letter) for letter in unaccent(text) if letter.isalpha()):
        return to_gsm7(text)
    return normalise(text)


def _abbreviate(name: str) -> str:
    name = " ".join(normalise(name).split())
    for phrase, short in _ABBREVIATIONS.items():
        name = re.sub(rf"\b({phrase}|{unaccent(phrase)})\b", short, name, flags=re.IGNORECASE)
    return name


def _shortenings(sender: str, problem: str, plot: str) -> Iterator[tuple[str, str, str]]:
    sender, problem, plot = (" ".join(normalise(name).split()) for name in (sender, problem, _bare(plot)))
    yield sender, problem, plot
    words = _abbreviate(sender).split()
    yield " ".join(words), problem, plot
    while len(words) > 2:
        del words[(1 if len(words) > 3 else 0) if words[0] in _NAME_OPENERS else -1]
        yield " ".join(words), problem, plot
    names = (" ".join(words), problem, plot)
    for room in range(max(map(len, names)) - 1, 5, -1):
        yield shorten(names[0], room), shorten(names[1], max(room, 16)), shorten(names[2], room)


def shorten(name: str, room: int) -> str:
    """Cut out the middle: plot codes tend to differ at their ends."""
    if len(name) <= room:
        return name
    head = (room - 2) // 2
    return f"{name[:head]}..{name[head + 2 - room :]}"
