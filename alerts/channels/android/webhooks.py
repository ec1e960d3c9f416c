"""What the phone tells the site: signed receipts, and the texts that it receives."""

import hmac
from contextlib import suppress
from datetime import datetime
from typing import Any
from uuid import UUID

from django.core.exceptions import BadRequest, PermissionDenied, ValidationError
from django.http import HttpRequest, HttpResponse
from django.urls import path
from django.utils import timezone
from django.utils.crypto import constant_time_compare

from alerts.channels import web
from alerts.channels.android import SLACK, Android, failure_of
from alerts.channels.base import Report
from alerts.farmers.inbound import receive_from_route
from alerts.routes import hooks
from farm.accounts.phone_numbers import parse_mobile
from paddyrules.keywords import Intent, read_keyword


@hooks.webhook("POST")
def event(request: HttpRequest, token: str) -> HttpResponse:
    caller = hooks.by_token(Android.name, token)
    key, stamp = caller.account["signing_key"], request.headers.get("X-Timestamp", "")
    signature = hmac.new(key.encode(), request.body + stamp.encode(), "sha256").hexdigest()
    if not key or not constant_time_compare(signature, request.headers.get("X-Signature", "").lower()):
        raise PermissionDenied
    call = web.parse(request.body)
    if not isinstance(call, dict) or not isinstance(call.get("payload"), dict) or not call.get("id"):
        raise BadRequest
    name, payload = call.get("event"), call["payload"]
    is_fresh = (
        stamp.isdecimal()
        and len(stamp) < 12
        and abs(timezone.now().timestamp() - int(stamp)) <= SLACK.seconds
    )
    if not is_fresh and not (name == "sms:received" and _is_stop(payload)):  # No wrong clock may lose a STOP.
        raise PermissionDenied
    if name == "sms:received":
        _receive(caller, str(call["id"]), payload)
    elif name in ("sms:sent", "sms:delivered", "sms:failed"):
        _report(caller, name, payload)
    if is_fresh:
        caller.was_heard()
    return HttpResponse(status=204)


def _is_stop(payload: dict[str, Any]) -> bool:
    keyword = read_keyword(str(payload.get("message") or ""))
    return keyword is not None and keyword.intent is Intent.STOP


def _report(caller: hooks.Caller, name: str, payload: dict[str, Any]) -> None:
    try:
        ours = UUID(str(payload.get("messageId")))
    except ValueError:
        return  # Another program uses the phone too.
    error = failure_of(str(payload.get("reason") or "")) if name == "sms:failed" else None
    caller.report(ours, Report(str(ours), name == "sms:delivered", error))


def _receive(caller: hooks.Caller, event_id: str, payload: dict[str, Any]) -> None:
    written, body = (
        str(payload.get("sender") or payload.get("phoneNumber")),
        str(payload.get("message") or ""),
    )
    sender = _mobile(written, caller.cooperative.phone_region if caller.cooperative else None)
    if not sender:
        return  # An office phone also gets its bank's codes, which are not for every manager to read.
    receive_from_route(
        Android.name,
        caller.cooperative,
        source_id=f"phone:{event_id}",
        sender=sender,
        body=body,
        keyword=read_keyword(body),
        received_at=_moment(payload.get("receivedAt")),
    )


def _mobile(written: str, country: str | None) -> str:
    for spelling in (written, f"+{written}"):
        with suppress(ValidationError):
            return parse_mobile(spelling, country)
    return ""


def _moment(written: object) -> datetime | None:
    with suppress(ValueError):
        moment = datetime.fromisoformat(str(written))
        return moment if moment.tzinfo and moment.year > 2000 else None
    return None


urlpatterns = [path("android/<slug:token>", event, name="android")]
