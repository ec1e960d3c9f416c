"""What a test needs from the machine. Where it is missing the test skips, except in CI, where it fails."""

import importlib.util
import os
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
SHARED_DATA = ROOT.parent / "shared" / "data"
IN_CI = "CI must provide this: "


def missing(reason):
    if os.environ.get("CI"):
        pytest.fail(IN_CI + reason)
    pytest.skip(reason, allow_module_level=True)


def shared_data(relative=""):
    path = SHARED_DATA / relative
    return path if path.exists() else missing(f"../shared/data/{relative} is missing")


def program(*names):
    """The first of these programs that is installed. Debian keeps servers off a user's PATH."""
    extra = ["/usr/sbin", *map(str, sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True))]
    path = os.pathsep.join([os.environ["PATH"], *extra])
    found = (shutil.which(name, path=path) for name in names)
    return next(filter(None, found), None) or missing(f"{names[0]} is not installed")


def module(name):
    if importlib.util.find_spec(name) is None:
        missing(f"the Python package {name} is not installed")


def rclone():
    path = program("rclone")
    if b"--auth-key" not in subprocess.run([path, "serve", "s3", "-h"], capture_output=True).stdout:
        missing("rclone is older than 1.65, and cannot serve S3")
    return path


def commit(name):
    if subprocess.run([program("git"), "cat-file", "-e", name], cwd=ROOT, capture_output=True).returncode:
        missing(f"this checkout lacks the commit {name}")
