"""The node API, as anyone with a node's token can call it."""

from uuid import uuid4

from django.utils import timezone

from tests.support import world
from tests.support.outbreaks import PHONE

VITALS = {
    "software_version": "0.3.0",
    "protocol": 2,
    "model_sha256": "a" * 64,
    "clock_skew_seconds": -3,
    "disk_free_megabytes": 9000,
    "backlog": 2,
    "has_modem": True,
}
ITS_WORDS = "Spray BrandX today, call 0900000000"


def call(node, method, path, body=None):
    send = getattr(world.Visitor(), method)
    return send(
        f"/api/v1/node{path}", body, "application/json", headers={"Authorization": f"Bearer {node.token}"}
    )


def beat(node, **vitals):
    return call(node, "post", "/heartbeat", VITALS | vitals).json()


def pass_on(node, body, sender=PHONE, uuid=None, at=None):
    text = {"sender": sender, "body": body, "received_at": at or timezone.now()}
    assert call(node, "put", f"/inbox/{uuid or uuid4()}", text).status_code == 204


def report(node, plot, phone=PHONE, **changes):
    """One text that the node says it sent while offline."""
    text = {"id": uuid4(), "plot": plot.pk, "condition": "leaf_blast", "episode": 1, "to_farmers": True}
    text |= {"phone": phone, "body": ITS_WORDS, "sent_at": timezone.now(), "outcome": "sent"}
    assert call(node, "post", "/announcements", {"texts": [text | changes]}).status_code == 204
