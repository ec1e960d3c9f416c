"""Migrating takes seconds, so a migrated SQLite database is kept in pytest's cache and copied."""

import hashlib
import os
import shutil
from pathlib import Path

import pytest
from django.apps import apps
from django.db import connection


@pytest.fixture(scope="session")
def django_db_setup(request, django_db_blocker, django_db_modify_db_settings, django_db_createdb):
    """pytest-django's own, unless these very migrations have been run before. `--create-db` runs them."""
    cache = getattr(request.config, "cache", None)
    if connection.vendor != "sqlite" or cache is None:
        return request.getfixturevalue("django_db_setup")
    kept = cache.mkdir("databases") / f"{digest_of_migrations()}.sqlite3"
    if kept.exists() and not django_db_createdb:
        connection.close()
        connection.settings_dict["NAME"] = shutil.copy(kept, connection.settings_dict["TEST"]["NAME"])
        return None
    request.getfixturevalue("django_db_setup")
    draft = kept.with_suffix(f".{os.getpid()}")  # other processes of this run may be doing the same
    with django_db_blocker.unblock(), connection.cursor() as cursor:
        cursor.execute("VACUUM INTO %s", [str(draft)])
    for stale in set(kept.parent.glob("*.sqlite3")) - {kept}:
        stale.unlink(missing_ok=True)
    draft.replace(kept)
    return None


def digest_of_migrations():
    digest = hashlib.sha256()
    for app in apps.get_app_configs():
        for path in sorted(Path(app.path).glob("migrations/*.py")):
            digest.update(f"{app.label}/{path.name}".encode() + path.read_bytes())
    return digest.hexdigest()[:16]
