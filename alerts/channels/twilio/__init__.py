"""Texts through Twilio's REST API."""

import re
from collections.abc import Mapping
from datetime import timedelta
from email.utils import parsedate_to_datetime
from http import HTTPStatus
from typing import Any

from django import forms
from django.conf import settings
from django.core.exceptions import ValidationError
from django.urls import reverse
from django.utils.translation import gettext_lazy as _
from environ import Env

from alerts.channels import fields, web
from alerts.channels.addresses import is_loopback, reaches_us
from alerts.channels.base import Abilities, Account, Channel, Enquiry, Parcel, Report
from alerts.channels.causes import Cause, SendError, by_code
from farm.accounts.phone_numbers import parse_number

LONGEST_VALIDITY_SECONDS = 36_000
# How far Twilio's clock and ours may differ, when a text is looked for by its time.
CLOCK_SLACK = timedelta(minutes=10)
PAGE = 50

# Replies from these countries do not arrive, or cannot be counted on.
ONE_WAY = {"VN", "PH", "ID", "IN", "BD"}
NEEDS_A_NAME = {"VN", "PH"}

# Twilio may change the code for a cause, so anything not listed is a plain refusal.
_CAUSES = by_code(
    {
        Cause.KEYS: "20003 20404",
        Cause.ACCOUNT: "10001 20005 20403 21608 30002",
        Cause.SENDER: "21212 21606 21657 21659 30024 30042",
        Cause.COUNTRY: "21408 21612",
        Cause.CALLBACK: "21609",
        Cause.BUSY: "20429 30001 30008",
        Cause.SWITCHED_OFF: "30003",
        Cause.BLOCKED: "30004",
        Cause.FILTERED: "30007",
        Cause.BAD_ADDRESS: "21211 21614 30005 30006",
        Cause.OPTED_OUT: "21610",
    }
)
_SERVICE = re.compile(r"MG\w{32}")

env = Env()


def _base_url() -> str:
    return str(env.str("TWILIO_BASE_URL", "https://api.twilio.com"))


class TwilioForm(fields.AccountForm):
    preferences = ("sender",)

    sid = forms.RegexField(
        r"\AAC[0-9a-fA-F]{32}\Z",
        label="Account SID",
        strip=True,
        error_messages={"invalid": _("It begins with AC and has 34 characters.")},
    )
    auth_token = fields.secret("Auth token")
    sender = fields.key(
        _("Sender"), help_text=_("A registered brand name, a number, or a Messaging Service id (MG…).")
    )

    def clean_sender(self) -> str:
        sender: str = self.cleaned_data["sender"]
        if not any(map(str.isalpha, sender)):
            return parse_number(sender, self.country)
        if _SERVICE.fullmatch(sender) or fields.BRAND.match(sender):
            return sender
        raise ValidationError(_("A brand name has at most 11 letters or digits, without accents."))


