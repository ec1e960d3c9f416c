"""Texts through an office phone that runs SMS Gateway for Android, on its own network or by its cloud."""

from collections.abc import Mapping
from datetime import datetime, timedelta
from http import HTTPStatus
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.urls import reverse
from django.utils import timezone
from django.utils.timesince import timesince
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from alerts.channels import web
from alerts.channels.addresses import is_loopback, reaches_us
from alerts.channels.android.form import CLOUD, AndroidForm
from alerts.channels.base import Abilities, Account, Channel, Enquiry, Parcel, Report
from alerts.channels.causes import Cause, SendError

CLOUD_URL = "https://api.sms-gate.app/3rdparty/v1"
EVENTS = ("sms:received", "sms:sent", "sms:delivered", "sms:failed")
# A phone that comes back later must not send at night, or to someone who has since left.
TIME_TO_LIVE = timedelta(minutes=20)
SLACK = timedelta(minutes=5)
# The app calls its cloud four times an hour.
AWAY_AFTER = timedelta(hours=1)

# By a part of the app's reason. A carrier's plain failure may be the number's or the moment's.
_CAUSES = {
    "LIMIT_EXCEEDED": Cause.LIMIT,
    "NO_SERVICE": Cause.PHONE,
    "RADIO_OFF": Cause.PHONE,
    "NO_DEFAULT_SMS_APP": Cause.PHONE,
    "PERMISSION": Cause.PHONE,
    "SIM ": Cause.PHONE,
    "TTL": Cause.PHONE,
    "INVALID PHONE": Cause.BAD_ADDRESS,
    "DELIVERY": Cause.SWITCHED_OFF,
}


class Android(Channel):
    name = "android"
    label = gettext_lazy("Office phone")
    summary = gettext_lazy(
        "An Android phone with the free app SMS Gateway for Android. No paperwork, and it takes replies."
    )
    form = AndroidForm
    webhooks = "alerts.channels.android.webhooks"
    repeats_safely = True

    def abilities(self, account: Account, country: str) -> Abilities:
        third_party = _("Cloud mode passes farmers' numbers and texts through a third party's server.")
        return Abilities(
            # A STOP to this phone is lost unless its webhooks get through, so that must have been seen.
            reply_number=account["number"] if account.heard and _hook_url(account) else "",
            hourly_limit=account["hourly_limit"],
            caveat=third_party if account["mode"] == CLOUD and not account["address"] else "",
        )

    def send(self, account: Account, parcel: Parcel) -> str:
        message = {
            "id": str(parcel.id),
            "textMessage": {"text": parcel.body},
            "phoneNumbers": [parcel.to],
            "ttl": max(5, min(parcel.seconds_left, TIME_TO_LIVE.seconds)),
            **({"simNumber": int(account["sim"])} if account["sim"] else {}),
        }
        answer = _call(account, "POST", "/messages", json=message)
        if answer.status == HTTPStatus.CONFLICT or (answer.status < 300 and answer.get("id")):
            return str(parcel.id)
        if answer.status == HTTPStatus.BAD_REQUEST:
            said = answer.get("message")
            raise SendError(
                Cause.BAD_ADDRESS if "phone" in said.lower() else Cause.REFUSED, said, answer.status
            )
        raise _from_status(answer)

    def look_up(self, account: Account, enquiry: Enquiry) -> Report | None:
        answer = _call(account, "GET", f"/messages/{enquiry.id}")
        if answer.status != HTTPStatus.OK:
            return None
        state, ours, age = answer.get("state"), str(enquiry.id), timezone.now() - enquiry.started_at
        if state == "Failed":
            return Report(ours, error=failure_of(answer.content["recipients"][0].get("error") or ""))
        if state == "Cancelled":
            return Report(ours, error=SendError(Cause.REFUSED, state))
        if state == "Pending" and age > TIME_TO_LIVE + SLACK:  # It is too late for the phone to send it.
            return Report(ours, error=SendError(Cause.PHONE, state))
        return Report(ours, state == "Delivered", overdue=state in ("Sent", "Delivered") and age > SLACK)

    def check(self, account: Account) -> Mapping[str, Any]:
        """Also asks the phone for its webhooks, since a reinstalled app has forgotten them."""
        asked = {(hook.get("event"), hook.get("url")) for hook in _list(account, "/webhooks")}
        if url := _hook_url(account):
            for event in (event for event in EVENTS if (event, url) not in asked):
                hook = {"id": f"paddywatch-{event[4:]}-{account.token[:6]}", "url": url, "event": event}
                _call(account, "POST", "/webhooks", json=hook)
        if account["mode"] == CLOUD:  # There, /health speaks of the cloud and not of the phone.
            seen = [str(device.get("lastSeen")) for device in _list(account, "/devices")]
            if not seen:
                raise SendError(Cause.PHONE)
            return {"seen_at": max(map(datetime.fromisoformat, seen)).timestamp()}
        checks = _call(account, "GET", "/health").content["checks"]
        names = {"battery": "battery:level", "charging": "battery:charging", "failed": "messages:failed"}
        return {name: int(checks[key]["observedValue"]) for name, key in names.items() if key in checks}

    def describe(self, account: Account, facts: Mapping[str, Any]) -> list[str]:
        notes = []
        if "battery" in facts:
            charging = _("Battery %(battery)d%%, charging.")
            notes.append(
                (charging if facts.get("charging") else _("Battery %(battery)d%%, not charging.")) % facts
            )
        if facts.get("failed"):
            notes.append(_("Texts that failed in the last hour: %(failed)d.") % facts)
        if "seen_at" in facts:
            seen_at = datetime.fromtimestamp(facts["seen_at"], timezone.get_current_timezone())
            if timezone.now() - seen_at > AWAY_AFTER:
                notes.append(_("The phone has been offline for %(time)s.") % {"time": timesince(seen_at)})
        if not account["signing_key"]:
            notes.append(_("Replies cannot reach the site without the signing key. Read them on the phone."))
        elif not _hook_url(account):
            notes.append(
                _("Replies cannot reach the site without a public https address. Read them on the phone.")
            )
        elif not account.heard:
            notes.append(
                _("The phone has not called this site yet. Send a test to see whether replies can arrive.")
            )
        return notes


