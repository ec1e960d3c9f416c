"""Runs a command, such as `make test`, with the suite pointed at a throw-away PostgreSQL."""

import os
import subprocess
import sys

from tests.support.servers import Postgres

if __name__ == "__main__":
    with Postgres(durable=False) as server:
        sys.exit(subprocess.call(sys.argv[1:], env={**os.environ, "TEST_DATABASE_URL": server.url}))
