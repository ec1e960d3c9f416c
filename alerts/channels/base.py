"""The one interface between the outbox and a way of sending.

Calls to a provider run in threads that never touch the database, so all that they need is handed to them.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any
from uuid import UUID

from django_stubs_ext import StrOrPromise

from alerts.channels.causes import SendError
from alerts.channels.fields import AccountForm


@dataclass(frozen=True)
class Account:
    """What a channel needs to reach its provider, from a cooperative's page or the site's settings."""

    values: Mapping[str, Any] = field(default_factory=dict, repr=False)
    # A secret for the paths of webhooks. The site's own account has none.
    token: str = field(default="", repr=False)
    # The one private "IP:port" that the site's operator lets this account reach.
    allowed: str = ""
    # Whether its webhooks are known to get through.
    heard: bool = False

    def __getitem__(self, name: str) -> Any:
        return self.values.get(name, "")

    @property
    def is_own(self) -> bool:
        return bool(self.token)


@dataclass(frozen=True)
class Abilities:
    """What an account can do in one country."""

    reaches: bool = True
    # Where farmers' texts reach us, in E.164.
    reply_number: str = ""
    # Whether a body may hold a phone number or a link.
    contacts: bool = True
    # Without it, only registered wording goes, and that carries the brand.
    free_text: bool = True
    brand: str = ""
    # Whether each wording waits until its approved id has been entered.
    needs_ids: bool = False
    # Whether wording is always accented, or never. None leaves it to the cooperative's settings.
    accents: bool | None = None
    hourly_limit: int = 0
    # Local hours, from and until, in which it takes nothing.
    closed: tuple[int, int] | None = None
    caveat: StrOrPromise = ""


@dataclass(frozen=True)
class Parcel:
    id: UUID
    to: str
    body: str
    seconds_left: int
    template_id: str = ""
    slots: Mapping[str, str] = field(default_factory=dict)
    subject: str = ""
    attachments: list[tuple[str, bytes]] = field(default_factory=list)
    headers: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Enquiry:
    """A parcel that was handed over. Without a `provider_id`, it is not known whether it arrived."""

    id: UUID
    to: str
    body: str
    started_at: datetime
    provider_id: str
    # The provider's ids for other messages to the same address.
    others: frozenset[str] = frozenset()


@dataclass(frozen=True)
class Report:
    """A provider's news of a parcel. With no error and no delivery, it has the parcel, and that is all."""

    provider_id: str = ""
    delivered: bool = False
    error: SendError | None = None
    # A webhook should have told us this by now.
    overdue: bool = False


class Channel:
    name: str  # stored with each attempt, at most 20 characters
    label: StrOrPromise
    summary: StrOrPromise = ""
    kind = "sms"

    # What a cooperative enters. A field with a password widget is stored encrypted and never shown again.
    form: type[AccountForm] | None = None
    # The channel whose account this one also uses.
    borrows = ""
    # The module with its `urlpatterns`.
    webhooks = ""
    # What follows when the site's operator has not set it up. Empty where only cooperatives do.
    if_unset: StrOrPromise = ""

    # Outlasts the channel's own time limits.
    lease = timedelta(minutes=1)
    # Before other routes are tried.
    most_tries = 5
    # Whether it is billed by the segment, or else by the message.
    by_segment = True
    # Whether the provider sends a parcel once, however often it is given its id.
    repeats_safely = False
    # Whether `look_up` can find a parcel for which the provider gave no id.
    finds_lost = False

    def site_account(self) -> Account | None:
        """From the operator's settings. It serves every cooperative that has none of its own."""
        return None

    def abilities(self, account: Account, country: str) -> Abilities:
        return Abilities()

    def slot_mark(self, name: str, number: int, room: int) -> str:
        """How the provider wants a slot written, in wording that is to be registered."""
        return f"{{P{number},{room}}}"

    def send(self, account: Account, parcel: Parcel) -> str:
        """Hands the parcel over and returns the provider's id for it, or raises SendError."""
        raise NotImplementedError

    def look_up(self, account: Account, enquiry: Enquiry) -> Report | None:
        """None where the provider cannot tell. A SendError says that the asking failed, not the parcel."""
        return None

    def check(self, account: Account) -> Mapping[str, Any]:
        """Tries the account and sends nothing. Returns facts for `describe`, or raises SendError."""
        return {}

    def describe(self, account: Account, facts: Mapping[str, Any]) -> list[str]:
        """What an admin should know of the account's state, in sentences."""
        return []
