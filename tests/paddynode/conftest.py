from datetime import UTC, datetime

import pytest
import time_machine

from tests.support import world

# 09:00 in Hanoi: daylight, and outside quiet hours.
MORNING = datetime(2026, 7, 1, 2, tzinfo=UTC)


@pytest.fixture
def traveller():
    with time_machine.travel(MORNING) as traveller:
        yield traveller


@pytest.fixture
def boot_node(traveller, live_server, plot, tmp_path, caplog, monkeypatch):
    """Starts nodes against the real API. Keywords are the node's columns."""
    from paddyvision.detector import Detector
    from tests.support.nodes import SteppedNode, shipped_detector

    def load(*model, **options):
        return Detector(*model, **options) if model else shipped_detector()

    # The same real model, loaded once rather than at every boot.
    monkeypatch.setattr("paddynode.camera.model.Detector", load)
    started = []

    def boot(name="N1", machine=None, **columns):
        row = world.make_node(plot, name, **columns)
        pi = SteppedNode(tmp_path / name, live_server.url, row, traveller)
        pi.row = row
        started.append(pi)
        pi.boot(machine).work(turns=2)
        return pi

    yield boot
    for pi in started:
        pi.runner.store.close()
        pi.close()
    # The node outlives a crash in any of its jobs, so the test must look for one.
    crashes = [record for record in caplog.get_records("call") if record.exc_info]
    assert not [record.exc_text for record in crashes if record.name == "paddynode.runner"]
