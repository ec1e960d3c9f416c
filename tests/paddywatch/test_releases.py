"""What each release stored opens whole. Each sample in tests/releases was written by its release."""

import json
import sqlite3
import subprocess
import sys
import tarfile
from contextlib import closing

import pytest

from tests.support.needs import ROOT
from tests.support.site import environment, paddywatch

pytestmark = pytest.mark.slow

RELEASES = ROOT / "tests" / "releases"
# Django rebuilds these, and a pulse says only that a worker is alive.
NOT_OURS = ("auth_", "django_migrations", "django_content_type", "sqlite_", "paddywatch_pulse")
# A migration may drop a column only if the read API, which is compared below, still gives its values.
MOVED = {
    f"{table}.{condition}"
    for table in ("detection_photo", "detection_dailytotal")
    for condition in ("leaf_blast", "brown_spot", "bacterial_blight", "leaf_folder")
}
# A restore holds back what was waiting to be sent.
HELD = {
    "farm_site.sending_paused",
    *(f"alerts_message.{name}" for name in ("state", "reason", "due_at", "follow_up_at")),
}


def columns(path):
    """Every column's values, in the order of its table's key."""
    found = {}
    with closing(sqlite3.connect(path)) as database:
        for (table,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall():
            if not table.startswith(NOT_OURS):
                for _, name, *_ in database.execute(f"PRAGMA table_info({table})").fetchall():
                    rows = database.execute(f'SELECT "{name}" FROM {table} ORDER BY {key(database, table)}')
                    found[f"{table}.{name}"] = [value for (value,) in rows]
    return found


def key(database, table):
    return database.execute(f"SELECT name FROM pragma_table_info('{table}') WHERE pk").fetchone()[0]


def files(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def as_intended(before):
    """With the changes that migrations are meant to make. The changelog names those that users see."""
    meant = {name.replace("farm_plotupload.", "farm_import."): values for name, values in before.items()}
    meant["alerts_alertpolicy.review_first"] = [1] * len(before["alerts_alertpolicy.id"])
    messages = zip(before["alerts_message.key"], before["alerts_message.purpose"], strict=True)
    meant["alerts_message.purpose"] = [
        "broadcast" if key.startswith("broadcast:") else was for key, was in messages
    ]
    return meant


def changed(before, after):
    """Rows may be added after those that were there."""
    return {
        name
        for name, values in as_intended(before).items()
        if values and after.get(name, [])[: len(values)] != values
    }


def at(folder):
    return {"PADDYWATCH_DATA": str(folder), "DATABASE_URL": "", "SECRET_KEY": ""}


@pytest.mark.parametrize("sample", sorted(RELEASES.glob("*.tar.xz")), ids=lambda path: path.name)
def test_a_backup_is_restored_whole(sample, tmp_path):
    with tarfile.open(sample) as archive:
        archive.extractall(tmp_path / "sample", filter="data")

    done = paddywatch("restore", sample, env=at(tmp_path / "data"))

    assert done.returncode == 0, done.stderr
    before, after = (
        columns(tmp_path / "sample/database.sqlite3"),
        columns(tmp_path / "data/paddywatch.sqlite3"),
    )
    assert before["detection_photo.sha256"]
    assert changed(before, after) - MOVED - HELD == set()
    assert files(tmp_path / "data/files") == files(tmp_path / "sample/files")


@pytest.mark.parametrize("sample", sorted(RELEASES.glob("*-folder.txz")), ids=lambda path: path.name)
def test_a_data_folder_is_migrated_whole_and_answers_as_it_did(sample, tmp_path):
    with tarfile.open(sample) as archive:
        archive.extractall(tmp_path, filter="data")
    data = tmp_path / "data"
    before, stored = columns(data / "paddywatch.sqlite3"), files(data / "files")

    done = paddywatch("migrate", env=at(data))

    assert done.returncode == 0, done.stderr
    assert changed(before, columns(data / "paddywatch.sqlite3")) - MOVED == set()
    assert files(data / "files") == stored
    command = [sys.executable, "-m", "tests.support.opening", tmp_path / "expected.json"]
    opened = json.loads(subprocess.check_output(command, env=environment(at(data))))
    assert {url: status for url, status in opened["statuses"].items() if status != 200} == {}
    answers = json.loads((tmp_path / "expected.json").read_text())["answers"]
    purposes = dict(
        zip(before["alerts_message.id"], as_intended(before)["alerts_message.purpose"], strict=True)
    )
    for message in answers["messages"]["results"]:
        message["purpose"] = purposes[message["id"]]
    for name, answer in answers.items():
        rows = zip(answer["results"], opened["answers"][name]["results"], strict=True)
        assert [{field: now[field] for field in then} for then, now in rows] == answer["results"]
