"""The import of a station's file."""

from datetime import timedelta

from django.utils.formats import date_format, number_format
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from farm.imports.importer import Importer, Step
from farm.imports.journal import Journal
from farm.imports.reading import Reading
from farm.imports.station import headings
from farm.imports.station.days import whole_days
from farm.imports.station.readings import observe
from farm.imports.tables.layout import Heading, Table
from farm.imports.tables.meanings import ASK, UNUSED, Column, Proposal
from farm.imports.tables.values import are_dates
from farm.models.weather import Source, WeatherDay
from farm.weather.epirice import DailyWeather

LONGEST_FORECAST = timedelta(days=31)
_VALUES = ("temperature", "humidity", "humidity_max", "rain")


class WeatherImporter(Importer):
    title = _("Import weather")
    intro = _("A station's file, with one reading a day or many. Its days replace any weather kept for them.")
    example = ((_("Date"), _("Temperature"), _("Humidity"), _("Rain")), ("2026-03-01", "24.5", "91", "0"))
    results = (_("Day"), _("Temperature (°C)"), _("Humidity (%)"), _("Highest humidity (%)"), _("Rain (mm)"))
    home = "farm:weather"
    columns = (
        Column("date", _("Date"), shown_by=are_dates),
        Column("time", _("Time of day")),
        Column("year", _("Year")),
        Column("month", _("Month")),
        Column("day_of_year", _("Day of the year")),
        Column("temperature", _("Temperature"), several=True),
        Column("temperature_min", _("Lowest temperature")),
        Column("temperature_max", _("Highest temperature")),
        Column("humidity", _("Humidity"), several=True),
        Column("humidity_min", _("Lowest humidity")),
        Column("humidity_max", _("Highest humidity")),
        Column("rain", _("Rain"), several=True),
    )
    needs = (
        "date|year+day_of_year",
        "temperature|temperature_min+temperature_max",
        "humidity|humidity_min+humidity_max",
        "rain",
    )
    all_or_none = True

    def meanings(self, heading: Heading) -> list[tuple[str, int]]:
        return headings.meanings(heading)

    def belong_together(self, column: Column, these: list[Heading]) -> bool:
        return column.several and headings.make_up_a_day(column.key, these)

    def propose(self, table: Table, chosen: dict[int, str]) -> Proposal:
        meanings, doubts = super().propose(table, chosen)
        is_askew = any(map(headings.is_stray, table.headings))
        for at, (key, heading) in enumerate(zip(meanings, table.headings, strict=True)):
            if at in chosen or key in (UNUSED, ASK):
                continue
            is_one_hour = headings.is_part_of_day(heading) and not headings.says(heading, "mean")
            if is_askew and headings.leans_on_its_left(heading):
                meanings[at] = ASK
                doubts.setdefault(key, []).append(at)
            elif is_one_hour and meanings.count(key) == 1 and {f"{key}_min", f"{key}_max"} <= set(meanings):
                meanings[at] = UNUSED  # midway between those is nearer the day's mean
        return meanings, doubts

    def read(self, reading: Reading) -> list[DailyWeather]:
        days = whole_days(observe(reading, self.zone), reading)
        if any(question.key.startswith(headings.QUANTITIES) for question in reading.open_questions):
            return []  # until the units are known, no value is
        if not days and not reading.problems and not reading.open_questions:
            reading.obstacles.append(gettext("No row has a date, a temperature, a humidity and rain."))
        return days

    def plan(self, records: list[DailyWeather], reading: Reading) -> list[Step]:
        if not records:
            return []
        today, first, last = self.member.cooperative.today(), records[0].day, records[-1].day
        if last > today + LONGEST_FORECAST:
            message = gettext("The file runs to %(day)s, further than any forecast. Check its dates.")
            reading.obstacles.append(message % {"day": last.isoformat()})
        saved = {row.day: row for row in WeatherDay.objects.filter(day__range=(first, last))}
        steps = []
        for weather in records:
            values = {name: getattr(weather, name) for name in _VALUES}
            shown = ["" if value is None else number_format(round(value, 1), 1) for value in values.values()]
            values |= {"source": Source.STATION, "forecast": weather.day >= today}
            step = Step([date_format(weather.day), *shown], _("New"), data=(weather.day, values))
            if row := saved.get(weather.day):
                step.outcome = _("Replaces what is kept")
                if all(getattr(row, name) == value for name, value in values.items()):
                    step.outcome, step.tone, step.data = _("Unchanged"), "unknown", None
            steps.append(step)
        return steps

    def save(self, batch: list[tuple], journal: Journal) -> None:
        days, cooperative = dict(batch), self.member.cooperative
        journal.change((row, days.pop(row.day)) for row in WeatherDay.objects.filter(day__in=list(days)))
        journal.create(WeatherDay(cooperative=cooperative, day=day, **values) for day, values in days.items())
