"""The node's side of the HTTP API."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any

import msgspec
import requests
from urllib3.exceptions import MaxRetryError

from paddynode import __version__
from paddynode.config import Config
from paddynode.uplink import tls
from paddyrules.protocol.calls import MODEL, OUTCOME, Answer, Call

# Seconds to connect, and to wait for each read or write. A slow link is fine; a stalled one is not.
TIMEOUTS = (20, 90)
FOR_GOOD = {400, 409, 413, 415, 422}
NOT_TAKEN = {401, 403, 404, 429, 503, 507}
NOT_OURS = "The answer is not PaddyWatch's. Check the address, and the data plan."


class UplinkError(Exception):
    """Worth trying again. `maybe_taken` says that the server may have acted, though no reply came."""

    def __init__(self, message: str, *, maybe_taken: bool = False, retry_after: float = 0) -> None:
        super().__init__(message)
        self.maybe_taken, self.retry_after = maybe_taken, retry_after


class Unauthorised(UplinkError):
    pass


class Rejected(UplinkError):
    """The server will never take this."""


class Uplink:
    def __init__(self, config: Config, *, earliest_now: float = 0) -> None:
        self._base = config.server.rstrip("/") + "/api/v1/"
        self._session = requests.Session()
        self._session.headers["User-Agent"] = f"paddynode/{__version__}"
        if config.token:
            self._session.headers["Authorization"] = f"Bearer {config.token}"
        adapter = tls.Adapter(config.ca_file, earliest_now)
        self._session.mount("https://", adapter)
        self.tls = adapter.context

    def ask(self, call: Call[Answer], name: object = "", *, body: object = None) -> Answer:
        response = self._request(call.method, call.path(name), json=msgspec.to_builtins(body))
        try:
            answer: Answer = msgspec.json.decode(response.content or b"null", type=call.answer)
        except msgspec.DecodeError as error:
            raise UplinkError(NOT_OURS) from error
        return answer

    def put_photo(self, uuid: str, data: bytes, taken_at: datetime, *, test: bool) -> None:
        fields = {"taken_at": taken_at.isoformat(), "test": str(test).lower()}
        response = self._request("PUT", f"photos/{uuid}", data=fields, files={"image": ("photo", data)})
        # A carrier's "out of credit" page also answers 200, and the photo is deleted on this word.
        if "json" not in response.headers.get("Content-Type", ""):
            raise UplinkError(NOT_OURS)

    def model(self, sha256: str) -> Iterator[bytes]:
        with self._request(MODEL.method, MODEL.path(sha256), stream=True) as response:
            try:
                yield from response.iter_content(2**16)
            except requests.RequestException as error:
                raise UplinkError(f"The download broke off: {error}") from error

    def _request(self, method: str, path: str, **options: Any) -> requests.Response:
        try:
            response = self._session.request(
                method, self._base + path, timeout=TIMEOUTS, allow_redirects=False, **options
            )
        except requests.RequestException as error:
            # urllib3 wraps only failures to connect in this type, before a byte of the request has left.
            unsent = bool(error.args) and isinstance(error.args[0], MaxRetryError)
            cause = error.args[0].reason if unsent else error
            raise UplinkError(f"The server is out of reach: {cause}", maybe_taken=not unsent) from error
        status = response.status_code
        if status < 300:
            return response
        if response.is_redirect:
            raise UplinkError(f"The server has moved to {response.headers['Location']}")
        message = f"The server answered {status}: {_detail(response)}"
        if status == 401:
            raise Unauthorised(message)
        # A lease that the server no longer knows, as after a restore, must not hold up every later report.
        if status in FOR_GOOD or (status == 404 and path.startswith(OUTCOME.path())):
            raise Rejected(message)
        wait = response.headers.get("Retry-After", "")
        raise UplinkError(
            message, maybe_taken=status not in NOT_TAKEN, retry_after=int(wait) if wait.isdecimal() else 0
        )


def _detail(response: requests.Response) -> str:
    try:
        body = response.json()
        return str(body.get("detail", body))[:300]
    except (ValueError, AttributeError):
        return response.reason
