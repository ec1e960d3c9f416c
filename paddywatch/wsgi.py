from django.core.wsgi import get_wsgi_application

from paddywatch.cli import start_django

start_django()
application = get_wsgi_application()
