"""Records of what the server hears from nodes."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Any, NamedTuple
from uuid import UUID

from django.db import connection, transaction
from django.utils import timezone
from msgspec.structs import asdict

from devices.models.nodes import Node, NodeDay
from devices.troubles import STUCK_AFTER
from farm.prepared import update
from paddyrules.protocol.bodies import Vitals

# Under a stream of uploads, one write a minute says as much as one a photo.
CONTACT_GRAIN = timedelta(minutes=1)
LONG_ABSENCE = timedelta(days=1)
# The code of a refusal that the server never saw, such as its proxy's.
REFUSED_UNSEEN = "unseen"
# The ORM's own upsert can only replace a value.
_NOTE_HOUR = f"""
    INSERT INTO {NodeDay._meta.db_table} AS noted (cooperative_id, node_id, day, hours)
    VALUES (%s, %s, %s, %s)
    ON CONFLICT (node_id, day) DO UPDATE SET hours = noted.hours | excluded.hours
"""


def note_contact(node: Node, at: datetime | None = None, **changes: Any) -> None:
    """`changes` are other columns of the node, which go in the same write."""
    at = at or timezone.now()
    before, zone = node.last_contact_at, node.cooperative.zone
    local = at.astimezone(zone)
    same_hour = before and f"{before.astimezone(zone):%F %H}" == f"{local:%F %H}"
    if not changes and before and same_hour and timedelta(0) <= at - before < CONTACT_GRAIN:
        return
    changes["last_contact_at"] = min(max(at, before or at), max(at, timezone.now()))
    if before is None or at - before > LONG_ABSENCE:
        changes["last_idle_at"] = at
    with transaction.atomic(savepoint=False):
        update(Node, {"pk": node.pk}, changes)
        if not same_hour:
            with connection.cursor() as cursor:
                cursor.execute(_NOTE_HOUR, [node.cooperative_id, node.pk, f"{local:%F}", 1 << local.hour])
    vars(node).update(changes)


def note_vitals(node: Node, vitals: Vitals, *, idle: bool, needs_upgrade: bool) -> None:
    """`idle` says that the node has been told to take no photos."""
    now, said = timezone.now(), asdict(vitals)
    for name in ("holding", "protocol", "model_format"):
        del said[name]
    if vitals.self_test_at is None:
        del said["self_test_at"], said["self_test_passed"]
    said["needs_upgrade"] = needs_upgrade
    # Time out of reach is not time for which its photos were stuck.
    was_in_reach = node.last_contact_at and now - node.last_contact_at < STUCK_AFTER
    said["backlog_since"] = ((was_in_reach and node.backlog_since) or now) if vitals.backlog else None
    # Later versions say so in words, and this count also holds a watched folder's broken files.
    if vitals.protocol == 1 and vitals.refused > node.refused:
        said["upload_refusal"] = node.upload_refusal or REFUSED_UNSEEN
    changes = {name: value for name, value in said.items() if value != getattr(node, name)}
    note_contact(node, now, **changes | ({"last_idle_at": now} if idle else {}))


def note_upload(node: Node, *, with_picture: bool = True) -> None:
    """A result alone proves nothing about pictures, unless results are what the node is meant to send."""
    now = timezone.now()
    changes: dict[str, Any] = {}
    if not node.last_upload_at or abs(now - node.last_upload_at) > CONTACT_GRAIN:
        changes["last_upload_at"] = now
    if node.backlog_since and (with_picture or node.data_saver):
        changes["backlog_since"] = None
    if node.upload_refusal and with_picture:
        changes["upload_refusal"] = ""
    note_contact(node, now, **changes)


def note_refusal(node: Node, code: str) -> None:
    note_contact(node, None, **({} if node.upload_refusal == code else {"upload_refusal": code}))


class Shot(NamedTuple):
    node_id: int
    taken_at: datetime
    photo_uuid: UUID
    usable: bool


def note_photos(shots: Sequence[Shot]) -> None:
    """Call it in a transaction. Photos arrive in any order, so each time only moves forward."""
    # Locked in one order, so that two workers cannot deadlock.
    nodes = Node.objects.filter(pk__in={shot.node_id for shot in shots}).order_by("pk")
    rows = nodes.select_for_update(no_key=True).values_list("pk", "last_photo_at", "last_usable_at")
    for pk, last_photo_at, last_usable_at in rows:
        changes: dict[str, Any] = {}
        for shot in sorted(shot for shot in shots if shot.node_id == pk):
            # A time in the future would hide a dead camera until that day.
            at = min(shot.taken_at, timezone.now())
            if at >= (last_photo_at or at):
                changes |= {"last_photo": shot.photo_uuid, "last_photo_at": at}
            if shot.usable and at >= (last_usable_at or at):
                changes["last_usable_at"] = at
        if changes:
            update(Node, {"pk": pk}, changes)
