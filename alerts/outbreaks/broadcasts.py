"""A manager's own text to every farmer of a field."""

from dataclasses import dataclass
from decimal import Decimal

from django.db import transaction
from django.utils.translation import gettext_noop

from alerts.farmers.consent import farmers_of
from alerts.models.farmers import Farmer
from alerts.models.policy import AlertPolicy
from alerts.outbox.queueing import queue_for_farmer
from alerts.outbreaks.situation import sender_of
from farm.changes import log
from farm.models.land import Field
from farm.models.people import Member
from paddyrules.segments import count_segments
from paddyrules.wording import Text, broadcast_text


@dataclass(frozen=True)
class Broadcast:
    field: Field
    texts: dict[Farmer, str]
    price: Decimal | None

    @property
    def by_phone(self) -> dict[str, str]:
        """People who share a phone get the first one's text."""
        return {farmer.phone: text for farmer, text in reversed(self.texts.items()) if farmer.phone}

    @property
    def emails(self) -> int:
        return len({farmer.email for farmer in self.texts if not farmer.phone})

    @property
    def segments(self) -> int:
        return sum(map(count_segments, self.by_phone.values()))

    @property
    def cost(self) -> Decimal | None:
        return None if self.price is None else self.price * self.segments

    @property
    def versions(self) -> list[tuple[str, int]]:
        return [(text, count_segments(text)) for text in dict.fromkeys(self.texts.values())]


def draft(field: Field, message: str) -> Broadcast:
    policy = AlertPolicy.of(field.cooperative)
    sender = sender_of(policy)
    farmers = farmers_of(field.plots.filter(archived_at=None))
    texts = {
        farmer: broadcast_text(sender, message, farmer.language, farmer.unaccented) for farmer in farmers
    }
    return Broadcast(field, texts, policy.segment_price)


@transaction.atomic
def send(member: Member, broadcast: Broadcast, nonce: str) -> None:
    """The nonce comes from the preview, so a second press of the button sends nothing."""
    key = f"broadcast:{nonce}"
    queued = [queue_for_farmer(farmer, key=key, text=Text(text)) for farmer, text in broadcast.texts.items()]
    if any(queued):
        sentence = gettext_noop("Texted the farmers of field %(field)s (%(segments)s segments).")
        log(member, sentence, field=broadcast.field, segments=broadcast.segments)
