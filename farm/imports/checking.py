"""What every `check` command shares. It reads a file as an import would, with no database."""

import json
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, TypeVar

import click

from farm.imports.importer import Importer
from farm.imports.reading import Reading
from farm.imports.tables.grid import MAX_CELLS, UnreadableFile
from farm.imports.understanding import Understanding, column_name, understand

Command = TypeVar("Command", bound=Callable[..., Any])


def _answers(context: click.Context, option: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
    if wrong := [answer for answer in given if "=" not in answer]:
        raise click.BadParameter(f"{wrong[0]} is not of the form QUESTION=ANSWER.")
    return {question: answer for question, _, answer in (pair.rpartition("=") for pair in given)}


def check_options(command: Command) -> Command:
    """Gives the command `file`, `answers` and `as_json`."""
    for decorate in (
        click.option("--json", "as_json", is_flag=True, help="Print one JSON object."),
        click.option(
            "--answer",
            "answers",
            multiple=True,
            callback=_answers,
            metavar="QUESTION=ANSWER",
            help="Answer a question, or give a column its meaning: HEADING=MEANING.",
        ),
        click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path)),
    ):
        command = decorate(command)
    return command


def check_file(importer: Importer, path: Path, answers: dict[str, str]) -> Understanding:
    try:
        with path.open("rb") as file:
            tables = importer.tables(file, path.name, MAX_CELLS)
    except UnreadableFile as error:
        return Understanding(Reading(obstacles=[str(error)]))
    names = dict.fromkeys(column_name(table, at) for table in tables for at in range(len(table.headings)))
    meanings = {column.key for column in importer.columns}
    if unknown := [name for name, answer in answers.items() if answer in meanings and name not in names]:
        problem = f"The file has no column “{unknown[0]}”. Its columns are: {', '.join(names)}."
        return Understanding(Reading(obstacles=[problem]))
    return understand(importer, tables, answers)


def problems_of(reading: Reading) -> list[str]:
    """All that keeps the file from being imported whole, and without a question."""
    asked = [f"{q.text} (--answer {q.key}={'|'.join(q.options)})" for q in reading.open_questions]
    return [*reading.obstacles, *asked, *reading.problems]


def report(reading: Reading, name: str, records: list[Any], lines: Iterable[str], as_json: bool) -> None:
    """Prints the records under `name`, or else the lines, and exits with 1 if there are problems."""
    problems, notes = problems_of(reading), [*reading.warnings, *reading.notes]
    if as_json:
        answer = {
            name: records,
            "problems": problems,
            "notes": notes,
            "ignored_columns": reading.ignored_columns,
        }
        # JSON is UTF-8, whatever the locale.
        click.echo(json.dumps(answer, ensure_ascii=False).encode(errors="backslashreplace"))
    else:
        ignored = (
            [f"Columns not read: {', '.join(reading.ignored_columns)}"] if reading.ignored_columns else []
        )
        click.echo("".join(f"{line}\n" for line in (*lines, *ignored, *notes)), nl=False)
        for problem in problems:
            click.echo(problem, err=True)
        click.echo(f"{name.capitalize()}: {len(records)}. Problems: {len(problems)}.")
    if problems:
        raise SystemExit(1)
