"""Fixtures and short steps for tests of farmers and messages."""

import uuid
from datetime import UTC, datetime, timedelta
from urllib.parse import urlencode, urlsplit

import pytest
import time_machine
from django.conf import settings
from django.utils import timezone

from alerts.channels.modem.lending import lease_text, report_outcome
from alerts.farmers.consent import add_farmer
from alerts.farmers.inbound import receive_from_modem
from alerts.models.messages import Kind, Message, Purpose
from alerts.outbox.queueing import columns, queue
from devices.models.nodes import Node
from paddyrules.wording import Text
from tests.support import world
from tests.support.smtp import SmtpStandIn
from tests.support.twilio import SENDER, TwilioStandIn, sign

PHONE = "+84912345678"
OTHER_PHONE = "+84987654321"
KEY = "outbreak:1:leaf_blast:1:alert"
TEXT = "HTX Đồng Tâm: Thửa A1 nghi bị đạo ôn lá. Hãy tìm vết hình thoi trên lá. Hủy tin: báo HTX"
WARNING = Text(
    TEXT, "alert", "vi", {"plot": "A1", "problem": "đạo ôn lá", "check": "Hãy tìm vết hình thoi trên lá"}
)


@pytest.fixture
def twilio(monkeypatch):
    with TwilioStandIn() as stand_in:
        for name, value in stand_in.env.items():
            monkeypatch.setenv(name, value)
        yield stand_in


@pytest.fixture
def smtp(settings):
    with SmtpStandIn() as stand_in:
        for name, value in stand_in.settings.items():
            setattr(settings, name, value)
        yield stand_in


@pytest.fixture
def clock():
    """Starts at 09:00 in Hanoi, mid-month: clear of quiet hours, midnight and the end of a budget."""
    with time_machine.travel(datetime(2026, 3, 10, 2, tzinfo=UTC)) as traveller:
        yield traveller


def make_farmer(plot, name="Lan", phone=PHONE, **fields):
    return add_farmer(plot.cooperative, name=name, phone=phone, plots=[plot], **fields)


def make_modem(plot, name="M1", **fields):
    return world.make_node(plot, name, has_modem=True, last_contact_at=timezone.now(), **fields)


def queue_for_farmer(farmer, *, key, text, subject="", body="", purpose=Purpose.ALERT, photo=None, **links):
    """Straight into the outbox. Without a `subject`, email goes only to a farmer who has no phone."""
    shared = {"key": key, "purpose": purpose, "farmer": farmer, **links}
    if farmer.phone:
        queue(farmer.cooperative, kind=Kind.SMS, address=farmer.phone, **columns(text), **shared)
    if farmer.email and (subject or not farmer.phone):
        email = {"subject": subject or farmer.cooperative.name, "body": body or text.body, "photo": photo}
        queue(farmer.cooperative, kind=Kind.EMAIL, address=farmer.email, **email, **shared)


def warn(farmer, key=KEY, text=WARNING, **options):
    """Queues a warning and returns its text message, or its email for a farmer with no phone."""
    queue_for_farmer(farmer, key=key, text=text, **options)
    return Message.objects.get(key=key, address=farmer.phone or farmer.email)


def send():
    world.run_jobs("messages.ask", "messages.prepare", "messages.send")


def send_after(clock, **delay):
    """Time passes, in which modems stay in reach, and a worker looks at the outbox."""
    clock.shift(timedelta(**delay))
    Node.objects.filter(has_modem=True).exclude(last_contact_at=None).update(last_contact_at=timezone.now())
    send()


def status(message):
    message.refresh_from_db()
    return message.status_text


def lease(node):
    return world.without_scope(lease_text, node)


def modem_sends(node):
    """The node sends all that it is offered. Returns (phone, body) pairs."""
    sent = []
    while text := lease(node):
        world.without_scope(report_outcome, node, text.id, "sent")
        sent.append((text.phone, text.body))
    return sent


def text_to_modem(node, body, sender=PHONE, **options):
    options = {"text_id": uuid.uuid4(), "received_at": timezone.now(), **options}
    world.without_scope(receive_from_modem, node, sender=sender, body=body, **options)


def post_as_twilio(url, fields, signature=None, **headers):
    return world.Visitor().post(
        urlsplit(url).path,
        urlencode(fields),
        content_type="application/x-www-form-urlencoded",
        headers={"X-Twilio-Signature": sign(url, fields) if signature is None else signature, **headers},
    )


def call_back(text, state, code=None):
    """Twilio reports on a text that the stand-in was given."""
    fields = {"MessageSid": text.sid, "MessageStatus": state, **({"ErrorCode": str(code)} if code else {})}
    assert post_as_twilio(text.callback_url, fields).status_code == 204


def text_to_twilio(body, sender=PHONE, **fields):
    fields = {"MessageSid": f"SM{uuid.uuid4().hex}", "From": sender, "To": SENDER, "Body": body, **fields}
    assert post_as_twilio(f"{settings.PUBLIC_URL}/twilio/inbound", fields).content == b"<Response/>"
