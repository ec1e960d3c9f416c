"""A sending before it is sent. The preview shows these very rows, and `dispatch` only stores them."""

import hashlib
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from datetime import date, timedelta
from functools import cached_property
from typing import Any

from django.db import transaction
from django.utils import timezone

from alerts.models.farmers import Consent, Farmer
from alerts.models.messages import Kind, Message, Reason
from alerts.models.policy import AlertPolicy
from alerts.models.sendings import Addressee, Advice, LeftOut, Repeat, Sending
from alerts.outbox.queueing import LIFETIME, columns, set_aside
from alerts.outbox.routing import Quote, Routes
from alerts.outbreaks.letters import Letter
from alerts.outbreaks.situation import sender_of
from farm.background.wakeups import wake
from farm.models.cooperative import Cooperative
from farm.models.people import User
from paddyrules.wording import Sender, Text

WAIT = timedelta(seconds=30)


class Draft:
    """`fields` are those of its `Sending`. Give a `key` only where a node may send the same news."""

    def __init__(self, cooperative: Cooperative, purpose: str, key: str = "", **fields: Any) -> None:
        self.cooperative, self.key = cooperative, key
        self.sending = Sending(cooperative=cooperative, purpose=purpose, **fields)
        self.addressees: list[Addressee] = []
        self.refusals: set[str] = set()  # why routes would not take some of it
        # By kind and address, with everyone whom it stands for and what its route would make of it.
        self.messages: dict[tuple[str, str], tuple[Message, list[Farmer], Quote]] = {}

    def __bool__(self) -> bool:
        return bool(self.addressees or self.messages)

    @cached_property
    def policy(self) -> AlertPolicy:
        return AlertPolicy.of(self.cooperative)

    @cached_property
    def sender(self) -> Sender:
        return sender_of(self.policy)

    @cached_property
    def today(self) -> date:
        return self.cooperative.today()

    @cached_property
    def advice(self) -> dict[str, str]:
        """The cooperative's own, by language."""
        return dict(Advice.objects.filter(condition=self.sending.condition).values_list("language", "text"))

    @cached_property
    def routes(self) -> Routes:
        return Routes(self.cooperative)

    def readers(self, addressees: Iterable[Addressee]) -> list[list[Addressee]]:
        """Lists them all, and returns those who are to be told: together, where they share a phone."""
        together = defaultdict(list)
        for addressee in addressees:
            self.addressees.append(addressee)
            if why := why_unwilling(addressee.farmer):
                addressee.left_out = why
            elif not addressee.left_out:
                together[addressee.farmer.address].append(addressee)
        return list(together.values())

    def tell(
        self,
        readers: Sequence[Addressee],
        text: Text,
        letter: Letter | None = None,
        kinds: Collection[str] = (Kind.SMS, Kind.EMAIL),
        **links: Any,
    ) -> None:
        """Without a `letter`, email goes only to a farmer whom the text cannot reach."""
        for reader in readers:
            farmer, email = reader.farmer, letter or Letter(self.cooperative.name, text.body)
            texted = Kind.SMS in kinds and self._add(Kind.SMS, farmer.phone, farmer, text, **links)
            emailed = (not texted or (letter and Kind.EMAIL in kinds)) and self._add(
                Kind.EMAIL, farmer.email, farmer, text, subject=email.subject[:300], body=email.body, **links
            )
            if not (texted or emailed):
                reader.left_out = LeftOut.NO_ROUTE

    def _add(self, kind: Kind, address: str, farmer: Farmer, text: Text, **fields: Any) -> bool:
        if known := self.messages.get((kind, address)):
            if farmer not in known[1]:
                known[1].append(farmer)
            return True
        if not address:
            return False
        quote = self.routes.quote(kind, address, text if kind == Kind.SMS else Text(fields["body"]))
        if quote.refusal:
            self.refusals.add(quote.refusal)
            return False
        if kind == Kind.SMS:
            fields |= columns(text) | {"photo_id": None, "segments": quote.segments}
            fields["sent_body"] = "" if quote.body == text.body else quote.body
        message = Message(kind=kind, address=address, farmer_id=farmer.pk, **fields)
        self.messages[kind, address] = message, [farmer], quote
        return True

    def store(self, user: User | None) -> Sending | Repeat:
        sending, cooperative_id = self.sending, self.cooperative.pk
        sending.user, sending.created_at = user, timezone.now()
        sending.goes_at = sending.created_at + (WAIT if user else timedelta())
        sending.save()
        if self.key:
            set_aside(
                Message.objects.filter(key=self.key, address__in=[address for _, address in self.messages])
            )
        shared = {
            "cooperative_id": cooperative_id,
            "sending_id": sending.pk,
            "key": self.key or f"sending:{sending.pk}",
            "purpose": sending.purpose,
            "reason": Reason.COUNTDOWN if user else "",
            "created_at": sending.created_at,
            "due_at": sending.goes_at,
            "expires_at": sending.goes_at + LIFETIME,
        }
        for message, *_ in self.messages.values():
            vars(message).update(shared)
        for addressee in self.addressees:
            addressee.cooperative_id, addressee.sending_id = cooperative_id, sending.pk
        Message.objects.bulk_create([message for message, *_ in self.messages.values()], batch_size=500)
        Addressee.objects.bulk_create(self.addressees, batch_size=500)
        share = Message.sharers.through
        share.objects.bulk_create(
            share(message=message, farmer=farmer)
            for message, farmers, _ in self.messages.values()
            for farmer in farmers[1:]
        )
        wake("messages.send")
        return sending


def why_unwilling(farmer: Farmer) -> str:
    if farmer.consent == Consent.GIVEN:
        return ""
    return LeftOut.LEFT if farmer.consent == Consent.WITHDRAWN else LeftOut.NO_CONSENT


def fingerprint(drafts: Iterable[Draft]) -> str:
    """Changes with who is told and with what their phones would show."""
    said = [
        (address, quote.body if kind == Kind.SMS else message.subject, str(quote.cost))
        for draft in drafts
        for (kind, address), (message, _, quote) in sorted(draft.messages.items())
    ]
    return hashlib.sha256(repr(said).encode()).hexdigest()


@transaction.atomic
def dispatch(drafts: Iterable[Draft], user: User | None = None) -> list[Sending | Repeat]:
    """Queues them in the caller's transaction.

    What a person sends waits a moment, so that it can be cancelled.
    """
    return [draft.store(user) for draft in drafts if draft]
