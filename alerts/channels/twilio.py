"""Texts through Twilio's REST API."""

import logging
from http import HTTPStatus

import requests
from django.conf import settings
from twilio.base.exceptions import TwilioException, TwilioRestException
from twilio.http.http_client import TwilioHttpClient
from twilio.rest import Client
from urllib3.exceptions import MaxRetryError, SSLError

from alerts.channels.base import Failure, Parcel, SendError

LONGEST_VALIDITY_SECONDS = 36_000

# Twilio may change the code for a cause, so anything not listed is a plain refusal.
_FAILURES = {
    "20003": Failure.SETUP,  # Wrong credentials, or a suspended account
    "20404": Failure.SETUP,  # No such account
    "20429": Failure.TEMPORARY,
    "21211": Failure.BAD_ADDRESS,
    "21212": Failure.SETUP,  # Invalid sender
    "21408": Failure.SETUP,  # Country not enabled
    "21606": Failure.SETUP,  # The sender cannot text
    "21608": Failure.SETUP,  # Trial account
    "21610": Failure.OPTED_OUT,
    "21614": Failure.BAD_ADDRESS,
    "30001": Failure.TEMPORARY,
    "30003": Failure.TEMPORARY,
    "30005": Failure.BAD_ADDRESS,
    "30006": Failure.BAD_ADDRESS,
    "30007": Failure.SETUP,  # Filtered as spam
    "30008": Failure.TEMPORARY,
}

# At INFO the client logs every request's address and headers.
_client_log = logging.getLogger(f"{__name__}.client")
_client_log.setLevel(logging.WARNING)


def failure_of(code: str) -> Failure:
    return _FAILURES.get(code, Failure.REFUSED)


class TwilioChannel:
    def is_configured(self) -> bool:
        return bool(settings.TWILIO_ACCOUNT_SID and settings.TWILIO_AUTH_TOKEN and settings.TWILIO_FROM)

    def send(self, parcel: Parcel) -> str:
        # A fresh connection each time: a pooled one that died while idle fails just like a lost answer.
        http = TwilioHttpClient(pool_connections=False, timeout=settings.TWILIO_TIMEOUT, logger=_client_log)
        client = Client(settings.TWILIO_ACCOUNT_SID, settings.TWILIO_AUTH_TOKEN, http_client=http)
        client.api.base_url = settings.TWILIO_BASE_URL
        try:
            return str(client.messages.create(**_fields(parcel)).sid)
        except TwilioRestException as error:
            raise _from_answer(error) from None
        except requests.RequestException as error:
            failure = Failure.TEMPORARY if _never_connected(error) else Failure.UNKNOWN
            raise SendError(failure, type(error).__name__) from None
        except (TwilioException, ValueError) as error:
            raise SendError(Failure.UNKNOWN, type(error).__name__) from None


def _fields(parcel: Parcel) -> dict[str, str | int]:
    is_service = settings.TWILIO_FROM.startswith("MG") and len(settings.TWILIO_FROM) == 34
    fields: dict[str, str | int] = {
        "to": parcel.to,
        "body": parcel.body,
        "messaging_service_sid" if is_service else "from_": settings.TWILIO_FROM,
        "status_callback": parcel.callback_url,
        "validity_period": max(1, min(parcel.seconds_left, LONGEST_VALIDITY_SECONDS)),
    }
    return {name: value for name, value in fields.items() if value}


def _from_answer(error: TwilioRestException) -> SendError:
    code = str(error.code or error.status)
    if error.status == HTTPStatus.TOO_MANY_REQUESTS:
        failure = Failure.TEMPORARY
    elif error.status >= HTTPStatus.INTERNAL_SERVER_ERROR:
        # Twilio takes no idempotency key, and may have failed after it accepted the text.
        failure = Failure.UNKNOWN
    else:
        failure = failure_of(code)
    return SendError(failure, error.msg, code)


def _never_connected(error: requests.RequestException) -> bool:
    """urllib3 wraps what goes wrong before the request is written, and TLS errors at any time."""
    cause = error.args[0] if error.args else None
    return isinstance(cause, MaxRetryError) and not isinstance(cause.reason, SSLError)
