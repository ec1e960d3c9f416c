"""The one interface that every provider implements."""

import re
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Protocol


@dataclass(frozen=True)
class Parcel:
    """All that a provider needs, so that sending can run in a thread that never touches the database."""

    to: str
    body: str
    seconds_left: int
    subject: str = ""
    callback_url: str = ""
    attachments: list[tuple[str, bytes]] = field(default_factory=list)
    headers: dict[str, str] = field(default_factory=dict)


class Failure(Enum):
    TEMPORARY = auto()  # Certainly not sent, and worth trying again.
    REFUSED = auto()  # Certainly not sent, and this route will refuse it again.
    BAD_ADDRESS = auto()  # Refused, and a manager should check the number or address.
    SETUP = auto()  # Refused, and an admin should check the provider's account.
    OPTED_OUT = auto()  # The person told the provider to stop.
    UNKNOWN = auto()  # It may have gone.


# Providers quote the recipient in their errors, which end up in logs and outlive an erasure.
_ADDRESS = re.compile(r"\+?\d[\dX]{6,}|[^\s<>'\"]+@[^\s<>'\"]+")


class SendError(Exception):
    def __init__(self, failure: Failure, detail: str = "", code: str = "") -> None:
        self.failure = failure
        self.detail = _ADDRESS.sub("…", detail[:200])
        self.code = code[:20]
        super().__init__(self.detail)


class Channel(Protocol):
    def is_configured(self) -> bool: ...

    def send(self, parcel: Parcel) -> str:
        """Hand the parcel over and return the provider's id for it, or raise SendError."""
