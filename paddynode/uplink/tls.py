"""TLS for a computer that may not know the date.

After a boot with a stale clock, the server's certificate looks not yet valid, and the node could never ask
for the time. So the chain and the name are checked as usual, but expiry is judged by the last time that the
server itself gave, never by the system clock.
"""

import ssl
from typing import Any, cast

import certifi
from requests.adapters import HTTPAdapter

X509_V_FLAG_NO_CHECK_TIME = 0x200000


class _Socket(ssl.SSLSocket):
    def do_handshake(self, block: bool = False) -> None:
        super().do_handshake(block)
        context = cast("Context", self.context)
        expires = ssl.cert_time_to_seconds(str((self.getpeercert() or {})["notAfter"]))
        if expires < context.earliest_now:
            raise ssl.SSLCertVerificationError("the server's certificate has expired")
        context.certificate_expires = expires


class Context(ssl.SSLContext):
    sslsocket_class = _Socket
    earliest_now = 0.0
    certificate_expires = 0.0

    def advance(self, now: float) -> None:
        # Capped, so that a server whose own clock runs ahead cannot turn its nodes against its certificate.
        self.earliest_now = min(now, self.certificate_expires)


class Adapter(HTTPAdapter):
    def __init__(self, ca_file: str, earliest_now: float) -> None:
        self.context = Context(ssl.PROTOCOL_TLS_CLIENT)
        self.context.verify_flags |= X509_V_FLAG_NO_CHECK_TIME
        self.context.earliest_now = earliest_now
        self.context.load_verify_locations(ca_file or certifi.where())
        super().__init__()

    def init_poolmanager(self, *args: Any, **kwargs: Any) -> None:
        super().init_poolmanager(*args, ssl_context=self.context, **kwargs)
