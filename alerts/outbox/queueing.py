"""Puts messages in the outbox, inside the caller's transaction. An address gets one message a key."""

import uuid
from datetime import timedelta
from typing import Any

from django.db.models import CharField, QuerySet, Value
from django.db.models.functions import Cast, Concat
from django.utils import timezone

from alerts.models.farmers import Farmer
from alerts.models.messages import Kind, Message, Outcome, Purpose, Reason, State
from alerts.models.policy import AlertPolicy
from devices.models.nodes import Node
from farm.accounts.phone_numbers import as_dialled
from farm.background.wakeups import wake
from farm.models.cooperative import Cooperative
from farm.models.people import User
from paddyrules.replies import Reply, reply_text
from paddyrules.segments import count_segments, normalise
from paddyrules.wording import Text

LIFETIME = timedelta(hours=24)


def queue(
    cooperative: Cooperative,
    *,
    key: str,
    kind: Kind,
    address: str,
    body: str,
    purpose: str,
    subject: str = "",
    lifetime: timedelta = LIFETIME,
    farmer: Farmer | None = None,
    **links: Any,
) -> tuple[Message, bool]:
    """The message, and whether it is new."""
    message, created = Message.objects.get_or_create(
        cooperative=cooperative,
        key=key,
        kind=kind,
        address=address,
        defaults={
            "purpose": purpose,
            "subject": subject[:300],
            "body": normalise(body),
            "segments": count_segments(body) if kind == Kind.SMS else 0,
            "expires_at": timezone.now() + lifetime,
            "farmer": farmer,
            **links,
        },
    )
    if created:
        wake("messages.send")
    elif farmer and farmer.pk != message.farmer_id:
        message.sharers.add(farmer)
        _reopen_for_sharer(message)
    return message, created


def _reopen_for_sharer(message: Message) -> None:
    """The first farmer on this phone left before it went, and must not take the warning with them."""
    dropped = Message.objects.filter(pk=message.pk, state=State.CANCELLED, reason=Reason.NO_CONSENT)
    if message.state == State.CANCELLED and dropped.update(
        state=State.QUEUED, reason="", due_at=timezone.now()
    ):
        wake("messages.send")


def columns(text: Text) -> dict[str, Any]:
    return {"body": text.body, "template": text.kind, "language": text.language, "slots": dict(text.slots)}


def worded(reply: Reply, cooperative: Cooperative, language: str, **values: str) -> Text:
    policy = AlertPolicy.of(cooperative)
    help_phone = as_dialled(policy.help_phone, cooperative.phone_region)
    name = policy.sender_name or cooperative.name
    return Text(
        reply_text(reply, language, cooperative=name, help_phone=help_phone, **values),
        reply,
        language,
        values,
    )


def queue_test(
    cooperative: Cooperative,
    kind: Kind,
    address: str,
    user: User | None,
    only_through: Node | None = None,
    only_by: str = "",
) -> Message:
    message, _ = queue(
        cooperative,
        key=f"test:{uuid.uuid4()}",
        kind=kind,
        address=address,
        subject=cooperative.name if kind == Kind.EMAIL else "",
        **columns(worded(Reply.TEST, cooperative, cooperative.language, code=f"{timezone.localtime():%H%M}")),
        purpose=Purpose.TEST,
        lifetime=timedelta(hours=1),
        user=user,
        only_through=only_through,
        only_by=only_by,
    )
    return message


def recall(messages: QuerySet[Message], reason: Reason = Reason.RECALLED) -> int:
    """Cancels those that wait, and says how many.

    One on its way may still arrive, but is never tried again.
    """
    messages.update(recalled=True, follow_up_at=None)
    waiting = messages.filter(state=State.QUEUED)
    # One that waits to be resent may have gone the first time, so its farmer is still owed a correction.
    waiting.filter(history__outcome=Outcome.UNKNOWN).update(state=State.UNKNOWN, reason="", due_at=None)
    return waiting.update(state=State.CANCELLED, reason=reason, route="", due_at=None)


def set_aside(ended: QuerySet[Message]) -> None:
    """Frees the keys of messages that are done with, so that their news can be sent afresh.

    The log keeps them.
    """
    ended.update(key=Concat("key", Value(":"), Cast("pk", CharField())), recalled=True, follow_up_at=None)
