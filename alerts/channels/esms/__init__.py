"""Brandname SMS in Vietnam, through eSMS.vn."""

from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

from django import forms
from django.conf import settings
from django.urls import reverse
from django.utils.formats import number_format
from django.utils.translation import gettext_lazy as _
from environ import Env

from alerts.channels import fields, web
from alerts.channels.addresses import reaches_us
from alerts.channels.base import Abilities, Account, Channel, Enquiry, Parcel, Report
from alerts.channels.causes import Cause, SendError, by_code
from paddyrules.segments import is_gsm7

ACCEPTED, REPEATED = "100", "124"
REJECTED, FINISHED = "4", "5"
CUSTOMER_CARE = "2"

_CAUSES = by_code(
    {
        Cause.KEYS: "101",
        Cause.BALANCE: "103",
        Cause.ACCOUNT: "140 143",
        Cause.SENDER: "104",
        Cause.WORDING: "146 201 789",
        Cause.NETWORK: "177",
        Cause.BLOCKED: "99",
        Cause.BAD_ADDRESS: "108",
    }
)


class EsmsForm(fields.AccountForm):
    preferences = ("accents",)

    api_key = fields.secret("ApiKey")
    secret_key = fields.secret("SecretKey")
    brand = forms.RegexField(
        fields.BRAND,
        label=_("Brand name"),
        required=False,
        strip=True,
        help_text=_("As the carriers registered it. Leave it empty if you send no SMS from this account."),
        error_messages={"invalid": _("A brand name has at most 11 letters or digits, without accents.")},
    )
    accents = forms.BooleanField(
        label=_("Register wording with accents"),
        required=False,
        help_text=_("A text then costs about double."),
    )


class Esms(Channel):
    name = "esms"
    label: Any = "eSMS"
    summary = _("SMS under your own brand name, in Vietnam. The name and each wording are registered first.")
    form: type[fields.AccountForm] = EsmsForm
    webhooks = "alerts.channels.esms.webhooks"
    repeats_safely = True  # for 24 hours

    def abilities(self, account: Account, country: str) -> Abilities:
        return Abilities(
            reaches=country == "VN",
            contacts=False,
            free_text=False,
            brand=account["brand"],
            needs_ids=True,
            accents=bool(account["accents"]),
        )

    def send(self, account: Account, parcel: Parcel) -> str:
        if not account["brand"]:
            raise SendError(Cause.SENDER)
        message = {
            "Content": parcel.body,
            "Brandname": account["brand"],
            "SmsType": CUSTOMER_CARE,
            "IsUnicode": "0" if is_gsm7(parcel.body) else "1",
        }
        return self.hand_over(account, parcel, "SendMultipleMessage_V4_post_json/", message)

    def hand_over(self, account: Account, parcel: Parcel, function: str, message: dict[str, Any]) -> str:
        message |= {"Phone": "0" + parcel.to.removeprefix("+84"), "RequestId": str(parcel.id)}
        if reaches_us(_base_url()):
            hook = reverse(f"hooks:{self.name}", args=[account.token, parcel.id])
            message["CallbackUrl"] = settings.PUBLIC_URL + hook
        answer = _call("POST", function, json=_keys(account) | message)
        if answer.get("CodeResult") not in (ACCEPTED, REPEATED):
            raise _refusal(answer, "CodeResult")
        return answer.get("SMSID")  # A repeat is told none, so only a callback can say more of it.

    def look_up(self, account: Account, enquiry: Enquiry) -> Report | None:
        if not enquiry.provider_id:
            return None
        answer = _call("GET", "GetSendStatus", params={"RefId": enquiry.provider_id, **_keys(account)})
        if answer.get("CodeResponse") != ACCEPTED:
            return None
        return self.report_of({name: answer.get(name) for name in answer.content})

    def report_of(self, news: Mapping[str, str]) -> Report:
        """From a callback or a poll. "Finished" is not success: the counts say which it was."""
        sid, status = news.get("SMSID", ""), news.get("SendStatus")
        succeeded, failed = (news.get(name, "") not in ("", "0") for name in ("SendSuccess", "SendFailed"))
        if status == REJECTED or (status == FINISHED and failed):
            return Report(sid, error=self.failure_of(news))
        return Report(sid, delivered=status == FINISHED and succeeded)

    def failure_of(self, news: Mapping[str, str]) -> SendError:
        cause = Cause.WORDING if news.get("SendStatus") == REJECTED else Cause.UNDELIVERED
        return SendError(cause, news.get("error_info"))

    def check(self, account: Account) -> Mapping[str, Any]:
        answer = _call("POST", "GetBalance_json", json=_keys(account))
        if answer.get("CodeResponse") != ACCEPTED:
            raise _refusal(answer, "CodeResponse")
        return {"balance": int(float(answer.get("Balance")))}

    def describe(self, account: Account, facts: Mapping[str, Any]) -> list[str]:
        if "balance" not in facts:
            return []
        return [
            _("Balance: %(amount)s VND.") % {"amount": number_format(facts["balance"], force_grouping=True)}
        ]


def _base_url() -> str:
    return str(Env().str("ESMS_BASE_URL", "https://rest.esms.vn"))


def _keys(account: Account) -> dict[str, str]:
    return {"ApiKey": account["api_key"], "SecretKey": account["secret_key"]}


def _call(method: str, function: str, **request: Any) -> web.Answer:
    return web.call(method, f"{_base_url()}/MainService.svc/json/{function}", **request)


def _refusal(answer: web.Answer, field: str) -> SendError:
    if code := answer.get(field):
        return SendError(_CAUSES.get(code, Cause.REFUSED), answer.get("ErrorMessage"), code)
    if answer.status == HTTPStatus.TOO_MANY_REQUESTS:
        return SendError(Cause.BUSY, code=answer.status)
    if answer.status < HTTPStatus.INTERNAL_SERVER_ERROR and (answer.get("error") or answer.status >= 400):
        return SendError(Cause.REFUSED, answer.get("error"), answer.status)
    return SendError(Cause.NO_ANSWER, code=answer.status)
