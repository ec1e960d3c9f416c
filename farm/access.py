"""Who may open a page. Every view carries exactly one of `requires`, `signed_in` and `public`."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Any, TypeVar, cast

from django.contrib.auth.decorators import login_required
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponseBase
from django.utils import timezone
from django_scopes import scope, scopes_disabled

from farm.models.cooperative import Cooperative
from farm.models.people import Member, Right, User

View = Callable[..., HttpResponseBase]
AnyView = TypeVar("AnyView", bound=View)


class MemberRequest(HttpRequest):
    user: User
    member: Member
    cooperative: Cooperative


@contextmanager
def working_for(cooperative: Cooperative) -> Iterator[None]:
    """Confines queries to one cooperative, and makes its time zone the local one."""
    with scope(cooperative=cooperative), timezone.override(cooperative.zone):
        yield


@contextmanager
def across_cooperatives(reason: str) -> Iterator[None]:
    """The one way out of a cooperative's scope. `reason` tells the reader why `working_for` will not do."""
    if not reason:
        raise ValueError("Leaving a cooperative's scope takes a reason.")
    with scopes_disabled():
        yield


def for_each_cooperative(chore: Callable[[Cooperative], object]) -> None:
    for cooperative in Cooperative.objects.order_by("pk"):
        with working_for(cooperative):
            chore(cooperative)


def memberships(user: User) -> list[Member]:
    with across_cooperatives("a user may belong to several"):
        members = Member.objects.filter(user=user).select_related("cooperative", "user")
        return list(members.order_by("cooperative__name"))


def requires(right: Right) -> Callable[[View], View]:
    """For a page under `c/<slug:coop>/`. The view gets a `MemberRequest` in place of `coop`."""

    def decorate(view: View) -> View:
        @wraps(view)
        def guarded(request: HttpRequest, coop: str, **kwargs: Any) -> HttpResponseBase:
            request = cast(MemberRequest, request)
            member = next((m for m in memberships(request.user) if m.cooperative.slug == coop), None)
            if member is None:
                raise Http404  # an outsider learns nothing, not even that the cooperative exists
            request.member, request.cooperative = member, member.cooperative
            if not member.may(right):
                raise PermissionDenied
            with working_for(member.cooperative):
                return view(request, **kwargs)

        return _label(login_required(guarded), right)

    return decorate


def signed_in(view: AnyView) -> AnyView:
    """For a page that belongs to a user rather than to one cooperative."""
    return _label(login_required(view), "signed in")


def public(view: AnyView) -> AnyView:
    """For a page that needs no login, or that checks a signature or code of its own."""
    return _label(view, "public")


def _label(view: AnyView, access: str) -> AnyView:
    vars(view)["access"] = access  # the test of every URL reads this
    return view
