"""A node that runs turn by turn in the test's own process, on a machine whose clock the test controls."""

import time
from datetime import timedelta
from functools import cache
from itertools import islice
from uuid import uuid4

from django.utils import timezone

from paddynode.clock import Machine
from paddynode.runner import Runner
from paddynode.simulation import SimulatedNode
from paddyvision.detector import Detector
from paddyvision.scenes import unalike
from paddyvision.sketches import sketch_jpeg


class Pi(Machine):
    """It follows time.time(), so it travels with the server. Its own wall clock is off by `error` seconds."""

    def __init__(self, error=0, ntp=False):
        self.id, self.booted, self.error, self.ntp = str(uuid4()), time.time() - 600, error, ntp

    def boot_id(self):
        return self.id

    def uptime(self):
        return time.time() - self.booted

    def wall(self):
        return time.time() + self.error

    def vouched_time(self):
        return self.wall() if self.ntp else None


class SteppedNode(SimulatedNode):
    def __init__(self, folder, server_url, node, traveller):
        super().__init__(folder, server_url, node.token, sim_number=node.sim_number)
        self.traveller, self.runner = traveller, None

    def boot(self, machine=None):
        if self.runner:
            self.runner.store.close()
        self.runner = Runner(self.folder, machine or Pi())
        return self

    def work(self, turns=6, **span):
        """Let a span of time pass, then take turns a few seconds apart."""
        self.traveller.shift(timedelta(**span))
        for _ in range(turns):
            self.runner.turn()
            self.traveller.shift(5)

    def see_disease(self, days=3, skip=0, condition="leaf_blast"):
        for days_ago, jpeg in enumerate(pictures(condition, skip + days)[skip:]):
            self.feed(jpeg, timezone.now() - timedelta(days=days_ago, minutes=1))

    def texts(self):
        return [(text.number, text.body) for text in self.modem.sent]


@cache
def shipped_detector():
    return Detector()


@cache
def _drawing(condition, seed):
    jpeg = sketch_jpeg(condition, seed)
    seen = shipped_detector().detect(jpeg)
    return jpeg, (seen.verdict, seen.conditions)


def pictures(condition, count):
    """Drawings in which the shipped model sees nothing, or different scenes of just this condition."""
    wanted = ("suspected", (condition,)) if condition else ("clear", ())
    drawn = (_drawing(condition, seed) for seed in range(60))
    right = (jpeg for jpeg, seen in drawn if seen == wanted)
    found = list(islice(unalike(right) if condition else right, count))
    assert len(found) == count, f"the model reads too few drawings of {condition}"
    return found
