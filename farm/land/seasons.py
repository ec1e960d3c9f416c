"""Starting, correcting and ending seasons, on many plots at once. Each call changes all or none."""

from collections.abc import Sequence
from datetime import date, timedelta
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Max, OuterRef, QuerySet, Subquery
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from farm.changes import log, mark_changed
from farm.models.land import Plot, Season
from farm.models.people import Member

# Seedlings for the next crop are often sown in a nursery before the last is harvested.
NURSERY = timedelta(days=60)
PLANNED_AHEAD = timedelta(days=60)
CODES_IN_LOG = 10


def latest_seasons(plots: QuerySet[Plot] | Sequence[Plot]) -> QuerySet[Season]:
    """Each plot's open season, or else the one that was harvested last."""
    latest = Season.objects.filter(plot=OuterRef("plot")).order_by("-started_on", "-pk").values("pk")[:1]
    return Season.objects.filter(plot__in=plots, pk=Subquery(latest)).select_related("plot")


@transaction.atomic
def start(member: Member, plots: QuerySet[Plot], **details: Any) -> int:
    """Plots that are in season already are left alone. Returns how many were started."""
    fallow = plots.exclude(pk__in=Season.objects.filter(harvested_on=None).values("plot"))
    seasons = [Season(cooperative=member.cooperative, plot=plot, **details) for plot in fallow]
    _settle_dates(seasons, plots, member.cooperative.today())
    Season.objects.bulk_create(seasons, batch_size=500)
    return _record(member, gettext_noop("Started a season. Plots (%(count)s): %(plots)s"), seasons)


@transaction.atomic
def amend(member: Member, plots: QuerySet[Plot], **details: Any) -> int:
    """Sets these details on the plots' open seasons."""
    seasons = list(latest_seasons(plots).filter(harvested_on=None))
    for season in seasons:
        vars(season).update(details)
    _settle_dates(seasons, plots, member.cooperative.today())
    for season in seasons:
        season.save(update_fields=["started_on", *details])
    return _record(member, gettext_noop("Corrected a season. Plots (%(count)s): %(plots)s"), seasons)


@transaction.atomic
def harvest(member: Member, plots: QuerySet[Plot], harvested_on: date) -> int:
    if harvested_on > member.cooperative.today():
        raise ValidationError(_("The harvest cannot be in the future. Record it once it is in."))
    growing = Season.objects.filter(plot__in=plots, harvested_on=None)
    seasons = list(growing.select_related("plot"))
    for season in seasons:
        if harvested_on < season.started_on:
            raise ValidationError(_("The season of %(plot)s began after this date.") % {"plot": season.plot})
    growing.update(harvested_on=harvested_on)
    return _record(member, gettext_noop("Recorded a harvest. Plots (%(count)s): %(plots)s"), seasons)


@transaction.atomic
def undo_harvest(member: Member, plots: QuerySet[Plot]) -> int:
    seasons = list(latest_seasons(plots).exclude(harvested_on=None))
    Season.objects.filter(pk__in=[season.pk for season in seasons]).update(harvested_on=None)
    return _record(member, gettext_noop("Took back a harvest. Plots (%(count)s): %(plots)s"), seasons)


def _settle_dates(seasons: list[Season], plots: QuerySet[Plot], today: date) -> None:
    """Checks each season's dates, and starts it at sowing, but never before the harvest that precedes it."""
    harvests = Season.objects.filter(plot__in=plots).values_list("plot").annotate(Max("harvested_on"))
    last_harvest = dict(harvests)
    for season in seasons:
        previous = last_harvest.get(season.plot_id)
        sown, transplanted = season.sown_on, season.transplanted_on
        values = {"plot": season.plot, "days": NURSERY.days}
        if sown and transplanted and not sown <= transplanted <= sown + NURSERY:
            message = _("%(plot)s: transplanting must follow sowing, within %(days)d days.")
            raise ValidationError(message % values)
        if season.established_on and season.established_on > today + PLANNED_AHEAD:
            message = _("%(plot)s: the crop is dated more than %(days)d days ahead. Check the year.")
            raise ValidationError(message % (values | {"days": PLANNED_AHEAD.days}))
        if previous and ((sown and sown < previous - NURSERY) or (transplanted and transplanted < previous)):
            raise ValidationError(_("%(plot)s: the crop is dated before the last harvest there.") % values)
        first = min(sown or transplanted or season.started_on or today, today)
        season.started_on = max(first, previous or first)


def _record(member: Member, sentence: str, seasons: list[Season]) -> int:
    if seasons:
        mark_changed(member.cooperative, [season.plot_id for season in seasons])
        codes = sorted(season.plot.code for season in seasons)
        shown = codes if len(codes) <= CODES_IN_LOG else [*codes[:CODES_IN_LOG], "…"]
        log(member, sentence, count=len(codes), plots=", ".join(shown))
    return len(seasons)
