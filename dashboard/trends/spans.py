"""The days that a chart covers, and how the last season lines up with this one."""

from datetime import date, timedelta
from statistics import median_low
from typing import NamedTuple

from django.db.models import QuerySet

from farm.models.land import Season
from surveys.crops import Seasons

SHORTEST = timedelta(days=13)
LONGEST = timedelta(days=365)
WITHOUT_SEASON = timedelta(days=59)


class Earlier(NamedTuple):
    """The last season. Moved forward by `shift`, its crop is as old as this season's."""

    start: date
    end: date
    shift: timedelta


class Span(NamedTuple):
    start: date
    end: date
    season: Season | None = None  # of several plots, the one sown in the middle
    earlier: Earlier | None = None


def _began(season: Season) -> date:
    return season.sown_on or season.started_on


def this_season(seasons: QuerySet[Season], today: date) -> Span:
    """The open seasons of these plots, or their latest ones once all are harvested."""
    by_plot = Seasons.shared(seasons.filter(started_on__lte=today)).of_plot
    growing = [history for history in by_plot.values() if history[0].harvested_on is None]
    histories = sorted(growing or by_plot.values(), key=lambda history: _began(history[0]))
    if not histories:
        return Span(today - WITHOUT_SEASON, today)

    latest = [history[0] for history in histories]
    end = max(season.harvested_on or today for season in latest)
    start = max(min(_began(latest[0]), end - SHORTEST), end - LONGEST)
    dated = [season for season in latest if season.sown_on] or latest
    return Span(start, end, dated[len(dated) // 2], _earlier(histories))


def _earlier(histories: list[list[Season]]) -> Earlier | None:
    pairs = [history[:2] for history in histories if len(history) > 1]
    if not pairs:
        return None
    return Earlier(
        start=min(_began(last) for _, last in pairs),
        end=median_low(last.harvested_on or this.started_on for this, last in pairs),
        shift=median_low(_began(this) - _began(last) for this, last in pairs),
    )
