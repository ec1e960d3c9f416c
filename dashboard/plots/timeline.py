"""All that happened on a plot between two days, newest first."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date
from typing import Any, NamedTuple

from django.db.models import Q
from django.utils import timezone

from alerts.models import messages
from alerts.models.outbreaks import Event, Visit
from alerts.overview.states import Tally, bounds, tallies_by_day
from detection.models import DailyTotal, Photo
from farm.land.growth import stage_starts
from farm.models.land import Plot, Season
from paddyrules.verdicts import Verdict
from surveys.results import standing_surveys, standing_treatments
from surveys.treatments import outcomes

PHOTOS_AN_ENTRY = 4
DAYS_AN_ENTRY = 7
# The order in which things of one day usually happen.
KINDS = ("stage", "photos", "visit", "count", "decision", "texts", "treatment", "harvest")


class Entry(NamedTuple):
    day: date
    kind: str
    item: Any


@dataclass
class Photos:
    """Of days with nothing else between them."""

    first: date
    last: date
    tally: Tally
    shown: list[Photo] = field(default_factory=list)


class Texts(NamedTuple):
    latest: messages.Message
    sent: int
    of: int


def timeline(plot: Plot, season: Season | None, start: date, end: date) -> list[Entry]:
    days = tallies_by_day(DailyTotal.objects.filter(plot=plot), start, end)
    found = [*(Entry(day, "photos", Photos(day, day, tally)) for day, tally in days.items())]
    found += [entry for entry in _stages(season) if entry.day <= end]
    found += _by_people(plot, start, end)
    found += _texts(plot, start, end)
    entries: list[Entry] = []
    for entry in sorted(found, key=lambda entry: (entry.day, KINDS.index(entry.kind)))[::-1]:
        run = entries[-1].item if entries and entry.kind == entries[-1].kind == "photos" else None
        if run and (run.last - entry.day).days < DAYS_AN_ENTRY:
            run.first, run.tally = entry.day, Tally.of([run.tally, entry.item.tally])
        else:
            entries.append(entry)
    return entries


def _stages(season: Season | None) -> Iterator[Entry]:
    if season:
        yield from (Entry(day, "stage", stage) for day, stage in stage_starts(season))
        if season.harvested_on:
            yield Entry(season.harvested_on, "harvest", season)


def _by_people(plot: Plot, start: date, end: date) -> Iterator[Entry]:
    within = {"plot": plot, "day__range": (start, end)}
    for count in standing_surveys().filter(**within).select_related("user").defer("points").order_by("pk"):
        yield Entry(count.day, "count", count)
    for outcome in outcomes(list(standing_treatments().filter(**within).order_by("pk"))):
        yield Entry(outcome.treatment.day, "treatment", outcome)
    for visit in (
        Visit.objects.filter(plot=plot, on__range=(start, end)).select_related("user").order_by("pk")
    ):
        yield Entry(visit.on, "visit", visit)
    events = Event.objects.filter(outbreak__plot=plot, at__range=bounds(plot.cooperative, start, end))
    for event in events.select_related("outbreak", "user").defer("outbreak__seen"):
        yield Entry(timezone.localdate(event.at), "decision", event)


def _texts(plot: Plot, start: date, end: date) -> Iterator[Entry]:
    """What the plot's farmers were sent, also about their neighbours' plots."""
    farmers = list(plot.farmers.values_list("pk", flat=True))
    shared = messages.Message.sharers.through.objects.filter(farmer__in=farmers).values("message")
    theirs = messages.Message.objects.filter(Q(farmer__in=farmers) | Q(pk__in=shared))
    theirs = theirs.exclude(purpose__in=messages.ASKED_FOR)
    batches = defaultdict(list)
    for message in theirs.filter(created_at__range=bounds(plot.cooperative, start, end)).order_by("pk"):
        batches[timezone.localdate(message.created_at), message.purpose, message.outbreak_id].append(message)
    for (day, *_), batch in batches.items():
        yield Entry(day, "texts", Texts(batch[-1], sum(m.state in messages.WENT for m in batch), len(batch)))


def add_pictures(plot: Plot, entries: list[Entry]) -> None:
    """Those that show something come first, so that clean frames do not push the evidence off the page."""
    runs = [entry.item for entry in entries if entry.kind == "photos"]
    if not runs:
        return
    photos = (
        Photo.objects.filter(plot=plot, day__range=(runs[-1].first, runs[0].last)).counted().with_pixels()
    )
    rows = list(photos.order_by("-day", "-taken_at").values_list("pk", "day", "verdict"))
    rows.sort(key=lambda row: (row[2] == Verdict.UNUSABLE, row[2] == Verdict.CLEAR))
    picks = [[pk for pk, day, _ in rows if run.first <= day <= run.last][:PHOTOS_AN_ENTRY] for run in runs]
    found = Photo.objects.for_display().in_bulk([pk for pick in picks for pk in pick])
    for run, pick in zip(runs, picks, strict=True):
        run.shown = [found[pk] for pk in pick]
