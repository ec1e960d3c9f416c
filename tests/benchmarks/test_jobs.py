from django.conf import settings

from benchmarks.jobs import files, starts
from benchmarks.jobs.__main__ import verdict
from benchmarks.jobs.timing import Timing


def test_it_has_a_file_for_every_kind_of_import():
    assert set(files.KINDS) == set(settings.IMPORTERS)


def test_it_names_what_grows_too_fast_what_keeps_a_person_waiting_and_what_starts_slowly():
    usual = {name: (1, Timing(seconds=0.5)) for name in ("fine", "square", "blocking")}
    large = {
        "fine": (10, Timing(seconds=5, wait_seconds=0.1)),
        "square": (10, Timing(seconds=13)),
        "blocking": (10, Timing(seconds=3, wait_seconds=3)),
    }
    found = verdict(usual, large, {"quick": starts.TARGET_SECONDS, "slow": 1.2})
    assert found["grow_faster_than_their_input"] == ["square"]
    assert found["keep_a_person_waiting"] == ["blocking"]
    assert found["slow_starts"] == ["slow"]
