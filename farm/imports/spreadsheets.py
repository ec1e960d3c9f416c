"""Cells and CSV files that are safe to open in a spreadsheet."""

import codecs
import csv
import re
from collections.abc import Iterable, Iterator
from types import SimpleNamespace
from typing import Any

_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@]")


def safe_cell(value: Any) -> Any:
    """Marks text that a spreadsheet would run as a formula. Numbers and dates pass unchanged."""
    if not isinstance(value, str):
        return value
    return f"'{value}" if _FORMULA.match(value) else value


def csv_lines(rows: Iterable[Iterable[Any]]) -> Iterator[bytes]:
    yield codecs.BOM_UTF8  # Excel shows accents only after it.
    writer = csv.writer(SimpleNamespace(write=str.encode))  # which returns what `write` does
    yield from (writer.writerow(map(safe_cell, row)) for row in rows)
