"""What the frame around every page shows."""

from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

from django.http import HttpRequest
from django.urls import reverse
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from alerts.outbox.notices import unread_count
from farm.access import memberships, working_for
from farm.models.people import Member, Right
from farm.models.site import Site
from paddywatch.operations.banners import warnings


class Link(NamedTuple):
    label: StrOrPromise
    view: str
    right: Right = Right.VIEW


MENUS: list[tuple[StrOrPromise, list[Link]]] = [
    (
        "",
        [
            Link(_("Today"), "dashboard:today"),
            Link(_("Map"), "dashboard:map"),
            Link(_("Outbreaks"), "outbreaks:list"),
        ],
    ),
    (
        _("Photos"),
        [
            Link(_("All photos"), "detection:photos"),
            Link(_("Upload"), "detection:upload", Right.SCOUT),
            Link(_("Scout by phone"), "scout:open", Right.SCOUT),
            Link(_("Review"), "detection:review", Right.MANAGE),
            Link(_("Field guide"), "guide:index"),
        ],
    ),
    (
        _("Farm"),
        [
            Link(_("Plots"), "farm:plots"),
            Link(_("Seasons"), "farm:seasons", Right.MANAGE),
            Link(_("Nodes"), "fleet:nodes"),
            Link(_("Weather"), "farm:weather"),
            Link(_("Farmers"), "farmers:list", Right.MANAGE),
            Link(_("Messages"), "outbox:log", Right.MANAGE),
        ],
    ),
    (
        _("Reports"),
        [
            Link(_("Trends"), "dashboard:trends"),
            Link(_("Reports"), "dashboard:reports"),
            Link(_("API tokens"), "dashboard:tokens"),
        ],
    ),
    (
        _("Settings"),
        [
            Link(_("Alerts"), "outbreaks:settings", Right.MANAGE),
            Link(_("Cooperative"), "farm:settings", Right.ADMINISTER),
            Link(_("People"), "farm:people", Right.ADMINISTER),
            Link(_("Models"), "detection:models", Right.ADMINISTER),
            Link(_("Change log"), "farm:changes", Right.MANAGE),
            Link(_("Site health"), "health", Right.ADMINISTER),
        ],
    ),
]


def _menus(member: Member) -> Iterator[tuple[StrOrPromise, list[tuple[StrOrPromise, str]]]]:
    for title, links in MENUS:
        if allowed := [link for link in links if member.may(link.right)]:
            yield (
                title,
                [(link.label, reverse(link.view, args=[member.cooperative.slug])) for link in allowed],
            )


def _warnings(site: Site, member: Member) -> list[str]:
    with working_for(member.cooperative):  # error pages are drawn after the view's own scope has ended
        return list(warnings(site, member.cooperative))


def frame(request: HttpRequest) -> dict[str, Any]:
    """Callables, so that a fragment which shows no frame makes no query for one."""
    site = cache(Site.current)
    context: dict[str, Any] = {"site": site}
    if member := getattr(request, "member", None):
        context |= {
            "member": member,
            "cooperative": member.cooperative,
            "coop": member.cooperative.slug,
            "may": {right.value: member.may(right) for right in Right},
            "menus": lambda: list(_menus(member)),
            "warnings": lambda: _warnings(site(), member),
            "unread_notices": lambda: unread_count(member),
            "memberships": lambda: memberships(member.user),
        }
    return context
