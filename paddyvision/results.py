"""What the detector says about one photo."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

from paddyrules.catalogue import CATALOGUE
from paddyrules.verdicts import Verdict
from paddyvision.labels import FAR, NOT_CROP, OTHER

REASONS = ("dark", "blank", "blurred", NOT_CROP, FAR)


def decide(
    scores: Mapping[str, float], thresholds: Mapping[str, float], usable: bool
) -> tuple[Verdict, tuple[str, ...]]:
    """The verdict, and the conditions that it names, strongest first."""
    if not usable:
        return Verdict.UNUSABLE, ()
    if named := tuple(name for name in _ranked(scores) if scores[name] >= thresholds[name]):
        return Verdict.SUSPECTED, named
    return Verdict.OTHER if scores[OTHER] >= thresholds[OTHER] else Verdict.CLEAR, ()


def _ranked(scores: Mapping[str, float]) -> list[str]:
    return sorted(scores.keys() - {OTHER}, key=lambda name: (-scores[name], name))


@dataclass(frozen=True)
class Box:
    condition: str
    confidence: float
    box: tuple[float, float, float, float]  # x0, y0, x1, y1 in pixels of the upright original

    def as_json(self) -> dict[str, Any]:
        return {"condition": self.condition, "confidence": self.confidence, "box": list(self.box)}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Box":
        x0, y0, x1, y1 = map(float, data["box"])
        if not (0 <= x0 <= x1 < 1e6 and 0 <= y0 <= y1 < 1e6):
            raise ValueError("a box must be x0, y0, x1, y1 in pixels")
        return cls(_one_of(CATALOGUE, data["condition"]), _share(data["confidence"]), (x0, y0, x1, y1))


@dataclass(frozen=True)
class Result:
    verdict: Verdict
    conditions: tuple[str, ...]  # strongest first; empty unless the verdict is "suspected"
    boxes: tuple[Box, ...]
    scores: dict[
        str, float
    ]  # for the whole photo: each of the model's conditions, and "other" for any damage
    thresholds: dict[str, float]
    size: tuple[int, int]
    scene: str
    reason: str | None = None  # one of REASONS when the verdict is "unusable"
    second_opinion: bool = False  # whether this is the answer of both models
    texture: str = ""  # only where there is damage

    @property
    def answer(self) -> tuple[str, ...]:
        """The conditions, or else the verdict alone."""
        return self.conditions or (self.verdict.value,)

    @property
    def likeliest(self) -> list[str]:
        """For damage that is not named, the two names that it came nearest to."""
        names = _ranked(self.scores) if self.verdict is Verdict.OTHER else []
        return [name for name in names[:2] if self.scores[name] > 0]

    def as_json(self) -> dict[str, Any]:
        return {
            "verdict": self.verdict.value,
            "conditions": list(self.conditions),
            "likeliest": self.likeliest,
            "boxes": [box.as_json() for box in self.boxes],
            "reason": self.reason,
            "scores": dict(self.scores),
            "thresholds": dict(self.thresholds),
            "size": list(self.size),
            "scene": self.scene,
            "texture": self.texture,
            "second_opinion": self.second_opinion,
        }

    @classmethod
    def from_json(cls, data: Any) -> "Result":
        """Read back what `as_json` wrote, perhaps on another machine. Raises ValueError for anything else.

        Only the server gives a second opinion, so another machine's claim to one is not read.
        """
        try:
            width, height = map(int, data["size"])
            findings = [
                _one_of((*CATALOGUE, OTHER), name) for name in (*data["scores"], *data["conditions"], OTHER)
            ]
            result = cls(
                Verdict(data["verdict"]),
                tuple(dict.fromkeys(_one_of(CATALOGUE, name) for name in data["conditions"])),
                tuple(Box.from_json(box) for box in data["boxes"]),
                {name: _share(data["scores"][name]) for name in findings},
                {name: _share(data["thresholds"][name]) for name in findings},
                (width, height),
                data["scene"],
                _one_of((*REASONS, None), data.get("reason")),
                texture=data.get("texture", ""),
            )
            if not re.fullmatch("[0-9a-f]{16}", result.scene):
                raise ValueError("the scene must be 16 hex digits")
            if not re.fullmatch("([0-9a-f]{36})?", result.texture):
                raise ValueError("the texture must be 36 hex digits, or empty")
            if not (0 < width < 1e6 and 0 < height < 1e6):
                raise ValueError("the size must be a width and a height in pixels")
            if bool(result.conditions) != (result.verdict is Verdict.SUSPECTED):
                raise ValueError('conditions go with the verdict "suspected", and with no other')
        except KeyError as error:
            raise ValueError(f"Not a detector result: {error} is missing.") from error
        except (TypeError, ValueError, OverflowError) as error:
            raise ValueError(f"Not a detector result: {error}.") from error
        return result


def _share(value: Any) -> float:
    if not 0 <= float(value) <= 1:
        raise ValueError("scores run from 0 to 1")
    return float(value)


def _one_of(names: Collection[str | None], name: Any) -> Any:
    if name not in names:
        raise ValueError(f"expected one of {', '.join(filter(None, names))}")
    return name
