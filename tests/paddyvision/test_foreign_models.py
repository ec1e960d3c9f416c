import json

import numpy as np
import onnx
import pytest
from PIL import Image

from paddyrules.verdicts import Verdict
from paddyvision.decoding import Picture
from paddyvision.detector import SHIPPED_MODEL, Detector
from paddyvision.modelfile import MAX_MODEL_BYTES, ModelError
from paddyvision.sketches import sketch_jpeg
from paddyvision.vetting import vet
from tests.support.colour_models import leaf, paddy_model
from tests.support.yolo import yolo_model

NAMES = ("Healthy", "Rice Blast", "Leaf scald")
# Two boxes on one lesion and one on a healthy leaf, in a 320 px input.
ANSWER = np.transpose(
    [(160, 160, 80, 40, 0, 0.9, 0), (162, 160, 80, 40, 0, 0.6, 0), (50, 90, 9, 9, 0.8, 0, 0)]
)
PHOTO = sketch_jpeg(None, 0)  # 480 by 360, so it is shrunk to two thirds and padded by 40 above


@pytest.mark.parametrize(
    "model",
    [
        yolo_model(NAMES, ANSWER),
        yolo_model(NAMES, ANSWER, ("batch", 3, "height", "width"), imgsz="[320, 320]"),
        yolo_model(NAMES, np.vstack([ANSWER, np.full((32, 3), 5)]), task="segment"),
        yolo_model(NAMES, [(120, 140, 200, 180, 0.9, 1), (0, 0, 0, 0, 0, 0)], args="{'nms': True}"),
    ],
    ids=["plain", "dynamic", "segment", "nms"],
)
def test_an_ultralytics_export_gives_one_box_a_lesion_in_the_photos_pixels(model):
    result = Detector(model.SerializeToString()).detect(PHOTO)
    assert result.conditions == ("leaf_blast",)
    assert [box.as_json() for box in result.boxes] == [
        {"condition": "leaf_blast", "confidence": 0.9, "box": [180, 150, 300, 210]}
    ]


@pytest.mark.parametrize(
    ("target", "verdict"),
    [("brown_spot", Verdict.SUSPECTED), ("other", Verdict.OTHER), (None, Verdict.CLEAR)],
)
def test_the_class_map_decides_what_a_class_means(target, verdict):
    detector = Detector(yolo_model(NAMES, ANSWER).SerializeToString(), class_map={"Rice Blast": target})
    result = detector.detect(PHOTO)
    assert result.verdict is verdict
    assert {box.condition for box in result.boxes} == {target} & {"brown_spot"}


def test_a_dark_photo_is_unusable_whichever_model_reads_it():
    night = Picture(Image.new("RGB", (320, 240), (4, 6, 3)), (320, 240))
    assert Detector(yolo_model(NAMES, ANSWER).SerializeToString()).detect(night).reason == "dark"


@pytest.mark.slow
def test_vetting_describes_both_kinds_of_model():
    theirs = vet(yolo_model(NAMES, ANSWER).SerializeToString())
    assert theirs.kind == "yolov8"
    assert theirs.suggested_map == {"Healthy": None, "Rice Blast": "leaf_blast", "Leaf scald": "other"}
    ours = vet(SHIPPED_MODEL.read_bytes())
    assert (ours.kind, ours.checksum) == ("paddywatch", Detector().checksum)


@pytest.mark.slow
def test_vetting_refuses_a_model_that_fails_only_when_run():
    with pytest.raises(ModelError, match="not numbers"):
        vet(yolo_model(NAMES, ANSWER * np.nan).SerializeToString())


def with_external_weights():
    model = yolo_model(NAMES, ANSWER)
    onnx.external_data_helper.set_external_data(model.graph.initializer[0], "weights.bin")
    return model.SerializeToString()


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: b"", "not an ONNX model"),
        (lambda: PHOTO, "not an ONNX model"),
        (lambda: SHIPPED_MODEL.read_bytes()[:100_000], "damaged"),
        (lambda: bytes(MAX_MODEL_BYTES + 1), "larger than 100 MB"),
        (with_external_weights, "other files"),
    ],
)
def test_vetting_refuses_a_broken_file_and_names_the_cause(make, cause):
    with pytest.raises(ModelError, match=cause):
        vet(make())


@pytest.mark.parametrize(
    ("model", "cause"),
    [
        (yolo_model((), ANSWER), "names no classes"),
        (yolo_model(NAMES, ANSWER, task="classify"), "only detection"),
        (yolo_model(NAMES[:2], ANSWER), "does not fit its classes"),
        (yolo_model(NAMES, ANSWER * 9), "from 0 to 1"),
        (yolo_model(NAMES, ANSWER, (1, 3, 9000, 9000)), "2,048"),
        (yolo_model(NAMES, ANSWER, paddywatch=json.dumps({"format": 3})), "format 3"),
        (yolo_model(NAMES, ANSWER, paddywatch="[]"), "settings are damaged"),
    ],
)
def test_a_model_that_is_no_usable_detector_is_refused(model, cause):
    with pytest.raises(ModelError, match=cause):
        Detector(model.SerializeToString()).detect(PHOTO)


def with_classes(classes):
    """A file in format 1 whose first output is red."""
    model = onnx.load_from_string(paddy_model())
    settings = json.loads(model.metadata_props[0].value) | {"conditions": classes}
    settings["thresholds"] = settings["box_thresholds"] = dict.fromkeys([*classes, "other"], 0.5)
    model.metadata_props[0].value = json.dumps(settings)
    return model.SerializeToString()


def test_a_file_is_read_by_its_own_list_of_classes():
    result = Detector(with_classes(["rats", "leaf_folder", "brown_spot", "leaf_blast"])).detect(leaf("sick"))
    assert (result.conditions, result.boxes[0].condition) == (("rats",), "rats")
    with pytest.raises(ModelError, match="'rust', which is not a known condition"):
        Detector(with_classes(["rust", "leaf_folder", "brown_spot", "leaf_blast"]))
    with pytest.raises(ModelError, match="does not fit its classes"):
        Detector(with_classes(["rats"])).detect(leaf("sick"))


def test_a_model_that_was_not_calibrated_with_the_second_opinion_answers_alone():
    assert not Detector(paddy_model()).with_second_opinion().detect(leaf("sick")).second_opinion
