"""What the frame around every page shows: at most six destinations, each with a row of pages."""

from functools import cache
from typing import Any, NamedTuple

from django.http import HttpRequest
from django.urls import reverse
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy
from django_stubs_ext import StrOrPromise

from alerts.outbox.notices import unread_count
from farm.access import memberships, working_for
from farm.models.people import Member, Right, Role
from farm.models.site import Site
from paddywatch.demo import tour
from paddywatch.models import Restoration
from paddywatch.operations.banners import warnings


class Link(NamedTuple):
    """It is the current one on its own page and on those below it."""

    label: StrOrPromise
    view: str
    right: Right = Right.VIEW
    also: tuple[str, ...] = ()  # the starts of other addresses that belong to it, after /c/SLUG/


class Section(NamedTuple):
    """It opens on the first of its pages that the member may see."""

    label: StrOrPromise
    icon: str
    links: list[Link]


TODAY = Link(_("Today"), "dashboard:today")
NODES = Link(_("Cameras"), "fleet:nodes")
SCOUT = Link(_("Scout by phone"), "scout:open", Right.SCOUT)
DESTINATIONS = [
    Section(_("Today"), "sun", [TODAY]),
    Section(
        _("Map"),
        "map",
        [
            Link(_("Map"), "dashboard:map"),
            Link(_("Plots"), "farm:plots", also=("fields/",)),
            Link(_("Seasons"), "farm:seasons", Right.MANAGE),
            Link(_("Hamlets"), "surveys:hamlets"),
            Link(_("Weather"), "farm:weather"),
            NODES,
        ],
    ),
    Section(
        _("Field work"),
        "footprints",
        [
            Link(_("Tasks"), "surveys:tasks", also=("round/",)),
            Link(_("Surveys"), "surveys:list"),
            Link(_("Treatments"), "surveys:treatments"),
            SCOUT,
            Link(_("Upload photos"), "detection:upload", Right.SCOUT),
            Link(_("Field guide"), "guide:index"),
        ],
    ),
    Section(
        _("Outbreaks"),
        "siren",
        [
            Link(_("Outbreaks"), "outbreaks:list"),
            Link(_("Review"), "detection:review", Right.MANAGE),
            Link(_("All photos"), "detection:photos"),
        ],
    ),
    Section(
        _("Farmers"),
        "users",
        [
            Link(_("Farmers"), "farmers:list", Right.MANAGE),
            Link(_("Messages"), "outbox:log", Right.MANAGE, also=("text-a-field/",)),
            Link(_("Share"), "sharing:index", Right.MANAGE),
        ],
    ),
    Section(
        _("Reports"),
        "chart-column",
        [
            Link(_("Crop health report"), "dashboard:reports"),
            Link(_("7-day report"), "surveys:report"),
            Link(_("Trends"), "dashboard:trends"),
        ],
    ),
]
SETTINGS = Section(
    _("Settings"),
    "settings",
    [
        Link(_("Cooperative"), "farm:settings", Right.ADMINISTER),
        Link(_("Warnings"), "outbreaks:settings", Right.MANAGE),
        Link(_("Routes"), "routes:list", Right.ADMINISTER),
        Link(_("Thresholds"), "surveys:thresholds"),
        Link(_("People"), "farm:people", Right.ADMINISTER),
        Link(_("Models"), "detection:models", Right.ADMINISTER),
        Link(_("API tokens"), "dashboard:tokens"),
        Link(_("Imports"), "farm:imports", Right.MANAGE),
        Link(_("Change log"), "farm:changes", Right.MANAGE),
        Link(_("Site health"), "health", Right.ADMINISTER),
    ],
)
# These roles see no farmers, and get their own job in the second place instead.
OWN_JOB: dict[str, Section] = {
    Role.SCOUT: Section(pgettext_lazy("destination", "Scout"), "camera", [SCOUT]),
    Role.TECHNICIAN: Section(NODES.label, "cctv", [NODES]),
}


def _menu(member: Member, path: str) -> dict[str, Any]:
    sections = [*DESTINATIONS, SETTINGS]
    if own := OWN_JOB.get(member.role):
        sections = [s._replace(links=[link for link in s.links if link not in own.links]) for s in sections]
        sections.insert(1, own)
    allowed = [link for section in sections for link in section.links if member.may(link.right)]
    urls = {link.view: reverse(link.view, args=[member.cooperative.slug]) for link in allowed}
    root = urls[TODAY.view]
    starts = {root + start: link.view for link in allowed for start in link.also}
    starts |= {url: view for view, url in urls.items() if url != root or path == root}
    here = starts.get(max(filter(path.startswith, starts), key=len, default=""))

    entries, tabs = [], []
    for section in sections:
        pages = [
            {"label": link.label, "url": urls[link.view], "current": link.view == here}
            for link in section.links
            if link.view in urls
        ]
        current = any(page["current"] for page in pages)
        if pages:
            entries.append({**pages[0], "label": section.label, "icon": section.icon, "current": current})
        if current and len(pages) > 1:
            tabs = pages
    return {"destinations": entries[:-1], "settings": entries[-1], "tabs": tabs}


def _warnings(site: Site, member: Member) -> list[str]:
    with working_for(member.cooperative):  # error pages are drawn after the view's own scope has ended
        return list(warnings(site, member.cooperative))


def _restore_unchecked(member: Member) -> bool:
    with working_for(member.cooperative):
        return member.may(Right.MANAGE) and Restoration.objects.filter(checked=False).exists()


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
            "main_menu": cache(lambda: _menu(member, request.path)),
            "tour": lambda: tour.current(request),
            "warnings": lambda: _warnings(site(), member),
            "restore_unchecked": lambda: _restore_unchecked(member),
            "unread_notices": lambda: unread_count(member),
            "memberships": lambda: memberships(member.user),
        }
    return context
