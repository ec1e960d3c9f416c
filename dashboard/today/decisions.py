"""What waits for a manager's word, most urgent first."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from django.utils import timezone
from django.utils.translation import gettext as _

from alerts.models.outbreaks import Outbreak
from detection.models import Photo

CODES_SHOWN = 3


@dataclass
class Decision:
    title: str
    state: str
    tone: str
    plots: str
    hectares: float
    since: date
    url: str
    photo_id: int | None
    photo: Photo | None = None


def waiting() -> list[Decision]:
    undecided = Outbreak.objects.filter(closed_at=None, confirmed_at=None).order_by(
        "-worsening", "-opened_at"
    )
    return [
        Decision(
            o.title,
            _("Suspected"),
            "suspected",
            o.plot.code,
            o.plot.hectares,
            timezone.localdate(o.opened_at),
            o.get_absolute_url(),
            o.photo_id,
        )
        for o in undecided.select_related("plot", "cooperative").defer("seen", "plot__boundary")
    ]


def with_photos(decisions: Sequence[Decision]) -> Sequence[Decision]:
    photos = Photo.objects.for_display().with_pixels().in_bulk([d.photo_id for d in decisions if d.photo_id])
    for decision in decisions:
        decision.photo = photos.get(decision.photo_id or 0)
    return decisions
