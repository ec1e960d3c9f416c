"""The demo's simulated node. Its page and the demo command are two processes, and talk through a folder."""

import json
import random
from contextlib import closing
from dataclasses import asdict
from datetime import timedelta
from enum import StrEnum
from itertools import islice
from pathlib import Path
from typing import Any

from django.conf import settings
from django.utils import timezone

from alerts.models.outbreaks import Outbreak
from detection.models import Photo
from devices.models.nodes import Node
from devices.registration import roll_token, trust
from paddynode.disk import Store, write_durably
from paddynode.modem.emulator import Text
from paddynode.simulation import SimulatedNode
from paddyvision.scenes import unalike
from paddyvision.sketches import DRAWN, sketch_jpeg
from paddywatch.demo.story import SIMULATED_NODE


class Switch(StrEnum):
    OFF = "off"
    ONLINE = "online"
    CUT = "cut"


def _folder() -> Path:
    return settings.DATA_DIR / "simulated-node"


def switch() -> Switch:
    path = _folder() / "switch"
    return Switch(path.read_text()) if path.exists() else Switch.OFF


def set_switch(position: Switch) -> None:
    _folder().mkdir(exist_ok=True)
    write_durably(_folder() / "switch", [position.encode()])


def texts() -> list[dict[str, Any]]:
    """What has left the emulated modem, newest first."""
    path = _folder() / "texts.json"
    return json.loads(path.read_text()) if path.exists() else []


class Simulation:
    """Call `follow_switch` often, within the cooperative's scope."""

    def __init__(self, server_url: str) -> None:
        self.server_url = server_url
        self.pi: SimulatedNode | None = None
        self.since = timezone.now()
        set_switch(Switch.OFF)

    def follow_switch(self) -> None:
        wanted = switch()
        if wanted is Switch.OFF or (node := Node.objects.filter(name=SIMULATED_NODE).first()) is None:
            return
        if self.pi is None:
            Node.objects.filter(pk=node.pk).update(heartbeat_seconds=2, fallback_minutes=0)
            token = roll_token(node)
            trust(Node.objects.filter(pk=node.pk))
            self.pi = SimulatedNode(_folder() / "card", self.server_url, token, on_text=self._note).start()
        if wanted is Switch.ONLINE:
            self.pi.link.restore()
        elif self.pi.link.up and self._has_its_farmers(self.pi):
            self.pi.link.cut()
            self._show_disease(self.pi, node)
        Photo.objects.filter(node=node, received_at__gt=self.since, is_drawing=False).update(is_drawing=True)

    def close(self) -> None:
        if self.pi:
            self.pi.close()

    @staticmethod
    def _has_its_farmers(pi: SimulatedNode) -> bool:
        with closing(Store(pi.folder)) as card:
            return bool(card.get("duty"))

    @staticmethod
    def _show_disease(pi: SimulatedNode, node: Node) -> None:
        """Four days of a condition that the plot's farmer has not been told of."""
        told = set(Outbreak.objects.filter(plot=node.plot).values_list("condition", flat=True))
        condition = min(DRAWN, key=told.__contains__)
        drawings = unalike(sketch_jpeg(condition, random.getrandbits(32)) for _ in range(60))
        for days_ago, drawing in enumerate(islice(drawings, 4)):
            pi.feed(drawing, timezone.now() - timedelta(days=days_ago))

    def _note(self, text: Text) -> None:
        entry = asdict(text) | {"offline": not (self.pi and self.pi.link.up)}
        write_durably(_folder() / "texts.json", [json.dumps([entry, *texts()][:50]).encode()])
