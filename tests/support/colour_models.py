"""Models that judge by colour alone, so that a test knows their answer whichever weights are shipped."""

import hashlib
import itertools
import json

import numpy as np
import onnx
from django.core.files.base import ContentFile
from onnx.numpy_helper import from_array
from PIL import Image

from detection.models import Activation, ModelVersion
from paddyvision.modelfile import FIRST_CLASSES
from tests.support.phones import jpeg

COLOURS = {"sick": (230, 60, 20), "clear": (20, 200, 20), "other": (20, 60, 230), "dark": (4, 4, 4)}
_serial = itertools.count()


def leaf(kind, size=(320, 240)):
    """A photo with bytes of its own."""
    return jpeg(Image.new("RGB", size, COLOURS[kind]), comment=str(next(_serial)))


def _model(text, constants, metadata):
    model = onnx.parser.parse_model('<ir_version: 8, opset_import: ["": 17]>' + text)
    model.graph.initializer.extend(from_array(np.float32(value), name) for name, value in constants.items())
    onnx.helper.set_model_props(model, metadata)
    return model.SerializeToString()


def paddy_model(red_means="leaf_blast"):
    """In our own format: red is the condition given, blue is other damage, and black is too dark."""
    meanings = np.zeros((3, 5))
    meanings[0, FIRST_CLASSES.index(red_means)] = meanings[2, 4] = 1 / 255
    graph = """colours (uint8[1, H, W, 3] pixels) => (float[1, 8, 1] boxes, float[1, 5] scores,
            float[1, 4] faults, float[1, 8, 1] fine_boxes, float[1, 5] fine_scores) {
        floats = Cast<to = 1>(pixels)
        mean = ReduceMean<axes = [1, 2], keepdims = 0>(floats)
        scores = MatMul(mean, meanings)
        darkness = Gemm(mean, dimming, dark_below)
        faults = Sigmoid(darkness)
        kinds = MatMul(mean, box_meanings)
        row = Concat<axis = 1>(place, kinds)
        last = Constant<value = int64[1] {2}>()
        boxes = Unsqueeze(row, last)
        fine_boxes = Identity(boxes)
        fine_scores = Identity(scores)
    }"""
    constants = {
        "meanings": meanings,
        "box_meanings": meanings[:, :4],
        "dimming": [[-1, 0, 0, 0]] * 3,
        "dark_below": [60, -9, -9, -9],
        "place": [[120, 100, 80, 60]],
    }
    settings = {
        "format": 1,
        "overview": 256,
        "detail": 640,
        "thresholds": dict.fromkeys([*FIRST_CLASSES, "other"], 0.5),
        "box_thresholds": dict.fromkeys(FIRST_CLASSES, 0.5),
        "overlap": 0.45,
    }
    return _model(graph, constants, {"paddywatch": json.dumps(settings)})


def second_format_model():
    """Red is hispa, with no box. Blue is other damage, and black is too far away."""
    graph = """colours (uint8[1, H, W, 3] pixels) => (float[1, 6, 1] boxes, float[1, 3] scores,
            float[1, 5] faults, float[1, 3] features) {
        floats = Cast<to = 1>(pixels)
        features = ReduceMean<axes = [1, 2], keepdims = 0>(floats)
        scores = MatMul(features, meanings)
        distance = Gemm(features, dimming, far_below)
        faults = Sigmoid(distance)
        boxes = Identity(nothing)
    }"""
    constants = {
        "meanings": np.array([[0, 1, 0], [0, 0, 0], [0, 0, 1]]) / 255,
        "dimming": [[0, 0, 0, 0, -1]] * 3,
        "far_below": [-9, -9, -9, -9, 60],
        "nothing": np.zeros((1, 6, 1)),
    }
    shares = {"tungro": 0.5, "hispa": 0.5, "other": 0.5}
    settings = {
        "format": 2,
        "conditions": ["tungro", "hispa"],
        "overview": 256,
        "detail": 640,
        "overlap": 0.45,
    }
    settings |= {"thresholds": shares, "box_thresholds": shares}
    return _model(graph, constants, {"paddywatch": json.dumps(settings)})


def yolo_model():
    """As Ultralytics exports it: each of 25 cells is a box, scored by its red, green and blue."""
    graph = """colours (float[1, 3, 320, 320] images) => (float[1, 7, 25] output0) {
        cells = AveragePool<kernel_shape = [64, 64], strides = [64, 64]>(images)
        shape = Constant<value = int64[3] {1, 3, 25}>()
        scores = Reshape(cells, shape)
        output0 = Concat<axis = 1>(places, scores)
    }"""
    places = [[32 + 64 * column, 32 + 64 * row, 60, 50] for row in range(5) for column in range(5)]
    metadata = {"names": "{0: 'red', 1: 'green', 2: 'blue'}", "task": "detect", "imgsz": "[320, 320]"}
    return _model(graph, {"places": np.array(places).T[None]}, metadata)


def activate(member, data, class_map=None):
    version = ModelVersion.objects.create(
        cooperative=member.cooperative,
        name="colours",
        file=ContentFile(data, "colours.onnx"),
        sha256=hashlib.sha256(data).hexdigest(),
        size=len(data),
        classes=list(class_map or ()),
        class_map=class_map,
        uploaded_by=member.user,
    )
    Activation.objects.create(cooperative=member.cooperative, version=version)
    return version
