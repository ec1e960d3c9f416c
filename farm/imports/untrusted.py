"""Reading a file that someone brought, within bounds and in their language."""

from collections.abc import Callable
from typing import Any, TypeVar

from django.apps import apps
from django.conf import settings
from django.utils import translation
from django.utils.translation import gettext as _

from paddyvision.bounded import TooHeavy, bounded

Answer = TypeVar("Answer")


def read_untrusted(reader: Callable[..., Answer], *args: Any, refusal: type[Exception]) -> Answer:
    """Runs `reader(*args)` in a process that has no database, so its module must import no model.

    A file that takes too much memory or time raises `refusal`, with a sentence for the person.
    """
    site = {name: getattr(settings, name) for name in ("LOCALE_PATHS", "LANGUAGES", "LANGUAGE_CODE")}
    try:
        return bounded(_speaking, site, translation.get_language(), reader, args)
    except TooHeavy:
        raise refusal(
            _(
                "The file holds far more than its size suggests, and was not read. "
                "Copy only the rows or shapes that you need into a new file."
            )
        ) from None


def _speaking(site: dict[str, Any], language: str, reader: Callable[..., Answer], args: Any) -> Answer:
    if not settings.configured:
        settings.configure(**site)
        apps.populate([])  # all that translating needs of django.setup(), which would load the ORM
    with translation.override(language):
        return reader(*args)
