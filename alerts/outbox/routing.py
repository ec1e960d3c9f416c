"""Which route a message takes next: Twilio, then a modem. Email has one route."""

from collections.abc import Sequence
from datetime import timedelta

from django.db.models import QuerySet

from alerts.channels import configured
from alerts.models.messages import ASKED_FOR, Attempt, Kind, Message, Outcome, Route
from devices.fleet import modems_in_reach
from devices.models.nodes import Node
from farm.models.cooperative import Cooperative
from farm.models.site import Site

# Before other ways are tried. Email gets about half an hour, which outlasts greylisting.
MOST_TRIES: dict[str, int] = {Route.TWILIO: 5, Route.MODEM: 4, Route.EMAIL: 8}
# Twilio bills a text that it accepted, even if the phone turns out to be off.
MOST_PAID_TRIES = 2
FIRST_BACKOFF = timedelta(seconds=15)
LONGEST_BACKOFF = timedelta(minutes=20)


def modems() -> QuerySet[Node]:
    """The nodes that a text may wait for, in reach just now or not."""
    return Node.objects.filter(has_modem=True, trusted=True, retired_at=None)


def can_text(cooperative: Cooperative) -> bool:
    site = Site.current()
    return not site.sending_paused and (configured(site)["twilio"] or modems_in_reach(cooperative).exists())


def next_route(message: Message, history: Sequence[Attempt], site: Site) -> Route | None:
    """A provider that is only out of reach is tried until the message expires, if no modem can step in."""
    provider = Route.EMAIL if message.kind == Kind.EMAIL else Route.TWILIO
    modem_is_open = message.kind == Kind.SMS and is_open(Route.MODEM, history)
    if configured(site)[provider] and not message.only_through_id and _may_yet_work(provider, history):
        has_tries_left = is_open(provider, history)
        in_doubt = any(attempt.outcome == Outcome.UNKNOWN for attempt in _tries(provider, history))
        if has_tries_left and not in_doubt:
            return provider
        # The one resend, too, should not go the way that has just given no answer, if there is another.
        if modem_is_open and modems_in_reach(message.cooperative).exists():
            return Route.MODEM
        if has_tries_left or message.purpose not in ASKED_FOR:
            return provider
    return Route.MODEM if modem_is_open and (message.only_through_id or modems().exists()) else None


def is_open(route: str, history: Sequence[Attempt]) -> bool:
    return len(_tries(route, history)) < MOST_TRIES[route] and _may_yet_work(route, history)


def backoff(message: Message, history: Sequence[Attempt]) -> timedelta:
    """How long to wait after the last attempt failed. Another route need not wait at all."""
    route = history[-1].route
    tries = len(_tries(route, history))
    if not tries or not (is_open(route, history) or next_route(message, history, Site.current()) == route):
        return timedelta()
    # The exponent is bounded because a day's tries would overflow a timedelta.
    return min(FIRST_BACKOFF * (1 << min(tries - 1, 10)), LONGEST_BACKOFF)


def _may_yet_work(route: str, history: Sequence[Attempt]) -> bool:
    tries = _tries(route, history)
    paid = sum(bool(attempt.provider_id) for attempt in tries)
    return paid < MOST_PAID_TRIES and not any(attempt.outcome == Outcome.REFUSED for attempt in tries)


def _tries(route: str, history: Sequence[Attempt]) -> list[Attempt]:
    return [attempt for attempt in history if attempt.route == route and not attempt.offline]
