"""The one way that a channel calls a provider over HTTP."""

import json
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

import requests
from requests.adapters import HTTPAdapter

from alerts.channels.addresses import vetted
from alerts.channels.causes import Cause, SendError
from alerts.channels.deadline import Sockets, cut_off_after

TIMEOUT = 10.0
MOST_BYTES = 256 * 1024


@dataclass(frozen=True)
class Answer:
    status: int
    content: Any  # None unless it is JSON

    def get(self, name: str) -> str:
        value = self.content.get(name) if isinstance(self.content, dict) else None
        return "" if value is None else str(value)


class _Adapter(HTTPAdapter):
    """Notes each socket once it is ready for a request.

    Given an IP address it connects there, and still checks the name's certificate.
    """

    def __init__(self, sockets: Sockets, address: str) -> None:
        super().__init__()
        self.sockets, self.address = sockets, address

    def build_connection_pool_key_attributes(self, request: Any, verify: Any, cert: Any = None) -> Any:
        where, options = super().build_connection_pool_key_attributes(request, verify, cert)
        named = {"server_hostname": where["host"]} if self.address and where["scheme"] == "https" else {}
        return {**where, "host": self.address or where["host"]}, {**options, **named}

    def get_connection_with_tls_context(self, *args: Any, **kwargs: Any) -> Any:
        pool: Any = super().get_connection_with_tls_context(*args, **kwargs)
        plain = pool.ConnectionCls

        def connect(connection: Any) -> None:
            plain.connect(connection)
            opened = connection.sock
            self.sockets.append(lambda: opened)

        pool.ConnectionCls = type(plain.__name__, (plain,), {"connect": connect})
        return pool


def call(
    method: str, url: str, *, allowed: str | None = None, timeout: float | None = None, **request: Any
) -> Answer:
    """Give `allowed`, even if empty, for an address that a cooperative typed: it is then kept to the guard.

    Redirects are never followed. A SendError says whether the request can have arrived.
    """
    parts, address, timeout = urlsplit(url), "", timeout or TIMEOUT
    # A fresh connection each time: a pooled one that died while idle fails just like a lost answer.
    with requests.Session() as session, cut_off_after(2 * timeout) as sockets:
        if allowed is not None:
            encrypted = parts.scheme == "https"
            port = parts.port or (443 if encrypted else 80)
            address = vetted(parts.hostname or "", port, allowed, encrypted=encrypted)
            session.trust_env = False  # A proxy would look the name up again.
            session.headers["Host"] = parts.netloc
        session.mount(f"{parts.scheme}://", _Adapter(sockets, address))
        # Unfollowed, a redirect's body would still be read whole.
        session.hooks["response"].append(_forget_location)
        try:
            with session.request(
                method, url, timeout=timeout, stream=True, allow_redirects=False, **request
            ) as response:
                return Answer(response.status_code, _read(response))
        except requests.RequestException as error:
            # The error's kind cannot tell: a lost answer behind a proxy looks like a failure to connect.
            cause = Cause.NO_ANSWER if sockets else Cause.UNREACHABLE
            # Its own words would quote the address, and some providers want their keys in that.
            raise SendError(cause, type(error).__name__) from None


def _forget_location(response: requests.Response, **options: Any) -> None:
    response.headers.pop("Location", None)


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
