"""What one entry of the catalogue holds, and how it is read from its TOML file."""

import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import Any

from paddyrules.languages import SOURCE_LANGUAGE, in_language

STAGES = ("seedling", "tillering", "booting", "flowering", "ripening")
GRADES = (1, 3, 5, 7, 9)


class Unit(StrEnum):
    PERCENT = "percent"  # of the leaves, tillers, panicles or hills examined
    PER_M2 = "per_m2"


@dataclass(frozen=True)
class Words:
    """An entry in one language. It names no pesticide: products are the extension officer's to choose."""

    name: str  # as it stands inside a sentence
    sms: str = ""  # what to look for, in 30 letters or so, with no full stop
    email: str = ""  # the same as a sentence
    # These replace the advice in a young crop, for a pest that is then better left alone.
    young_sms: str = ""
    young_email: str = ""
    cause: str = ""
    check: str = ""  # the one look that settles it in the field
    signs: Sequence[str] = ()
    look_alikes: Sequence[str] = ()
    weather: Sequence[str] = ()
    actions: Sequence[str] = ()
    futile: Sequence[str] = ()


@dataclass(frozen=True)
class Count:
    """One way to count a condition. Its texts are by language."""

    unit: Unit
    what: Mapping[str, str]  # what is examined ("leaves") or counted ("larvae")
    how: Mapping[str, str]  # what to do at one sample point
    grades: str = ""  # the scale that affected parts are graded on: "leaf", "sheath" or none
    sample: int | None = None  # how many are examined at a point, where the method fixes that
    thresholds: Mapping[str, float] = field(default_factory=dict)  # by stage
    source: Mapping[str, str] = field(default_factory=lambda: {SOURCE_LANGUAGE: ""})


@dataclass(frozen=True)
class Condition:
    key: str
    words: Mapping[str, Words]
    colour: str = "#495057"  # takes white text, and is not the green of a healthy crop
    kind: str = "disease"  # or "insect", or "animal"
    order: int = 1000
    other_names: Sequence[str] = ()  # as data sets and survey sheets write it
    resembles: Sequence[str] = ()  # the guide's drawing for each of `look_alikes`, in their order
    counts: Sequence[Count] = ()  # the usual way first, and at most one for each unit
    epirice: Mapping[str, Any] | None = None  # the weather model's parameters, where it has them

    def say(self, language: str) -> Words:
        return in_language(self.words, language)

    def count(self, unit: str) -> Count | None:
        return next((count for count in self.counts if count.unit == unit), None)


def read_entry(path: Path) -> Condition:
    """The file's name is the condition's key."""
    entry = tomllib.loads(path.read_text(encoding="utf-8"))
    words = {language: Words(**texts) for language, texts in entry.pop("words").items()}
    counts = [Count(**count | {"unit": Unit(count["unit"])}) for count in entry.pop("counts", ())]
    return Condition(path.stem, words, counts=counts, **entry)
