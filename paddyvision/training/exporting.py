"""Write a network as ONNX, and check the file against PyTorch."""

import io
import json
import warnings
from dataclasses import asdict

import numpy as np
import onnx
import torch
from torch import nn

from paddyvision.labels import CONDITIONS, FINDINGS
from paddyvision.modelfile import FORMAT, METADATA_KEY, ModelError, ModelFile
from paddyvision.sketches import sketch
from paddyvision.training.deployed import DETAIL, OUTPUTS, OVERLAP, Calibration, Deployed

TOLERANCE = 1e-3


def to_onnx(network: nn.Module, name: str, calibration: Calibration) -> bytes:
    deployed = Deployed(network, calibration).eval()
    file = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            deployed,
            (torch.zeros(1, calibration.overview, calibration.overview, 3, dtype=torch.uint8),),
            file,
            input_names=["photo"],
            output_names=list(OUTPUTS),
            dynamic_axes={
                "photo": {1: "height", 2: "width"},
                "boxes": {2: "cells"},
                "fine_boxes": {2: "cells"},
            },
            opset_version=17,
            dynamo=False,
            # Batch normalisation stays apart, so training can go on from the file. The runtime folds it.
            do_constant_folding=False,
        )
    model = onnx.load_model_from_string(file.getvalue())
    settings = {
        "format": FORMAT,
        "network": name,
        "conditions": CONDITIONS,
        "overview": calibration.overview,
        "detail": DETAIL,
        "thresholds": dict.fromkeys(FINDINGS, 0.5),
        "box_thresholds": dict(zip(CONDITIONS, calibration.box_thresholds, strict=True)),
        "overlap": OVERLAP,
        "calibration": asdict(calibration),
    }
    onnx.helper.set_model_props(model, {METADATA_KEY: json.dumps(settings)})
    return model.SerializeToString()


def check_onnx(data: bytes, network: nn.Module, calibration: Calibration) -> float:
    """The largest difference from PyTorch, on pictures of other shapes than the one traced."""
    file, deployed = ModelFile(data), Deployed(network, calibration).eval()
    differences = []
    for condition, size in zip(CONDITIONS, ((320, 256), (224, 384), (640, 352), (96, 64)), strict=True):
        pixels = np.array(sketch(condition, 0).resize(size))[None]
        with torch.no_grad():
            wanted = deployed(torch.from_numpy(pixels))
        pairs = zip(file.run(list(OUTPUTS), pixels), wanted, strict=True)
        differences += [difference(got, want.numpy()) for got, want in pairs]
    return within_tolerance("ONNX", differences)


def difference(got: np.ndarray, wanted: np.ndarray) -> float:
    """Absolute for scores, and relative for large values such as pixels."""
    return float((np.abs(got - wanted) / np.maximum(np.abs(wanted), 1)).max())


def within_tolerance(kind: str, differences: list[float]) -> float:
    worst = float(np.max(differences))
    if not worst <= TOLERANCE:
        raise ModelError(f"The {kind} file differs from PyTorch by {worst:.2g}; the limit is {TOLERANCE}.")
    return worst
