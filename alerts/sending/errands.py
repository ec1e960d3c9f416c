"""A preview or a send that concerns many farmers is left to a worker, which makes the same request again.

So every view that uses `check_first` goes to the background without knowing of it.
"""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import timedelta
from typing import Any

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect
from django.urls import resolve
from django.utils import timezone, translation
from django.utils.translation import gettext

from alerts.models.sendings import Errand
from alerts.outbox.notices import notify_staff
from farm.access import MemberRequest, across_cooperatives, working_for
from farm.background.leases import claim, held
from farm.background.wakeups import wake

logger = logging.getLogger(__name__)

# So many farmers or outbreaks are dealt with while a person waits, in well under a second.
MOST_AT_ONCE = 500
LEASE = timedelta(minutes=2)
MOST_TRIES = 3
# The answer that carries a preview's fingerprint, and so says that Send was pressed.
SEEN = "previewed"
# A preview names farmers, and nobody expects a warning to go hours after they pressed Send.
KEPT_FOR = timedelta(hours=1)

_is_waited_for = ContextVar("is_waited_for", default=False)


class TooMany(Exception):
    pass


class Dropped(Exception):
    """The errand was cancelled, or another worker has it."""


def expect(count: Callable[[], int]) -> None:
    """Call before work that grows with `count`, which is asked only while a person waits."""
    if _is_waited_for.get() and count() > MOST_AT_ONCE:
        raise TooMany


@contextmanager
def limited(request: HttpRequest) -> Iterator[None]:
    token = _is_waited_for.set(errand_of(request) is None)
    try:
        yield
    finally:
        _is_waited_for.reset(token)


def errand_of(request: HttpRequest) -> Errand | None:
    return vars(request).get("errand")


def hand_over(request: MemberRequest, title: str, back: str) -> HttpResponse:
    answers = request.POST.copy()
    answers.pop("csrfmiddlewaretoken", None)
    asked = {
        "method": request.method,
        "path": request.path,
        "route": request.path_info,
        "get": request.GET.urlencode(),
        "post": answers.urlencode(),
        "language": translation.get_language(),
    }
    errand = Errand.objects.create(
        cooperative=request.cooperative, user=request.user, request=asked, title=title[:200], back=back
    )
    wake("messages.prepare")
    return redirect(errand)


def finish(errand: Errand, **result: Any) -> None:
    """Call in the transaction that sends, so that an errand sends once, and not after it is cancelled."""
    if not held(errand).update(due_at=None, result=result):
        raise Dropped


def run_due() -> None:
    with across_cooperatives("one queue serves all"):
        old = Errand.objects.filter(created_at__lt=timezone.now() - KEPT_FOR)
        ended = list(old.select_related("cooperative").defer("result"))
    for stale in ended:
        with working_for(stale.cooperative), transaction.atomic():
            if held(stale).delete()[0] and stale.due_at:
                _tell_if_unsent(stale)
    while True:
        with across_cooperatives("one queue serves all"):
            errand = claim(Errand.objects.select_related("cooperative", "user").order_by("pk"), LEASE)
        if errand is None:
            return
        with working_for(errand.cooperative), translation.override(errand.request["language"]):
            _run(errand)


class _Said(list[tuple[int, str]]):
    """Stands in for the store of a request's flash messages."""

    def add(self, level: int, message: str, extra_tags: str = "") -> None:
        self.append((level, str(message)))


def _run(errand: Errand) -> None:
    asked, request, said = errand.request, HttpRequest(), _Said()
    request.method, request.path, request.user = asked["method"], asked["path"], errand.user
    vars(request).update(
        GET=QueryDict(asked["get"]), POST=QueryDict(asked["post"]), errand=errand, _messages=said
    )
    to = ""
    try:
        if errand.attempts <= MOST_TRIES and errand.user.is_active:
            match = resolve(asked["route"])
            to = match.func(request, **match.kwargs).get("Location", "")
    except (Dropped, Http404, PermissionDenied):
        pass
    except Exception:
        logger.exception("Errand %s failed", errand.pk)
    result = Errand.objects.filter(pk=errand.pk).values_list("result", flat=True).first() or {}
    if "to" not in result and Errand.objects.filter(pk=errand.pk, attempts=errand.attempts).exists():
        _tell_if_unsent(errand)
    if not (result or to):
        said.add(messages.ERROR, gettext("That could not be done, and nothing was sent. Try it again."))
    ours = Errand.objects.filter(pk=errand.pk, attempts=errand.attempts)
    ours.update(due_at=None, result={"to": to or errand.back, **result, "said": said})


def _tell_if_unsent(errand: Errand) -> None:
    """Whoever pressed Send may have put the phone away."""
    if SEEN in QueryDict(errand.request["post"]):
        notify_staff(
            errand.cooperative,
            key=f"errand:{errand.pk}:{errand.created_at.timestamp()}",
            subject=lambda: gettext("Nothing was sent: %(title)s") % {"title": errand.title},
            body=lambda: gettext(
                "Something changed or failed after Send was pressed. Check it and send it again."
            ),
            url=errand.back.partition("?")[0],
        )
