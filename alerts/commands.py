"""`paddywatch farmers`."""

import json
from pathlib import Path

import click
import phonenumbers

from alerts.farmers.listfile import FarmerList, read_farmers
from farm.imports.spreadsheets import UnreadableTable

_SHOWN = ("name", "phone", "plots", "email", "language", "consent")


@click.group()
def farmers() -> None:
    """Work with lists of farmers."""


def _region(context: click.Context, option: click.Parameter, value: str) -> str:
    if value.upper() not in phonenumbers.SUPPORTED_REGIONS:
        raise click.BadParameter(f"{value} is not a two-letter country code, such as VN or PH.")
    return value.upper()


@farmers.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--region", default="VN", show_default=True, callback=_region, help="Country of the numbers.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
def check(file: Path, region: str, as_json: bool) -> None:
    """Show what an import would read from a CSV or XLSX file. Exits with 1 if it has problems."""
    with file.open("rb") as source:
        try:
            listing = read_farmers(source, file.name, region)
        except UnreadableTable as error:
            listing = FarmerList(problems=[str(error)])
    if as_json:
        rows = [{name: getattr(farmer, name) for name in _SHOWN} for farmer in listing.farmers]
        report = {"farmers": rows, "problems": listing.problems, "ignored_columns": listing.ignored_columns}
        click.echo(json.dumps(report, ensure_ascii=False))
    else:
        _print(listing)
    if listing.problems:
        raise SystemExit(1)


def _print(listing: FarmerList) -> None:
    for farmer in listing.farmers:
        consent = {True: "agreed", False: "did not agree", None: "consent not stated"}[farmer.consent]
        address = farmer.phone or farmer.email
        click.echo(f"{farmer.name:30} {address:16} {consent:19} {', '.join(farmer.plots)}".rstrip())
    if listing.ignored_columns:
        click.echo(f"Columns not read: {', '.join(listing.ignored_columns)}")
    for problem in listing.problems:
        click.echo(problem, err=True)
    click.echo(f"Farmers: {len(listing.farmers)}. Problems: {len(listing.problems)}.")
