"""Write a network as ONNX, and check the file against PyTorch."""

import io
import warnings

import numpy as np
import torch
from torch import nn

from paddyvision.labels import CONDITIONS
from paddyvision.learning.writing import with_settings
from paddyvision.modelfile import FORMAT, ModelError, ModelFile
from paddyvision.sketches import DRAWN, sketch
from paddyvision.training.deployed import BOX_THRESHOLD, DETAIL, OUTPUTS, OVERLAP, Calibration, Deployed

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
            dynamic_axes={"photo": {1: "height", 2: "width"}, "boxes": {2: "cells"}},
            opset_version=17,
            dynamo=False,
            # Batch normalisation stays apart, so training can go on from the file. The runtime folds it.
            do_constant_folding=False,
        )
    settings = {
        "format": FORMAT,
        "network": name,
        "conditions": CONDITIONS,
        "overview": calibration.overview,
        "detail": DETAIL,
        "box_thresholds": dict.fromkeys(CONDITIONS, BOX_THRESHOLD) | calibration.box_thresholds,
        "overlap": OVERLAP,
        "calibration": calibration.as_json(),
    }
    return with_settings(file.getvalue(), settings, calibration.scorer, calibration.fusion)


def trial_pictures() -> list[np.ndarray]:
    sizes = ((320, 256), (224, 384), (640, 352), (96, 64))
    return [np.array(sketch(drawn, 0).resize(size)) for drawn, size in zip(DRAWN, sizes, strict=True)]


def check_onnx(data: bytes, network: nn.Module, calibration: Calibration) -> float:
    """The largest difference from PyTorch, on pictures of other shapes than the one traced."""
    file, deployed = ModelFile(data), Deployed(network, calibration).eval()
    differences = []
    for picture in trial_pictures():
        pixels = picture[None]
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
