"""Each route's state, abilities and cost, for its admin."""

from dataclasses import dataclass
from decimal import Decimal

from django.db.models import Count, Q, Sum
from django.utils.translation import gettext as _

from alerts.channels.base import Abilities
from alerts.channels.causes import Cause
from alerts.models.messages import MODEM, Kind, Outcome
from alerts.outbox.budget import billed_this_month
from alerts.outbox.routing import Routes, modems
from alerts.routes.accounts import Way
from alerts.routes.wording import TEMPLATES
from devices.fleet import modems_in_reach


@dataclass(frozen=True)
class Card:
    way: Way
    able: Abilities
    tone: str
    state: str
    fault: str
    notes: list[str]
    approved: int
    sent: int = 0
    delivered: int = 0
    cost: Decimal | None = None
    unpriced: int = 0

    @property
    def is_checking(self) -> bool:
        route = self.way.route
        return bool(route.sealed and route.check_at and not route.checked_at)

    @property
    def wordings(self) -> int:
        return len(TEMPLATES)


def is_set_up(way: Way) -> bool:
    return modems().exists() if way.name == MODEM else bool(way.account or way.route.sealed)


def cards(routes: Routes) -> list[Card]:
    billed = billed_this_month(routes.cooperative).exclude(segments=0, message__kind=Kind.SMS)
    month = billed.order_by().values("route")
    sums = month.annotate(
        sent=Count("id"),
        delivered=Count("id", filter=Q(outcome=Outcome.DELIVERED)),
        total=Sum("cost"),
        unpriced=Count("id", filter=Q(cost=None)),
    )
    figures = {row["route"]: (row["sent"], row["delivered"], row["total"], row["unpriced"]) for row in sums}
    return [
        _card(routes, way, figures.get(way.name, (0, 0, None, 0))) for way in routes.all if is_set_up(way)
    ]


def _card(routes: Routes, way: Way, month: tuple[int, int, Decimal | None, int]) -> Card:
    able, route, language = routes.abilities(way), way.route, routes.cooperative.language
    approved = sum(routes.approval(way, template, language) is not None for template in TEMPLATES)
    notes = [str(able.caveat)] if able.caveat else []
    if way.account:
        notes += way.channel.describe(way.account, route.facts)
    fault = str(Cause.SEALED.label) if way.is_sealed_off else route.get_fault_display()
    if route.fault_detail and route.fault != Cause.PRIVATE:
        fault += f" ({route.fault_detail})"
    if not route.enabled:
        tone, state, fault = "unknown", _("Switched off"), ""
    elif fault:
        tone, state = "bad", _("Not working")
    elif way.account is None:
        tone, state, fault = "unknown", _("Not in use"), _missing(way)
    elif not able.reaches:
        tone, state = "warning", _("Not for this country")
    elif able.needs_ids and approved < len(TEMPLATES):
        tone, state = "warning", _("Partly approved") if approved else _("No wording approved yet")
    elif way.name == MODEM and not modems_in_reach(routes.cooperative).exists():
        tone, state = "warning", _("Out of reach")
    elif route.facts.get("unclear"):
        tone, state = "warning", _("No clear answer")
    else:
        tone, state = "good", _("Ready")
    return Card(way, able, tone, state, fault, notes, approved, *month)


def _missing(way: Way) -> str:
    if way.channel.borrows:
        return _("It needs the account of another route, which is not set up.")
    return _("A demo sends nothing through a provider.")
