import gc
from datetime import timedelta

from django.core.wsgi import get_wsgi_application
from django.urls import get_resolver

from paddywatch.cli import start_django

start_django()
application = get_wsgi_application()


def watch_kept_stops() -> None:
    """Here, because on many machines the workers cannot see this one's file."""
    from alerts.farmers import kept_stops
    from paddywatch.operations.pulses import repeat

    kept_stops.claim_space()
    repeat(kept_stops.apply, timedelta(seconds=2))


# Loads every view now, then hides all that from the collector, whose full passes would each add 90 ms.
get_resolver().url_patterns  # noqa: B018
gc.freeze()
gc.set_threshold(50_000)  # a page of 5,000 plots makes that many objects, and hardly a cycle
watch_kept_stops()
