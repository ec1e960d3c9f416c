import socket
import ssl
import threading
from contextlib import suppress
from datetime import UTC, datetime

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from alerts.channels import web
from alerts.channels.causes import Cause, SendError
from paddywatch.logs import DiscreetFormatter
from tests.support.outbox import make_farmer, send, status, warn
from tests.support.providers import StandIn
from tests.support.smtp import SmtpStandIn


class Echo(StandIn):
    def serve(self, request):
        return 200, {"host": request.headers["Host"], "padding": "x" * int(request.query.get("size", 0))}


def certificate_for_localhost(path):
    key, name = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string("CN=localhost")
    days = datetime(2020, 1, 1, tzinfo=UTC), datetime(2099, 1, 1, tzinfo=UTC)
    draft = x509.CertificateBuilder(name, name, key.public_key(), 1, *days)
    draft = draft.add_extension(x509.SubjectAlternativeName([x509.DNSName("localhost")]), critical=False)
    pem = serialization.Encoding.PEM
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    path.write_bytes(secret + draft.sign(key, hashes.SHA256()).public_bytes(pem))
    return str(path)


@pytest.fixture
def certificate(tmp_path):
    return certificate_for_localhost(tmp_path / "localhost.pem")


@pytest.fixture
def context(certificate):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate)
    return context


def test_a_pinned_address_must_still_show_a_certificate_for_its_name(certificate, context):
    with Echo().over(context) as echo:
        named = echo.address.replace("127.0.0.1", "localhost")
        assert (
            web.call("GET", f"https://{named}/", allowed=echo.address, verify=certificate).get("host")
            == named
        )
        for host, trusted in ((echo.address, certificate), (named, True)):
            with pytest.raises(SendError) as refusal:
                web.call("GET", f"https://{host}/", allowed=echo.address, verify=trusted)
            assert refusal.value.cause is Cause.UNREACHABLE  # and so certainly not sent
        assert len(echo.calls) == 1


@pytest.mark.parametrize("security", ["starttls", "tls"])
@pytest.mark.parametrize("host", ["localhost", "127.0.0.1"])
def test_a_cooperatives_mail_server_gets_email_over_tls_only_under_its_certificates_name(
    plot, desk, certificate, context, monkeypatch, security, host
):
    monkeypatch.setenv("SSL_CERT_FILE", certificate)
    with SmtpStandIn(context, implicit=security == "tls") as smtp:
        desk.save("email", {"host": host, "port": smtp.port, "security": security, "sender": "a@example.org"})
        desk.allow()
        message = warn(make_farmer(plot, phone="", email="lan@example.org"))
        send()
    expected = ("sent", 1) if host == "localhost" else ("not sent: its route has a fault", 0)
    assert (status(message), len(smtp.emails)) == expected


def test_a_failed_handshake_has_certainly_sent_nothing():
    with socket.create_server(("127.0.0.1", 0)) as silent, pytest.raises(SendError) as failure:
        web.call("POST", f"https://127.0.0.1:{silent.getsockname()[1]}/", timeout=0.2)
    assert failure.value.cause is Cause.UNREACHABLE


def test_a_proxy_that_hangs_up_after_the_request_may_have_passed_it_on(monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as proxy, Echo() as echo:

        def hang_up():
            with proxy.accept()[0] as connection:
                connection.recv(4096)

        threading.Thread(target=hang_up, daemon=True).start()
        monkeypatch.setenv("http_proxy", f"http://127.0.0.1:{proxy.getsockname()[1]}")
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        with pytest.raises(SendError) as failure:
            web.call("POST", echo.url)
    assert failure.value.cause is Cause.NO_ANSWER


def test_keys_in_a_query_stay_out_of_the_log(caplog):
    class Garbler(StandIn):
        def serve(self, request):
            return 200, {}, ("Not a header", "")

    with Garbler() as garbler:
        web.call("GET", garbler.url, params={"ApiKey": "FIRST1", "SecretKey": "SECOND2"})
    (record,) = caplog.records
    assert "?ApiKey=[token]&SecretKey=[token])" in DiscreetFormatter().format(record)


def test_an_endless_answer_is_not_read():
    with Echo() as echo:
        assert web.call("GET", echo.url, params={"size": 2 * web.MOST_BYTES}).content is None


def test_a_server_that_drips_is_cut_off():
    done = threading.Event()
    with socket.create_server(("127.0.0.1", 0)) as server:

        def drip():
            with server.accept()[0] as connection, suppress(OSError):
                while not done.wait(0.02):
                    connection.sendall(b"H")

        threading.Thread(target=drip, daemon=True).start()
        with pytest.raises(SendError) as failure:
            web.call("GET", f"http://127.0.0.1:{server.getsockname()[1]}/", timeout=0.3)
        done.set()
    assert failure.value.cause is Cause.NO_ANSWER
