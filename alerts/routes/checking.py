"""Tries each cooperative's own accounts, so that a fault shows before a warning meets it."""

import logging
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from typing import Any

from django.db.models import Q
from django.utils import timezone

from alerts.channels.causes import Cause, Failure, SendError
from alerts.models.routes import Route
from alerts.routes import faults
from alerts.routes.accounts import Way, way_of
from farm.access import across_cooperatives, working_for
from farm.models.site import Site

logger = logging.getLogger(__name__)

EVERY = timedelta(minutes=10)
AT_ONCE = 8
# A check that passes shows that these are over. Only a message shows it of the others.
_SEEN_BY_A_CHECK = (
    Cause.KEYS,
    Cause.SEALED,
    Cause.UNREACHABLE,
    Cause.PRIVATE,
    Cause.FORBIDDEN,
    Cause.WRONG_ADDRESS,
)


def check_due() -> None:
    now = timezone.now()
    with across_cooperatives("one round serves all"):
        is_due = Q(check_at__lte=now) | Q(check_at__gt=now + 2 * EVERY)  # the latter after a clock's jump
        if Site.current().sending_paused:
            # A backup that is being tried out must not ask the live site's phone for its replies.
            is_due &= Q(checked_at=None)
        due = list(Route.objects.filter(is_due).select_related("cooperative").order_by("check_at")[:AT_ONCE])
    ways = [way for route in due if (way := _take(route))]
    with ThreadPoolExecutor(AT_ONCE) as pool:
        for way, result in zip(ways, pool.map(_check, ways), strict=True):
            with working_for(way.route.cooperative):
                _record(way, result)


def _take(route: Route) -> Way | None:
    with working_for(route.cooperative):
        again = timezone.now() + EVERY if route.sealed and route.enabled else None
        is_ours = Route.objects.filter(pk=route.pk, check_at=route.check_at).update(check_at=again)
        return way_of(route.cooperative, route.channel) if is_ours else None


def _check(way: Way) -> Mapping[str, Any] | SendError:
    if way.account is None:
        return SendError(Cause.SEALED) if way.is_sealed_off else {}
    try:
        return way.channel.check(way.account)
    except SendError as error:
        return error
    except Exception as error:  # an answer of a shape that its documentation does not show
        logger.warning("The answer of %s to a check made no sense: %s", way.name, type(error).__name__)
        return SendError(Cause.NO_ANSWER)


def _record(way: Way, result: Mapping[str, Any] | SendError) -> None:
    route = way.route
    facts = {"unclear": True} if isinstance(result, SendError) else result
    # The verdict on an account that has been edited meanwhile is of no use.
    unchanged = Route.objects.filter(pk=route.pk, sealed=route.sealed, allowed=route.allowed)
    if not unchanged.update(checked_at=timezone.now(), facts=facts):
        return
    if isinstance(result, SendError):
        if result.failure is Failure.ROUTE:
            faults.rest(route.cooperative, way.name, result)
    elif route.fault in _SEEN_BY_A_CHECK:
        faults.recover(way.name)
