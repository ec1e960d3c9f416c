"""The list of wordings to hand to a carrier, and the ids that it gives back."""

import re
from dataclasses import dataclass
from itertools import count
from typing import Any

from django import forms
from django.contrib import messages
from django.db import transaction
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.utils import translation
from django.utils.translation import gettext, gettext_noop
from django.utils.translation import gettext_lazy as _

from alerts.models.routes import Approval
from alerts.outbox.routing import Routes
from alerts.routes import editing, faults, wording
from alerts.routes.accounts import Way
from alerts.routes.views import way_or_404
from farm.access import MemberRequest, requires
from farm.changes import log
from farm.imports.spreadsheets import csv_lines
from farm.models.people import Right
from paddyrules.catalogue import CATALOGUE
from paddyrules.languages import PACKS
from paddyrules.segments import count_segments
from paddyrules.wording import standard_advice

PURPOSES = {
    "found": _("A problem is confirmed on their plot"),
    "nearby": _("A problem is confirmed nearby"),
    "alert": _("A problem is suspected on their plot"),
    "damage": _("Damage is seen, and not named"),
    "advice": _("Advice on a problem"),
    "correction": _("A warning was wrong"),
    "code": _("Code for joining"),
    wording.STAFF: _("Notice to staff"),
    "test": _("Test"),
}


@dataclass(frozen=True)
class Entry:
    template: str
    language: str
    wording: str  # as approved, or else as it would be registered today
    shown: str  # the same in the provider's notation
    slots: list[tuple[str, int]]
    example: str
    approval: Approval | None

    @property
    def field(self) -> str:
        return f"{self.language}-{self.template}"

    @property
    def purpose(self) -> str:
        return str(PURPOSES.get(self.template, self.template))

    @property
    def segments(self) -> int:
        return count_segments(self.example)


def _entry(routes: Routes, way: Way, template: str, language: str) -> Entry:
    approval = routes.approval(way, template, language)
    words = approval.wording if approval else routes.to_register(way, template, language)
    numbers, slots = count(1), []

    def mark(slot: re.Match[str]) -> str:
        slots.append((way.channel.slot_mark(slot[1], next(numbers), int(slot[2])), int(slot[2])))
        return slots[-1][0]

    shown = wording.SLOT.sub(mark, words)
    return Entry(
        template, language, words, shown, slots, wording.fill(words, _sample(language)).body, approval
    )


def _sample(language: str) -> dict[str, str]:
    condition = next(iter(CATALOGUE))
    words = CATALOGUE[condition].say(language)
    with translation.override(language):
        news = gettext("Some messages may not have gone")
    advice = {"problem": words.name, "check": words.sms, "advice": standard_advice(condition, language)}
    return {"plot": "A12", "code": "482915", "name": "Lan", "news": news, **advice}


@requires(Right.ADMINISTER)
def wordings(request: MemberRequest, channel: str) -> HttpResponse:
    routes = Routes(request.cooperative)
    way = way_or_404(routes.all, channel)
    if routes.abilities(way).free_text:
        return redirect("routes:edit", request.cooperative.slug, channel)
    language = request.GET.get("language") or request.cooperative.language
    if language not in PACKS:
        raise Http404
    entries = [_entry(routes, way, template, language) for template in wording.TEMPLATES]
    if "download" in request.GET:
        return _download(way, entries)
    form = _ids_form(request, entries)
    if routes.abilities(way).needs_ids and form.is_valid():
        with transaction.atomic():
            _keep(way, entries, form.cleaned_data)
            log(
                request.member,
                gettext_noop("Changed the approved wording of %(route)s."),
                route=way.channel.label,
            )
        messages.success(request, gettext("The ids are saved."))
        return redirect("routes:list", request.cooperative.slug)
    context = {
        "way": way,
        "needs_ids": routes.abilities(way).needs_ids,
        "form": form,
        "rows": [(entry, form[entry.field]) for entry in entries],
        "chosen": language,
        "packs": PACKS.values(),
    }
    return render(request, "routes/wordings.html", context)


def _ids_form(request: MemberRequest, entries: list[Entry]) -> forms.Form:
    form = forms.Form(request.POST or None)
    for entry in entries:
        form.fields[entry.field] = forms.RegexField(
            r"\A[A-Za-z0-9_-]{1,40}\Z",
            label=gettext("Approved id"),
            required=False,
            strip=True,
            initial=entry.approval.approved_id if entry.approval else "",
            error_messages={"invalid": gettext("An id has only letters and digits, 40 at most.")},
        )
    return form


def _keep(way: Way, entries: list[Entry], ids: dict[str, str]) -> None:
    route = editing.row_of(way)
    for entry in entries:
        which: dict[str, Any] = {
            "cooperative": route.cooperative,
            "route": route,
            "template": entry.template,
            "language": entry.language,
        }
        if ids[entry.field]:
            approved = {"wording": entry.wording, "approved_id": ids[entry.field]}
            Approval.objects.update_or_create(**which, defaults=approved)
        else:
            Approval.objects.filter(**which).delete()
    faults.reconsider()


def _download(way: Way, entries: list[Entry]) -> HttpResponse:
    heading = [gettext("Purpose"), gettext("Wording"), gettext("Most characters"), gettext("Example")]
    rows = [
        [
            entry.purpose,
            entry.shown,
            "; ".join(f"{mark}: {room}" for mark, room in entry.slots),
            entry.example,
        ]
        for entry in entries
    ]
    disposition = {"Content-Disposition": f'attachment; filename="{way.name}-wording.csv"'}
    return HttpResponse(
        csv_lines([heading, *rows]), content_type="text/csv; charset=utf-8", headers=disposition
    )
