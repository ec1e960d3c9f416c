"""`paddywatch plots`, `paddywatch weather` and `paddywatch password-link`."""

import json
from pathlib import Path

import click

from farm.accounts.passwords import reset_link
from farm.imports.checking import check_file, check_options, report
from farm.imports.plotfiles.features import UnreadableFile
from farm.imports.plotfiles.readers import read_file
from farm.imports.plotfiles.reading import Reading, read_plots
from farm.imports.station.importing import WeatherImporter
from farm.models.people import User


@click.group()
def plots() -> None:
    """Work with files of plot outlines."""


@plots.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--name-column", help="The column that names the plots. By default, the likeliest.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
def check(file: Path, name_column: str | None, as_json: bool) -> None:
    """Show what an import would read from FILE, saving nothing. Exits with 1 if it would be refused."""
    try:
        with file.open("rb") as opened:
            reading = read_plots(read_file(opened, file.name), name_column)
    except UnreadableFile as error:
        reading = Reading(errors=[str(error)])
    problems = [{"severity": "error", "message": message} for message in reading.errors]
    problems += [{"severity": "warning", "message": message} for message in reading.warnings]
    if as_json:
        found = [
            {"name": plot.name, "hectares": plot.outline.hectares, "centre": plot.outline.centre}
            for plot in reading.plots
        ]
        click.echo(json.dumps({"plots": found, "problems": problems}, ensure_ascii=False))
    else:
        for plot in reading.plots:
            click.echo(f"{plot.outline.hectares:9.3f} ha  {plot.name}")
        total = sum(plot.outline.hectares for plot in reading.plots)
        click.echo(f"{total:9.3f} ha  in all; plots: {len(reading.plots)}")
        for problem in problems:
            click.echo("{severity}: {message}".format(**problem), err=True)
    if reading.errors:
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
