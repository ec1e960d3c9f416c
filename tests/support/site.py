"""The product as an operator runs it, in processes of its own."""

import json
import os
import signal
import subprocess
import sys
import tarfile
from contextlib import contextmanager, suppress

import psutil

from tests.support.needs import ROOT
from tests.support.waiting import free_port, listening, wait_for

PADDYWATCH = [sys.executable, "-m", "paddywatch"]


def environment(changes):
    # The browser fixture sets this one for the test's own process, and it must not reach the product.
    inherited = {name: value for name, value in os.environ.items() if name != "DJANGO_ALLOW_ASYNC_UNSAFE"}
    return {**inherited, "PYTHONPATH": str(ROOT), "PYTHONDONTWRITEBYTECODE": "", **changes}


def paddywatch(*arguments, env):
    """Runs a command to its end."""
    command = [*PADDYWATCH, *map(str, arguments)]
    return subprocess.run(command, env=environment(env), capture_output=True, text=True, timeout=200)


def contents(env):
    command = [sys.executable, "-m", "tests.support.contents"]
    return json.loads(subprocess.check_output(command, env=environment(env)))


def stored_site(folder):
    """Puts the first release's database, as it was, in a data folder."""
    with tarfile.open(ROOT / "tests" / "releases" / "0.1.0.tar.xz") as archive:
        archive.extract("database.sqlite3", folder, filter="data")
    return (folder / "database.sqlite3").rename(folder / "paddywatch.sqlite3")


@contextmanager
def separate_parts(env, port, parts=("web", "photos", "messages", "scheduler")):
    """Each part in a process of its own, as on many machines."""
    processes = [
        subprocess.Popen(
            [*PADDYWATCH, "run", part, "--port", str(port)],
            env=environment(env),
            start_new_session=True,
        )
        for part in parts
    ]
    try:
        wait_for(lambda: "web" not in parts or listening(port))
        yield processes
    finally:
        for process in processes:
            os.killpg(process.pid, signal.SIGKILL)
            process.wait()


class RunningSite:
    """`paddywatch serve`, or another command, until `stop`."""

    def __init__(self, log, env, *arguments, port=None, program=PADDYWATCH):
        self.port = port or free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.log, self.process = log, None
        self.env = environment(env)
        self.command = [*program, *(arguments or ["serve"]), "--port", str(self.port)]

    def start(self, seconds=150):
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                self.command,
                env=self.env,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        wait_for(lambda: "PaddyWatch is at" in self.output or self.process.poll() is not None, seconds)
        assert self.process.poll() is None, self.output
        return self

    @property
    def output(self):
        return self.log.read_text()

    def processes(self, part):
        """The live processes of "web", "photos", "messages" or "scheduler"."""
        mark = {"web": "gunicorn", "scheduler": " beat"}.get(part, f"--queues={part}")
        found = []
        for child in psutil.Process(self.process.pid).children(recursive=True):
            with suppress(psutil.Error):
                if mark in " ".join(child.cmdline()):
                    found.append(child)
        return found

    def kill(self, part):
        """kill -9. The site starts the part again by itself."""
        for process in wait_for(lambda: self.processes(part)):
            with suppress(psutil.NoSuchProcess):
                process.kill()

    def stop(self):
        if self.process:
            with suppress(ProcessLookupError):
                os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()
