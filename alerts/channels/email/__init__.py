"""Email through an SMTP server: the site's, by Django's own settings, or a cooperative's."""

import smtplib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import timedelta
from typing import Any

from django import forms
from django.conf import settings
from django.core.mail import EmailMessage
from django.core.mail.backends.smtp import EmailBackend
from django.core.validators import DomainNameValidator
from django.utils.translation import gettext_lazy as _

from alerts.channels import fields
from alerts.channels.addresses import vetted
from alerts.channels.base import Account, Channel, Parcel
from alerts.channels.causes import Cause, SendError
from alerts.channels.deadline import Sockets, cut_off_after

MOST_SECONDS = 120


class EmailForm(fields.AccountForm):
    destination = ("host", "port", "security")

    host = fields.key(_("Mail server"), help_text=_("Such as smtp.gmail.com."))
    port = forms.IntegerField(label=_("Port"), initial=587, min_value=1, max_value=65535)
    security = forms.ChoiceField(
        label=_("Encryption"),
        choices=[("starttls", "STARTTLS"), ("tls", "SSL/TLS"), ("none", _("No encryption"))],
    )
    username = fields.key(_("Username"), required=False)
    password = fields.secret(_("Password"), required=False)
    sender = forms.EmailField(label=_("Sender's address"))

    def clean_host(self) -> str:
        host: str = self.cleaned_data["host"]
        if not host.replace(".", "").isalnum():
            DomainNameValidator()(host)
        return host


class Email(Channel):
    name = kind = "email"
    label = _("Email")
    summary = _("For staff, and for farmers who have an address. It stands in when a text cannot go.")
    form = EmailForm
    if_unset = _("Not set up, so only cooperatives with a mail server of their own send email.")
    lease = timedelta(minutes=3)  # SMTP has a time limit for every command.
    most_tries = 8  # About half an hour, which outlasts greylisting.

    def site_account(self) -> Account | None:
        return Account() if settings.EMAIL_CONFIGURED else None

    def send(self, account: Account, parcel: Parcel) -> str:
        subject = " ".join(parcel.subject.split())
        email = EmailMessage(subject, parcel.body, account["sender"], [parcel.to], headers=parcel.headers)
        for name, content in parcel.attachments:
            email.attach(name, content)
        with _connected(account) as backend:
            _hand_over(backend, email)
        return ""

    def check(self, account: Account) -> Mapping[str, Any]:
        with _connected(account):
            return {}


class _OwnServer(EmailBackend):
    def __init__(self, account: Account, sockets: Sockets) -> None:
        self.sockets = sockets
        host, port, security = account["host"], account["port"], account["security"]
        self.address = vetted(host, port, account.allowed, encrypted=security != "none")
        super().__init__(
            host=host,
            port=port,
            username=account["username"],
            password=account["password"],
            use_tls=security == "starttls",
            use_ssl=security == "tls",
        )

    @property
    def connection_class(self) -> Any:
        address, plain = self.address, smtplib.SMTP_SSL if self.use_ssl else smtplib.SMTP

        def connect(smtp: Any, host: str, port: int) -> Any:
            self.sockets.append(lambda: smtp.sock)
            return plain.connect(smtp, address, port)  # The certificate is still checked against the name.

        return type("Pinned", (plain,), {"connect": connect})


@contextmanager
def _connected(account: Account) -> Iterator[EmailBackend]:
    with cut_off_after(MOST_SECONDS) as sockets:
        backend = _OwnServer(account, sockets) if account.is_own else EmailBackend()
        try:
            _open(backend)
            yield backend
        finally:
            # By now the email has gone or not, whatever the server says to QUIT.
            with suppress(OSError):
                backend.close()


def _open(backend: EmailBackend) -> None:
    try:
        backend.open()
    except smtplib.SMTPAuthenticationError as error:
        raise _from_answer(error.smtp_code, error.smtp_error, Cause.KEYS) from None
    except smtplib.SMTPResponseException as error:
        raise _from_answer(error.smtp_code, error.smtp_error, Cause.ACCOUNT) from None
    except smtplib.SMTPNotSupportedError as error:
        raise SendError(Cause.KEYS, error) from None
    except OSError as error:
        raise SendError(Cause.UNREACHABLE, type(error).__name__) from None


def _hand_over(backend: EmailBackend, email: EmailMessage) -> None:
    try:
        backend.send_messages([email])
    except smtplib.SMTPRecipientsRefused as error:
        code, answer = next(iter(error.recipients.values()))
        raise _from_answer(code, answer, Cause.BAD_ADDRESS) from None
    except smtplib.SMTPSenderRefused as error:
        raise _from_answer(error.smtp_code, error.smtp_error, Cause.SENDER) from None
    except smtplib.SMTPResponseException as error:
        raise _from_answer(error.smtp_code, error.smtp_error, Cause.REFUSED) from None
    except ValueError as error:
        raise SendError(Cause.BAD_ADDRESS, error) from None
    except OSError as error:
        raise SendError(Cause.NO_ANSWER, type(error).__name__) from None


def _from_answer(code: int, answer: bytes | str, permanent: Cause) -> SendError:
    detail = answer.decode(errors="replace") if isinstance(answer, bytes) else answer
    if code == 530:  # It wants a login.
        permanent = Cause.KEYS
    return SendError(Cause.BUSY if 400 <= code < 500 else permanent, detail, code)
