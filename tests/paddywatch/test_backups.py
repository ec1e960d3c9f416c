import io
import json
import os
import pty
import sqlite3
import subprocess
import tarfile
import termios
from contextlib import closing

import pytest
from django.core.management import call_command
from django.db import connection

from farm.models.site import Site
from surveys.thresholds import set_thresholds
from surveys.treatments import record_treatment
from tests.support.outbreaks import farmer_of
from tests.support.photos import add_photo
from tests.support.site import PADDYWATCH, contents, environment, paddywatch, stored_site
from tests.support.surveys import count
from tests.support.world import run_jobs


@pytest.fixture
def backup(site_env, admin, plot, tmp_path):
    farmer_of(plot)
    for finding in ("leaf_blast", "leaf_blast", "clear"):
        add_photo(plot, finding)
    count(admin, plot, 7)
    record_treatment(admin, [plot], "leaf_blast", admin.cooperative.today(), product="X")
    set_thresholds(admin, "rats", "percent", {"booting": 2.5}, "Province")
    run_jobs()
    Site.objects.create(id=1)
    (tmp_path / "data" / "paddywatch.env").write_text("EMAIL_FROM=a@example.org\nS3_BUCKET=\nREDIS_URL=\n")
    done = paddywatch("backup", tmp_path / "site.tar", env=site_env)
    assert "the database and 3 files" in done.stdout, done.stderr
    return tmp_path / "site.tar"


@pytest.fixture
def elsewhere(tmp_path):
    return {"PADDYWATCH_DATA": str(tmp_path / "restored"), "DATABASE_URL": "", "SECRET_KEY": ""}


def test_a_restored_site_is_the_same_but_for_what_was_waiting_to_be_sent(
    backup, site_env, elsewhere, tmp_path, settings
):
    done = paddywatch("restore", backup, env=elsewhere)
    assert "Sending is paused" in done.stdout, done.stderr

    original, restored = contents(site_env), contents(elsewhere)
    assert restored["rows"]["farm.site"][0].pop("sending_paused")
    assert not original["rows"]["farm.site"][0].pop("sending_paused")
    waiting = [message for message in original["rows"]["alerts.message"] if message["due_at"]]
    assert waiting
    for message in waiting:
        message.update(state="unknown", reason="restored", due_at=None, follow_up_at=None)
    assert restored == original
    assert len(restored["files"]) == 3
    assert restored["rows"]["alerts.message"]
    assert all(restored["rows"][f"surveys.{name}"] for name in ("survey", "task", "treatment", "threshold"))
    assert (tmp_path / "restored" / "secret-key").read_text() == settings.SECRET_KEY
    assert (tmp_path / "restored" / "paddywatch.env").read_text() == "EMAIL_FROM=a@example.org\n"
    assert backup.stat().st_mode & 0o077 == 0

    assert "a site here already" in paddywatch("restore", backup, env=elsewhere).stderr
    assert "exists already" in paddywatch("backup", backup, env=site_env).stderr


