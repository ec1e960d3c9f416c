"""The shipped network: MobileNetV4 under a light pyramid, with lesion boxes and an evidence map."""

import timm
import torch
from torch import Tensor, nn
from torch.nn import functional

from paddyvision.labels import CONDITIONS, EVIDENCE
from paddyvision.training.heads import Maps, Prediction, conv, gather, score_layer

BACKBONE = "mobilenetv4_conv_small.e2400_r224_in1k"
WIDTH = 64
BINS = 12


def _separable(stride: int = 1, kernel: int = 5) -> nn.Sequential:
    return nn.Sequential(
        conv(WIDTH, WIDTH, kernel, stride, groups=WIDTH, activation=nn.Identity),
        conv(WIDTH, WIDTH, activation=nn.ReLU),
    )


def _doubled(level: Tensor) -> Tensor:
    return functional.interpolate(level, scale_factor=2.0)


class PaddyNet(nn.Module):
    """Takes RGB from 0 to 1.

    A cell's evidence for a condition is its best lesion logit plus a term from its surroundings. Labels of
    whole photos therefore train the lesion scores, and a verdict can point at the cells that raised it.
    """

    strides = (8, 16, 32)

    def __init__(self, pretrained: bool = False) -> None:
        super().__init__()
        backbone = timm.create_model(BACKBONE, pretrained=pretrained, drop_path_rate=0.15)
        self.register_buffer("mean", torch.tensor(backbone.pretrained_cfg["mean"]).view(1, 3, 1, 1))
        self.register_buffer("spread", torch.tensor(backbone.pretrained_cfg["std"]).view(1, 3, 1, 1))
        # The layers down to stride 4 stay as ImageNet left them: they would take a third of each step.
        self.stem = nn.Sequential(backbone.conv_stem, backbone.bn1, backbone.blocks[0]).requires_grad_(False)
        self.stages = nn.ModuleList([backbone.blocks[1], backbone.blocks[2], backbone.blocks[3:]])
        self.lateral = nn.ModuleList(conv(width, WIDTH, activation=nn.Identity) for width in (64, 96, 960))
        self.down = nn.ModuleList(_separable() for _ in range(2))
        self.shrink = nn.ModuleList(_separable(2, 3) for _ in range(2))
        self.up = nn.ModuleList(_separable() for _ in range(2))
        self.sides = nn.ModuleList(
            nn.Sequential(_separable(kernel=kernel), score_layer(WIDTH, 4 * BINS, 0)) for kernel in (3, 5, 5)
        )
        self.lesions = nn.ModuleList(
            nn.Sequential(_separable(kernel=3), score_layer(WIDTH, len(CONDITIONS), -5)) for _ in self.strides
        )
        self.near = nn.Sequential(_separable(kernel=3), score_layer(WIDTH, len(EVIDENCE), 0))
        self.far = nn.Sequential(nn.Dropout2d(0.15), score_layer(960, len(EVIDENCE), 0))

    def train(self, mode: bool = True) -> "PaddyNet":
        super().train(mode)
        self.stem.eval()
        return self

    def forward(self, photos: Tensor, white: float = 1) -> Prediction:
        """The pixels run from 0 to `white`."""
        # One photo at a time stays in the processor's cache, and the frozen layers need no batch statistics.
        parts = photos.split(1) if self.training and photos.device.type == "cpu" else [photos]
        maps, looks = self._late(torch.cat([self._frozen(part, white) for part in parts]))
        return gather(*maps, self.strides)._replace(looks=looks)

    def maps(self, photos: Tensor) -> Maps:
        return self._late(self._frozen(photos))[0]

    def _frozen(self, photos: Tensor, white: float = 1) -> Tensor:
        first, normalise, block = self.stem
        weights = first.weight / (self.spread * white)  # far fewer to divide than the pixels
        return block(normalise(functional.conv2d(photos - self.mean * white, weights, None, 2, 1)))

    def _late(self, features: Tensor) -> tuple[Maps, Tensor]:
        levels = []
        for stage, lateral in zip(self.stages, self.lateral, strict=True):
            features = stage(features)
            levels.append(lateral(features))
        fine, middle, coarse = levels
        middle = middle + self.down[0](middle + _doubled(coarse))
        fine = fine + self.down[1](fine + _doubled(middle))
        middle = middle + self.up[0](middle + self.shrink[0](fine))
        coarse = coarse + self.up[1](coarse + self.shrink[1](middle))
        levels = [fine, middle, coarse]
        sides = [head(level) for head, level in zip(self.sides, levels, strict=True)]
        lesions = [head(level) for head, level in zip(self.lesions, levels, strict=True)]

        best = torch.maximum(functional.max_pool2d(lesions[0], 2), lesions[1])
        best = torch.maximum(best, _doubled(lesions[2])) + 3
        near = self.near[0](middle)
        context = self.near[1](near) + _doubled(self.far(features))
        boxed = len(CONDITIONS)
        evidence = torch.cat([context[:, :boxed] + best, context[:, boxed:]], 1)
        return (sides, lesions, evidence), torch.cat([middle, near], 1)
