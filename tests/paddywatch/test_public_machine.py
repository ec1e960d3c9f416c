"""The usual set-up: `paddywatch serve` behind Caddy, with the shipped Caddyfile."""

import subprocess
import sys
from types import SimpleNamespace

import pytest
import requests
from axes.models import AccessAttempt

from tests.support.needs import ROOT
from tests.support.photos import picture, send_photo
from tests.support.servers import TlsProxy
from tests.support.site import RunningSite, environment, paddywatch
from tests.support.twilio import SENDER, sign
from tests.support.waiting import free_port, wait_for
from tests.support.world import PASSWORD


def test_people_nodes_and_twilio_reach_the_site_through_a_tls_proxy(
    site_env, admin, node, twilio, tmp_path, monkeypatch
):
    port = free_port()
    with TlsProxy(port) as proxy:
        env = site_env | twilio.env | {"PADDYWATCH_URL": proxy.url}
        assert "certificate of https://localhost" in paddywatch("doctor", env=env).stdout
        monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(proxy.authority))
        site = RunningSite(tmp_path / "log", env, port=port).start()
        try:
            visitor = requests.Session()
            form = visitor.get(proxy.url)
            assert "max-age=31536000" in form.headers["Strict-Transport-Security"]

            def log_in(password, **headers):
                fields = {"username": admin.user.username, "password": password}
                fields["csrfmiddlewaretoken"] = visitor.cookies["csrftoken"]
                return visitor.post(form.url, fields, headers={"Origin": proxy.url, **headers})

            log_in("wrong", **{"X-Forwarded-For": "203.0.113.9"})
            assert AccessAttempt.objects.get().ip_address == "127.0.0.1"
            assert log_in(PASSWORD).url == f"{proxy.url}/c/dong-tam/"
            assert all(cookie.secure for cookie in visitor.cookies if cookie.name == "sessionid")

            assert send_photo(SimpleNamespace(url=proxy.url), node, picture()).status_code == 201
            hook = f"{proxy.url}/twilio/inbound"
            text = {"MessageSid": "SM1", "From": "+84912345678", "To": SENDER, "Body": "STOP"}
            assert requests.post(hook, text, headers={"X-Twilio-Signature": sign(hook, text)}).ok
            assert requests.get(f"{site.url}/login/", allow_redirects=False).status_code == 301

            report = wait_for(lambda: (done := paddywatch("doctor", env=env)).returncode == 0 and done.stdout)
            assert f"{proxy.url} reaches this site" in report
            stranger = paddywatch("doctor", env=env | {"SECRET_KEY": "another site's key"})
            assert "answered by another site" in stranger.stdout
            assert node.token not in site.output
            assert "84912345678" not in site.output
        finally:
            site.stop()


@pytest.mark.slow
def test_djangos_deployment_check_is_clean_with_a_public_address(tmp_path):
    env = environment({"PADDYWATCH_DATA": str(tmp_path), "PADDYWATCH_URL": "https://rice.example.org"})
    env |= {"DJANGO_SETTINGS_MODULE": "paddywatch.settings", "SECRET_KEY": ""}
    command = [sys.executable, ROOT / "manage.py", "check", "--deploy", "--fail-level=WARNING"]
    done = subprocess.run(command, env=env, capture_output=True, text=True)
    assert "no issues (0 silenced)" in done.stdout, done.stderr
    assert (tmp_path / "secret-key").stat().st_mode & 0o077 == 0
