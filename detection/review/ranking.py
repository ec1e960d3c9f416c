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
from detection.models.photos import SPOT_CHECKED_BELOW, PhotoQuerySet
from detection.names import CONDITION_LABELS, VERDICT_LABELS
from devices.models.nodes import Node
from farm.models.land import Plot
from paddyrules.evidence import WINDOW
from paddyrules.verdicts import Verdict

HORIZON = timedelta(days=30)
# Nobody reviews more in one sitting, and each review lets another in.
LONGEST = 2000

DECIDES = _("Your answer can open or withdraw an outbreak on this plot.")
MISSED = _("The model came close to suspecting a problem here.")
TRENDS = _("Your answer corrects the trends and can teach the next model.")
NEW_CAMERA = _("This camera is new. Twenty quick answers let the model learn how its view looks.")
SPOT_CHECK = _("The model saw nothing here. It is picked at random, to measure what it misses.")
FIRST_REVIEWS = 20


class Entry(NamedTuple):
    photo_id: int
    reason: StrOrPromise


def review_queue(plot: Plot | None = None) -> list[Entry]:
    """First what can change an alert, then a new camera's first photos, then those that teach most."""
    now = timezone.now()
    photos = Photo.objects.counted().filter(plot=plot) if plot else Photo.objects.counted()
    unreviewed = photos.with_pixels().filter(reviewed_at=None, taken_at__gte=now - HORIZON)
    waiting = unreviewed.filter(invites_review=True).order_by("-taken_at")
    recent = waiting.filter(taken_at__gte=now - WINDOW, plot__isnull=False, plot__archived_at=None)
    deciding = _deciding(
        recent.filter(verdict=Verdict.SUSPECTED), photos.reviewed().filter(taken_at__gte=now - WINDOW)
    )
    reasons: dict[int, StrOrPromise] = dict.fromkeys(deciding, DECIDES)
    for pk, reason in (*_of_new_cameras(unreviewed), *_teaching(waiting)):
        reasons.setdefault(pk, reason)
    return [Entry(*item) for item in reasons.items()][:LONGEST]


def _of_new_cameras(unreviewed: PhotoQuerySet) -> list[Entry]:
    """Whatever the model said of them, and one camera at a time."""
    new = Node.objects.filter(created_at__gte=timezone.now() - HORIZON).values("pk")
    done = Counter(Photo.objects.reviewed().filter(node__in=new).values_list("node", flat=True))
    latest = unreviewed.filter(node__in=new).exclude(verdict=Verdict.UNUSABLE).order_by("-taken_at")
    entries = []
    for node, _checksum, pk in sorted(latest.values_list("node", "sha256", "pk")[:LONGEST]):
        if done[node] < FIRST_REVIEWS:
            done[node] += 1
            entries.append(Entry(pk, NEW_CAMERA))
    return entries


def _teaching(waiting: PhotoQuerySet) -> list[Entry]:
    """The least sure first, with a clear photo picked at random in every tenth place."""
    doubtful, checks = [], []
    rows = waiting.filter(analysis__isnull=False).values_list("pk", "verdict", "sha256", "analysis__scores")
    for pk, verdict, checksum, scores in rows[:LONGEST]:
        if verdict == Verdict.CLEAR and checksum < SPOT_CHECKED_BELOW:
            checks.append(Entry(pk, SPOT_CHECK))
        else:
            names = [score for name, score in scores.items() if name != Verdict.OTHER]
            sureness = max([*names, 1 - max(scores.values(), default=0)])
            doubtful.append((sureness, Entry(pk, MISSED if verdict == Verdict.CLEAR else TRENDS)))
    entries = [entry for _sureness, entry in sorted(doubtful, key=lambda pair: pair[0])]
    for number, entry in enumerate(checks, 1):
        entries.insert(10 * number - 1, entry)
    return entries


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
