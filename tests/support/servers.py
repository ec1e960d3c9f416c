"""Real servers on free loopback ports."""

import os
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

from tests.support import needs
from tests.support.waiting import free_port, listening, wait_for


class Server:
    """Use it in a `with`. Between `stop` and `start` it keeps its port and its folder."""

    stop_signal = signal.SIGTERM
    process = None

    def __init__(self):
        self.port = free_port()
        self.options = {}

    def prepare(self):
        pass

    def command(self):
        raise NotImplementedError

    def ready(self):
        return listening(self.port)

    def start(self):
        log = self.folder / "log"
        with log.open("a") as output:
            self.process = subprocess.Popen(
                self.command(), stdout=output, stderr=output, cwd=self.folder, **self.options
            )
        wait_for(lambda: self.process.poll() is not None or self.ready())
        assert self.process.poll() is None, log.read_text()

    def stop(self):
        self.process.send_signal(self.stop_signal)
        self.process.wait()

    def __enter__(self):
        self.folder = Path(tempfile.mkdtemp(prefix="paddywatch-server-"))
        try:
            self.prepare()
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *error):
        if self.process:
            self.stop()
        shutil.rmtree(self.folder)


class Redis(Server):
    @property
    def url(self):
        return f"redis://127.0.0.1:{self.port}/0"

    def command(self):
        return [needs.program("redis-server"), "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]


class Postgres(Server):
    stop_signal = signal.SIGINT  # SIGTERM would wait for every client to leave

    def __init__(self, durable=True):
        super().__init__()
        self.durable = durable
        self.url = f"postgres://paddywatch@127.0.0.1:{self.port}/postgres"

    def prepare(self):
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root
            self.options["user"] = "nobody"
            shutil.chown(self.folder, "nobody")
        arguments = [
            "--username=paddywatch",
            "--auth=trust",
            "--encoding=UTF8",
            "--locale=C.UTF-8",
            "--no-sync",
        ]
        subprocess.run(
            [needs.program("initdb"), *arguments, "data"],
            cwd=self.folder,
            check=True,
            capture_output=True,
            **self.options,
        )

    def command(self):
        address = ["-h", "127.0.0.1", "-p", str(self.port), "-k", ""]
        return [needs.program("postgres"), "-D", "data", *address, "-c", f"fsync={int(self.durable)}"]

    def ready(self):
        return subprocess.call([needs.program("pg_isready"), "--quiet", "--dbname", self.url]) == 0


class S3(Server):
    """rclone's S3 server, which checks signatures and keeps each object as a file."""

    @property
    def env(self):
        return {
            "S3_BUCKET": "photos",
            "S3_ENDPOINT": f"http://127.0.0.1:{self.port}",
            "AWS_ACCESS_KEY_ID": "paddywatch",
            "AWS_SECRET_ACCESS_KEY": "only-for-tests",
        }

    def prepare(self):
        self.bucket = self.folder / "store" / "photos"
        self.bucket.mkdir(parents=True)
        self.rclone = needs.rclone()
        # rclone would take the machine's own AWS_CA_BUNDLE and RCLONE_* settings.
        self.options["env"] = {"HOME": str(self.folder)}

    def command(self):
        key = "--auth-key=paddywatch,only-for-tests"
        return [self.rclone, "serve", "s3", f"--addr=127.0.0.1:{self.port}", key, "store"]


class TlsProxy(Server):
    """Caddy with the shipped Caddyfile, and a certificate from an authority of its own."""

    def __init__(self, site_port):
        super().__init__()
        self.site_port = site_port
        self.url = f"https://localhost:{self.port}"

    def prepare(self):
        self.authority = self.folder / "caddy/pki/authorities/local/root.crt"
        (self.folder / "Caddyfile").write_text(
            "{\nadmin off\nskip_install_trust\nauto_https disable_redirects\ndefault_bind 127.0.0.1\n}\n"
            f"import {needs.ROOT / 'deploy' / 'Caddyfile'}\n"
        )
        self.options["env"] = {
            **dict.fromkeys(("HOME", "XDG_DATA_HOME", "XDG_CONFIG_HOME"), str(self.folder)),
            "PADDYWATCH_URL": self.url,
            "PADDYWATCH_WEB": f"127.0.0.1:{self.site_port}",
        }

    def command(self):
        return [needs.program("caddy"), "run"]

    def ready(self):
        return super().ready() and any(self.folder.glob("caddy/certificates/*/localhost/localhost.json"))
