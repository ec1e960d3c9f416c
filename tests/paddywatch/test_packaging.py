"""The product as installed outside the checkout. Dependencies are borrowed, so nothing is downloaded."""

import json
import os
import subprocess
import sys
import sysconfig
import tomllib
import venv
from importlib.metadata import requires
from pathlib import Path

import pytest
import requests
import yaml
from packaging.requirements import Requirement

from paddyvision.sketches import sketch_jpeg
from paddywatch.processes import PARTS
from tests.support import needs
from tests.support.needs import ROOT
from tests.support.site import RunningSite


def run(*command, **options):
    return subprocess.run(
        list(map(str, command)), check=True, capture_output=True, text=True, **options
    ).stdout


def install(source, folder):
    venv.create(folder)
    library = Path(sysconfig.get_path("purelib", vars={"base": folder}))
    # A plain path, whose own .pth files are not read: the checkout's editable install stays out of sight.
    (library / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    offline = ("--no-index", "--no-deps", "--no-build-isolation", "--ignore-installed")
    run(folder / "bin" / "python", "-m", "pip", "install", *offline, source, cwd=folder)
    return library


@pytest.fixture(autouse=True)
def away_from_the_checkout(monkeypatch, tmp_path):
    monkeypatch.delenv("PYTHONPATH", raising=False)
    monkeypatch.chdir(tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_copy_detects_and_runs_the_demo(source, tmp_path):
    if source == "wheel":
        run(sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path, ROOT)
        library = install(next(tmp_path.glob("*.whl")), tmp_path / "env")
    else:
        if not (ROOT / ".git").exists():
            needs.missing("this is not a git checkout")
        library = install(f"git+file://{ROOT}", tmp_path / "env")
    command = tmp_path / "env" / "bin" / "paddywatch"
    (tmp_path / "photos").mkdir()
    (tmp_path / "photos" / "a.jpg").write_bytes(sketch_jpeg("brown_spot", 1))

    assert json.loads(run(command, "detect", "photos", "--json"))["conditions"] == ["brown_spot"]
    assert (library / "paddyvision").is_dir()

    env = {"PADDYWATCH_DATA": str(tmp_path / "data"), "DATABASE_URL": "", "PYTHONPATH": os.devnull}
    site = RunningSite(tmp_path / "log", env, "demo", "--photos", "photos", program=[command]).start()
    try:
        assert "Đăng nhập" in requests.get(site.url, headers={"Accept-Language": "vi"}).text
        for name in ("site.css", "leaflet/leaflet.js", "scout/logout.js"):
            assert requests.get(f"{site.url}/static/{name}").status_code == 200
    finally:
        site.stop()


def test_the_lock_covers_every_dependency_and_holds_no_address():
    lock = (ROOT / "requirements.lock").read_text()
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    wanted = [
        *project["dependencies"],
        *(name for extra in project["optional-dependencies"].values() for name in extra),
    ]
    locked = {line.partition("==")[0] for line in lock.splitlines()}
    assert {Requirement(name).name for name in wanted} <= locked
    assert "://" not in lock


def test_the_base_install_needs_no_torch():
    names, seen = (
        [
            Requirement(name)
            for name in tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
        ],
        set(),
    )
    while names:
        wanted = names.pop()
        if (key := (wanted.name.lower(), frozenset(wanted.extras))) not in seen:
            seen.add(key)
            for need in map(Requirement, requires(wanted.name) or []):
                if not need.marker or any(need.marker.evaluate({"extra": x}) for x in ("", *wanted.extras)):
                    names.append(need)
    assert "onnxruntime" in {name for name, _ in seen}
    assert not {name for name, _ in seen} & {"torch", "timm", "ultralytics"}


def test_compose_runs_every_part_and_publishes_only_the_proxy():
    services = yaml.safe_load((ROOT / "deploy" / "compose.yaml").read_text())["services"]
    assert {s["command"][1] for s in services.values() if s.get("command", [""])[0] == "run"} == set(PARTS)
    assert [name for name, service in services.items() if "ports" in service] == ["proxy"]
