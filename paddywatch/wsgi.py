import gc

from django.core.wsgi import get_wsgi_application
from django.urls import get_resolver

from paddywatch.cli import start_django

start_django()
application = get_wsgi_application()

# Loads every view now, then hides all that from the collector, whose full passes would each add 90 ms.
get_resolver().url_patterns  # noqa: B018
gc.freeze()
