import pytest

from paddynode.clock import Clock, Stamp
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


def newest(store, spool):
    return spool.entry(spool.waiting(Clock(store))[0])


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
    assert spool.pixels(newest(store, spool)) == b"\x01" * 100


def test_a_picture_damaged_by_the_card_is_counted_and_never_sent(store):
    spool = Spool(store)
    fill(spool, ["clear"])
    (spool.folder / "0-clear").write_bytes(bytes(50))
    assert spool.pixels(newest(store, spool)) is None
    assert (store.get("dropped"), newest(store, spool).result) == (1, {"verdict": "clear"})


def test_a_file_older_than_the_boot_that_found_it_waits_behind_newer_photos(store):
    spool = Spool(store)
    store.run("INSERT INTO boots VALUES (1, 'a', 1000000, 500), (2, 'b', 1001000, 500)")
    for name, stamp in {"newer": Stamp(1, 400), "older": Stamp(2, -86400)}.items():
        spool.add(name, b"x", stamp, cap_bytes=100, result={"verdict": "clear"})
    assert spool.waiting(Clock(store)) == ["newer", "older"]
