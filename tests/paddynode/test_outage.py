"""The whole fallback, in real processes."""

from datetime import time, timedelta

import pytest
from django.utils import timezone

from alerts.channels.modem.lending import queue_modem_test
from alerts.farmers.consent import add_farmer
from alerts.models.messages import Message, Purpose
from alerts.models.outbreaks import Outbreak
from alerts.models.policy import AlertPolicy
from detection.models import Photo
from devices.models.duties import FallbackDuty
from devices.models.nodes import Node
from farm.models.changes import ChangedPlot
from paddynode.disk import Store
from paddynode.simulation import SimulatedNode
from tests.support import world
from tests.support.nodes import pictures
from tests.support.waiting import wait_for

FARMERS, TECHNICIAN = ["+84912345601", "+84912345602"], "+84912345609"
WARNING = "HTX Đồng Tâm: Ảnh thửa A1 có vết hại. Hãy thăm ruộng trước khi xử lý."


@pytest.mark.slow
def test_farmers_are_warned_once_through_a_cut_link_and_a_killed_node(start_site, coop, plot, tmp_path):
    AlertPolicy.objects.create(cooperative=coop, review_first=False, quiet_from=time(0), quiet_until=time(0))
    for phone in FARMERS:
        add_farmer(coop, name="Nông dân", phone=phone, plots=[plot])
    node = world.make_node(plot, heartbeat_seconds=1, fallback_minutes=0)
    photos = [*pictures("leaf_blast", 3), *pictures(None, 2)]

    with SimulatedNode(tmp_path / "pi", start_site().url, node.token) as pi:
        card = Store(pi.folder)
        pi.start()
        wait_for(lambda: FallbackDuty.objects.exists() and card.get("duty"))
        pi.link.cut()
        for days_ago, jpeg in enumerate(photos):
            pi.feed(jpeg, timezone.now() - timedelta(days=days_ago))
        wait_for(lambda: len(pi.modem.sent) >= len(FARMERS))
        assert not Photo.objects.exists()

        pi.kill()
        pi.link.restore()
        pi.start()
        wait_for(lambda: Photo.objects.filter(status=Photo.Status.ANALYSED).count() == len(photos))
        wait_for(lambda: not ChangedPlot.objects.exists())
        # A second warning would be in the queue ahead of this text.
        queue_modem_test(Node.objects.get(), TECHNICIAN)
        wait_for(lambda: pi.modem.sent[-1].number == TECHNICIAN)
        card.close()

    assert [text.number for text in pi.modem.sent] == [*FARMERS, TECHNICIAN]
    assert all(text.body.startswith(WARNING) and text.parts <= 2 for text in pi.modem.sent[:-1])
    stored = sorted(photo.image.read() for photo in Photo.objects.all())
    assert stored == sorted(photos)
    assert Outbreak.objects.get().condition == "leaf_blast"
    warnings = Message.objects.filter(purpose=Purpose.ALERT)
    assert sorted(warnings.values_list("address", flat=True)) == FARMERS
    assert {message.state for message in warnings} <= {"sent", "unknown"}  # the kill may fall within a send
    assert not any(secret in pi.log.read_text() for secret in [node.token, *FARMERS])
