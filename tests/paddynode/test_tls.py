import ssl
import subprocess
import threading
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from paddynode.config import Config
from paddynode.uplink.client import Uplink, UplinkError
from paddyrules.protocol.calls import Call
from tests.support import needs

OPENSSL_CONFIG = """
[ca]
default_ca = own
[own]
database = index
new_certs_dir = .
rand_serial = yes
default_md = sha256
policy = names
x509_extensions = extensions
[names]
commonName = supplied
[extensions]
subjectAltName = IP:127.0.0.1
"""

HELLO = Call("GET", "node", str)


class Answer(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.end_headers()
        self.wfile.write(b'"hello"')


def in_year(year):
    return datetime(year, 6, 1, tzinfo=UTC).timestamp()


@pytest.fixture
def config(tmp_path):
    """A server whose certificate is for the year 2090, which is how a true one looks to a stale clock."""
    (tmp_path / "index").touch()
    (tmp_path / "conf").write_text(OPENSSL_CONFIG)
    for arguments in (
        "req -new -newkey ed25519 -nodes -keyout key -out request -subj /CN=test",
        "ca -batch -config conf -selfsign -keyfile key -in request -out certificate"
        " -startdate 20900101000000Z -enddate 20901231000000Z",
    ):
        subprocess.run(
            [needs.program("openssl"), *arguments.split()], cwd=tmp_path, check=True, capture_output=True
        )
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(tmp_path / "certificate", tmp_path / "key")
    with HTTPServer(("127.0.0.1", 0), Answer) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        yield Config(
            f"https://127.0.0.1:{server.server_port}", "token", ca_file=str(tmp_path / "certificate")
        )
        server.shutdown()


def test_a_stale_clock_does_not_lock_the_node_out(config):
    assert Uplink(config).ask(HELLO) == "hello"


def test_a_certificate_that_expired_before_the_last_known_time_is_refused(config):
    with pytest.raises(UplinkError, match="expired"):
        Uplink(config, earliest_now=in_year(2091)).ask(HELLO)


def test_a_server_whose_clock_runs_ahead_does_not_lock_the_node_out(config):
    uplink = Uplink(config)
    uplink.ask(HELLO)
    uplink.tls.advance(in_year(2200))
    assert uplink.ask(HELLO) == "hello"


def test_an_unknown_authority_and_a_wrong_name_are_still_refused(config):
    with pytest.raises(UplinkError, match=r"self.signed"):
        Uplink(Config(config.server, "token")).ask(HELLO)
    config.server = config.server.replace("127.0.0.1", "localhost")
    with pytest.raises(UplinkError, match="mismatch"):
        Uplink(config).ask(HELLO)
