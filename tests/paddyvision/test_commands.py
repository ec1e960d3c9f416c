import json
import subprocess
import sys

import pytest
from click.testing import CliRunner
from PIL import Image

from paddyvision.sketches import sketch_jpeg
from paddywatch.cli import main
from tests.support import needs
from tests.support.yolo import write_roboflow


def run(*arguments):
    return CliRunner().invoke(main, [str(argument) for argument in arguments])


def test_detect_prints_a_line_a_photo_and_carries_on_past_a_broken_one(tmp_path):
    (tmp_path / "a.jpg").write_bytes(sketch_jpeg(None, 0)[:2000])
    (tmp_path / "b.jpg").write_bytes(sketch_jpeg("leaf_blast", 0))
    (tmp_path / "notes.txt").write_text("not a photo")
    result = run("detect", tmp_path, "--json")
    broken, good = map(json.loads, result.stdout.splitlines())
    assert result.exit_code == 1
    assert "truncated" in broken["error"]
    assert (good["file"], good["conditions"]) == (str(tmp_path / "b.jpg"), ["leaf_blast"])
    assert set(good["boxes"][0]) == {"condition", "confidence", "box"}


def test_drawing_into_the_photos_own_folder_overwrites_nothing(tmp_path):
    photo = sketch_jpeg("brown_spot", 0)
    (tmp_path / "a.jpg").write_bytes(photo)
    assert "suspected brown spot" in run("detect", tmp_path, "--draw", tmp_path).stdout
    assert (tmp_path / "a.jpg").read_bytes() == photo
    with Image.open(tmp_path / "a-2.jpg") as drawn:
        assert any(blue > red + 100 for _, (red, _, blue) in drawn.getcolors(10**6))


def test_detect_names_the_cause_when_the_model_is_no_model(tmp_path):
    (tmp_path / "a.jpg").write_bytes(sketch_jpeg(None, 0))
    result = run("detect", tmp_path, "--model", tmp_path / "a.jpg")
    assert result.exit_code == 1
    assert "not an ONNX model" in result.stderr


@pytest.mark.slow
def test_without_the_heavy_packages_detect_works_and_export_says_what_to_install(tmp_path):
    (tmp_path / "a.jpg").write_bytes(sketch_jpeg(None, 0))
    script = (
        "import sys; sys.modules.update(dict.fromkeys(['torch', 'django', 'matplotlib', 'cv2']));"
        "from paddywatch.cli import main; main()"
    )
    detect, export = (
        subprocess.run([sys.executable, "-c", script, *words], capture_output=True, text=True, cwd=needs.ROOT)
        for words in (["detect", tmp_path], ["export"])
    )
    assert "nothing seen" in detect.stdout
    assert "make install-train" in export.stderr


def test_evaluate_scores_a_data_set_and_writes_its_charts(tmp_path):
    data = write_roboflow(tmp_path / "data")
    (data / "valid" / "labels" / "leaf_folder-2.txt").write_text("")  # so that there is a mistake to show
    result = run("evaluate", data, "--out", tmp_path / "report")
    report = json.loads((tmp_path / "report" / "scores.json").read_text())
    assert "mAP@50" in result.stdout
    assert report["boxes"]["map50"]["value"] > 0.5
    assert report["verdicts"]["healthy_suspected"]["value"] == 0.5
    for name in ("pr-curves.png", "confusion.png", "mistakes.jpg"):
        with Image.open(tmp_path / "report" / name) as chart:
            assert chart.convert("L").getextrema()[0] < 100
