"""Checks that reach out to other services, and so belong to `doctor` rather than to a page."""

import secrets
from collections.abc import Callable, Iterator

import requests
from django.conf import settings
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import connection
from django.utils.crypto import salted_hmac

from alerts.routes.health import Finding
from paddywatch.backups import migrating
from paddywatch.celery import app


class Fault(Exception):
    pass


def proof(challenge: str) -> str:
    """What only this site can answer, so that another site at our address does not pass for it."""
    return salted_hmac("doctor", challenge, algorithm="sha256").hexdigest()


def _database() -> str:
    if migrating.needs_migrating():
        raise Fault("It is empty or from an earlier release. Run `paddywatch migrate`.")
    return f"{connection.display_name}, up to date."


def _storage() -> str:
    name = default_storage.save(f"doctor-{secrets.token_hex(8)}", ContentFile(b"probe"))
    default_storage.delete(name)
    return "A file can be stored and removed."


def _broker() -> str:
    with app.connection_for_write() as link:
        link.ensure_connection(max_retries=0)
    return "Redis answers." if settings.REDIS_URL else "A folder, which needs no server."


def _public_address() -> str:
    challenge = secrets.token_hex(8)
    url = f"{settings.PUBLIC_URL}/healthz"
    try:
        answer = requests.get(url, {"challenge": challenge}, timeout=10, allow_redirects=False)
    except requests.exceptions.SSLError as error:
        raise Fault(f"The certificate of {settings.PUBLIC_URL} is not trusted: {error}") from error
    except requests.RequestException as error:
        raise Fault(f"{url} does not answer. Check its DNS name, the firewall and the proxy.") from error
    if answer.status_code != 200:
        raise Fault(f"{url} answers {answer.status_code}. Is the site running behind the proxy?")
    if proof(challenge) not in answer.text:
        raise Fault(f"{url} is answered by another site.")
    if settings.BEHIND_PROXY and not answer.json()["https"]:
        raise Fault("The proxy does not send X-Forwarded-Proto, so every page redirects for ever.")
    return f"{settings.PUBLIC_URL} reaches this site."


def _run(subject: str, probe: Callable[[], str]) -> Finding:
    try:
        return Finding(subject, "good", probe())
    except Exception as error:  # each service has errors of its own, and a doctor reports them all
        return Finding(subject, "bad", " ".join(str(error).split()))


def database() -> Finding:
    return _run("Database", _database)


def services() -> Iterator[Finding]:
    yield _run("Storage", _storage)
    yield _run("Broker", _broker)
    if settings.PUBLIC_URL_IS_SET:
        yield _run("Public address", _public_address)
