"""The real settings, on a scratch folder. TEST_DATABASE_URL moves the suite to PostgreSQL."""

import atexit
import os
import shutil
import tempfile

_scratch = tempfile.mkdtemp(prefix="paddywatch-test-")
atexit.register(shutil.rmtree, _scratch, ignore_errors=True)
# A developer's own site and providers must stay out of reach.
for _name in list(os.environ):
    if _name.startswith(("PADDYWATCH_", "TWILIO_", "ESMS_", "EMAIL_", "S3_", "REDIS_URL", "METRICS_TOKEN")):
        del os.environ[_name]
os.environ.update(
    PADDYWATCH_DATA=_scratch,
    PADDYWATCH_TILES="",
    DATABASE_URL=os.environ.get("TEST_DATABASE_URL", ""),
    SECRET_KEY="only-for-tests-" + "0123456789" * 4,
    OPEN_METEO_URL="http://127.0.0.1:9",
)

from paddywatch.settings import *  # noqa: E402, F403
from paddywatch.settings import DATABASES, MIDDLEWARE  # noqa: E402

PASSWORD_HASHERS = ["tests.support.hashers.QuickHasher"]
MIDDLEWARE[MIDDLEWARE.index("paddywatch.assets.Assets")] = "tests.support.static_files.FoundOnce"
DATABASES["default"]["CONN_MAX_AGE"] = 0
if "sqlite" in DATABASES["default"]["ENGINE"]:
    # A file rather than memory, so that real servers and workers can share it with the test.
    DATABASES["default"]["TEST"] = {"NAME": f"{_scratch}/test.sqlite3"}
    DATABASES["default"]["OPTIONS"]["init_command"] = "PRAGMA journal_mode=WAL; PRAGMA synchronous=OFF;"
