"""Which route a message takes next: Twilio, then a modem. Email has one route."""

from collections.abc import Sequence
from datetime import timedelta

from django.db.models import QuerySet

from alerts.channels import configured
from alerts.models.messages import Attempt, Kind, Message, Outcome, Route
from devices.fleet import modems_in_reach
from devices.models.nodes import Node
from farm.models.cooperative import Cooperative
from farm.models.site import Site

# Email gets about half an hour, which outlasts greylisting. A text has other routes to go on to.
MOST_TRIES: dict[str, int] = {Route.TWILIO: 5, Route.MODEM: 4, Route.EMAIL: 8}
# Twilio bills a text that it accepted, even if the phone turns out to be off.
MOST_PAID_TRIES = 2
FIRST_BACKOFF = timedelta(seconds=15)


def modems() -> QuerySet[Node]:
    """The nodes that a text may wait for, in reach just now or not."""
    return Node.objects.filter(has_modem=True, retired_at=None)


def can_text(cooperative: Cooperative) -> bool:
    site = Site.current()
    return not site.sending_paused and (configured(site)["twilio"] or modems_in_reach(cooperative).exists())


def next_route(message: Message, history: Sequence[Attempt], site: Site) -> Route | None:
    providers = configured(site)
    if message.kind == Kind.EMAIL:
        return Route.EMAIL if providers["email"] and is_open(Route.EMAIL, history) else None
    modem_is_open = is_open(Route.MODEM, history)
    if providers["twilio"] and not message.only_through_id and is_open(Route.TWILIO, history):
        in_doubt = any(attempt.outcome == Outcome.UNKNOWN for attempt in _tries(Route.TWILIO, history))
        # The one resend should not go the way that has just given no answer, if there is another.
        if not (in_doubt and modem_is_open and modems_in_reach(message.cooperative).exists()):
            return Route.TWILIO
    return Route.MODEM if modem_is_open and modems().exists() else None


def is_open(route: str, history: Sequence[Attempt]) -> bool:
    tries = _tries(route, history)
    return (
        len(tries) < MOST_TRIES[route]
        and sum(bool(attempt.provider_id) for attempt in tries) < MOST_PAID_TRIES
        and not any(attempt.outcome == Outcome.REFUSED for attempt in tries)
    )


def backoff(history: Sequence[Attempt]) -> timedelta:
    """How long to wait after the last attempt failed. Another route need not wait at all."""
    route = history[-1].route
    tries = len(_tries(route, history))
    return FIRST_BACKOFF * 2 ** (tries - 1) if tries and is_open(route, history) else timedelta()


def _tries(route: str, history: Sequence[Attempt]) -> list[Attempt]:
    return [attempt for attempt in history if attempt.route == route and not attempt.offline]
