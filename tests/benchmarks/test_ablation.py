import json

import pytest
from click.testing import CliRunner

from tests.support import needs


@pytest.mark.slow
def test_each_seed_trains_its_own_model_and_notes_its_progress(tmp_path, monkeypatch):
    needs.module("torch")
    needs.shared_data("lesions")
    from benchmarks import ablation

    monkeypatch.setattr(ablation, "read", lambda *which, read=ablation.read: read(*which)[::25])
    monkeypatch.setattr(ablation, "STAGES", 2)
    options = f"--steps 5 --size 64 --only yolov8n --threads 1 --out {tmp_path}".split()
    figures = json.loads(CliRunner().invoke(ablation.main, options, catch_exceptions=False).stdout)

    assert [len(curve) for curve in figures["yolov8n"]["val"]] == [2, 2]
    assert len({file.read_bytes() for file in tmp_path.glob("5-64/yolov8n/*/model.onnx")}) == 2
