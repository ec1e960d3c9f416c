"""Why a send failed, in words that hold for any provider, and what follows from each cause."""

import re
from enum import Enum, auto

from django.db import models
from django.utils.translation import gettext_lazy as _


class Failure(Enum):
    ROUTE = auto()  # Not sent, through no fault of the message. The route rests.
    TEMPORARY = auto()  # Not sent, and worth trying again.
    REFUSED = auto()  # Not sent, and this route will refuse it again.
    SETUP = auto()  # Refused, and an admin can put it right.
    BAD_ADDRESS = auto()  # Refused, and a manager should check the number or address.
    OPTED_OUT = auto()  # The person told the provider to stop.
    UNKNOWN = auto()  # It may have gone.


class Cause(models.TextChoices):
    KEYS = "keys", _("The provider does not accept the keys or the password.")
    SEALED = "sealed", _("The saved keys cannot be read, as the site's secret key changed. Enter them again.")
    BALANCE = "balance", _("The account has run out of money. Top it up.")
    ACCOUNT = "account", _("The account is locked, on trial or not allowed to do this. Ask the provider.")
    SENDER = "sender", _("The provider does not accept the sender's name, number or address.")
    COUNTRY = "country", _("The account is not allowed to text this country. Allow it at the provider.")
    CALLBACK = "callback", _("The provider does not accept this site's address for its reports.")
    LIMIT = "limit", _("The provider's or the carrier's limit for now has been reached.")
    UNREACHABLE = "unreachable", _("Nothing answers at its address. Is it switched on and online?")
    PRIVATE = "private", _("Its address is on a private network. Whoever runs the site must allow it.")
    FORBIDDEN = "forbidden", _("This address cannot be used. On the internet it must begin with https.")
    WRONG_ADDRESS = "wrong_address", _("Something else answers at its address. Check the address.")
    PHONE = "phone", _("The phone is not sending. Check its signal, credit and SIM, and that the app runs.")

    BUSY = "busy", _("The provider was busy, or had a passing fault.")
    SWITCHED_OFF = "switched_off", _("The person's phone is off or has no signal.")
    NEVER_ARRIVED = "never_arrived", _("The provider never got it.")

    REFUSED = "refused", _("The provider refused this message.")
    BLOCKED = "blocked", _("The carrier blocks messages to this number.")
    UNDELIVERED = "undelivered", _("The carrier could not deliver it.")
    NO_APP = "no_app", _("This number cannot be reached in that app.")
    WORDING = "wording", _("This wording is not approved. Check the registered wording and its id.")
    FILTERED = "filtered", _("The carrier took it for spam.")
    NETWORK = "network", _("The account is not registered for this number's network.")
    BAD_ADDRESS = "bad_address", _("The number or address does not exist, or cannot receive messages.")
    OPTED_OUT = "opted_out", _("The person has told the provider to stop these messages.")

    NO_ANSWER = "no_answer", _("No clear answer came back, so it may or may not have gone.")
    INTERRUPTED = "interrupted", _("Sending was cut off, so it may or may not have gone.")


_FAILURES = {
    Cause.BUSY: Failure.TEMPORARY,
    Cause.SWITCHED_OFF: Failure.TEMPORARY,
    Cause.NEVER_ARRIVED: Failure.TEMPORARY,
    Cause.REFUSED: Failure.REFUSED,
    Cause.BLOCKED: Failure.REFUSED,
    Cause.UNDELIVERED: Failure.REFUSED,
    Cause.NO_APP: Failure.REFUSED,
    Cause.WORDING: Failure.SETUP,
    Cause.FILTERED: Failure.SETUP,
    Cause.NETWORK: Failure.SETUP,
    Cause.BAD_ADDRESS: Failure.BAD_ADDRESS,
    Cause.OPTED_OUT: Failure.OPTED_OUT,
    Cause.NO_ANSWER: Failure.UNKNOWN,
    Cause.INTERRUPTED: Failure.UNKNOWN,
}

# Providers quote the recipient in their errors, which end up in logs and outlive an erasure.
_ADDRESS = re.compile(r"\+?\d[\dX]{6,}|[^\s<>'\"]+@[^\s<>'\"]+")


class SendError(Exception):
    """`detail` and `code` are the provider's own."""

    def __init__(self, cause: Cause, detail: object = "", code: object = "") -> None:
        self.cause = cause
        self.failure = _FAILURES.get(cause, Failure.ROUTE)
        self.detail = _ADDRESS.sub("…", _storable(detail)[:200])
        self.code = _storable(code)[:20]
        super().__init__(self.detail)


def by_code(codes: dict[Cause, str]) -> dict[str, Cause]:
    """From a provider's codes for each cause, divided by spaces."""
    return {code: cause for cause, listed in codes.items() for code in listed.split()}


def _storable(value: object) -> str:
    return "".join(filter(str.isprintable, " ".join(str(value or "").split())))