class Twilio(Channel):
    name = "twilio"
    label = "Twilio"
    summary = _("An international provider. In Vietnam and the Philippines it needs a registered name.")
    form = TwilioForm
    webhooks = "alerts.channels.twilio.webhooks"
    if_unset = _("Not set up, so texts leave only by each cooperative's own routes and modems.")
    finds_lost = True

    def site_account(self) -> Account | None:
        names = {"sid": "TWILIO_ACCOUNT_SID", "auth_token": "TWILIO_AUTH_TOKEN", "sender": "TWILIO_FROM"}
        values = {name: env.str(variable, "") for name, variable in names.items()}
        return Account(values) if all(values.values()) else None

    def abilities(self, account: Account, country: str) -> Abilities:
        sender = account["sender"]
        is_number = sender.startswith("+")
        receives = is_number and country not in ONE_WAY and reaches_us(_base_url())
        lacks_a_name = is_number and country in NEEDS_A_NAME
        caveat = _("Twilio takes no text from a plain number in this country. Register a brand name.")
        return Abilities(
            # It is the carriers that want the name, and a stand-in on this machine has none behind it.
            reaches=not lacks_a_name or is_loopback(_base_url()),
            reply_number=sender if receives else "",
            contacts=country != "VN",
            # Wording is registered with a name, so a plain number has none to keep to.
            free_text=country != "VN" or is_number,
            brand="" if is_number or _SERVICE.fullmatch(sender) else sender,
            caveat=caveat if lacks_a_name else "",
        )

    def send(self, account: Account, parcel: Parcel) -> str:
        sender = account["sender"]
        form = {
            "To": parcel.to,
            "Body": parcel.body,
            "MessagingServiceSid" if _SERVICE.fullmatch(sender) else "From": sender,
            "ValidityPeriod": max(1, min(parcel.seconds_left, LONGEST_VALIDITY_SECONDS)),
        }
        if reaches_us(_base_url()):  # Twilio refuses the whole text for a callback that it could never call.
            form["StatusCallback"] = settings.PUBLIC_URL + reverse("hooks:twilio-status", args=[parcel.id])
        if sid := _call(account, "POST", "/Messages.json", data=form).get("sid"):
            return sid
        raise SendError(Cause.NO_ANSWER)

    def look_up(self, account: Account, enquiry: Enquiry) -> Report | None:
        if enquiry.provider_id:
            answer = _call(account, "GET", f"/Messages/{enquiry.provider_id}.json")
            return report_of(enquiry.provider_id, answer.get("status"), answer.get("error_code"))
        # Twilio takes no id of ours, so the text is known by its number, its time and its words.
        listed = _call(account, "GET", "/Messages.json", params={"To": enquiry.to, "PageSize": PAGE})
        unclaimed = [text for text in listed.content["messages"] if text["sid"] not in enquiry.others]
        since = enquiry.started_at - CLOCK_SLACK
        recent = [text for text in unclaimed if parsedate_to_datetime(text["date_created"]) >= since]
        for text in recent:
            if enquiry.body in text["body"]:  # A trial account adds words of its own.
                return report_of(text["sid"], text["status"], str(text.get("error_code") or ""))
        # Twilio can be set to blank or to respell bodies, so any other text of that time may be this one.
        # So may an older one in the same words, if our clock is fast.
        if recent or any(enquiry.body in text["body"] for text in unclaimed):
            return None
        return Report(error=SendError(Cause.NEVER_ARRIVED))

    def check(self, account: Account) -> Mapping[str, Any]:
        answer = _call(account, "GET", ".json")
        if answer.get("status") in ("suspended", "closed"):
            raise SendError(Cause.ACCOUNT, answer.get("status"))
        return {"trial": answer.get("type") == "Trial"}

    def describe(self, account: Account, facts: Mapping[str, Any]) -> list[str]:
        notes = [str(_("A trial account texts only numbers that you have verified."))] * bool(
            facts.get("trial")
        )
        if account.is_own and account["sender"].startswith("+") and reaches_us(_base_url()):
            url = settings.PUBLIC_URL + reverse("hooks:twilio-own-inbound", args=[account.token])
            notes.append(_("For replies, set the number's incoming webhook to %(url)s") % {"url": url})
        return notes


def report_of(sid: str, status: str, code: str) -> Report:
    if status in ("failed", "undelivered", "canceled"):
        return Report(sid, error=SendError(_CAUSES.get(code, Cause.REFUSED), status, code))
    return Report(sid, delivered=status in ("delivered", "read"))


def _call(account: Account, method: str, path: str, **request: Any) -> web.Answer:
    answer = web.call(
        method,
        f"{_base_url()}/2010-04-01/Accounts/{account['sid']}{path}",
        auth=(account["sid"], account["auth_token"]),
        timeout=env.float("TWILIO_TIMEOUT", web.TIMEOUT),
        **request,
    )
    if answer.status < HTTPStatus.MULTIPLE_CHOICES:
        return answer
    code = answer.get("code") or str(answer.status)
    if answer.status == HTTPStatus.TOO_MANY_REQUESTS:
        cause = Cause.BUSY
    elif answer.status >= HTTPStatus.INTERNAL_SERVER_ERROR:
        cause = Cause.NO_ANSWER  # It may have failed after it accepted the text.
    else:
        cause = _CAUSES.get(code, Cause.KEYS if answer.status in (401, 403) else Cause.REFUSED)
    raise SendError(cause, answer.get("message"), code)
