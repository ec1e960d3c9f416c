"""The list of outbreaks, one outbreak, and a manager's decisions about it."""

from collections import Counter
from datetime import datetime, time
from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import F
from django.http import HttpResponse, HttpResponseBadRequest
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from alerts.models.messages import TO_FARMERS
from alerts.models.outbreaks import Event, Outbreak, Visit
from alerts.outbreaks import announcing, lifecycle
from alerts.outbreaks.forms import PROBLEMS, NoteForm
from alerts.outbreaks.situation import Situation
from detection.models import Photo
from farm.access import MemberRequest, requires
from farm.models.people import Right
from paddyrules.evidence import Novelty

PAGE_SIZE = 50
PHOTOS_SHOWN = 12

DECISIONS = {
    "acknowledge": lifecycle.acknowledge,
    "confirm": lifecycle.confirm,
    "warn": lifecycle.warn,
    "dismiss": lifecycle.dismiss,
    "resolve": lifecycle.resolve,
}

NOVELTIES = {
    Novelty.CONFIRMED: _("Confirmed by a person"),
    Novelty.NEW: _("A new scene"),
    Novelty.GROWN: _("Same scene, more lesions"),
    Novelty.REPEAT: _("Same scene again"),
}


@requires(Right.VIEW)
def outbreak_list(request: MemberRequest) -> HttpResponse:
    closed = request.GET.get("show") == "closed"
    outbreaks = Outbreak.objects.filter(closed_at__isnull=not closed)
    if (condition := request.GET.get("condition", "")) in dict(PROBLEMS):
        outbreaks = outbreaks.filter(condition=condition)
    most_urgent = ["-worsening", F("acknowledged_at").desc(nulls_first=True), "-opened_at", "pk"]
    outbreaks = outbreaks.order_by(*(["-closed_at", "pk"] if closed else most_urgent))
    page = Paginator(outbreaks.select_related("plot__field").defer("seen", "plot__boundary"), PAGE_SIZE)
    context = {
        "page": page.get_page(request.GET.get("page")),
        "closed": closed,
        "condition": condition,
        "problems": PROBLEMS,
        "unchecked": outbreaks.filter(acknowledged_at=None).count(),
    }
    return render(request, "outbreaks/list.html", context)


@requires(Right.VIEW)
def detail(request: MemberRequest, outbreak_id: int) -> HttpResponse:
    outbreak = get_object_or_404(
        Outbreak.objects.select_related("plot__field", "cooperative"), pk=outbreak_id
    )
    situation = Situation(outbreak.plot)
    context: dict[str, Any] = {
        "outbreak": outbreak,
        "photos": _photos(situation, outbreak),
        "photo_count": outbreak.evidence.count(),
        "timeline": _timeline(outbreak),
        "awaits_review": situation.policy.review_first
        and not (outbreak.announced_at or outbreak.confirmed_at),
    }
    if request.member.may(Right.MANAGE):
        to_farmers = outbreak.messages.filter(purpose__in=TO_FARMERS).only(
            "kind", "purpose", "state", "reason"
        )
        tally = Counter(
            (m.get_purpose_display(), m.get_kind_display(), m.status_text, m.tone) for m in to_farmers
        )
        context["tally"] = [(*row, count) for row, count in sorted(tally.items())]
        if outbreak.closed_at is None:
            context |= {
                "form": NoteForm(),
                "unwarned": announcing.unwarned_farmers(outbreak).count(),
                "neighbours": 0
                if outbreak.neighbours_warned_at
                else len(announcing.neighbours(situation, outbreak)),
            }
    return render(request, "outbreaks/detail.html", context)


@requires(Right.MANAGE)
@require_POST
def decide(request: MemberRequest, outbreak_id: int) -> HttpResponse:
    outbreak = get_object_or_404(Outbreak, pk=outbreak_id)
    decision, form = DECISIONS.get(request.POST.get("decision", "")), NoteForm(request.POST)
    if decision is None or not form.is_valid():
        return HttpResponseBadRequest(gettext("Choose a decision, with a note of at most 500 characters."))
    with lifecycle.holding(outbreak.plot_id) as situation:
        outbreak.refresh_from_db()
        if outbreak.closed_at or situation.crop.paused:
            messages.warning(request, gettext("This outbreak was closed meanwhile, so nothing was changed."))
        else:
            decision(situation, outbreak, request.user, form.cleaned_data["note"])
    return redirect(outbreak)


def _photos(situation: Situation, outbreak: Outbreak) -> list[tuple[Photo, Any]]:
    """The photos that count now, and then the latest of the rest, each with what it adds."""
    pieces = () if outbreak.closed_at else situation.assess(outbreak.condition).pieces
    novelty = {piece.sighting.photo: NOVELTIES[piece.novelty] for piece in pieces}
    evidence = Photo.objects.filter(pk__in=outbreak.evidence.values("pk")).for_display().order_by("-taken_at")
    photos = list(evidence.filter(sha256__in=novelty)[:PHOTOS_SHOWN])
    photos += evidence.exclude(sha256__in=novelty)[: PHOTOS_SHOWN - len(photos)]
    return [
        (photo, novelty.get(photo.sha256, "") if outbreak.condition in photo.conditions else _("Ruled out"))
        for photo in photos
    ]


def _timeline(outbreak: Outbreak) -> list[Event | Visit]:
    def when(entry: Event | Visit) -> datetime:
        if isinstance(entry, Event):
            return entry.at
        return min(entry.logged_at, datetime.combine(entry.on, time.max, outbreak.cooperative.zone))

    entries: list[Event | Visit] = [
        *outbreak.events.select_related("user"),
        *outbreak.visits.select_related("user"),
    ]
    return sorted(entries, key=when)[::-1]
