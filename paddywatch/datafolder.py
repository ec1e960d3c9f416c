"""The folder that holds all of a site's state."""

import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path

DEFAULT = Path("~/.local/share/paddywatch")
DEMO_DEFAULT = Path("~/.local/share/paddywatch-demo")
SETTINGS_FILE = "paddywatch.env"
KEY_FILE = "secret-key"
DATABASE_FILE = "paddywatch.sqlite3"
# The settings that put state outside the folder, and the empty file which says that one has been in use.
SERVICES = ("DATABASE_URL", "REDIS_URL", "S3_BUCKET")
SERVICES_MARK = "uses-services"


def data_folder() -> Path:
    return Path(os.environ.get("PADDYWATCH_DATA") or DEFAULT).expanduser().resolve()


def kept_secret_key(folder: Path) -> str:
    """The site's key, made on first use."""
    path = folder / KEY_FILE
    if not path.exists():
        # Linking a finished file lets one of several starting processes win, and none read half a key.
        with tempfile.NamedTemporaryFile("w", dir=folder) as draft, suppress(FileExistsError):
            draft.write(secrets.token_urlsafe(50))
            draft.flush()
            os.fsync(draft.fileno())
            os.link(draft.name, path)
    return path.read_text().strip()
