"""A manager's own words, to the farmers of some plots."""

from collections.abc import Collection
from typing import Any

from django.db.models import Q, QuerySet

from alerts.models.farmers import Farmer
from alerts.models.messages import Purpose
from alerts.models.sendings import Addressee
from alerts.sending import errands
from alerts.sending.drafts import Draft
from farm.models.cooperative import Cooperative
from farm.models.land import Hamlet
from paddyrules.wording import Text, broadcast_text


def draft_broadcast(
    cooperative: Cooperative,
    plots: Collection[int] | QuerySet[Any],
    message: str,
    hamlet: Hamlet | None = None,
) -> Draft:
    """Those who live in `hamlet` get it too, wherever they farm."""
    draft, texts = Draft(cooperative, Purpose.BROADCAST), {}
    farmers = (
        Farmer.objects.filter(Q(plots__in=plots) | (Q(hamlet=hamlet) if hamlet else Q()))
        .distinct()
        .order_by("pk")
    )
    errands.expect(farmers.count)
    for readers in draft.readers(Addressee(farmer=farmer) for farmer in farmers):
        script = readers[0].farmer.language, readers[0].farmer.unaccented
        if script not in texts:
            texts[script] = Text(broadcast_text(draft.sender, message, *script))
        draft.tell(readers, texts[script])
    return draft
