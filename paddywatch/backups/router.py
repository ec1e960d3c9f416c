"""While a second database is migrated, a migration's queries go to it, whether or not they say so."""

from contextvars import ContextVar
from typing import Any

migrating: ContextVar[str | None] = ContextVar("migrating", default=None)


class Router:
    def db_for_read(self, model: type, **hints: Any) -> str | None:
        return migrating.get()

    db_for_write = db_for_read
