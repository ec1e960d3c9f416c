"""The networks by name, and their weights from a checkpoint or an exported model."""

import json
import pickle
from pathlib import Path
from typing import NamedTuple

import onnx
import torch
from torch import Tensor, nn

from paddyvision.labels import CONDITIONS
from paddyvision.modelfile import METADATA_KEY, OURS, ModelError, ModelFile, read_model
from paddyvision.training.deployed import DETAIL, Calibration
from paddyvision.training.paddynet import PaddyNet
from paddyvision.training.yolo import Yolo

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
        name, weights, calibration = _checkpoint(path) if path.suffix == ".pt" else _exported(path)
        network = build(name)
        network.load_state_dict({**_counters(network), **weights})
    except (KeyError, TypeError, RuntimeError, EOFError, OSError, pickle.UnpicklingError) as error:
        raise ModelError(f"{path} does not hold the weights of a PaddyWatch network.") from error
    return Trained(name, network.eval(), Calibration(**calibration), "findings" in calibration)


def _counters(network: nn.Module) -> dict[str, Tensor]:
    return {name: value for name, value in network.state_dict().items() if not value.is_floating_point()}


def _checkpoint(path: Path) -> tuple[str, dict[str, Tensor], dict]:
    saved = torch.load(path, map_location="cpu", weights_only=True)
    return saved["recipe"]["network"], saved["average"], {"overview": min(saved["recipe"]["side"], DETAIL)}


def _exported(path: Path) -> tuple[str, dict[str, Tensor], dict]:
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
    settings = json.loads(file.metadata[METADATA_KEY])
    return settings["network"], weights, settings["calibration"]
