"""`paddywatch plots`, `paddywatch weather` and `paddywatch password-link`."""

import json
from pathlib import Path

import click

from farm.accounts.passwords import reset_link
from farm.imports.checking import check_file, check_options, problems_of, report
from farm.imports.plotfiles.importing import PlotImporter
from farm.imports.station.importing import WeatherImporter
from farm.models.people import User


@click.group()
def plots() -> None:
    """Work with files of plot outlines."""


@plots.command()
@check_options
@click.option("--name-column", help="The column that names the plots. By default, the likeliest.")
def check(file: Path, answers: dict[str, str], name_column: str | None, as_json: bool) -> None:
    """Show what an import would read from FILE. Exits with 1 if it would be refused or ask."""
    importer = PlotImporter()
    importer.is_numbered = name_column == ""
    found = check_file(importer, file, answers | ({name_column: "plot"} if name_column else {}))
    reading = found.reading
    errors = problems_of(reading)
    problems = [{"severity": "error", "message": message} for message in errors]
    problems += [{"severity": "warning", "message": message} for message in reading.warnings]
    if as_json:
        read = [
            {"name": p.name, "hectares": p.outline.hectares, "centre": p.outline.centre}
            for p in found.records
        ]
        unread = {"notes": reading.notes, "ignored_columns": reading.ignored_columns}
        click.echo(json.dumps({"plots": read, "problems": problems, **unread}, ensure_ascii=False))
    else:
        for plot in found.records:
            click.echo(f"{plot.outline.hectares:9.3f} ha  {plot.name}")
        total = sum(plot.outline.hectares for plot in found.records)
        click.echo(f"{total:9.3f} ha  in all; plots: {len(found.records)}")
        for note in reading.notes:
            click.echo(note)
        for problem in problems:
            click.echo("{severity}: {message}".format(**problem), err=True)
    if errors:
        raise SystemExit(1)


@click.group()
def weather() -> None:
    """Work with weather stations' files."""


@weather.command("check")
@check_options
def check_weather(file: Path, answers: dict[str, str], as_json: bool) -> None:
    """Show the days that an import would read from FILE. Exits with 1 if it has problems or questions."""
    found = check_file(WeatherImporter(), file, answers)
    days = [
        {"date": day.day.isoformat(), **{name: value for name, value in vars(day).items() if name != "day"}}
        for day in found.records
    ]
    lines = ("{date} {temperature:5.1f} °C {humidity:5.1f} % {rain:6.1f} mm".format(**day) for day in days)
    report(found.reading, "days", days, lines, as_json)


@click.command()
@click.argument("username")
def password_link(username: str) -> None:
    """Print a link at which USERNAME can choose a new password."""
    user = User.objects.filter(username__iexact=username).first()
    if user is None:
        raise click.ClickException(f"Nobody has the username {username}.")
    click.echo(reset_link(user))
