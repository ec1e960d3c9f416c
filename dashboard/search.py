"""The frame's search box."""

from collections.abc import Iterable
from typing import NamedTuple

from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _

from alerts.farmers.searching import name_key, phone_search
from alerts.models.farmers import Farmer
from devices.models.nodes import Node
from farm.access import MemberRequest, requires
from farm.models.land import Plot
from farm.models.people import Right

WHILE_TYPING, ON_THE_PAGE = 5, 50


class Hit(NamedTuple):
    name: str
    note: str
    url: str


@requires(Right.VIEW)
def search(request: MemberRequest) -> HttpResponse:
    words = request.GET.get("find", "").replace("\x00", "")[:100].strip()
    key, typing = name_key(words), "HX-Request" in request.headers
    groups: list[tuple[str, list[Hit], int]] = []

    def add(title: str, view: str, rows: Iterable[tuple[int, str, str]], number: str = "") -> None:
        """Matched here, as names are typed without accents. The shortest match is the likeliest."""
        found = [row for row in rows if key in name_key(row[1]) or (number and number in row[2])]
        found.sort(key=lambda row: (len(row[1]), row[1], row[0]))
        hits = [
            Hit(name or note, "" if view == "farmers:detail" else note, reverse(view, args=[slug, pk]))
            for pk, name, note in found[: WHILE_TYPING if typing else ON_THE_PAGE]
        ]
        if hits:
            groups.append((title, hits, len(found) - len(hits)))

    slug = request.cooperative.slug
    if key:
        add(_("Plots"), "dashboard:plot", Plot.objects.values_list("pk", "code", "field__name"))
        if request.member.may(Right.MANAGE):
            farmers = Farmer.objects.filter(erased_at=None).order_by().values_list("pk", "name", "phone")
            number = phone_search(words)
            add(_("Farmers"), "farmers:detail", farmers, number if len(number) > 3 else "")
        add(
            _("Cameras"),
            "fleet:node",
            ((pk, name, "") for pk, name in Node.objects.values_list("pk", "name")),
        )
    hits = [hit for _title, some, _more in groups for hit in some]
    exact = [hit for hit in hits if name_key(hit.name) == key] or hits
    if len(exact) == 1 and not typing:
        return redirect(exact[0].url)
    template = "dashboard/_found.html" if typing else "dashboard/search.html"
    return render(request, template, {"words": words, "groups": groups})
