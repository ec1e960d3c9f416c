"""Records of what the server hears from nodes."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Any, NamedTuple
from uuid import UUID

from django.db import transaction
from django.db.models import F
from django.utils import timezone

from devices.models.nodes import Node, NodeDay

# Under a stream of uploads, one write a minute says as much as one a photo.
CONTACT_GRAIN = timedelta(minutes=1)
LONG_ABSENCE = timedelta(days=1)


def note_contact(node: Node, at: datetime | None = None) -> None:
    at = at or timezone.now()
    before, zone = node.last_contact_at, node.cooperative.zone
    local = at.astimezone(zone)
    if before and timedelta(0) <= at - before < CONTACT_GRAIN and before.astimezone(zone).hour == local.hour:
        return
    changes = {"last_contact_at": max(at, before or at)}
    if before is None or at - before > LONG_ABSENCE:
        changes["last_idle_at"] = at
    with transaction.atomic():
        Node.objects.filter(pk=node.pk).update(**changes)
        # The update above holds the node's row, so no other request can add the day in between.
        day = {"cooperative": node.cooperative, "node": node, "day": local.date()}
        if not NodeDay.objects.filter(**day).update(hours=F("hours").bitor(1 << local.hour)):
            NodeDay.objects.create(**day, hours=1 << local.hour)
    node.last_contact_at = changes["last_contact_at"]


def note_vitals(node: Node, vitals: dict[str, Any], *, idle: bool) -> None:
    """`vitals` are columns of the node. `idle` says that it has been told to take no photos."""
    now = timezone.now()
    note_contact(node, now)
    changes = vitals | ({"last_idle_at": now} if idle else {})
    for name, value in changes.items():
        setattr(node, name, value)
    node.save(update_fields=list(changes))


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
            Node.objects.filter(pk=pk).update(**changes)
