"""`paddywatch farmers`."""

from pathlib import Path
from typing import Any

import click
import phonenumbers

from alerts.farmers.importing import FarmerImporter
from alerts.farmers.listfile import YES, ListedFarmer, ask_how_joined
from farm.imports.checking import check_file, check_options, report
from farm.imports.reading import Reading
from farm.land.codes import AmbiguousCodes, Joined, listed_codes


@click.group()
def farmers() -> None:
    """Work with lists of farmers."""


def _region(context: click.Context, option: click.Parameter, value: str) -> str:
    if value.upper() not in phonenumbers.SUPPORTED_REGIONS:
        raise click.BadParameter(f"{value} is not a two-letter country code, such as VN or PH.")
    return value.upper()


@farmers.command()
@check_options
@click.option("--region", default="VN", show_default=True, callback=_region, help="Country of the numbers.")
def check(file: Path, answers: dict[str, str], region: str, as_json: bool) -> None:
    """Show what an import would read from FILE. Exits with 1 if it has problems or questions."""
    found = check_file(FarmerImporter(region=region), file, answers)
    rows = [_shown(farmer, found.reading) for farmer in found.records]
    report(found.reading, "farmers", rows, map(_line, rows), as_json)


def _shown(farmer: ListedFarmer, reading: Reading) -> dict[str, Any]:
    plots = []
    for _sheet, cell in farmer.plots:
        try:
            plots += listed_codes(cell)
        except AmbiguousCodes as error:
            plots += listed_codes(cell, ask_how_joined(reading, error.written) or Joined.ONE)
    shown = {name: getattr(farmer, name) for name in ("name", "phone", "email", "language", "hamlet")}
    return shown | {
        "plots": list(dict.fromkeys(plots)),
        "consent": farmer.consent == YES if farmer.consent else None,
    }


def _line(row: dict[str, Any]) -> str:
    consent = {True: "agreed", False: "did not agree", None: "consent not stated"}[row["consent"]]
    return (
        f"{row['name']:30} {row['phone'] or row['email']:16} {consent:19} {', '.join(row['plots'])}".rstrip()
    )
