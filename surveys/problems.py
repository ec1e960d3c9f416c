"""All that one cooperative can count: the catalogue and its own problems, with its thresholds."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from django.utils.text import capfirst
from django.utils.translation import get_language

from paddyrules.catalogue import CATALOGUE, bare_name, keys_by_name
from paddyrules.catalogue.entries import STAGES, Condition, Count, Unit, Words
from paddyrules.languages import SOURCE_LANGUAGE, in_language
from surveys.models import OwnProblem, Threshold
from surveys.models.counts import unit_label


class Problems:
    """With no arguments, the catalogue as it is shipped."""

    def __init__(self, own: Iterable[OwnProblem] = (), thresholds: Iterable[Threshold] = ()) -> None:
        self.own = {problem.key: problem for problem in own}
        self.edited = {(row.condition, row.unit): row for row in thresholds}
        entries = CATALOGUE | {key: _entry(problem) for key, problem in self.own.items()}
        self.entries = {
            key: replace(entry, counts=[self._as_edited(key, count) for count in entry.counts])
            for key, entry in entries.items()
        }
        self._keys = keys_by_name() | {
            bare_name(name): key for key, problem in self.own.items() for name in (key, problem.name)
        }

    @classmethod
    def current(cls) -> "Problems":
        """Of the cooperative that is being worked for."""
        return cls(OwnProblem.objects.all(), Threshold.objects.select_related("user"))

    def _as_edited(self, key: str, count: Count) -> Count:
        row = self.edited.get((key, count.unit))
        return replace(count, thresholds=row.by_stage, source={SOURCE_LANGUAGE: row.source}) if row else count

    def __contains__(self, key: str) -> bool:
        return key in self.entries

    def find(self, name: str) -> str | None:
        return self._keys.get(bare_name(name))

    def label(self, key: str) -> str:
        return str(capfirst(self.entries[key].say(get_language()).name))

    def own_name(self, key: str) -> str:
        """What a row's `problem` holds."""
        return self.own[key].name if key in self.own else ""

    def choices(self) -> list[tuple[str, str]]:
        return [
            (key, self.label(key)) for key in self.entries if not (key in self.own and self.own[key].retired)
        ]

    def threshold(self, key: str, unit: str, stage: str) -> float | None:
        """Where the stage is not known, only a threshold that holds at every stage applies."""
        count = self.entries[key].count(unit) if key in self else None
        by_stage: Mapping[str, float] = count.thresholds if count else {}
        found = {by_stage.get(name) for name in ([stage] if stage else STAGES)}
        return found.pop() if len(found) == 1 else None

    def to_json(self) -> list[dict[str, Any]]:
        """In the active language."""
        return [
            {
                "key": key,
                "name": label,
                "kind": self.entries[key].kind,
                "colour": self.entries[key].colour,
                "counts": [self._count_json(key, count) for count in self.entries[key].counts],
            }
            for key, label in self.choices()
        ]

    def _count_json(self, key: str, count: Count) -> dict[str, Any]:
        return {
            "unit": count.unit.value,
            "unit_label": unit_label(key, count.unit),
            **{name: in_language(getattr(count, name), get_language()) for name in ("what", "how", "source")},
            "grades": count.grades,
            "sample": count.sample,
            "thresholds": dict(count.thresholds),
            "checked": (key, count.unit) in self.edited,
        }


def _entry(problem: OwnProblem) -> Condition:
    count = Count(Unit(problem.unit), what={SOURCE_LANGUAGE: ""}, how={SOURCE_LANGUAGE: problem.how})
    return Condition(problem.key, {SOURCE_LANGUAGE: Words(problem.name)}, kind="own", counts=[count])
