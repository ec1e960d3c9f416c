"""Which photos most need a person's eye, and how often that eye agrees with the model."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import timedelta
from typing import NamedTuple

from django.db.models import Count
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from detection.models import Photo, Review
from detection.models.photos import PhotoQuerySet
from detection.names import CONDITION_LABELS, VERDICT_LABELS
from farm.models.land import Plot
from paddyrules.evidence import WINDOW
from paddyrules.verdicts import Verdict

HORIZON = timedelta(days=30)
# Nobody reviews more in one sitting, and each review lets another in.
LONGEST = 2000

DECIDES = _("Your answer can open or withdraw an outbreak on this plot.")
MISSED = _("The model came close to suspecting a condition here.")
TRENDS = _("Your answer corrects the trends and can teach the next model.")


class Entry(NamedTuple):
    photo_id: int
    reason: StrOrPromise


def review_queue(plot: Plot | None = None) -> list[Entry]:
    """First what can change an alert, then near misses, then the month's other findings."""
    now = timezone.now()
    photos = Photo.objects.counted().filter(plot=plot) if plot else Photo.objects.counted()
    waiting = photos.with_pixels().filter(invites_review=True, reviewed_at=None).order_by("-taken_at")
    recent = waiting.filter(taken_at__gte=now - WINDOW, plot__isnull=False, plot__archived_at=None)
    deciding = _deciding(
        recent.filter(verdict=Verdict.SUSPECTED), photos.reviewed().filter(taken_at__gte=now - WINDOW)
    )
    near_misses = recent.filter(verdict=Verdict.CLEAR)
    findings = waiting.filter(taken_at__gte=now - HORIZON).exclude(verdict=Verdict.CLEAR)
    reasons: dict[int, StrOrPromise] = dict.fromkeys(deciding, DECIDES)
    for rows, reason in ((near_misses, MISSED), (findings, TRENDS)):
        for pk in rows.values_list("pk", flat=True)[:LONGEST]:
            reasons.setdefault(pk, reason)
    return [Entry(*item) for item in reasons.items()][:LONGEST]


def _deciding(suspected: PhotoQuerySet, reviewed: PhotoQuerySet) -> list[int]:
    """Every plot's strongest photo before any plot's second; plots with more days of evidence first."""
    confirmed, looked_at = set(), Counter[int]()
    for plot_id, conditions in reviewed.values_list("plot", "review__conditions"):
        looked_at[plot_id] += 1
        confirmed |= {(plot_id, condition) for condition in conditions}
    by_plot, days = defaultdict(list), defaultdict(set)
    for pk, plot_id, hectares, day, evidence in suspected.values_list(
        "pk", "plot", "plot__hectares", "day", "analysis__evidence"
    )[:LONGEST]:
        open_questions = [seen for name, seen in (evidence or {}).items() if (plot_id, name) not in confirmed]
        if open_questions:
            by_plot[plot_id, hectares].append((max(seen["strength"] for seen in open_questions), pk))
            days[plot_id].add(day)
    ranked = [
        (looked_at[plot_id] + place, -len(days[plot_id]), -strength, -hectares, pk)
        for (plot_id, hectares), photos in by_plot.items()
        for place, (strength, pk) in enumerate(sorted(photos, reverse=True))
    ]
    return [row[-1] for row in sorted(ranked)]


@dataclass
class Agreement:
    label: StrOrPromise
    reviewed: int = 0
    agreed: int = 0
    missed: int = 0  # reviewers saw it where the model did not

    @property
    def percent(self) -> int | None:
        return round(100 * self.agreed / self.reviewed) if self.reviewed else None


def agreement() -> tuple[Agreement, list[Agreement]]:
    """In all, and for each answer that the model can give."""
    overall = Agreement(_("All photos"))
    labels = dict(CONDITION_LABELS) | {
        key: label for key, label in VERDICT_LABELS.items() if key != Verdict.SUSPECTED
    }
    rows = {key: Agreement(label) for key, label in labels.items()}
    answers = Review.objects.exclude(model_verdict="").values_list(
        "model_verdict", "model_conditions", "verdict", "conditions"
    )
    for model_verdict, model_conditions, verdict, conditions, count in answers.annotate(count=Count("pk")):
        said, truth = set(model_conditions or [model_verdict]), set(conditions or [verdict])
        overall.reviewed += count
        overall.agreed += count * (said == truth)
        for key in said:
            rows[key].reviewed += count
            rows[key].agreed += count * (key in truth)
        for key in truth - said:
            rows[key].missed += count
    return overall, list(rows.values())
