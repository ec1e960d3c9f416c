import json
import os
import signal

import pytest

from paddyvision.bounded import TooHeavy, bounded


def test_the_answer_or_the_error_comes_back_from_another_process():
    assert bounded(os.getpid) == bounded(os.getpid) != os.getpid()
    with pytest.raises(json.JSONDecodeError, match="Expecting value"):
        bounded(json.loads, "rice")


@pytest.mark.parametrize(
    ("function", "arguments"),
    [
        (bytes, [400 * 2**20]),
        (bytes, [101 * 2**20]),
        (sum, [range(10**12)]),
        (json.loads, ["[" * 100_000]),
        (os.abort, []),
    ],
    ids=["memory", "a huge answer", "time", "depth", "a crash"],
)
def test_what_takes_too_much_is_refused_and_the_next_file_is_read(function, arguments):
    with pytest.raises(TooHeavy):
        bounded(function, *arguments, seconds=0.3)
    assert bounded(len, "next") == 4


def test_a_reader_that_is_stopped_from_outside_is_not_the_files_fault():
    with pytest.raises(ChildProcessError):
        bounded(signal.raise_signal, signal.SIGTERM)
