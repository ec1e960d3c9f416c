"""The frozen backbone as INT8 ONNX. The head is trained on this very graph's output, rounding and all."""

import warnings
from pathlib import Path

import timm
import torch
from onnxruntime.quantization import QuantType, quantize_dynamic
from torch import Tensor, nn
from torch.nn import functional

BACKBONE = "vit_small_patch14_reg4_dinov2.lvd142m"
SIDE = 280
GRID = SIDE // 14
# The last block knows what a thing is. Earlier ones still know its colour and grain.
TAPS = (3, 7, 11)
WIDTH = 384 * len(TAPS)


class Patches(nn.Module):
    def __init__(self, pretrained: bool) -> None:
        super().__init__()
        self.network = timm.create_model(BACKBONE, pretrained=pretrained, img_size=SIDE)
        self.register_buffer("mean", 255 * torch.tensor(self.network.pretrained_cfg["mean"]))
        self.register_buffer("spread", 255 * torch.tensor(self.network.pretrained_cfg["std"]))

    def forward(self, photo: Tensor) -> Tensor:
        pixels = ((photo.float() - self.mean) / self.spread).permute(0, 3, 1, 2)
        taps = self.network.forward_intermediates(pixels, TAPS, output_fmt="NLC", intermediates_only=True)
        return torch.cat([functional.layer_norm(tap, (WIDTH // len(TAPS),)) for tap in taps], 2)


def write_backbone(file: Path, pretrained: bool = True) -> None:
    """`pretrained` downloads the weights from Hugging Face."""
    full = file.with_suffix(".fp32")
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            Patches(pretrained).eval(),
            (torch.zeros(1, SIDE, SIDE, 3, dtype=torch.uint8),),
            full,
            input_names=["photo"],
            output_names=["patches"],
            opset_version=20,
            dynamo=False,
        )
    # Seven bits a weight: with eight, processors without VNNI overflow and give other answers.
    quantize_dynamic(full, file, ["MatMul"], per_channel=True, reduce_range=True, weight_type=QuantType.QInt8)
    full.unlink()
