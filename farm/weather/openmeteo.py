"""Weather from Open-Meteo, for the cooperatives that have turned it on."""

from datetime import date, timedelta
from typing import Any
from urllib.parse import urlsplit

import requests
from django.conf import settings
from django.db import transaction
from django.db.models import Avg
from django.utils import timezone
from django.utils.translation import gettext_noop

from farm.access import across_cooperatives, working_for
from farm.background.leases import claim, held
from farm.background.wakeups import wake
from farm.changes import log
from farm.models.land import Plot
from farm.models.people import Member
from farm.models.weather import FeedProblem, Source, WeatherFeed
from farm.weather.epirice import DailyWeather
from farm.weather.store import save_days

JOB = "chores.fetch_weather"
REFRESH = timedelta(hours=6)
RETRY = timedelta(minutes=30)
TIMEOUT_SECONDS = 15
MOST_PAST_DAYS = 92
FORECAST_DAYS = 7
VARIABLES = ("temperature_2m_mean", "relative_humidity_2m_mean", "precipitation_sum")
HIGHEST_HUMIDITY = "relative_humidity_2m_max"


class FetchFailed(Exception):
    def __init__(self, problem: FeedProblem) -> None:
        self.problem = problem


@transaction.atomic
def turn(member: Member, on: bool) -> None:
    if on and WeatherFeed.objects.get_or_create(cooperative=member.cooperative)[1]:
        log(member, gettext_noop("Turned Open-Meteo on."))
        wake(JOB)
    elif not on and WeatherFeed.objects.filter(cooperative=member.cooperative).delete()[0]:
        log(member, gettext_noop("Turned Open-Meteo off."))


def refresh_due_feeds() -> None:
    while True:
        with across_cooperatives("one queue serves all"):
            feed = claim(WeatherFeed.objects.select_related("cooperative").order_by("due_at"), RETRY)
        if feed is None:
            return
        with working_for(feed.cooperative):
            _refresh(feed)


def _refresh(feed: WeatherFeed) -> None:
    try:
        days = _fetch(feed)
    except FetchFailed as failure:
        held(feed).update(problem=failure.problem)
        return
    now = timezone.now()
    with transaction.atomic():
        if held(feed).update(fetched_at=now, problem="", due_at=now + REFRESH, attempts=0):
            save_days(feed.cooperative, days, Source.OPEN_METEO)


def _fetch(feed: WeatherFeed) -> list[DailyWeather]:
    centre = Plot.objects.filter(archived_at=None).aggregate(lon=Avg("longitude"), lat=Avg("latitude"))
    if centre["lon"] is None:
        raise FetchFailed(FeedProblem.NO_PLOTS)
    # A long request counts as several against the free allowance, so only what may have changed is asked.
    past_days = abs(timezone.now() - feed.fetched_at).days + 3 if feed.fetched_at else MOST_PAST_DAYS
    query = {
        "latitude": f"{centre['lat']:.2f}",
        "longitude": f"{centre['lon']:.2f}",
        "daily": ",".join((*VARIABLES, HIGHEST_HUMIDITY)),
        "timezone": feed.cooperative.time_zone,
        "past_days": str(min(past_days, MOST_PAST_DAYS)),
        "forecast_days": str(FORECAST_DAYS),
    }
    base = urlsplit(settings.OPEN_METEO_URL)  # its query, if any, holds a paying customer's key
    url = base._replace(path=base.path.rstrip("/") + "/v1/forecast").geturl()
    try:
        response = requests.get(url, query, timeout=TIMEOUT_SECONDS)
    except requests.RequestException:
        raise FetchFailed(FeedProblem.UNREACHABLE) from None
    if not response.ok:
        raise FetchFailed(FeedProblem.REFUSED if response.status_code < 500 else FeedProblem.UNREACHABLE)
    try:
        days = _days(response.json()["daily"])
    except (LookupError, TypeError, ValueError):
        days = []
    if not days:
        raise FetchFailed(FeedProblem.UNREADABLE)
    return days


def _days(daily: dict[str, Any]) -> list[DailyWeather]:
    highest = daily.get(HIGHEST_HUMIDITY) or [None] * len(daily["time"])
    rows = zip(daily["time"], highest, *(daily[variable] for variable in VARIABLES), strict=True)
    return [
        DailyWeather(date.fromisoformat(day), float(mean), float(humidity), float(rain), top and float(top))
        for day, top, mean, humidity, rain in rows
        if None not in (mean, humidity, rain)
    ]
