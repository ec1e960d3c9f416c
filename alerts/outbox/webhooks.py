"""What Twilio tells the site. A call may come twice, out of order, or before the send itself has returned."""

from collections.abc import Callable
from functools import wraps
from typing import Any
from uuid import UUID

from django.conf import settings
from django.http import HttpRequest, HttpResponse, HttpResponseForbidden
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST
from twilio.request_validator import RequestValidator

from alerts.channels import configured
from alerts.channels.base import SendError
from alerts.channels.twilio import failure_of
from alerts.farmers.inbound import receive_from_twilio
from alerts.models.messages import Attempt, Outcome, Route
from alerts.outbox import attempts
from farm.access import across_cooperatives, public, working_for

Hook = Callable[..., HttpResponse]

_FAILED = ("failed", "undelivered", "canceled")
_ARRIVED = ("delivered", "read")


def from_twilio(hook: Hook) -> Hook:
    @wraps(hook)
    def checked(request: HttpRequest, **kwargs: Any) -> HttpResponse:
        # Twilio signed the public address. Behind a proxy, the request shows another scheme or host.
        url = settings.PUBLIC_URL + request.get_full_path()
        signature = request.headers.get("X-Twilio-Signature", "")
        validator = RequestValidator(settings.TWILIO_AUTH_TOKEN)
        if not configured()["twilio"] or not validator.validate(url, request.POST, signature):
            return HttpResponseForbidden()
        return hook(request, **kwargs)

    return public(csrf_exempt(require_POST(checked)))


@from_twilio
def status(request: HttpRequest, attempt_uuid: UUID) -> HttpResponse:
    with across_cooperatives("the attempt's id says which"):
        attempt = Attempt.objects.filter(uuid=attempt_uuid, route=Route.TWILIO).first()
    if attempt:  # A site restored from a backup may never have heard of it.
        state, sid, code = (
            request.POST.get(name, "") for name in ("MessageStatus", "MessageSid", "ErrorCode")
        )
        with working_for(attempt.cooperative):
            if state in _FAILED:
                attempts.fail(attempt, SendError(failure_of(code), state, code), sid)
            else:
                # Any other status shows that Twilio has the text, which ends a doubt.
                attempts.settle(
                    attempt, Outcome.DELIVERED if state in _ARRIVED else Outcome.SENT, provider_id=sid
                )
    return HttpResponse(status=204)


@from_twilio
def inbound(request: HttpRequest) -> HttpResponse:
    receive_from_twilio(
        sid=request.POST.get("MessageSid", ""),
        sender=request.POST.get("From", ""),
        body=request.POST.get("Body", ""),
        opt_out_type=request.POST.get("OptOutType", ""),
    )
    # Replies go through the outbox, so that they are limited and logged like any other text.
    return HttpResponse("<Response/>", content_type="text/xml")
