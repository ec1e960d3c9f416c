"""A file read and planned, as the JSON from which its preview is drawn, and the choices made on that page."""

import hashlib
from collections import Counter
from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from django.utils.translation import gettext as _

from farm.imports.importer import Importer, Step
from farm.imports.reading import TICKED, UNTICKED, Reading, Used
from farm.imports.tables.grid import UnreadableFile
from farm.imports.understanding import Understanding, column_key, column_name, understand
from farm.models.imports import Import, ImportLayout

ROWS_SHOWN = 5
STEPS_SHOWN = 200
SENTENCES_SHOWN = 200
_LONGEST_CELL = 80
_LONGEST_ANSWER = 200


def prepare(importer: Importer, source: Import, most_cells: int) -> tuple[dict[str, Any], list[Step]]:
    """Raises UnreadableFile."""
    try:
        file = source.file.open("rb")
    except FileNotFoundError:  # a backup can miss one that was dropped while it was being made
        raise UnreadableFile(_("The file is no longer on the server. Upload it again.")) from None
    with file:
        tables = importer.tables(file, source.name, most_cells)
    layouts = ImportLayout.objects.filter(kind=source.kind, shape__in={table.shape for table in tables})
    remembered = {key: value for layout in layouts for key, value in layout.choices.items()}
    found = understand(importer, tables, remembered | source.choices)
    steps = importer.plan(found.records, found.reading) if found.is_read else []
    return _drawn(importer, found, steps) | {"is_remembered": bool(remembered)}, steps


def refusal(importer: Importer, error: UnreadableFile) -> dict[str, Any]:
    return _drawn(importer, Understanding(Reading(obstacles=[str(error)])), []) | {"is_unreadable": True}


def new_choices(preview: dict[str, Any], posted: Mapping[str, Any]) -> dict[str, str]:
    """What the person changed. The rest stays a proposal, which may follow from their change."""
    shown = {c["key"]: c["meaning"] for table in preview.get("tables", []) for c in table["columns"]}
    sent = {key: posted[key] for key in shown if key in posted}
    for question in preview.get("questions", []):
        shown[key := question["key"]] = question["answer"]
        if question["is_tick"]:
            sent[key] = TICKED if key in posted else UNTICKED
        elif key in posted:
            sent[key] = posted[key]
    return {
        key: value[:_LONGEST_ANSWER].replace("\0", "") for key, value in sent.items() if value != shown[key]
    }


def remember(source: Import, preview: dict[str, Any]) -> None:
    lasting = {question["key"] for question in preview["questions"] if question["remember"]}
    for table in preview["tables"]:
        keys = lasting | {column["key"] for column in table["columns"]}
        if table["is_headed"] and (chosen := {k: v for k, v in source.choices.items() if k in keys}):
            which = {"cooperative": source.cooperative, "kind": source.kind, "shape": table["shape"]}
            layout, _made = ImportLayout.objects.get_or_create(**which, defaults={"choices": {}})
            layout.choices |= chosen
            layout.save()


def _drawn(importer: Importer, found: Understanding, steps: list[Step]) -> dict[str, Any]:
    reading = found.reading
    lines = [
        {"cells": list(step.cells), "outcome": str(step.outcome), "tone": step.tone, "remark": step.remark}
        for step in steps
    ]
    counts = Counter((line["outcome"], line["tone"]) for line in lines)
    said = repr((lines, [step.unseen for step in steps], len(reading.problems), reading.warnings))
    to_save = sum(step.data is not None for step in steps)
    is_stopped = reading.obstacles or reading.open_questions or (importer.all_or_none and reading.problems)
    # Of a long list, the lines that are out of the ordinary are the ones to see.
    lines.sort(key=lambda line: len(lines) > STEPS_SHOWN and (line["tone"] != "warning", not line["remark"]))
    return {
        "tables": [_table(used, reading) for used in found.shown.values()],
        "questions": [
            asdict(question) | {"options": list(question.options.items()), "is_open": question.is_open}
            for question in reading.questions.values()
        ],
        **{
            name: {"listed": sentences[:SENTENCES_SHOWN], "count": len(sentences)}
            for name in ("obstacles", "problems", "warnings", "notes")
            if (sentences := getattr(reading, name))
        },
        "ignored_columns": reading.ignored_columns,
        "steps": lines[:STEPS_SHOWN],
        "step_count": len(lines),
        "counts": [[outcome, tone, count] for (outcome, tone), count in counts.items()],
        "has_open_questions": bool(reading.open_questions),
        "to_save": to_save,
        "may_save": bool(to_save) and not is_stopped,
        "digest": hashlib.sha256(said.encode(errors="replace")).hexdigest(),
        "picture": importer.illustrate(steps),
    }


def _table(used: Used, reading: Reading) -> dict[str, Any]:
    table, width = used.table, len(used.meanings)
    sheets = (other.table.sheet.name for other in reading.used if other.table.shape == table.shape)
    return {
        "shape": table.shape,
        "is_headed": table.is_headed,
        "sheets": list(dict.fromkeys(filter(None, sheets))),
        "columns": [
            {"key": column_key(table, at), "name": column_name(table, at), "meaning": meaning}
            for at, meaning in enumerate(used.meanings)
        ],
        "rows": [
            [
                number,
                [
                    [cell[:_LONGEST_CELL], bool(key)]
                    for cell, key in zip(cells + [""] * width, used.meanings, strict=False)
                ],
            ]
            for number, cells in table.rows[:ROWS_SHOWN]
        ],
    }
