"""Cells and CSV files that are safe to open in a spreadsheet."""

import csv
import io
import re
from collections.abc import Iterable
from typing import Any


def safe_cell(value: Any) -> Any:
    """Marks text that a spreadsheet would run as a formula. Numbers and dates pass unchanged."""
    if not isinstance(value, str):
        return value
    return f"'{value}" if re.match(r"[\t\r]|\s*[=+\-@]", value) else value


def csv_bytes(rows: Iterable[Iterable[Any]]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows(map(safe_cell, row) for row in rows)
    return text.getvalue().encode("utf-8-sig")  # Excel shows accents only after a byte order mark.
