"""Starting, correcting and ending seasons, on many plots at once. Each call changes all or none."""

from collections import defaultdict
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
# Days from sowing to harvest. A real harvest gets wide margins, since sowing dates are often guesses.
SHORTEST_CROP, LONGEST_CROP = 75, 240
SOONEST_HARVEST, SOONEST_AFTER_TRANSPLANTING, LATEST_HARVEST = 40, 25, 300
CODES_IN_LOG = 10


def latest_seasons(plots: QuerySet[Plot] | Sequence[Plot]) -> QuerySet[Season]:
    """Each plot's open season, or else the one that was harvested last."""
    latest = Season.objects.filter(plot=OuterRef("plot")).order_by("-started_on", "-pk").values("pk")[:1]
    return (
        Season.objects.filter(plot__in=plots, pk=Subquery(latest))
        .select_related("plot")
        .defer("plot__boundary")
    )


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
    alike = defaultdict(list)
    for season in seasons:
        alike[season.started_on].append(season.pk)
    for started_on, ids in alike.items():
        Season.objects.filter(pk__in=ids).update(started_on=started_on, **details)
    return _record(member, gettext_noop("Corrected a season. Plots (%(count)s): %(plots)s"), seasons)


@transaction.atomic
def harvest(member: Member, plots: QuerySet[Plot], harvested_on: date, is_lost: bool = False) -> int:
    growing = Season.objects.filter(plot__in=plots, harvested_on=None)
    seasons = list(growing.select_related("plot").defer("plot__boundary"))
    for season in seasons:
        check_harvest(season, harvested_on, member.cooperative.today(), is_lost=is_lost)
    growing.update(harvested_on=harvested_on)
    return _record(member, gettext_noop("Recorded a harvest. Plots (%(count)s): %(plots)s"), seasons)


@transaction.atomic
def undo_harvest(member: Member, plots: QuerySet[Plot]) -> int:
    seasons = list(latest_seasons(plots).exclude(harvested_on=None))
    Season.objects.filter(pk__in=[season.pk for season in seasons]).update(harvested_on=None)
    return _record(member, gettext_noop("Took back a harvest. Plots (%(count)s): %(plots)s"), seasons)


@transaction.atomic
def remove(member: Member, plots: QuerySet[Plot]) -> int:
    """Each plot's latest season. Its photos, surveys and outbreaks stay."""
    seasons = list(latest_seasons(plots))
    Season.objects.filter(pk__in=[season.pk for season in seasons]).delete()
    return _record(member, gettext_noop("Removed a season. Plots (%(count)s): %(plots)s"), seasons)


def check_harvest(season: Season, day: date, today: date, *, is_lost: bool = False) -> None:
    """A crop that is lost may end at any age."""
    if day > today:
        raise ValidationError(_("The harvest cannot be in the future. Record it once it is in."))
    if day < max(season.started_on, season.sown_on or day):
        raise ValidationError(_("The season of %(plot)s began after this date.") % {"plot": season.plot})
    ages = ((season.sown_on, SOONEST_HARVEST), (season.transplanted_on, SOONEST_AFTER_TRANSPLANTING))
    for since, soonest in ages:
        values = {"plot": season.plot, "days": since and (day - since).days}
        if since and (day - since).days < soonest and not is_lost:
            raise ValidationError(
                _("%(plot)s: no rice is ripe after %(days)d days. Check the dates.") % values
            )
        if since and (day - since).days > LATEST_HARVEST:
            raise ValidationError(_("%(plot)s: no rice stands for %(days)d days. Check the dates.") % values)


def settle(season: Season, previous: date | None, today: date) -> None:
    """Checks its dates, and starts it at sowing, but never before the `previous` harvest."""
    sown, transplanted = season.sown_on, season.transplanted_on
    values = {"plot": season.plot, "days": NURSERY.days}
    if sown and transplanted and not sown <= transplanted <= sown + NURSERY:
        raise ValidationError(_("%(plot)s: transplanting must follow sowing, within %(days)d days.") % values)
    if season.established_on and season.established_on > today + PLANNED_AHEAD:
        message = _("%(plot)s: the crop is dated more than %(days)d days ahead. Check the year.")
        raise ValidationError(message % (values | {"days": PLANNED_AHEAD.days}))
    if previous and ((sown and sown < previous - NURSERY) or (transplanted and transplanted < previous)):
        raise ValidationError(_("%(plot)s: the crop is dated before the last harvest there.") % values)
    first = min(sown or transplanted or season.started_on or today, today)
    season.started_on = max(first, previous or first)


def _settle_dates(seasons: list[Season], plots: QuerySet[Plot], today: date) -> None:
    harvests = Season.objects.filter(plot__in=plots).values_list("plot").annotate(Max("harvested_on"))
    last_harvest = dict(harvests)
    for season in seasons:
        settle(season, last_harvest.get(season.plot_id), today)


def _record(member: Member, sentence: str, seasons: list[Season]) -> int:
    if seasons:
        mark_changed(member.cooperative, [season.plot_id for season in seasons])
        codes = sorted(season.plot.code for season in seasons)
        shown = codes if len(codes) <= CODES_IN_LOG else [*codes[:CODES_IN_LOG], "…"]
        log(member, sentence, count=len(codes), plots=", ".join(shown))
    return len(seasons)
