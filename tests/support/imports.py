"""Importing through the pages, checking through the commands, and writing the files for both."""

import csv
import html
import io
import json

import openpyxl
from click.testing import CliRunner
from django.core.files.uploadedfile import SimpleUploadedFile

from farm.models.imports import Import
from tests.support.world import logged_in, run_jobs


class Preview:
    """An uploaded file's page. Each action posts the form as a browser would, and waits for the worker."""

    def __init__(self, member, kind, content, name="file.csv", client=None):
        self.client = client or logged_in(member)
        file = SimpleUploadedFile(name, content.encode() if isinstance(content, str) else content)
        self._show(
            self.client.post(f"/c/{member.cooperative.slug}/imports/new/{kind}/", {"file": file}, follow=True)
        )

    @property
    def source(self):
        return Import.objects.get(pk=self.page.context["source"].pk)

    @property
    def lines(self):
        return [(*step["cells"], step["outcome"]) for step in self.shown["steps"]]

    @property
    def open_questions(self):
        return [question["key"] for question in self.shown["questions"] if question["is_open"]]

    def choose(self, answers=(), **more):
        """A column is named by its heading."""
        columns = [column for table in self.shown["tables"] for column in table["columns"]]
        form = {column["key"]: column["meaning"] for column in columns} | {"seen": self.shown["digest"]}
        form |= {question["key"]: question["answer"] for question in self.shown["questions"]}
        keys = {column["name"]: column["key"] for column in columns}
        form |= {keys.get(name, name): value for name, value in (dict(answers) | more).items()}
        unticked = [q["key"] for q in self.shown["questions"] if q["is_tick"] and form[q["key"]] == "no"]
        return self._post({name: value for name, value in form.items() if name not in unticked})

    def save(self, **answers):
        return self.choose(answers, save="")

    def undo(self):
        return self._post({"undo": ""})

    def _post(self, form):
        return self._show(self.client.post(self.url, form, follow=True))

    def _show(self, page):
        self.url = page.request["PATH_INFO"]
        if "source" in page.context and page.context["source"].is_busy:
            run_jobs("chores.run_imports")
            page = self.client.get(self.url)
        self.page, self.text = page, html.unescape(page.text)
        self.shown = page.context.get("preview")
        return self


def checked(command, path, content=None, *options):
    """What `paddywatch COMMAND check --json` prints."""
    if content is not None:
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    result = CliRunner().invoke(command, ["check", str(path), "--json", *options], catch_exceptions=False)
    report = json.loads(result.stdout)
    stopping = [p for p in report["problems"] if isinstance(p, str) or p["severity"] == "error"]
    assert result.exit_code == bool(stopping)
    return report


def workbook(*sheets, merged=(), hidden=(), names=()):
    """`merged` holds ranges of the first sheet, and `hidden` the numbers of sheets, from 0."""
    book = openpyxl.Workbook()
    book.remove(book.active)
    for number, rows in enumerate(sheets):
        sheet = book.create_sheet(names[number] if names else f"Sheet{number + 1}")
        sheet.sheet_state = "hidden" if number in hidden else "visible"
        for row in rows:
            sheet.append(row)
    for cells in merged:
        book.worksheets[0].merge_cells(cells)
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


def as_csv(rows, delimiter=","):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(rows)
    return text.getvalue()
