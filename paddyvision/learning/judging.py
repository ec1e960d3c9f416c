"""Whether one model is better than another on the same photos, or whether they are too few to tell."""

from collections.abc import Collection, Hashable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

import numpy as np

from paddyrules.verdicts import Verdict

FEWEST_SCENES = 10
# A loss this large is refused even where chance could explain it.
_LARGEST_LOSS = 0.2
DAMAGE, NAMES, UNNAMED, CLEAR = "damage", "names", "healthy_unnamed", "healthy_clear"
_VERDICTS = {verdict.value for verdict in Verdict}


class Finding(StrEnum):
    BETTER = "better"
    WORSE = "worse"
    NO_DIFFERENCE = "no_difference"
    TOO_FEW = "too_few"


class Case(NamedTuple):
    """Each answer is a photo's conditions, or else its verdict alone."""

    scene: Hashable
    truth: Collection[str]
    before: Collection[str]
    after: Collection[str]


@dataclass(frozen=True)
class Row:
    """How often each model was right. `gain` and its 95% interval count each scene once."""

    measure: str  # a condition, for the photos of it that are given its name, or one of the four above
    photos: int
    scenes: int
    before: int
    after: int
    gain: float
    low: float
    high: float
    allowance: float = 0  # a loss up to this is no reason to refuse a model, however sure

    @property
    def finding(self) -> Finding:
        sure = self.high < 0 and self.gain < -self.allowance
        if sure or (self.gain <= -_LARGEST_LOSS and self.before - self.after >= 3):
            return Finding.WORSE
        if self.low > 0:
            return Finding.BETTER
        return Finding.NO_DIFFERENCE if self.scenes >= FEWEST_SCENES else Finding.TOO_FEW


def judge(cases: Sequence[Case]) -> list[Row]:
    """A row for each measure that has photos. One that a person found unusable says nothing of any."""
    healthy = [case for case in cases if Verdict.CLEAR in case.truth]
    damaged = [case for case in cases if not {Verdict.CLEAR, Verdict.UNUSABLE} & set(case.truth)]
    outcomes: dict[str, list[tuple[Hashable, bool, bool]]] = {}
    for case in healthy + damaged:
        before, after = _right(case.truth, case.before), _right(case.truth, case.after)
        for measure in before:
            outcomes.setdefault(measure, []).append((case.scene, before[measure], after[measure]))
    first = [measure for measure in (UNNAMED, CLEAR, DAMAGE, NAMES) if measure in outcomes]
    return [_row(measure, outcomes[measure]) for measure in (*first, *sorted(outcomes.keys() - set(first)))]


def overall(rows: Sequence[Row]) -> Finding:
    """A loss on any one condition outweighs every gain: the crop that it misses is not made up for."""
    findings = {row.finding for row in rows}
    ranked = (Finding.WORSE, Finding.BETTER, Finding.NO_DIFFERENCE)
    return next((finding for finding in ranked if finding in findings), Finding.TOO_FEW)


def checks_damage(rows: Sequence[Row]) -> bool:
    return any(row.measure == DAMAGE for row in rows)


def _right(truth: Collection[str], said: Collection[str]) -> dict[str, bool]:
    names, true_names = set(said) - _VERDICTS, set(truth) - _VERDICTS
    if Verdict.CLEAR in truth:
        return {UNNAMED: not names, CLEAR: Verdict.CLEAR in said}
    found = {name: name in names for name in true_names}
    return {DAMAGE: bool(names) or Verdict.OTHER in said, NAMES: names <= true_names, **found}


def _row(measure: str, outcomes: list[tuple[Hashable, bool, bool]]) -> Row:
    changes: dict[Hashable, list[int]] = {}
    for scene, before, after in outcomes:
        changes.setdefault(scene, []).append(after - before)
    gains = np.array([np.mean(each) for each in changes.values()])
    # Agresti and Min's interval for paired shares: half a scene is added to each of the four outcomes.
    count = len(gains) + 2
    middle = gains.sum() / count
    reach = 1.96 * np.sqrt((gains @ gains + 1) / count - middle**2) / np.sqrt(count)
    _, befores, afters = zip(*outcomes, strict=True)
    low, high = np.clip([middle - reach, middle + reach], -1, 1).tolist()
    return Row(measure, len(outcomes), len(gains), sum(befores), sum(afters), float(gains.mean()), low, high)
