"""What Twilio tells the site. A call may come twice, out of order, or before the send itself has returned."""

import base64
import hmac
from urllib.parse import urlsplit
from uuid import UUID

from django.conf import settings
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.urls import path
from django.utils.crypto import constant_time_compare

from alerts.channels.base import Account
from alerts.channels.twilio import Twilio, report_of
from alerts.farmers.inbound import receive_from_route
from alerts.routes import hooks
from paddyrules.keywords import Intent, Keyword, read_keyword
from paddyrules.languages import SOURCE_LANGUAGE


@hooks.webhook("POST")
def status(request: HttpRequest, attempt_uuid: UUID) -> HttpResponse:
    caller = hooks.by_attempt(Twilio.name, attempt_uuid)
    _verify(request, caller.account)
    sid, state, code = (request.POST.get(name, "") for name in ("MessageSid", "MessageStatus", "ErrorCode"))
    caller.report(attempt_uuid, report_of(sid, state, code))
    return HttpResponse(status=204)


@hooks.webhook("POST")
def inbound(request: HttpRequest, token: str = "") -> HttpResponse:
    caller = hooks.by_token(Twilio.name, token) if token else hooks.of_site(Twilio.name)
    _verify(request, caller.account)
    body, opt_out = request.POST.get("Body", ""), request.POST.get("OptOutType", "").lower()
    keyword = read_keyword(body)
    if opt_out in (Intent.STOP, Intent.START, Intent.HELP):
        keyword = Keyword(Intent(opt_out), SOURCE_LANGUAGE)
    # Twilio answers its own keywords itself, but only where one is the whole text.
    is_its_own = bool(opt_out) or (body.strip().isalpha() and keyword and keyword.language == SOURCE_LANGUAGE)
    receive_from_route(
        Twilio.name,
        caller.cooperative,
        source_id=request.POST.get("MessageSid", ""),
        sender=request.POST.get("From", ""),
        body=body,
        keyword=keyword,
        answer=keyword is not None and (not is_its_own or keyword.intent is Intent.JOIN),
    )
    # Replies go through the outbox, so that they are limited and logged like any other text.
    return HttpResponse("<Response/>", content_type="text/xml")


def _verify(request: HttpRequest, account: Account) -> None:
    # Twilio signed the public address, with or without its port. Behind a proxy the request shows another.
    public = urlsplit(settings.PUBLIC_URL)
    bare = settings.PUBLIC_URL.removesuffix(f":{public.port}")
    origins = (bare, f"{bare}:{public.port or (443 if public.scheme == 'https' else 80)}")
    form = "".join(name + value for name, values in sorted(request.POST.lists()) for value in sorted(values))
    for origin in origins:
        signed = f"{origin}{request.get_full_path()}{form}".encode()
        expected = base64.b64encode(hmac.digest(account["auth_token"].encode(), signed, "sha1"))
        if constant_time_compare(expected, request.headers.get("X-Twilio-Signature", "")):
            return
    raise PermissionDenied


urlpatterns = [
    path("twilio/status/<uuid:attempt_uuid>", status, name="twilio-status"),
    path("twilio/inbound", inbound, name="twilio-inbound"),
    path("twilio/inbound/<slug:token>", inbound, name="twilio-own-inbound"),
]
