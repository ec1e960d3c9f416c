"""PostgreSQL, Redis and an S3 store, with every part in a process of its own."""

from datetime import time, timedelta
from types import SimpleNamespace

import pytest
from django.utils import timezone

from tests.support.nodes import pictures
from tests.support.outbreaks import PHONE, farmer_of, set_policy
from tests.support.photos import add_photo, send_photo
from tests.support.servers import S3, Postgres
from tests.support.site import contents, paddywatch, separate_parts
from tests.support.waiting import free_port, wait_for


@pytest.fixture
def postgres():
    with Postgres(durable=False) as server:
        yield server


def test_a_site_moves_to_many_machines_and_warns_a_farmer_from_there(
    site_env, admin, plot, node, postgres, redis, twilio, tmp_path
):
    set_policy(plot.cooperative, review_first=False, quiet_from=time(0), quiet_until=time(0))
    farmer_of(plot)
    old = add_photo(plot)
    assert paddywatch("backup", tmp_path / "one.tar", env=site_env).returncode == 0

    with S3() as store:
        port = free_port()
        env = {
            "PADDYWATCH_DATA": str(tmp_path / "machine"),
            "PADDYWATCH_URL": f"http://127.0.0.1:{port}",
            "DATABASE_URL": postgres.url,
            "REDIS_URL": redis.url,
            **store.env,
            **twilio.env,
        }
        assert paddywatch("restore", tmp_path / "one.tar", env=env).returncode == 0
        assert paddywatch("sending", "resume", env=env).returncode == 0
        photos = pictures("leaf_blast", 3)
        with separate_parts(env, port):
            for days_ago, jpeg in enumerate(photos):
                site = SimpleNamespace(url=env["PADDYWATCH_URL"])
                assert send_photo(site, node, jpeg, timezone.now() - timedelta(days_ago)).status_code == 201
            assert "on plot A1" in wait_for(lambda: twilio.texts_to(PHONE))[0]
            wait_for(lambda: paddywatch("doctor", env=env).returncode == 0)
            assert paddywatch("backup", tmp_path / "many.tar", env=env).returncode == 0

        assert {path.read_bytes() for path in store.bucket.rglob("*.jpg")} == {old.image.read(), *photos}
        assert not (tmp_path / "machine" / "files").exists()

    home = {"PADDYWATCH_DATA": str(tmp_path / "home"), "DATABASE_URL": ""}
    assert paddywatch("restore", tmp_path / "many.tar", env=home).returncode == 0
    assert len(contents(home)["files"]) == 4
    assert len(twilio.texts) == 1


def test_one_command_moves_a_sqlite_site_to_postgres(site_env, admin, plot, postgres, tmp_path, monkeypatch):
    farmer_of(plot)
    add_photo(plot, "brown_spot")
    assert paddywatch("backup", tmp_path / "site.tar", env=site_env).returncode == 0
    monkeypatch.delenv("DATABASE_URL")
    env = {"PADDYWATCH_DATA": str(tmp_path / "moving")}
    assert paddywatch("restore", tmp_path / "site.tar", env=env).returncode == 0
    before = contents(env)

    done = paddywatch("move-to-postgres", postgres.url, env=env)

    assert done.returncode == 0, done.stderr
    (tmp_path / "moving" / "paddywatch.sqlite3").unlink()
    assert contents(env) == before
    assert (
        "holds a site already"
        in paddywatch("move-to-postgres", postgres.url, env=env | {"DATABASE_URL": ""}).stderr
    )
