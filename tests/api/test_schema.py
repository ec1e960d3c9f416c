"""schemathesis against the published schema: seeded, and few enough examples to be quick."""

import subprocess
import sys
from pathlib import Path

import pytest

from api.readers.tokens import issue
from tests.support.photos import add_photo
from tests.support.world import logged_in

CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
CALLERS = {"node": "^/api/v1/(node(/|$)|photos/)", "scout": "^/api/v1/scout/"}


@pytest.mark.slow
@pytest.mark.parametrize("caller", [*CALLERS, "reader"])
def test_the_api_keeps_to_its_schema_whatever_it_is_sent(live_server, manager, plot, node, caller, tmp_path):
    add_photo(plot, "leaf_blast", node=node)
    session, csrf = logged_in(manager).cookies["sessionid"].value, "a" * 32
    headers = {
        "node": [f"Authorization: Bearer {node.token}"],
        "reader": [f"Authorization: Bearer {issue(manager, 'test')}"],
        "scout": [f"Cookie: sessionid={session}; csrftoken={csrf}", f"X-CSRFToken: {csrf}"],
    }[caller]
    if caller in CALLERS:
        paths = f"--include-path-regex={CALLERS[caller]}"
    else:
        paths = f"--exclude-path-regex={'|'.join(CALLERS.values())}"
    (tmp_path / "schemathesis.toml").write_text('[parameters]\n"path.coop" = "dong-tam"\n')
    command = [
        *(Path(sys.executable).with_name("schemathesis"), "run", f"{live_server.url}/api/v1/schema", paths),
        *(f"--header={header}" for header in headers),
        *(f"--checks={CHECKS}", "--phases=fuzzing", "--max-examples=15", "--seed=1"),
        *("--generation-database=none", "--suppress-health-check=all"),
    ]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-8000:] + done.stderr
    assert " generated, " in done.stdout
