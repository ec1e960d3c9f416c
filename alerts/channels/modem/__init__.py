"""Texts through the modems of a cooperative's nodes. Nothing is pushed: a node comes and asks."""

from datetime import timedelta

from django.utils.translation import gettext_lazy as _

from alerts.channels.base import Account, Channel

# Carriers bar an ordinary SIM that sends in bulk. Replies and codes have a share of their own.
MOST_TEXTS_A_DAY = 150
MOST_REPLIES_A_DAY = 50


class Modem(Channel):
    name = "modem"
    label = _("Modem")
    summary = _("The SIM in a camera, once a manager allows it. It takes replies.")
    lease = timedelta(minutes=10)  # a minute a part
    most_tries = 4

    def site_account(self) -> Account:
        return Account()
