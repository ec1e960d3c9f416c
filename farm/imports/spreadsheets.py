"""Cells and CSV files that are safe to open in a spreadsheet."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterable
from typing import Any

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def heading_key(heading: str) -> str:
    """A heading without case, accents, spaces or signs: "Mã thửa" and "MA_THUA" both give "mathua"."""
    return re.sub("[^a-z0-9]", "", unicodedata.normalize("NFKD", heading.lower().replace("đ", "d")))


def safe_cell(value: Any) -> Any:
    """Marks text that a spreadsheet would run as a formula, and replaces what a workbook cannot hold."""
    if not isinstance(value, str):
        return value
    value = _NOT_IN_XML.sub("\ufffd", value)
    return f"'{value}" if re.match(r"[\t\r]|\s*[=+\-@]", value) else value


def csv_bytes(rows: Iterable[Iterable[Any]]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows(map(safe_cell, row) for row in rows)
    return text.getvalue().encode("utf-8-sig")  # Excel shows accents only after a byte order mark.
