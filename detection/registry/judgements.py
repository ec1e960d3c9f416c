"""A judgement of two models, as the page shows it."""

from collections.abc import Sequence
from typing import Any

from django.utils.translation import gettext_lazy as _

from detection.names import CONDITION_LABELS
from paddyvision.learning.judging import CLEAR, DAMAGE, NAMES, UNNAMED, Finding, Row, checks_damage, overall

_MEASURES = {
    UNNAMED: _("Healthy, and given no name"),
    CLEAR: _("Healthy, and nothing seen"),
    DAMAGE: _("Damage not missed"),
    NAMES: _("Damage given no wrong name"),
}
_FINDINGS = {
    Finding.BETTER: {"kind": "good", "word": _("Better")},
    Finding.WORSE: {"kind": "bad", "word": _("Worse")},
    Finding.NO_DIFFERENCE: {"kind": "info", "word": _("No clear difference")},
    Finding.TOO_FEW: {"kind": "unknown", "word": _("Too few reviews to tell")},
}


def of_rows(rows: Sequence[Row]) -> dict[str, Any]:
    return {"finding": _FINDINGS[overall(rows)], "reviews": _table(rows)}


def of_report(report: dict[str, Any]) -> dict[str, Any]:
    reviews, reference = ([Row(**row) for row in report[part]] for part in ("reviews", "reference"))
    finding = Finding(report["finding"])
    return {
        "finding": _FINDINGS[finding],
        "damage_unchecked": finding is not Finding.WORSE and not checks_damage(reviews),
        "reviews": _table(reviews),
        "reference": _table(reference),
    }


def _table(rows: Sequence[Row]) -> list[dict[str, Any]]:
    return [
        {
            "label": _MEASURES.get(row.measure) or CONDITION_LABELS.get(row.measure, row.measure),
            "row": row,
            "points": [
                f"{round(100 * share):+}".replace("+0", "0") for share in (row.gain, row.low, row.high)
            ],
            "finding": _FINDINGS[row.finding],
        }
        for row in rows
    ]
