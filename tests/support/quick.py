"""`pytest --quick`: as many tests as fit in under a minute, the likeliest to fail first.

Those are the ones that failed last time, then those nearest to what git says has changed, and then one
from each file in turn. One that took long when it last ran comes after all those. Slow tests are left out.
"""

import os
import shutil
import signal
import subprocess
import threading
import time
from collections import Counter
from pathlib import PurePosixPath

import psutil
import pytest

from tests.support.needs import ROOT

SECONDS = 53
LONG_SECONDS = 1.5
_LONG = "paddywatch/long"


class Quick:
    def __init__(self, config):
        self.config, self.long = config, set(config.cache.get(_LONG, []))
        first = psutil.Process(os.getppid() if hasattr(config, "workerinput") else None)
        self.deadline = time.monotonic() + SECONDS - (time.time() - first.create_time())

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, config, items):
        failed = config.cache.get("cache/lastfailed", {})
        config.hook.pytest_deselected(items=[item for item in items if not is_quick(item)])
        kept = {item.nodeid: item for item in items if is_quick(item)}
        items[:] = [kept[name] for name in in_order(kept, failed, changed_files(), self.long)]

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_protocol(self):
        return True if time.monotonic() > self.deadline - LONG_SECONDS else None

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_call(self):
        """SIGALRM is pytest-timeout's."""
        signal.signal(signal.SIGUSR1, lambda *_: pytest.skip("the quick loop's time is up"))
        left = max(self.deadline - time.monotonic(), LONG_SECONDS)
        timer = threading.Timer(left, signal.pthread_kill, (threading.get_ident(), signal.SIGUSR1))
        timer.start()
        try:
            return (yield)
        finally:
            timer.cancel()

    def pytest_runtest_logreport(self, report):
        if report.when == "call":
            (self.long.add if report.duration > LONG_SECONDS else self.long.discard)(report.nodeid)

    def pytest_terminal_summary(self, terminalreporter):
        if not hasattr(self.config, "workerinput"):
            self.config.cache.set(_LONG, sorted(self.long))
        terminalreporter.write_line(f"These are the tests that fitted in {SECONDS} s. `make test` runs all.")


def is_quick(item):
    """A transactional test empties the database, and so must come after all others."""
    database = item.get_closest_marker("django_db")
    return not item.get_closest_marker("slow") and not (database and database.kwargs.get("transaction"))


def changed_files():
    """What is not yet committed, or else the last commit. Nothing outside a git checkout."""
    uncommitted = _git("diff", "--name-only", "HEAD") + _git("ls-files", "--others", "--exclude-standard")
    return uncommitted or _git("diff", "--name-only", "HEAD~")


def _git(*arguments):
    if not shutil.which("git"):
        return []
    return subprocess.run(["git", *arguments], cwd=ROOT, capture_output=True, text=True).stdout.splitlines()


def in_order(names, failed, changed, long):
    turns, ranks = Counter(), {}
    files = {name: name.partition("::")[0] for name in names}
    near = {file: max((nearness(file, path) for path in changed), default=0) for file in set(files.values())}
    for name, file in files.items():
        turns[file] += 1
        ranks[name] = (name not in failed, name in long, -near[file], turns[file])
    return sorted(ranks, key=ranks.get)


def nearness(test_file, changed):
    """The tests' folders mirror the product's, so it is how many names the two paths share."""
    ours, theirs = _names(test_file), _names(changed)
    return len(ours & theirs) + (test_file == changed) if _package(test_file) == _package(changed) else 0


def _names(path):
    return {part.removeprefix("test_") for part in PurePosixPath(path).with_suffix("").parts} - {"tests"}


def _package(path):
    return path.removeprefix("tests/").partition("/")[0]
