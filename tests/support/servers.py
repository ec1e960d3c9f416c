"""Real servers on free loopback ports."""

import subprocess

from tests.support import needs
from tests.support.waiting import free_port, listening, wait_for


class Server:
    def __init__(self):
        self.port = free_port()

    def command(self):
        raise NotImplementedError

    def ready(self):
        return listening(self.port)

    def start(self, **options):
        self.process = subprocess.Popen(
            self.command(), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, **options
        )
        wait_for(lambda: self.process.poll() is not None or self.ready())
        assert self.process.poll() is None, f"{self.command()} did not start"
        return self

    def stop(self):
        self.process.terminate()
        self.process.wait()

    def __enter__(self):
        return self.start()

    def __exit__(self, *error):
        self.stop()


class Redis(Server):
    @property
    def url(self):
        return f"redis://127.0.0.1:{self.port}/0"

    def command(self):
        return [needs.program("redis-server"), "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]
