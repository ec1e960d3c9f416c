import re
import shutil
from dataclasses import replace
from itertools import islice

import onnx
import pytest
import torch
from click.testing import CliRunner

from paddyvision.datasets import read_split
from paddyvision.detector import SHIPPED_MODEL, Detector
from paddyvision.learning.reference import Reference
from paddyvision.modelfile import ModelError
from paddyvision.opinion import SECOND_MODEL, SecondOpinion
from paddyvision.sketches import DRAWN, sketch_jpeg
from paddyvision.training import networks
from paddyvision.training.batches import Batches
from paddyvision.training.deployed import plain_scorer
from paddyvision.training.exporting import check_onnx
from paddyvision.training.loop import Run
from paddyvision.training.recipes import Recipe
from paddywatch.cli import main
from tests.support.yolo import write_roboflow

pytestmark = pytest.mark.slow
TINY = ("--steps", 2, "--batch", 4, "--size", 64, "--threads", 1, "--device", "cpu")


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    return write_roboflow(tmp_path_factory.mktemp("data"))


def run(*arguments):
    return CliRunner().invoke(main, [str(argument) for argument in arguments], catch_exceptions=False)


def test_a_resumed_run_learns_and_ends_where_an_unbroken_one_does(data, tmp_path):
    recipe = Recipe(side=64, batch=5, steps=24, warm_up=2, mix={"boxed": 1})
    examples = Batches(read_split(data, "train"), recipe, {})

    def start(name):
        torch.manual_seed(0)
        return Run(networks.build("paddynet"), recipe, tmp_path / name)

    unbroken, stopped = start("unbroken.pt"), start("stopped.pt")
    losses = [sum(step.values()) for step in unbroken.train(examples)]
    list(islice(stopped.train(examples), 20))
    stopped.save()
    resumed = start("stopped.pt")
    assert len(list(resumed.train(examples))) == 4
    torch.testing.assert_close(resumed.average.state_dict(), unbroken.average.state_dict())
    assert sum(losses[-4:]) < 0.95 * sum(losses[:4])


def test_train_goes_on_from_the_shipped_model_and_warns_of_a_photo_in_two_splits(data, tmp_path, caplog):
    data = shutil.copytree(data, tmp_path / "data")
    shutil.copy(data / "train" / "images" / "None-0.jpg", data / "valid" / "images" / "copy.jpg")
    (data / "train" / "leaf blsat").mkdir()
    (data / "train" / "leaf blsat" / "a.jpg").write_bytes(sketch_jpeg("leaf_blast", 9))
    result = run("train", data, "--out", tmp_path / "run", *TINY, "--size", 320)
    assert "in both train and val" in result.stderr
    assert "“leaf blsat” is not known" in caplog.text
    tuned = Detector(tmp_path / "run" / "model.onnx")
    assert tuned.checksum != Detector().checksum
    assert tuned.detect(sketch_jpeg("brown_spot", 7)).conditions == ("brown_spot",)
    assert "other settings" in run("train", data, "--out", tmp_path / "run", *TINY, "--seed", 5).stderr


def test_tli_yolo_trains_through_a_transfer_stage_to_a_model_that_detect_reads(data, tmp_path):
    source = shutil.copytree(data, tmp_path / "coffee")
    (source / "data.yaml").write_text("names: [a, b, c, d, e, f]")
    run("train", data, "--recipe", "tli-yolo", "--transfer", source, "--out", tmp_path, *TINY)
    assert (tmp_path / "transfer-1.pt").exists()
    trained = Detector(tmp_path / "model.onnx")
    assert trained.detect(sketch_jpeg(None, 0)).size == (480, 360)
    assert trained.spec["overview"] == 64  # it is read at the size that it learnt


def test_export_writes_onnx_that_answers_like_the_shipped_model_and_ncnn(tmp_path):
    assert run("export", "--out", tmp_path).stdout.count("of PyTorch") == 2
    photo = sketch_jpeg("leaf_blast", 0)
    assert Detector(tmp_path / "model.onnx").detect(photo).scores == pytest.approx(
        Detector().detect(photo).scores, abs=1e-3
    )
    assert (tmp_path / "model.bin").stat().st_size > 10**6


def test_the_export_check_notices_a_file_that_differs_from_pytorch():
    _, network, calibration, _ = networks.load(SHIPPED_MODEL)
    with pytest.raises(ModelError, match="differs from PyTorch"):
        check_onnx(SHIPPED_MODEL.read_bytes(), network, replace(calibration, scorer=plain_scorer()))


def test_weights_of_four_conditions_keep_their_rows_and_never_see_the_others(tmp_path):
    weights = networks.build("paddynet").state_dict()
    for key in weights:
        if re.fullmatch(r"(lesions\.\d\.1|near\.1|far\.1)\.(weight|bias)", key):
            weights[key] = torch.rand_like(weights[key][: 4 if key.startswith("lesions") else 6])
    torch.save({"recipe": {"network": "paddynet", "side": 64}, "average": weights}, tmp_path / "old.pt")
    bias = networks.load(tmp_path / "old.pt").network.near[1].bias
    assert bias[[0, 1, 2, 3, 8, 9]].tolist() == weights["near.1.bias"].tolist()
    assert bias[4:8].max() < -5 < 5 < bias[10]


def test_a_second_opinion_is_trained_and_then_teaches_a_model_that_is_fused_with_it(data, tmp_path):
    """On the shipped backbone, which is what the recipe would download and quantise."""
    data = shutil.copytree(data / "valid", tmp_path / "data" / "train").parent
    (data / "data.yaml").write_text(f"names: {list(DRAWN)}")
    (data / "train" / "tungro").mkdir()
    (data / "train" / "tungro" / "a.jpg").write_bytes(sketch_jpeg("other", 0))
    (data / "val" / "healthy").mkdir(parents=True)
    (data / "val" / "healthy" / "b.jpg").write_bytes(sketch_jpeg(None, 77))
    (tmp_path / "second").mkdir()
    onnx.utils.extract_model(SECOND_MODEL, tmp_path / "second" / "backbone.onnx", ["photo"], ["patches"])
    run("train", data, "--recipe", "second-opinion", "--out", tmp_path / "second", *TINY[:4], "--steps", 12)
    opinion = tmp_path / "second" / "second-opinion.onnx"
    run(
        "train",
        data,
        "--recipe",
        "shipped",
        "--start",
        SHIPPED_MODEL,
        "--opinion",
        opinion,
        "--out",
        tmp_path,
        *TINY,
    )

    small = Detector(tmp_path / "model.onnx")
    assert not small.takes_second_opinion
    features = small.with_second_opinion(SecondOpinion(opinion)).read(sketch_jpeg(None, 77))[1].features
    assert Reference.load(tmp_path / "reference.npz").trials[0] == pytest.approx(features, abs=0.05, rel=0.01)
