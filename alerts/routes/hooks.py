"""What every channel's webhooks need: to learn whose account is calling, and to hand its news on."""

from collections.abc import Callable
from dataclasses import dataclass
from uuid import UUID

from django.core.exceptions import PermissionDenied
from django.utils import timezone
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods

from alerts.channels import CHANNELS
from alerts.channels.base import Account, Report
from alerts.models.messages import Attempt
from alerts.models.routes import Route
from alerts.outbox import attempts
from alerts.routes.accounts import site_account, way_of
from farm.access import View, across_cooperatives, public, working_for
from farm.models.cooperative import Cooperative
from farm.models.site import Site


def webhook(method: str) -> Callable[[View], View]:
    return lambda view: public(csrf_exempt(require_http_methods([method])(view)))


@dataclass(frozen=True)
class Caller:
    """Who a call claims to be from. The channel checks its signature against the account."""

    channel: str
    account: Account
    cooperative: Cooperative | None = None  # None for the site's account, which all share

    def report(self, attempt_uuid: UUID, report: Report) -> None:
        if self.cooperative is None:
            return
        with working_for(self.cooperative):
            # A site restored from a backup may never have heard of it.
            if attempt := Attempt.objects.filter(uuid=attempt_uuid, route=self.channel).first():
                attempts.take_report(attempt, report)

    def was_heard(self) -> None:
        if self.cooperative:
            with working_for(self.cooperative):
                Route.objects.filter(channel=self.channel).update(heard_at=timezone.now())


def of_site(channel: str) -> Caller:
    if account := site_account(CHANNELS[channel], Site.current()):
        return Caller(channel, account)
    raise PermissionDenied


def by_token(channel: str, token: str) -> Caller:
    with across_cooperatives("the token says which"):
        route = Route.objects.filter(channel=channel, token=token).exclude(sealed="").first()
    if route is None:
        raise PermissionDenied
    return _of(route.cooperative, channel)


def by_attempt(channel: str, attempt_uuid: UUID) -> Caller:
    with across_cooperatives("the attempt's id says which"):
        attempt = Attempt.objects.filter(uuid=attempt_uuid, route=channel).first()
    return _of(attempt.cooperative, channel) if attempt else of_site(channel)


def _of(cooperative: Cooperative, channel: str) -> Caller:
    with working_for(cooperative):
        way = way_of(cooperative, channel)
    if way is None or way.account is None:
        raise PermissionDenied
    return Caller(channel, way.account, cooperative)
