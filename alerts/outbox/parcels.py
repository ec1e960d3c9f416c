"""Turns an attempt into what its provider is handed."""

import logging
from collections.abc import Iterator
from pathlib import PurePosixPath
from urllib.parse import urlsplit

from django.conf import settings
from django.core.files.storage import default_storage
from django.urls import reverse
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from alerts.channels.base import Parcel
from alerts.farmers.consent import readers_of
from alerts.farmers.links import leave_url
from alerts.models.messages import TO_FARMERS, Attempt, Kind, Message
from alerts.routes.wording import Words
from detection.pictures import boxed_jpeg

logger = logging.getLogger(__name__)


def pack(attempt: Attempt, words: Words) -> Parcel:
    message = attempt.message
    seconds_left = int((message.expires_at - timezone.now()).total_seconds())
    if message.kind == Kind.SMS:
        return Parcel(attempt.uuid, message.address, words.body, seconds_left, words.template_id, words.slots)

    body = message.body
    # One id for all attempts, so that a mailbox can drop a resent copy.
    first = message.history.values_list("uuid", flat=True)[0]
    headers = {"Message-ID": f"<{first}@{_host()}>", "Auto-Submitted": "auto-generated"}
    if message.purpose in TO_FARMERS and (farmer := readers_of(message).first() or message.farmer):
        link = leave_url(farmer)
        with translation.override(farmer.language):
            body += "\n\n" + _("To stop these warnings: %(link)s") % {"link": link}
        headers |= {"List-Unsubscribe": f"<{link}>", "List-Unsubscribe-Post": "List-Unsubscribe=One-Click"}
    elif message.outbreak:
        # Staff turn these emails into a digest; they cannot leave them altogether.
        page = reverse("outbreaks:settings", args=[message.cooperative.slug])
        headers["List-Unsubscribe"] = f"<{settings.PUBLIC_URL}{page}>"
    files = _attachments(message)
    return Parcel(
        attempt.uuid,
        message.address,
        body,
        seconds_left,
        subject=message.subject,
        attachments=files,
        headers=headers,
    )


def _host() -> str:
    return urlsplit(settings.PUBLIC_URL).hostname or ""


def _attachments(message: Message) -> list[tuple[str, bytes]]:
    try:
        return list(_read_attachments(message))
    except Exception:
        # Whatever is wrong with the store or the picture, the warning matters more.
        logger.exception("Message %s goes without its attachment", message.pk)
        return []


def _read_attachments(message: Message) -> Iterator[tuple[str, bytes]]:
    reader = message.farmer or message.user
    language = reader.language if reader else None
    if message.photo and (picture := boxed_jpeg(message.photo, language=language)):
        yield "photo.jpg", picture
    if message.attachment:
        with default_storage.open(message.attachment) as file:
            yield PurePosixPath(message.attachment).name, file.read()
