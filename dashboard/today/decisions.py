"""What waits for a manager's word, most urgent first."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from django.utils import timezone
from django.utils.translation import gettext as _

from alerts.overview.epidemics import Epidemic, decisions_waiting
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
    condition: str
    photo_id: int | None
    photo: Photo | None = None


def waiting() -> list[Decision]:
    """What a person has confirmed comes first, and then the larger area."""
    found = map(_about, decisions_waiting())
    return sorted(found, key=lambda decision: (decision.tone != "confirmed", -decision.hectares))


def _about(epidemic: Epidemic) -> Decision:
    outbreaks, lead = epidemic.waiting, epidemic.lead
    codes = ", ".join(outbreak.plot.code for outbreak in outbreaks[:CODES_SHOWN])
    more = len(outbreaks) - CODES_SHOWN
    confirmed = [outbreak.confirmed_at for outbreak in outbreaks]
    if any(confirmed):
        state = _("Nobody warned") if all(confirmed) else _("Partly confirmed")
    else:
        state = _("Getting worse") if lead.worsening else _("Suspected")
    return Decision(
        epidemic.title,
        state,
        "confirmed" if any(confirmed) else "suspected",
        f"{codes} +{more}" if more > 0 else codes,
        sum(outbreak.plot.hectares for outbreak in outbreaks),
        timezone.localdate(min(outbreak.opened_at for outbreak in outbreaks)),
        epidemic.get_absolute_url(),
        lead.condition,
        lead.photo_id,
    )


def with_photos(decisions: Sequence[Decision]) -> Sequence[Decision]:
    photos = Photo.objects.for_display().with_pixels().in_bulk([d.photo_id for d in decisions if d.photo_id])
    for decision in decisions:
        decision.photo = photos.get(decision.photo_id or 0)
    return decisions