def failure_of(reason: str) -> SendError:
    return SendError(next((_CAUSES[part] for part in _CAUSES if part in reason.upper()), Cause.BUSY), reason)


def _hook_url(account: Account) -> str:
    """Empty where the phone could not call it. The app calls plain HTTP only on its own 127.0.0.1."""
    phone, site = account["address"] or CLOUD_URL, urlsplit(settings.PUBLIC_URL)
    is_callable = site.scheme == "https" or (site.hostname == "127.0.0.1" and is_loopback(phone))
    if not (account["signing_key"] and is_callable and reaches_us(phone)):
        return ""
    return settings.PUBLIC_URL + reverse("hooks:android", args=[account.token])


def _call(account: Account, method: str, path: str, **request: Any) -> web.Answer:
    return web.call(
        method,
        (account["address"] or CLOUD_URL) + path,
        allowed=account.allowed if account["address"] else None,
        auth=(account["username"], account["password"]),
        **request,
    )


def _list(account: Account, path: str) -> list[dict[str, Any]]:
    answer = _call(account, "GET", path)
    if answer.status != HTTPStatus.OK:
        raise _from_status(answer)
    if not isinstance(answer.content, list):
        raise SendError(Cause.WRONG_ADDRESS, code=answer.status)
    return answer.content


def _from_status(answer: web.Answer) -> SendError:
    if answer.status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN):
        cause = Cause.KEYS
    elif answer.status == HTTPStatus.TOO_MANY_REQUESTS:
        cause = Cause.LIMIT
    elif HTTPStatus.MULTIPLE_CHOICES <= answer.status < HTTPStatus.INTERNAL_SERVER_ERROR:
        cause = Cause.WRONG_ADDRESS
    else:
        cause = Cause.NO_ANSWER
    return SendError(cause, code=answer.status)
