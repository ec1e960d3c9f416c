"""On a bare machine, each benchmark names all that it lacks before it starts on anything."""

import importlib.util
import runpy
import shutil
import sys

import pytest

from tests.support import needs

SERVERS = ["postgres", "redis-server"]
LACKS = {
    "ablation": ["torch", "cv2", "data/lesions", "data/transfer/coffee"],
    "accuracy": ["torch", "cv2", "data/canopy", "data/extra/indonesia"],
    "dashboard": ["postgres"],
    "detect": ["torch", "cv2"],
    "drill": SERVERS,
    "jobs": ["git", "tar"],
    "load": [*SERVERS, "rclone"],
    "scout": ["chromium"],
    "season": ["data sets"],
}
NEED_NOTHING = {"imports", "node", "texts", "unfolding"}
ARGUMENTS = {"season": ["--data", "absent"]}


def modules():
    paths = [*needs.ROOT.glob("benchmarks/*.py"), *needs.ROOT.glob("benchmarks/*/__main__.py")]
    names = (
        path.relative_to(needs.ROOT).with_suffix("").parts
        for path in paths
        if "def main(" in path.read_text()
    )
    return {parts[1]: ".".join(parts) for parts in names}


def test_every_benchmark_is_accounted_for():
    assert set(modules()) == {*LACKS, *NEED_NOTHING}


@pytest.mark.parametrize("name", LACKS)
def test_it_says_what_it_lacks(name, monkeypatch, tmp_path, capsys):
    def find_spec(module, real=importlib.util.find_spec):
        return None if module in ("torch", "cv2") else real(module)

    module = modules()[name]
    monkeypatch.delitem(sys.modules, module, raising=False)
    monkeypatch.setattr(sys, "argv", [name, *ARGUMENTS.get(name, [])])
    monkeypatch.setattr(needs, "SHARED_DATA", tmp_path / "absent")
    monkeypatch.setattr(shutil, "which", lambda *names, **places: None)
    monkeypatch.setattr(importlib.util, "find_spec", find_spec)
    with pytest.raises(SystemExit, match="1"):
        runpy.run_module(module, run_name="__main__")
    said = capsys.readouterr().err
    assert [word for word in LACKS[name] if word not in said] == []
