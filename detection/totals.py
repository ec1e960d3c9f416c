"""Daily totals. They are counted afresh from the photos, so a retry or a correction cannot skew them."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from datetime import date
from typing import Any

from django.db import connection
from django.db.models import Count, Max, Q

from detection.models import DailyTotal, Photo
from detection.models.photos import photos_by_plot
from farm.models.land import Plot
from paddyrules.verdicts import Verdict

PlotDay = tuple[int, date]
_COLUMNS = ("photos", "usable", "suspected", "other", "conditions", "last_usable_at")


def lock_plots(plot_ids: Iterable[int | None]) -> None:
    """Call first in a transaction that ends in `recount`: two that overlap would miss each other's photos."""
    if connection.features.has_select_for_update:  # SQLite has one writer anyway
        plots = Plot.objects.filter(pk__in=[pk for pk in plot_ids if pk]).order_by("pk")
        list(plots.select_for_update(no_key=True).values_list("pk"))


def recount(photos: Collection[Photo]) -> set[int]:
    """Brings up to date the days of these photos of one cooperative.

    Returns the plots whose evidence may have changed: another copy of the same bytes now counts, or damage
    was seen on one of these days, which even a clear photo weighs against.
    """
    placed = [photo for photo in photos if photo.plot_id]
    if not placed:
        return set()
    moved = _mark_repeats(placed)
    days = moved | {(photo.plot_id, photo.day) for photo in placed if photo.plot_id}
    damaged = {
        total.plot_id for total in _count(placed[0].cooperative_id, days) if total.suspected or total.other
    }
    damaged.update(photo.plot_id for photo in placed if photo.plot_id and photo.verdict == Verdict.OTHER)
    return damaged | {plot_id for plot_id, _ in moved}


def _mark_repeats(photos: list[Photo]) -> set[PlotDay]:
    """Of a plot's identical files the reviewed one counts, else the earliest, whichever arrived first."""
    plots, sums = {photo.plot_id for photo in photos}, {photo.sha256 for photo in photos}
    rows = photos_by_plot().countable().filter(sha256__in=sums, plot__in=plots)
    copies: dict[tuple[int, str], list[Any]] = defaultdict(list)
    for plot_id, sha256, reviewed_at, *rest in rows.values_list(
        "plot", "sha256", "reviewed_at", "taken_at", "pk", "is_repeat", "day"
    ):
        copies[plot_id, sha256].append((reviewed_at is None, *rest))
    moved: set[PlotDay] = set()
    for (plot_id, _), group in copies.items():
        for rank, (_, _, pk, is_repeat, day) in enumerate(sorted(group)):
            if is_repeat != (rank > 0):
                Photo.objects.filter(pk=pk).update(is_repeat=rank > 0)
                moved.add((plot_id, day))
    return moved


def _count(cooperative_id: int, days: set[PlotDay]) -> Collection[DailyTotal]:
    totals = {key: DailyTotal(cooperative_id=cooperative_id, plot_id=key[0], day=key[1]) for key in days}
    for row in _tallies(days):
        total, count = totals[row["plot"], row["day"]], row["count"]
        total.photos += count
        if row["verdict"] != Verdict.UNUSABLE:
            total.usable += count
            total.last_usable_at = max(row["last"], total.last_usable_at or row["last"])
        total.suspected += count * (row["verdict"] == Verdict.SUSPECTED)
        total.other += count * (row["verdict"] == Verdict.OTHER)
        for condition in row["condition_keys"].split():
            total.conditions[condition] = total.conditions.get(condition, 0) + count
    DailyTotal.objects.bulk_create(
        [total for total in totals.values() if total.photos],
        update_conflicts=True,
        unique_fields=["plot", "day"],
        update_fields=_COLUMNS,
    )
    for total in totals.values():
        if not total.photos:
            DailyTotal.objects.filter(plot=total.plot_id, day=total.day).delete()
    return totals.values()


def _tallies(days: set[PlotDay]) -> Iterable[dict[str, Any]]:
    plots_of: dict[date, list[int]] = defaultdict(list)
    for plot_id, day in days:
        plots_of[day].append(plot_id)
    wanted = Q(*(Q(plot__in=plot_ids, day=day) for day, plot_ids in plots_of.items()), _connector=Q.OR)
    answers = photos_by_plot().counted().filter(wanted).values("plot", "day", "verdict", "condition_keys")
    return answers.annotate(count=Count("pk"), last=Max("taken_at"))
