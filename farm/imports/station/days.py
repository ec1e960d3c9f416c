"""From a station's readings, one or many a day, to each whole day's weather."""

from collections import defaultdict
from datetime import date, timedelta
from itertools import pairwise
from statistics import fmean, median_high, median_low

from django.utils.translation import gettext as _

from farm.imports.reading import Reading
from farm.imports.station.headings import says
from farm.imports.station.readings import Observation
from farm.weather.epirice import DailyWeather

# Of the usual number of readings. A morning alone is cooler and damper than its day.
ENOUGH = 0.8
_LOGGER_STEP = timedelta(hours=3)
_DAYS_NAMED = 10

Days = dict[date, list[Observation]]


def whole_days(observations: list[Observation], reading: Reading) -> list[DailyWeather]:
    days = _by_day(observations, reading)
    if not days:
        return []
    usual = _usual_count(days)
    rains = _rains(days, reading)
    found, lacking = [], []
    for day, observed in days.items():
        temperature, humidity = (_mean(observed, quantity, usual) for quantity in ("temperature", "humidity"))
        if temperature is None or humidity is None or (rain := rains.get(day)) is None:
            lacking.append(day.isoformat())
            continue
        highest = _all(observed, "humidity_max") or (_all(observed, "humidity") if usual > 2 else [])
        humidity_max = round(min(max(highest), 100), 4) if highest else None
        means = (round(temperature, 4), round(min(humidity, 100), 4), round(rain, 4))
        found.append(DailyWeather(day, *means, humidity_max))
    if lacking:
        named = ", ".join(lacking[:_DAYS_NAMED]) + ("…" if len(lacking) > _DAYS_NAMED else "")
        sentence = _("Days left out because a value or part of the day is missing: %(count)d (%(days)s).")
        reading.warnings.append(sentence % {"count": len(lacking), "days": named})
    return found


def _by_day(observations: list[Observation], reading: Reading) -> Days:
    moments: dict[tuple[date, timedelta | None], Observation] = {}
    for this in observations:
        first = moments.setdefault((this.day, this.time), this)
        if first.values != this.values:
            cause = _(
                "It repeats %(day)s with other values. Several readings a day each need their own time."
            )
            reading.problems.append(f"{this.row.where}: {cause % {'day': this.day.isoformat()}}")
    days: Days = defaultdict(list)
    for this in sorted(moments.values(), key=lambda this: (this.day, this.time or timedelta())):
        days[this.day].append(this)
    return days


def _usual_count(days: Days) -> int:
    """A logger's interval says how many readings a day has. Otherwise the other days do."""
    times = ([this.time or timedelta() for this in observed] for observed in days.values())
    steps = [later - earlier for day in times for earlier, later in pairwise(day) if later > earlier]
    counts = median_high(map(len, days.values()))
    if steps and counts > 1 and (step := median_low(steps)) <= _LOGGER_STEP:
        return timedelta(days=1) // step
    return counts


def _all(observed: list[Observation], measure: str) -> list[float]:
    return [this.values[measure] for this in observed if measure in this.values]


def _mean(observed: list[Observation], quantity: str, usual: int) -> float | None:
    if len(means := _all(observed, quantity)) >= usual * ENOUGH:
        return fmean(means)
    pairs = [[this.values.get(f"{quantity}_{end}") for end in ("min", "max")] for this in observed]
    midways = [(low + high) / 2 for low, high in pairs if low is not None and high is not None]
    return fmean(midways) if len(midways) >= usual * ENOUGH else None


def _rains(days: Days, reading: Reading) -> dict[date, float]:
    measured = {day: rain for day, observed in days.items() if (rain := _all(observed, "rain"))}
    totals = {day: sum(rain) for day, rain in measured.items()}
    columns = (used.table.headings[at] for used in reading.used for at in used.places.get("rain", ()))
    is_called_running = any(says(heading, "running") for heading in columns)
    if measured and (is_called_running or _may_be_running(list(measured.values()))):
        options = {
            "each": _("The rain since the reading before"),
            "day": _("The rain so far that day"),
            "ever": _("A total that goes on from day to day"),
        }
        way = reading.ask("rain_total", _("The rain may be a running total. What does it count?"), options)
        first, (before, *later) = next(iter(measured.items()))
        for day, rain in measured.items() if way != "each" else ():
            rises = (now - last if now >= last else now for last, now in pairwise([before, *rain]))
            totals[day], before = sum(rises) if way == "ever" else max(rain), rain[-1]
        if way == "ever" and not later:  # one reading of a total says nothing of its own day
            del totals[first]
    if len(measured) < len(days):
        # Many observers write nothing, or a dash, on a dry day. They then never write 0.
        writes_zero = any(0 in rain for rain in measured.values())
        options = {"missing": _("Not measured: leave the day out"), "dry": _("No rain")}
        text = _("What does an empty cell or a dash for rain mean?")
        if reading.ask("empty_rain", text, options, "missing" if writes_zero else "") == "dry":
            totals |= {day: 0.0 for day in days if day not in measured}
    return totals


def _may_be_running(days: list[list[float]]) -> bool:
    # A total may be reset only after the reading at midnight.
    rising = all(earlier <= later for rain in days for earlier, later in pairwise(rain[1:]))
    return rising and any(len(rain) > 3 and rain[-1] == rain[-2] > 0 for rain in days)
