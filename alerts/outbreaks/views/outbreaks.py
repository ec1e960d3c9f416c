"""The list of epidemics, one epidemic, and one outbreak."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime, time, timedelta
from typing import Any, NamedTuple

from django.core.paginator import Paginator
from django.db.models import Count, QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils import timezone
from django.utils.translation import get_language
from django.utils.translation import gettext_lazy as _

from alerts.models.outbreaks import Event, Outbreak, Visit, problem_name
from alerts.models.sendings import Addressee, Sending
from alerts.outbreaks import deciding
from alerts.outbreaks.announcing import would_warn
from alerts.outbreaks.assessing import Case
from alerts.outbreaks.forms import DecisionForm, ListFilter
from alerts.outbreaks.situation import Situation
from alerts.overview import epidemics
from alerts.sending import fates
from detection.models import Photo
from farm.access import MemberRequest, requires
from farm.models.land import code_order
from farm.models.people import Right
from paddyrules.catalogue import CATALOGUE
from paddyrules.evidence import Novelty
from paddyrules.verdicts import Verdict
from surveys.models import Survey
from surveys.results import CURRENT_DAYS, current_counts, standing_surveys

PAGE_SIZE = 50
CLOSED_PAGE_SIZE = 200  # outbreaks, which are then grouped
BEST_PHOTOS, PHOTOS_SHOWN = 4, 16
NAMES_OFFERED = 3
COUNTS_SHOWN = 5

NOVELTIES = {
    Novelty.CONFIRMED: _("Confirmed by a person"),
    Novelty.NEW: _("A new scene"),
    Novelty.GROWN: _("Same scene, more damage"),
    Novelty.REPEAT: _("Same scene again"),
}


class Candidate(NamedTuple):
    """A name that the problem may have."""

    key: str
    label: str
    photos: int
    is_found: bool  # by a person, on a visit


@requires(Right.VIEW)
def outbreak_list(request: MemberRequest) -> HttpResponse:
    form = ListFilter(request.GET)
    wanted = form.wanted()
    closed = wanted.pop("show", "") == "closed"
    number = request.GET.get("page")
    if closed:
        rows = Outbreak.objects.filter(closed_at__isnull=False, **wanted).order_by("-closed_at", "pk")
        page: Any = Paginator(epidemics.for_grouping(rows), CLOSED_PAGE_SIZE).get_page(number)
        found = shown = sorted(
            epidemics.group(page), key=lambda epidemic: epidemic.first.opened_at, reverse=True
        )
    else:
        found = [
            epidemic
            for epidemic in epidemics.open_epidemics()
            if any(
                all(getattr(o, name) == value for name, value in wanted.items()) for o in epidemic.outbreaks
            )
        ]
        page = Paginator(found, PAGE_SIZE).get_page(number)
        shown = list(page)
    groups = {outbreak.pk: epidemic.first.pk for epidemic in shown for outbreak in epidemic.outbreaks}
    reaches = fates.reaches(fates.warnings().filter(outbreak__in=groups), "outbreak", groups)
    photos = Photo.objects.for_display().in_bulk(
        [epidemic.lead.photo_id for epidemic in shown if epidemic.lead.photo_id]
    )
    context = {
        "form": form,
        "page": page,
        "rows": [
            (epidemic, photos.get(epidemic.lead.photo_id), reaches[epidemic.first.pk]) for epidemic in shown
        ],
        "closed": closed,
        "narrowed": bool(wanted),
        "waiting": sum(bool(epidemic.waiting) for epidemic in found),
        "plots": len({outbreak.plot_id for epidemic in found for outbreak in epidemic.outbreaks}),
        "count": len(found),
    }
    return render(request, "outbreaks/list.html", context)


def _get(outbreak_id: int) -> Outbreak:
    return get_object_or_404(Outbreak.objects.select_related("plot__field", "cooperative"), pk=outbreak_id)


def _epidemic_of(outbreak: Outbreak) -> epidemics.Epidemic:
    """Its open neighbours if it is open, and else those that were closed as it was."""
    kind = {"status": outbreak.status} if outbreak.closed_at else {"closed_at": None}
    alike = epidemics.for_grouping(Outbreak.objects.filter(condition=outbreak.condition, **kind))
    return next(
        (epidemic for epidemic in epidemics.group(alike) if outbreak in epidemic.outbreaks),
        epidemics.Epidemic([outbreak]),
    )


@requires(Right.VIEW)
def epidemic(request: MemberRequest, outbreak_id: int) -> HttpResponse:
    """Any of its outbreaks leads to it."""
    whole = _epidemic_of(_get(outbreak_id))
    if len(whole.outbreaks) == 1:
        return _outbreak_page(request, _get(outbreak_id))
    outbreaks = sorted(
        whole.outbreaks, key=lambda outbreak: (not outbreak.awaits_decision, code_order(outbreak.plot.code))
    )
    photos = Photo.objects.for_display().in_bulk(
        [outbreak.photo_id for outbreak in outbreaks if outbreak.photo_id]
    )
    reaches = fates.reaches(fates.warnings().filter(outbreak__in=outbreaks, nearby=False), "outbreak")
    counts = current_counts(request.cooperative.today(), [outbreak.plot_id for outbreak in outbreaks])
    context = {
        "epidemic": whole,
        "outbreak": whole.lead,
        "partly_confirmed": whole.partly_confirmed,
        "rows": [
            (o, photos.get(o.photo_id or 0), reaches[o.pk], counts.get(o.plot_id, {}).get(o.condition))
            for o in outbreaks
        ],
        **_to_decide(request, whole.waiting or outbreaks, outbreaks),
    }
    return render(request, "outbreaks/epidemic.html", context)


@requires(Right.VIEW)
def detail(request: MemberRequest, outbreak_id: int) -> HttpResponse:
    return _outbreak_page(request, _get(outbreak_id))


def _outbreak_page(request: MemberRequest, outbreak: Outbreak) -> HttpResponse:
    situation = Situation(outbreak.plot)
    photos = _photos(situation, outbreak)
    context = {
        "outbreak": outbreak,
        "epidemic": _epidemic_of(outbreak),
        "best": photos[:BEST_PHOTOS],
        "photos": photos[BEST_PHOTOS:],
        "photo_count": outbreak.evidence.count(),
        "timeline": _timeline(outbreak),
        "counts": _counts(outbreak),
        "in_doubt": outbreak.closed_at is None and Case(situation, outbreak).is_in_doubt(),
        **_to_decide(request, [outbreak], [outbreak]),
    }
    return render(request, "outbreaks/detail.html", context)


def _counts(outbreak: Outbreak) -> QuerySet[Survey]:
    day_of = outbreak.cooperative.day_of
    days = (
        day_of(outbreak.opened_at) - timedelta(days=CURRENT_DAYS),
        day_of(outbreak.closed_at or timezone.now()),
    )
    surveys = standing_surveys().filter(plot=outbreak.plot_id, condition=outbreak.condition, day__range=days)
    return surveys.order_by("-day", "-pk")[:COUNTS_SHOWN]


def _to_decide(
    request: MemberRequest, chosen: Sequence[Outbreak], shown: Sequence[Outbreak]
) -> dict[str, Any]:
    """What `outbreaks/_decide.html` and `_told.html` read."""
    first = chosen[0]
    groups = {outbreak.pk: 0 for outbreak in shown}
    context: dict[str, Any] = {
        "chosen": chosen,
        "reach": fates.reaches(fates.warnings().filter(outbreak__in=groups), "outbreak", groups)[0],
        "words": CATALOGUE[first.condition].say(get_language()) if first.condition in CATALOGUE else None,
    }
    if not request.member.may(Right.MANAGE):
        return context
    sendings = Sending.objects.filter(pk__in=Addressee.objects.filter(outbreak__in=groups).values("sending"))
    context |= {"sendings": fates.with_reach(sendings[:10]), "undoable": deciding.last_decision(shown)}
    if first.closed_at is None:
        candidates = _candidates(chosen)
        context |= {
            "form": DecisionForm(),
            "candidates": candidates,
            "audience": would_warn(chosen),
            "is_confirmed": all(outbreak.confirmed_at for outbreak in chosen),
            "is_waiting": any(outbreak.awaits_decision for outbreak in chosen),
        }
    return context


def _candidates(outbreaks: Sequence[Outbreak]) -> list[Candidate]:
    """The likeliest first: what a person found, then its name so far, then the models' other names."""
    links = Outbreak.evidence.through.objects.filter(outbreak__in=outbreaks)
    photos, guesses = Counter[str](), Counter[str]()
    answers = links.values_list("photo__condition_keys", "photo__verdict", "photo__analysis__likeliest")
    for keys, verdict, likeliest, count in answers.annotate(Count("pk")):
        photos.update(dict.fromkeys(keys.split(), count))
        guesses.update(dict.fromkeys(likeliest if verdict == Verdict.OTHER and likeliest else (), count))
    finds = Visit.objects.filter(
        outbreak__in=outbreaks, finding=Visit.Finding.PRESENT, condition__in=CATALOGUE
    )
    found, first = list(finds.values_list("condition", flat=True)), outbreaks[0]
    named = [first.condition] if first.confirmed_at else []
    keys = dict.fromkeys(
        [*named, *found, first.condition, *dict(photos.most_common()), *dict(guesses.most_common())]
    )
    return [
        Candidate(key, problem_name(key, first.problem), photos[key], key in found)
        for key in list(keys)[:NAMES_OFFERED]
    ]


def _photos(situation: Situation, outbreak: Outbreak) -> list[tuple[Photo, Any]]:
    """The weightiest photos, and then the latest of the rest, each with what it adds."""
    pieces = {} if outbreak.closed_at else {p.sighting.photo: p for p in situation.assess(outbreak).pieces}
    evidence = Photo.objects.filter(pk__in=outbreak.evidence.values("pk")).for_display().order_by("-taken_at")
    weightiest = sorted(
        pieces,
        key=lambda digest: (pieces[digest].sighting.condition != outbreak.condition, -pieces[digest].weight),
    )[:PHOTOS_SHOWN]
    photos = sorted(
        evidence.filter(sha256__in=weightiest), key=lambda p: (not p.has_pixels, weightiest.index(p.sha256))
    )
    photos += evidence.exclude(sha256__in=weightiest)[: PHOTOS_SHOWN - len(photos)]

    def adds(photo: Photo) -> Any:
        if photo.reviewed_at and photo.verdict != Verdict.SUSPECTED:
            return _("Ruled out")
        return NOVELTIES[pieces[photo.sha256].novelty] if photo.sha256 in pieces else ""

    return [(photo, adds(photo)) for photo in photos]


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
