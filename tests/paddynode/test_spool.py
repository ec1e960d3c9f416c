import pytest

from paddynode.clock import Stamp
from paddynode.disk import Store
from paddynode.spool.photos import Spool


@pytest.fixture
def store(tmp_path):
    store = Store(tmp_path)
    yield store
    store.close()


def fill(spool, verdicts, cap_bytes=10**6):
    for number, verdict in enumerate(verdicts):
        data = bytes([number]) * 100
        spool.add(
            f"{number}-{verdict}", data, Stamp(1, number), cap_bytes=cap_bytes, result={"verdict": verdict}
        )


def on_card(spool):
    return sorted(file.name for file in spool.folder.iterdir())


def test_at_the_cap_the_oldest_of_the_least_telling_pictures_go_and_their_results_stay(store):
    spool = Spool(store)
    fill(spool, ["suspected", "clear", "other", "unusable", "clear", "clear"], cap_bytes=300)
    assert on_card(spool) == ["0-suspected", "2-other", "5-clear"]
    assert (store.get("dropped"), spool.backlog()) == (3, 6)


def test_after_a_power_cut_half_written_files_go_and_whole_photos_stay(store):
    spool = Spool(store)
    fill(spool, ["clear", "clear"])
    (spool.folder / "2-clear.part").write_bytes(b"half")
    spool.recover()
    assert on_card(spool) == ["0-clear", "1-clear"]
    assert spool.pixels(spool.next()) == b"\x01" * 100


def test_a_picture_damaged_by_the_card_is_counted_and_never_sent(store):
    spool = Spool(store)
    fill(spool, ["clear"])
    (spool.folder / "0-clear").write_bytes(bytes(50))
    assert spool.pixels(spool.next()) is None
    assert (store.get("dropped"), spool.next().result) == (1, {"verdict": "clear"})


def test_a_photo_that_keeps_failing_lets_the_others_go_first(store):
    spool = Spool(store)
    fill(spool, ["clear", "other"])
    spool.note_attempt(spool.next())
    assert spool.next().uuid == "0-clear"
