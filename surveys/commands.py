from datetime import UTC, datetime, timedelta
from pathlib import Path

import click
from django.utils.translation import gettext as _

from farm.imports.checking import check_file, check_options, report
from surveys.sheets import SurveyImporter


@click.group()
def surveys() -> None:
    """Work with survey sheets."""


@surveys.command()
@check_options
def check(file: Path, answers: dict[str, str], as_json: bool) -> None:
    """Show the surveys in FILE, with their levels by the default thresholds.

    Exits with 1 if it has problems or questions.
    """
    importer = SurveyImporter()
    found, rows = check_file(importer, file, answers), []
    # With no cooperative to ask, today is that of the world's earliest time zone.
    today = (datetime.now(UTC) + timedelta(hours=14)).date()
    for sheet in found.records:
        if sheet.day > today:
            found.reading.problems.append(f"{sheet.where}: " + _("A survey cannot be in the future."))
        pooled, level = sheet.result(importer.problems)
        row = {"plot": sheet.plot, "date": sheet.day.isoformat(), "pest": sheet.condition}
        rows.append(row | vars(pooled) | {"level": level or None, "points": len(sheet.points)})
    lines = (
        "{plot} {date} {pest}: {value:g} {unit}, level {0}".format(row["level"] or "unknown", **row)
        for row in rows
    )
    report(found.reading, "surveys", rows, lines, as_json)
