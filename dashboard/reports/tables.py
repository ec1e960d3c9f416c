"""A report's tables, with plain values. Each format only lays them out."""

from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django_stubs_ext import StrOrPromise

from alerts.models import messages
from alerts.overview.figures import Figures
from alerts.overview.responses import response
from alerts.overview.states import Tally
from detection.names import CONDITION_LABELS
from devices.models.nodes import Node

Row = Sequence[Any]


class Table(NamedTuple):
    title: StrOrPromise
    rows: Callable[[Figures], Iterator[Row]]  # the headings first; None is "not known", never zero


def _local(moment: datetime | None) -> datetime | None:
    """Spreadsheets have no time zones."""
    return timezone.localtime(moment).replace(tzinfo=None, microsecond=0) if moment else None


def _percent(share: float | None) -> float | None:
    return None if share is None else round(100 * share, 1)


def _photo_headings() -> list[str]:
    return [
        _("Photos"),
        _("Usable"),
        _("Suspected"),
        _("Damage, not named"),
        *map(str, CONDITION_LABELS.values()),
    ]


def _photo_counts(photos: Tally) -> list[int]:
    return [
        photos.photos,
        photos.usable,
        photos.suspected,
        photos.other,
        *map(photos.showing, CONDITION_LABELS),
    ]


def summary(figures: Figures) -> Iterator[Row]:
    harm, waits, texts = figures.harm, figures.waits, figures.farmer_texts
    yield _("Figure"), _("Value")
    yield _("Cooperative"), figures.cooperative.name
    yield _("From"), figures.start
    yield _("To"), figures.end
    yield _("Time zone"), figures.cooperative.time_zone
    yield _("Plots"), len(figures.plots)
    yield _("Hectares"), figures.hectares
    yield _("Hectares with a usable photo"), figures.hectares_seen
    yield _("Plots affected"), harm.plots
    yield _("Hectares affected"), harm.hectares
    yield _("Hectares confirmed"), harm.confirmed_hectares
    yield _("Outbreaks opened"), figures.opened_count
    yield _("Of those, dismissed"), figures.dismissed
    yield _("Median hours to the first text"), waits["hours_to_text"].median
    yield _("Median hours to a check"), waits["hours_to_check"].median
    yield _("Outbreaks never checked"), waits["hours_to_check"].of - waits["hours_to_check"].answered
    yield _("Median days to a visit"), waits["days_to_visit"].median
    yield _("Visits"), sum(visit.kind == visit.Kind.VISIT for visit in figures.visits)
    yield _("Treatments"), figures.treatments
    yield _("Photos"), figures.photos.photos
    yield _("Usable photos"), figures.photos.usable
    yield _("Texts sent to farmers"), texts["sent"]
    yield _("Of those, known to be delivered"), texts["delivered"]
    yield _("Texts to farmers that failed or expired"), texts["failed"]
    yield _("Texts to farmers with an unknown outcome"), texts["unknown"]
    yield _("Texts to farmers still waiting"), texts["waiting"]
    yield _("Camera uptime, percent"), _percent(figures.mean_uptime)


def conditions(figures: Figures) -> Iterator[Row]:
    yield (
        *(
            _("Condition"),
            _("Outbreaks"),
            _("Plots affected"),
            _("Hectares affected"),
            _("Hectares confirmed"),
        ),
        _("Percent of usable photos"),
    )
    for name, harm in figures.harm_by_condition.items():
        if name in CONDITION_LABELS:
            yield str(CONDITION_LABELS[name]), *harm, _percent(figures.photos.share(name))
        elif harm.outbreaks:
            yield _("Other problems"), *harm, None


def outbreaks(figures: Figures) -> Iterator[Row]:
    yield (
        *(_("Plot"), _("Field"), _("Hectares"), _("Condition"), _("Status"), _("Opened"), _("Confirmed")),
        *(_("Closed"), _("Hours to the first text"), _("Hours to a check"), _("Days to a visit")),
    )
    for outbreak in figures.outbreaks:
        plot, moments = outbreak.plot, (outbreak.opened_at, outbreak.confirmed_at, outbreak.closed_at)
        names = plot.code, plot.field.name, round(plot.hectares, 4), outbreak.title, outbreak.state
        yield *names, *map(_local, moments), *response(outbreak)


def plots(figures: Figures) -> Iterator[Row]:
    yield _("Plot"), _("Field"), _("Hectares"), _("State"), _("Outbreaks"), *_photo_headings()
    for plot, state, photos, count in figures.plots:
        yield plot.code, plot.field, round(plot.hectares, 4), str(state.label), count, *_photo_counts(photos)


def days(figures: Figures) -> Iterator[Row]:
    yield _("Day"), *_photo_headings()
    for day, photos in figures.days.items():
        yield day, *_photo_counts(photos)


def visits(figures: Figures) -> Iterator[Row]:
    yield _("Day"), _("Plot"), _("Kind"), _("Condition"), _("Finding"), _("By"), _("Note")
    for visit in figures.visits:
        by = visit.user and (visit.user.get_full_name() or visit.user.username)
        what = visit.get_kind_display(), visit.found, visit.get_finding_display()
        yield visit.on, visit.plot.code, *what, by, visit.note


def texts(figures: Figures) -> Iterator[Row]:
    yield _("Purpose"), _("Outcome"), _("Texts"), _("Segments")
    for purpose, state, *counts in figures.texts:
        yield str(messages.Purpose(purpose).label), str(messages.State(state).label), *counts


def nodes(figures: Figures) -> Iterator[Row]:
    yield _("Camera"), _("Uptime, percent")
    names = dict(Node.objects.values_list("pk", "name"))
    for node_id, share in sorted(figures.uptimes.items(), key=lambda pair: pair[1]):
        yield names[node_id], _percent(share)


TABLES = {
    "summary": Table(gettext_lazy("Summary"), summary),
    "conditions": Table(gettext_lazy("Conditions"), conditions),
    "outbreaks": Table(gettext_lazy("Outbreaks"), outbreaks),
    "plots": Table(gettext_lazy("Plots"), plots),
    "days": Table(gettext_lazy("Days"), days),
    "visits": Table(gettext_lazy("Visits"), visits),
    "texts": Table(gettext_lazy("Texts"), texts),
    "nodes": Table(gettext_lazy("Cameras"), nodes),
}
