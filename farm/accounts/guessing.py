"""Slowing those who guess passwords, in ways that give a stranger no means to lock anybody out.

django-axes locks one name at one address. Many addresses against a name, or an address against many names,
only ever wait. A browser that has logged in with the account's present password is counted apart.
"""

import secrets
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from ipaddress import IPv6Address, ip_address, ip_network

from axes.models import AccessAttempt
from django.conf import settings
from django.db.models import Sum
from django.http import HttpRequest, HttpResponse
from django.utils import timezone

from farm.accounts.digests import digest
from farm.models.people import User

FAILURES_BEFORE_SLOWING = 15
COOKIE_SECONDS = 365 * 24 * 3600
# Reserved for discarded traffic, so that no visitor has such an address.
_BROWSERS = ip_network("100::/64")
# Whoever waits holds a web thread.
_waiting_room = threading.BoundedSemaphore(8)
_one_at_a_time = threading.Lock()


class Crowded(Exception):
    """Too many guesses are waiting already."""


def account_named(written: str) -> User | None:
    """Phones capitalise the first letter."""
    users = list(User.objects.filter(username__iexact=written.strip().replace("\0", "")))
    return next((user for user in users if user.username == written), users[0] if users else None)


def _cookie(user: User) -> str:
    return f"known-{digest(user.username)[:12]}"


def remember_browser(response: HttpResponse, user: User) -> None:
    response.set_signed_cookie(
        _cookie(user),
        secrets.token_hex(8),
        salt=user.password,
        max_age=COOKIE_SECONDS,
        secure=settings.BEHIND_PROXY,
        httponly=True,
        samesite="Lax",
    )


def _known_browser(request: HttpRequest) -> str | None:
    user = account_named(request.POST.get("username", ""))
    return request.get_signed_cookie(_cookie(user), None, salt=user.password) if user else None


def counted_address(request: HttpRequest) -> str | None:
    """What django-axes takes for the visitor's address. One IPv6 subscriber has a whole network of them."""
    if browser := _known_browser(request):
        return str(_BROWSERS[int(browser, 16)])
    try:
        address = ip_address(request.META.get("REMOTE_ADDR", ""))
    except ValueError:
        return None
    if isinstance(address, IPv6Address):
        return str(address.ipv4_mapped or ip_network((int(address), 64), strict=False)[0])
    return str(address)


def _is_under_attack(request: HttpRequest) -> bool:
    written = request.POST.get("username", "").strip().replace("\0", "")
    recent = AccessAttempt.objects.filter(
        attempt_time__gt=timezone.now() - timedelta(hours=settings.AXES_COOLOFF_TIME)
    )
    return any(
        attempts.aggregate(total=Sum("failures_since_start", default=0))["total"] >= FAILURES_BEFORE_SLOWING
        for attempts in (
            recent.filter(username__iexact=written),
            recent.filter(ip_address=counted_address(request)),
        )
    )


@contextmanager
def in_turn(request: HttpRequest) -> Iterator[None]:
    """Check a password within this. Suspect ones go one at a time, with a pause before each."""
    if _known_browser(request) or not _is_under_attack(request):
        yield
        return
    if not _waiting_room.acquire(blocking=False):
        raise Crowded
    try:
        with _one_at_a_time:
            time.sleep(settings.SECONDS_A_GUESS)
            yield
    finally:
        _waiting_room.release()
