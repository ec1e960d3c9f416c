"""The calls of the node API. The server builds its URLs from these, and a node its requests."""

import re
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from paddyrules.protocol import bodies

Answer = TypeVar("Answer")


@dataclass(frozen=True)
class Call(Generic[Answer]):
    method: str
    route: str  # under /api/v1/
    answer: Any = Any

    def path(self, name: object = "") -> str:
        return re.sub("<.*>", str(name), self.route)


ENROL = Call[bodies.Token]("POST", "node/enrol", bodies.Token)
GREET = Call[bodies.Greeting]("GET", "node", bodies.Greeting)
CHECK_IN = Call[bodies.Orders]("POST", "node/heartbeat", bodies.Orders)
MODEL = Call[bytes]("GET", "node/models/<slug:sha256>")
RESULT = Call[Any]("PUT", "node/results/<uuid:photo_uuid>")
LEASE = Call[bodies.Lease | None]("POST", "node/texts/lease", bodies.Lease | None)
OUTCOME = Call[None]("PUT", "node/texts/<uuid:lease_uuid>", None)
INBOX = Call[None]("PUT", "node/inbox/<uuid:text_uuid>", None)
FALLBACK = Call[None]("POST", "node/announcements", None)
