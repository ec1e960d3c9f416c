"""Zalo template messages, through the cooperative's eSMS account, which spares it Zalo's expiring tokens.

Whoever cannot be reached here gets the next route's SMS, so that the log shows each by itself.
"""

import re
from collections.abc import Mapping

from django import forms
from django.utils.translation import gettext_lazy as _

from alerts.channels import fields
from alerts.channels.base import Abilities, Account, Parcel
from alerts.channels.causes import Cause, SendError, by_code
from alerts.channels.esms import Esms

# It is not documented which templates Zalo bars at night, so ours keep out of it.
NIGHT = (22, 6)

_CAUSES = by_code(
    {
        Cause.BALANCE: "-115 -137",
        Cause.ACCOUNT: "-124 -135",
        Cause.LIMIT: "-133 -144 -147",
        Cause.WORDING: "-131 -146 -1121 -1122",
        Cause.BUSY: "-100",
        Cause.OPTED_OUT: "-139 -141",
    }
)
# It comes as JSON with other words after it.
_ERROR = re.compile(r"-\d{3,4}\b")


class ZaloForm(fields.AccountForm):
    oa_id = forms.RegexField(
        r"\A[0-9]{5,25}\Z",
        label=_("Official Account id"),
        strip=True,
        help_text=_("The long number of the verified account that eSMS has linked for you."),
    )


class Zalo(Esms):
    name = "zalo"
    label = "Zalo"
    summary = _("Template messages from your Official Account, through eSMS. Anyone not on Zalo gets an SMS.")
    form = ZaloForm
    borrows = Esms.name
    webhooks = "alerts.channels.zalo.webhooks"
    by_segment = False

    def abilities(self, account: Account, country: str) -> Abilities:
        return Abilities(
            reaches=country == "VN",
            contacts=False,
            free_text=False,
            needs_ids=True,
            accents=True,
            closed=NIGHT,
        )

    def slot_mark(self, name: str, number: int, room: int) -> str:
        return f"<{name}>"

    def send(self, account: Account, parcel: Parcel) -> str:
        message = {"OAID": account["oa_id"], "TempID": parcel.template_id, "TempData": dict(parcel.slots)}
        return self.hand_over(account, parcel, "SendZaloMessage_V6/", message)

    def failure_of(self, news: Mapping[str, str]) -> SendError:
        """A poll gives no reason, and the usual one is a number that is not on Zalo."""
        said = news.get("error_info", "")
        code = found[0] if (found := _ERROR.search(said)) else ""
        return SendError(_CAUSES.get(code, Cause.NO_APP), said, code)
