"""The networks by name, and their weights from a checkpoint or an exported model."""

import json
import pickle
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import onnx
import torch
from torch import Tensor, nn

from paddyvision.labels import CONDITIONS, EVIDENCE, FINDINGS, OTHER
from paddyvision.modelfile import FIRST_CLASSES, METADATA_KEY, OURS, Fusion, ModelError, ModelFile, read_model
from paddyvision.scoring import Scorer
from paddyvision.training.deployed import BOX_THRESHOLD, DETAIL, Calibration, plain_scorer
from paddyvision.training.paddynet import PaddyNet
from paddyvision.training.yolo import Yolo

# The layers with a row for each condition.
_SCORING = re.compile(r"(lesions\.\d\.\d|near\.1|far\.1)\.(weight|bias)")
_NEVER = 6
_YOLOS = {
    "yolov8n": {},
    "yolov8n-p2": {"stride_4": True},
    "yolov8n-irmb": {"irmb": True},
    "tli-yolo": {"stride_4": True, "irmb": True},
}


class Trained(NamedTuple):
    name: str
    network: nn.Module
    calibration: Calibration
    calibrated: bool  # false for a run that has not finished


def build(name: str, classes: int = len(CONDITIONS), pretrained: bool = False) -> nn.Module:
    """`pretrained` downloads the backbone's ImageNet weights; the papers' networks have none."""
    if name == "paddynet":
        return PaddyNet(pretrained)
    if name not in _YOLOS:
        raise ModelError(f"There is no network named {name!r}.")
    return Yolo(classes, **_YOLOS[name])


def transfer(source: nn.Module, target: nn.Module) -> None:
    """Copy every weight that fits: all of them, unless the two have different classes."""
    shapes = {name: value.shape for name, value in target.state_dict().items()}
    fitting = {name: value for name, value in source.state_dict().items() if shapes.get(name) == value.shape}
    target.load_state_dict(fitting, strict=False)


def load(path: Path) -> Trained:
    """From one of our ONNX files, or from a run's checkpoint.pt."""
    try:
        trained = _checkpoint(path) if path.suffix == ".pt" else _exported(path)
    except (
        KeyError,
        TypeError,
        ValueError,
        RuntimeError,
        EOFError,
        OSError,
        pickle.UnpicklingError,
    ) as error:
        raise ModelError(f"{path} does not hold the weights of a PaddyWatch network.") from error
    trained.network.eval()
    return trained


def _with_weights(name: str, weights: dict[str, Tensor], classes: Sequence[str]) -> nn.Module:
    """A network of today's conditions. Any that the weights do not know are never seen."""
    network = build(name)
    state = network.state_dict()
    for key, own in state.items():
        if not own.is_floating_point():
            continue
        stored = weights[key]
        if _SCORING.fullmatch(key) and tuple(classes) != CONDITIONS:
            rows = dict(zip((*classes, OTHER, EVIDENCE[-2]), stored, strict=False))
            blank = torch.zeros_like(own[0])
            never = blank - _NEVER * key.endswith("bias")
            stored = torch.stack(
                [rows.get(row, -never if row == EVIDENCE[-1] else never) for row in EVIDENCE[: len(own)]]
            )
        state[key] = stored
    network.load_state_dict(state)
    return network


def _checkpoint(path: Path) -> Trained:
    saved = torch.load(path, map_location="cpu", weights_only=True)
    name, classes = saved["recipe"]["network"], saved.get("conditions", FIRST_CLASSES)
    boxed = dict.fromkeys(FIRST_CLASSES, BOX_THRESHOLD)
    calibration = Calibration(min(saved["recipe"]["side"], DETAIL), box_thresholds=boxed)
    return Trained(name, _with_weights(name, saved["average"], classes), calibration, False)


def _exported(path: Path) -> Trained:
    data = read_model(path)
    file = ModelFile(data)
    if file.kind != OURS:
        raise ModelError(f"{path} was not made by `paddywatch train`, so its weights cannot be reused.")
    graph = onnx.load_model_from_string(data).graph
    stored = {tensor.name: torch.tensor(onnx.numpy_helper.to_array(tensor)) for tensor in graph.initializer}
    for node in graph.node:  # the exporter stores equal tensors once
        if node.op_type == "Identity" and node.input[0] in stored:
            stored[node.output[0]] = stored[node.input[0]]
    weights = {
        name.removeprefix("network."): value for name, value in stored.items() if name.startswith("network.")
    }
    text = file.metadata[METADATA_KEY]
    settings = json.loads(text)
    name, kept = settings["network"], settings["calibration"]
    if settings["format"] == 1:  # it subtracted a logit from each finding, and one from "is a crop"
        scorer, cuts = plain_scorer(), dict(zip((*file.class_names, OTHER), kept["findings"], strict=True))
        scorer.weight[-1, :-1] = -np.array([*(cuts.get(finding, 0) for finding in FINDINGS), kept["crop"]])
        calibration = Calibration(settings["overview"], scorer, settings["box_thresholds"])
    else:
        scorer, fusion = Scorer.from_json(kept), Fusion.parse(text)
        calibration = Calibration(settings["overview"], scorer, kept["box_thresholds"], fusion)
    return Trained(name, _with_weights(name, weights, file.class_names), calibration, True)
