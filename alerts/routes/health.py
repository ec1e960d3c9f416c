"""Whether the routes work, for the health page and `doctor`."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from django.utils.translation import gettext as _

from alerts.channels import CHANNELS, label_of
from alerts.channels.causes import Failure, SendError
from alerts.models.routes import Route
from alerts.routes.accounts import site_account
from farm.access import across_cooperatives
from farm.models.site import Site


class Finding(NamedTuple):
    subject: str
    level: Literal["good", "warning", "bad"]
    detail: str


def of_the_site() -> Iterator[Finding]:
    """Which channels the operator has set up."""
    site = Site.current()
    for channel in CHANNELS.values():
        if channel.if_unset and site_account(channel, site):
            yield Finding(str(channel.label), "good", _("Set up. A test message shows whether it delivers."))
        elif channel.if_unset:
            yield Finding(str(channel.label), "warning", str(channel.if_unset))


def probe_the_site() -> Iterator[Finding]:
    """Signs in to each of the operator's accounts, and gives the last check of each cooperative's own."""
    yield from _of_cooperatives()
    site = Site.current()
    for channel in CHANNELS.values():
        if channel.if_unset and (account := site_account(channel, site)):
            subject = f"{channel.label} account"
            try:
                notes = channel.describe(account, channel.check(account))
            except SendError as error:
                words = f"{error.cause.label} {error.code} {error.detail}"
                if error.failure is Failure.ROUTE:
                    yield Finding(subject, "bad", " ".join(words.split()))
                else:
                    yield Finding(subject, "warning", f"It gave no clear answer. {error.code}".strip())
            else:
                yield Finding(subject, "good", " ".join(["It accepts our login.", *notes]))


def _of_cooperatives() -> Iterator[Finding]:
    """A fault here is its admin's to mend, so it fails no check of the site."""
    with across_cooperatives("the operator answers for all"):
        routes = list(Route.objects.filter(enabled=True).exclude(sealed="").select_related("cooperative"))
    for route in routes:
        subject = f"{label_of(route.channel)} of {route.cooperative.slug}"
        if route.fault:
            yield Finding(subject, "warning", f"{route.get_fault_display()} {route.fault_detail}".strip())
        elif route.checked_at and not route.facts.get("unclear"):
            yield Finding(subject, "good", "It passed its last check.")
        else:
            yield Finding(subject, "warning", "No check has had a clear answer yet.")