def test_a_backup_that_is_cut_short_damaged_or_from_a_later_release_restores_nothing(
    backup, elsewhere, tmp_path
):
    (tmp_path / "short.tar").write_bytes(backup.read_bytes()[: backup.stat().st_size // 2])
    assert "is cut short" in paddywatch("restore", tmp_path / "short.tar", env=elsewhere).stderr

    with tarfile.open(backup) as archive:
        entry, whole = archive.getmember("database.sqlite3"), bytearray(backup.read_bytes())
    middle = entry.offset_data + entry.size // 8192 * 4096
    whole[middle : middle + 40_960] = bytes(40_960)
    (tmp_path / "damaged.tar").write_bytes(whole)
    assert "is damaged" in paddywatch("restore", tmp_path / "damaged.tar", env=elsewhere).stderr

    with tarfile.open(backup, "a") as archive:
        manifest = json.dumps({"format": 2, "missing": []}).encode()
        entry = tarfile.TarInfo("manifest.json")
        entry.size = len(manifest)
        archive.addfile(entry, io.BytesIO(manifest))
    assert "Upgrade first" in paddywatch("restore", backup, env=elsewhere).stderr

    with closing(sqlite3.connect(tmp_path / "restored" / "paddywatch.sqlite3")) as database:
        assert database.execute("SELECT count(*) FROM farm_cooperative").fetchone() == (0,)
    assert not (tmp_path / "restored" / "files").exists()


def test_restore_does_not_migrate_a_site_that_it_refuses(elsewhere, tmp_path):
    def applied():
        with closing(sqlite3.connect(database)) as stored:
            return stored.execute("SELECT count(*) FROM django_migrations").fetchone()

    database = stored_site(tmp_path / "restored")
    before = applied()
    assert "a site here already" in paddywatch("restore", __file__, env=elsewhere).stderr
    assert applied() == before


def test_a_backup_names_a_file_that_storage_has_lost(site_env, admin, plot, tmp_path):
    photo = add_photo(plot)
    photo.image.storage.delete(photo.image.name)
    done = paddywatch("backup", tmp_path / "site.tar", env=site_env)
    assert done.returncode == 0
    assert photo.image.name in done.stderr


def test_a_backup_names_a_folder_that_is_missing(site_env, admin, tmp_path):
    done = paddywatch("backup", tmp_path / "gone" / "site.tar", env=site_env)
    assert f"The folder {tmp_path / 'gone'} does not exist" in done.stderr


def test_a_backup_stops_rather_than_fill_the_disk(site_env, admin, tmp_path):
    done = paddywatch("backup", tmp_path / "site.tar", env=site_env | {"PADDYWATCH_MIN_FREE_MB": str(2**40)})
    assert "Too little space" in done.stderr
    assert not [*tmp_path.glob("*.tar"), *tmp_path.glob(".paddywatch-*")]


def test_a_terminal_is_shown_the_progress_and_a_pipe_is_not(site_env, admin, plot, tmp_path):
    add_photo(plot)
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, 100))
    command = [*PADDYWATCH, "backup", tmp_path / "shown.tar"]
    subprocess.run(command, env=environment(site_env), stderr=theirs, check=True)
    shown = os.read(ours, 100_000).decode()
    for end in (ours, theirs):
        os.close(end)
    assert "Copying the database" in shown
    assert "Copying files" in shown
    assert paddywatch("backup", tmp_path / "quiet.tar", env=site_env).stderr == ""


def test_a_new_database_is_what_the_migrations_would_have_made(db, elsewhere, tmp_path):
    def described(path):
        with closing(sqlite3.connect(path)) as database:
            found = {}
            for table, sql in database.execute("SELECT name, sql FROM sqlite_master WHERE type = 'table'"):
                columns = {row[1:] for row in database.execute(f"PRAGMA table_info({table})")}
                keys = {row[2:] for row in database.execute(f"PRAGMA foreign_key_list({table})")}
                indexes = sorted(
                    (
                        unique,
                        partial,
                        [row[2] or "" for row in database.execute(f'PRAGMA index_info("{name}")')],
                    )
                    for _, name, unique, _, partial in database.execute(f"PRAGMA index_list({table})")
                )
                rows = database.execute(f"SELECT count(*) FROM {table}").fetchone()
                found[table] = columns, keys, indexes, sql.count("CHECK"), rows
            others = database.execute("SELECT name FROM sqlite_master WHERE type IN ('view', 'trigger')")
            return found | {"sqlite_sequence": None, "others": set(others)}

    if connection.vendor != "sqlite":
        pytest.skip("it compares SQLite files")
    paddywatch("migrate", env=elsewhere).check_returncode()
    assert described(tmp_path / "restored" / "paddywatch.sqlite3") == described(
        connection.settings_dict["NAME"]
    )


def test_the_migrations_describe_the_models(db):
    call_command("makemigrations", "--check", "--dry-run")
