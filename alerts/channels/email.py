"""Email through an SMTP server."""

import smtplib
from contextlib import suppress

from django.conf import settings
from django.core.mail import EmailMessage
from django.core.mail.backends.smtp import EmailBackend

from alerts.channels.base import Failure, Parcel, SendError


class EmailChannel:
    def is_configured(self) -> bool:
        return bool(settings.EMAIL_CONFIGURED)

    def send(self, parcel: Parcel) -> str:
        backend = EmailBackend()
        try:
            _connect(backend)
            _hand_over(backend, parcel)
        finally:
            # By now the email has gone or not, whatever the server says to QUIT.
            with suppress(OSError):
                backend.close()
        return ""


def _connect(backend: EmailBackend) -> None:
    try:
        backend.open()
    except smtplib.SMTPResponseException as error:
        raise _from_answer(error.smtp_code, error.smtp_error, Failure.SETUP) from None
    except smtplib.SMTPNotSupportedError as error:
        raise SendError(Failure.SETUP, str(error)) from None
    except OSError as error:
        raise SendError(Failure.TEMPORARY, type(error).__name__) from None


def _hand_over(backend: EmailBackend, parcel: Parcel) -> None:
    email = EmailMessage(
        " ".join(parcel.subject.split()), parcel.body, to=[parcel.to], headers=parcel.headers
    )
    for name, content in parcel.attachments:
        email.attach(name, content)
    try:
        backend.send_messages([email])
    except smtplib.SMTPRecipientsRefused as error:
        code, answer = next(iter(error.recipients.values()))
        raise _from_answer(code, answer, Failure.BAD_ADDRESS) from None
    except smtplib.SMTPSenderRefused as error:
        raise _from_answer(error.smtp_code, error.smtp_error, Failure.SETUP) from None
    except smtplib.SMTPResponseException as error:
        raise _from_answer(error.smtp_code, error.smtp_error, Failure.REFUSED) from None
    except ValueError as error:
        raise SendError(Failure.BAD_ADDRESS, str(error)) from None
    except OSError as error:
        raise SendError(Failure.UNKNOWN, type(error).__name__) from None


def _from_answer(code: int, answer: bytes | str, permanent: Failure) -> SendError:
    detail = answer.decode(errors="replace") if isinstance(answer, bytes) else answer
    return SendError(Failure.TEMPORARY if 400 <= code < 500 else permanent, detail, str(code))
