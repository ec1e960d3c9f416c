"""The one way that a channel calls a provider over HTTP."""

import json
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

import requests
from requests.adapters import HTTPAdapter
from urllib3.exceptions import MaxRetryError, SSLError

from alerts.channels.addresses import vetted
from alerts.channels.causes import Cause, SendError

TIMEOUT = 10.0
MOST_BYTES = 256 * 1024


@dataclass(frozen=True)
class Answer:
    status: int
    content: Any  # None unless it is JSON

    def get(self, name: str) -> str:
        value = self.content.get(name) if isinstance(self.content, dict) else None
        return "" if value is None else str(value)


class _Pinned(HTTPAdapter):
    """Connects to one IP address, and still checks the certificate against the name."""

    def __init__(self, address: str) -> None:
        super().__init__()
        self.address = address

    def build_connection_pool_key_attributes(self, request: Any, verify: Any, cert: Any = None) -> Any:
        where, options = super().build_connection_pool_key_attributes(request, verify, cert)
        named = {"server_hostname": where["host"]} if where["scheme"] == "https" else {}
        return {**where, "host": self.address}, {**options, **named}


def call(
    method: str, url: str, *, allowed: str | None = None, timeout: float | None = None, **request: Any
) -> Answer:
    """Give `allowed`, even if empty, for an address that a cooperative typed: it is then kept to the guard.

    Redirects are never followed. A SendError says whether the request can have arrived.
    """
    # A fresh connection each time: a pooled one that died while idle fails just like a lost answer.
    with requests.Session() as session:
        if allowed is not None:
            _pin(session, url, allowed)
        try:
            with session.request(
                method, url, timeout=timeout or TIMEOUT, allow_redirects=False, stream=True, **request
            ) as response:
                return Answer(response.status_code, _read(response))
        except requests.RequestException as error:
            # Its own words would quote the address, and some providers want their keys in that.
            cause = Cause.UNREACHABLE if _never_connected(error) else Cause.NO_ANSWER
            raise SendError(cause, type(error).__name__) from None


def _pin(session: requests.Session, url: str, allowed: str) -> None:
    parts = urlsplit(url)
    encrypted = parts.scheme == "https"
    address = vetted(
        parts.hostname or "", parts.port or (443 if encrypted else 80), allowed, encrypted=encrypted
    )
    session.trust_env = False  # A proxy would look the name up again.
    session.headers["Host"] = parts.netloc
    session.mount(f"{parts.scheme}://", _Pinned(address))


def _read(response: requests.Response) -> Any:
    body = b""
    for chunk in response.iter_content(MOST_BYTES // 4):
        body += chunk
        if len(body) > MOST_BYTES:
            return None
    return parse(body)


def parse(body: bytes) -> Any:
    try:
        return json.loads(body)
    except (ValueError, RecursionError):
        return None


def _never_connected(error: requests.RequestException) -> bool:
    """urllib3 wraps what goes wrong before the request is written, and TLS errors at any time."""
    cause = error.args[0] if error.args else None
    if not isinstance(cause, MaxRetryError):
        return False
    return not isinstance(cause.reason, SSLError) or "CERTIFICATE_VERIFY_FAILED" in str(cause.reason)
