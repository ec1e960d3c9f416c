"""Write a network for NCNN, Tencent's runtime for phones and small boards, and check it against PyTorch."""

import json
import shutil
import subprocess
import tempfile
import warnings
from pathlib import Path

import ncnn
import numpy as np
import pnnx
import torch
from torch import Tensor, nn

from paddyvision.labels import CONDITIONS
from paddyvision.modelfile import ModelError
from paddyvision.training.deployed import Calibration
from paddyvision.training.exporting import difference, trial_pictures, within_tolerance


class _Maps(nn.Module):
    """Only the convolutional part: NCNN has no shape arithmetic for laying out cells at any input size."""

    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.network = network

    def forward(self, photos: Tensor) -> tuple[Tensor, ...]:
        sides, lesions, evidence = self.network.maps(photos)
        return (*sides, *lesions) if evidence is None else (*sides, *lesions, evidence)


def to_ncnn(network: nn.Module, calibration: Calibration, folder: Path) -> float:
    """Write model.param, model.bin and model.json. Returns the largest difference from PyTorch."""
    maps, side = _Maps(network).eval(), calibration.overview
    with tempfile.TemporaryDirectory() as name, warnings.catch_warnings(action="ignore"):
        scratch = Path(name)
        torch.jit.trace(maps, torch.zeros(1, 3, side, side), check_trace=False).save(scratch / "model.pt")
        arguments = [
            "model.pt",
            f"inputshape=[1,3,{side},{side}]",
            "inputshape2=[1,3,224,384]",
            "fp16=0",
        ]
        converter = subprocess.run([pnnx.EXEC_PATH, *arguments], cwd=scratch, capture_output=True, text=True)
        if converter.returncode:
            raise ModelError(f"pnnx could not convert the network: {converter.stderr[-300:]}")
        worst = _check(maps, scratch)
        folder.mkdir(parents=True, exist_ok=True)
        for suffix in ("param", "bin"):
            shutil.copyfile(scratch / f"model.ncnn.{suffix}", folder / f"model.{suffix}")
    settings = {"conditions": CONDITIONS, "strides": network.strides, "calibration": calibration.as_json()}
    (folder / "model.json").write_text(json.dumps(settings, indent=1))
    return worst


def _check(maps: _Maps, folder: Path) -> float:
    net = ncnn.Net()
    net.opt.num_threads = 1
    net.opt.use_fp16_packed = net.opt.use_fp16_storage = net.opt.use_fp16_arithmetic = False
    if net.load_param(str(folder / "model.ncnn.param")) or net.load_model(str(folder / "model.ncnn.bin")):
        raise ModelError("NCNN cannot load the converted network.")
    differences = []
    for picture in trial_pictures():
        pixels = np.ascontiguousarray(picture.astype(np.float32).transpose(2, 0, 1) / 255)
        with torch.no_grad():
            wanted = maps(torch.from_numpy(pixels)[None])
        with net.create_extractor() as extractor:
            extractor.input("in0", ncnn.Mat(pixels).clone())
            for number, want in enumerate(wanted):
                status, got = extractor.extract(f"out{number}")
                if status or np.array(got).shape != want.shape[1:]:
                    raise ModelError("NCNN cannot run the converted network.")
                differences.append(difference(np.array(got), want[0].numpy()))
    return within_tolerance("NCNN", differences)
