"""Tells staff something once, in the site and by email."""

from collections.abc import Callable, Iterable

from django.conf import settings
from django.db import transaction
from django.utils import translation
from django_stubs_ext import StrOrPromise

from alerts.models.messages import Kind, Purpose
from alerts.models.notices import Notice
from alerts.models.outbreaks import Outbreak
from alerts.outbox.queueing import queue
from alerts.routes.wording import STAFF
from detection.models.photos import Photo
from farm.access import working_for
from farm.models.cooperative import Cooperative
from farm.models.people import Member, Role, User

MANAGERS = (Role.ADMIN, Role.MANAGER)

Words = StrOrPromise | Callable[[], StrOrPromise]


def notify_staff(
    cooperative: Cooperative,
    *,
    key: str,
    subject: Words,
    body: Words,
    roles: Iterable[str] = MANAGERS,
    users: Iterable[User] | None = None,
    url: str = "",
    text: Words = "",
    email: bool = True,
    outbreak: Outbreak | None = None,
    photo: Photo | None = None,
    attachment: str = "",
) -> list[Notice]:
    """Returns the new notices: a member hears of one key once.

    Lazy strings and callables are worded in each reader's language. `users` replaces `roles`. `url` is a path
    on this site, `text` also goes by SMS to members with a phone, and `attachment` names a file in storage.
    """
    with working_for(cooperative), transaction.atomic():
        members = (
            Member.objects.filter(role__in=roles) if users is None else Member.objects.filter(user__in=users)
        )
        told = Notice.objects.filter(key=key).values("user")
        notices = []
        for member in members.filter(user__is_active=True).exclude(user__in=told).select_related("user"):
            with translation.override(member.user.language or cooperative.language):
                words = {"subject": _word(subject)[:300], "body": _word(body), "url": url}
                short = _word(text)
            notice, created = Notice.objects.get_or_create(
                cooperative=cooperative, key=key, user=member.user, defaults=words
            )
            if not created:
                continue
            notices.append(notice)
            if email and member.user.email:
                _queue_email(notice, outbreak, photo, attachment)
            if short and member.user.phone:
                queue(
                    cooperative,
                    key=key,
                    kind=Kind.SMS,
                    address=member.user.phone,
                    body=short,
                    template=STAFF,
                    language=member.user.language or cooperative.language,
                    slots={"name": str(member), "news": notice.subject},
                    purpose=Purpose.STAFF,
                    user=member.user,
                    outbreak=outbreak,
                )
        return notices


def unread_count(member: Member) -> int:
    with working_for(member.cooperative):
        return Notice.objects.filter(user=member.user_id, read_at=None).count()


def _queue_email(notice: Notice, outbreak: Outbreak | None, photo: Photo | None, attachment: str) -> None:
    queue(
        notice.cooperative,
        key=notice.key,
        kind=Kind.EMAIL,
        address=notice.user.email,
        subject=notice.subject,
        body=f"{notice.body}\n\n{settings.PUBLIC_URL}{notice.url}" if notice.url else notice.body,
        purpose=Purpose.STAFF,
        user=notice.user,
        outbreak=outbreak,
        photo=photo,
        attachment=attachment,
    )


def _word(words: Words) -> str:
    return str(words() if callable(words) else words)
