import re
import socket

import psutil
import pytest
import requests

from tests.support.site import RunningSite, paddywatch
from tests.support.waiting import free_port, listening, wait_for

pytestmark = pytest.mark.slow


def test_a_first_run_makes_its_key_and_lets_only_the_console_create_the_admin(tmp_path):
    env = {"PADDYWATCH_DATA": str(tmp_path / "new"), "DATABASE_URL": "", "SECRET_KEY": ""}
    site = RunningSite(tmp_path / "log", env).start()
    try:
        link = wait_for(lambda: re.search(r"first admin at (\S+)", site.output))[1]
        assert 'type="password"' not in requests.get(site.url).text
        assert 'type="password"' in requests.get(link).text
        assert "DEBUG" not in requests.get(f"{site.url}/nothing").text
        with socket.create_connection(("127.0.0.1", site.port)) as link_cut_short:
            link_cut_short.sendall(f"GET /invitation/{'ab12' * 12}/\r\n\r\n".encode())
            wait_for(lambda: "/invitation/" in site.output)
        assert "ab12" not in site.output
        addresses = {c.laddr.ip for process in site.processes("web") for c in process.net_connections()}
        assert addresses == {"127.0.0.1"}
        assert "Stop it first" in paddywatch("serve", "--port", free_port(), env=env).stderr
        elsewhere = env | {"PADDYWATCH_DATA": str(tmp_path / "other")}
        assert "Cannot listen on" in paddywatch("serve", "--port", site.port, env=elsewhere).stderr

        children = psutil.Process(site.process.pid).children(recursive=True)
        site.process.terminate()
        assert site.process.wait() == 0
        assert psutil.wait_procs(children, timeout=30)[1] == []
        assert not listening(site.port)

        site.start()
        wait_for(lambda: link in site.output)  # the code comes from the key, which was kept
    finally:
        site.stop()
