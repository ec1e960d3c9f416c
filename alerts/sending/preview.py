"""What a person is shown before anything is sent: the words, the people, the cost, and who is left out."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from functools import cached_property
from typing import NamedTuple

from django.utils import timezone

from alerts.models.farmers import Farmer
from alerts.models.messages import Kind
from alerts.models.sendings import LeftOut
from alerts.outbox.budget import segments_this_month
from alerts.outbox.routing import Quote
from alerts.sending.drafts import Draft
from paddyrules.segments import unaccent

NAMES_SHOWN = 30


class Version(NamedTuple):
    """Texts that differ only in the plot that they name."""

    body: str
    segments: int
    route: str
    phones: int
    is_standard: bool  # the route takes only registered wording, so it drops the cooperative's own advice


class Omission(NamedTuple):
    why: str
    people: int
    farmers: list[Farmer]  # the first few


@dataclass
class Preview:
    draft: Draft

    @cached_property
    def people(self) -> int:
        return len({farmer.pk for _, farmers, _ in self.draft.messages.values() for farmer in farmers})

    @cached_property
    def staff(self) -> int:
        return len({m.user_id for m, farmers, _ in self.draft.messages.values() if not farmers})

    @cached_property
    def neighbours(self) -> int:
        return len({a.farmer_id for a in self.draft.addressees if a.nearby and not a.left_out})

    @property
    def on_the_plots(self) -> int:
        return self.people - self.neighbours

    @cached_property
    def texts(self) -> list[Quote]:
        return [quote for (kind, _), (*_, quote) in self.draft.messages.items() if kind == Kind.SMS]

    @property
    def emails(self) -> int:
        return len(self.draft.messages) - len(self.texts)

    @cached_property
    def versions(self) -> list[Version]:
        phones = Counter[tuple[object, ...]]()
        examples: dict[tuple[object, ...], tuple[Quote, bool]] = {}
        for (kind, _), (message, farmers, quote) in self.draft.messages.items():
            if kind == Kind.SMS:
                alike = (
                    message.template or message.body,
                    message.language,
                    any(farmer.unaccented for farmer in farmers[:1]),
                    message.slots.get("problem"),
                    quote.label,
                    message.slots.get("check"),
                )
                phones[alike] += 1
                own = self.draft.advice.get(message.language, "") if message.template == "advice" else ""
                examples.setdefault(alike, (quote, unaccent(own) not in unaccent(quote.body)))
        return [
            Version(quote.body, quote.segments, quote.label, phones[alike], differs)
            for alike, (quote, differs) in examples.items()
        ]

    @property
    def email(self) -> str:
        """The words of one, where no text shows them."""
        return "" if self.texts else next((m.body for m, *_ in self.draft.messages.values()), "")

    @property
    def segments(self) -> int:
        return sum(quote.segments for quote in self.texts)

    @property
    def cost(self) -> Decimal | None:
        costs = [quote.cost for quote in self.texts if quote.cost is not None]
        return sum(costs, Decimal()) if len(costs) == len(self.texts) else None

    @property
    def delays(self) -> list[str]:
        return sorted({quote.delay for quote in self.texts} - {""})

    @cached_property
    def over_budget(self) -> bool:
        budget = self.draft.policy.monthly_segment_budget
        return budget > 0 and segments_this_month(self.draft.cooperative) + self.segments > budget

    @property
    def held_until(self) -> datetime | None:
        """The end of the quiet hours, if they hold these texts."""
        rules, now = self.draft.policy.rules(), timezone.now()
        return rules.next_allowed(now) if self.texts and rules.is_quiet(now) else None

    @cached_property
    def left_out(self) -> list[Omission]:
        told = {addressee.farmer_id for addressee in self.draft.addressees if not addressee.left_out}
        by_reason: dict[str, dict[Farmer, None]] = defaultdict(dict)
        for addressee in self.draft.addressees:
            if addressee.farmer_id not in told:
                by_reason[addressee.left_out][addressee.farmer] = None
        return [
            Omission(str(LeftOut(why).label), len(farmers), list(farmers)[:NAMES_SHOWN])
            for why, farmers in by_reason.items()
        ]
