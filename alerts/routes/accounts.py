"""Joins each channel to a cooperative's settings for it, and to the account that it is to use."""

from dataclasses import dataclass

from django.db.models import QuerySet

from alerts.channels import CHANNELS
from alerts.channels.base import Account, Channel
from alerts.models.messages import MODEM, Attempt
from alerts.models.routes import Route
from farm.models.cooperative import Cooperative
from farm.models.site import Site
from farm.prepared import prepared


@dataclass(frozen=True)
class Way:
    channel: Channel
    route: Route  # unsaved while the cooperative has left it alone
    account: Account | None

    @property
    def name(self) -> str:
        return self.channel.name

    def has_had(self, attempt: Attempt) -> bool:
        """Whether the account is still the one to which the attempt was made."""
        return not self.route.changed_at or self.route.changed_at < attempt.started_at

    @property
    def is_sealed_off(self) -> bool:
        return bool(self.route.sealed) and self.route.unseal() is None


@prepared
def _routes(cooperative_id: int) -> QuerySet[Route]:
    return Route.objects.filter(cooperative=cooperative_id)


def ways_of(cooperative: Cooperative, site: Site | None = None) -> list[Way]:
    """Every channel, set up or not, in the cooperative's order. Call inside its scope."""
    site = site or Site.current()
    saved = {route.channel: route for route in _routes(cooperative.pk)}
    ranked = []
    for default, (name, channel) in enumerate(CHANNELS.items()):
        route = saved.get(name) or Route(channel=name)
        route.cooperative = cooperative
        account = _account(channel, route, saved.get(channel.borrows), site)
        ranked.append((default if route.position is None else route.position, Way(channel, route, account)))
    return [way for _, way in sorted(ranked, key=lambda pair: pair[0])]


def way_of(cooperative: Cooperative, name: str) -> Way | None:
    return next((way for way in ways_of(cooperative) if way.name == name), None)


def site_account(channel: Channel, site: Site) -> Account | None:
    return channel.site_account() if _may_use(channel, site) else None


def _may_use(channel: Channel, site: Site) -> bool:
    """A demo calls no provider, whatever its environment or its pages hold."""
    return not site.is_demo or channel.name == MODEM


def _account(channel: Channel, route: Route, lender: Route | None, site: Site) -> Account | None:
    if not route.sealed:
        return site_account(channel, site)
    own = route.unseal()
    borrowed = (lender.unseal() if lender else None) if channel.borrows else {}
    if own is None or borrowed is None or not _may_use(channel, site):
        return None
    return Account(borrowed | own, route.token, route.allowed, heard=route.heard_at is not None)
