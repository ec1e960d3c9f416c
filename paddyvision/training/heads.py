"""What every network here answers, and the pieces they share."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

# Sides and lesion logits for each pyramid level, and the evidence map if the network has one.
Maps = tuple[list[Tensor], list[Tensor], Tensor | None]


class Prediction(NamedTuple):
    sides: Tensor  # (photos, cells, 4, bins): logits over the distance to the left, top, right and bottom
    lesions: Tensor  # (photos, cells, classes): logits
    centres: Tensor  # (cells, 2), in pixels
    strides: Tensor  # (cells, 1)
    evidence: Tensor | None = None  # (photos, labels.EVIDENCE, rows, columns): logits for the verdict
    looks: Tensor | None = None  # (photos, features, rows, columns): what the evidence was read from

    def corners(self) -> Tensor:
        return decode_sides(self.sides, self.centres, self.strides)


def decode_sides(sides: Tensor, centres: Tensor, strides: Tensor) -> Tensor:
    """Boxes as x0, y0, x1, y1. Each side lies at the mean of its distribution."""
    bins = torch.arange(sides.shape[-1], dtype=sides.dtype, device=sides.device)
    reach = (sides.softmax(-1) * bins).sum(-1) * strides
    return torch.cat([centres - reach[..., :2], centres + reach[..., 2:]], -1)


def gather(
    sides: list[Tensor], lesions: list[Tensor], evidence: Tensor | None, strides: tuple[int, ...]
) -> Prediction:
    """Lay the cells of all pyramid levels end to end."""
    centres, steps = [], []
    for level, stride in zip(lesions, strides, strict=True):
        rows, columns = (torch.arange(size, device=level.device).float() for size in level.shape[2:])
        y, x = torch.meshgrid(rows, columns, indexing="ij")
        centres.append((torch.stack([x, y], -1).reshape(-1, 2) + 0.5) * stride)
        steps.append(torch.full_like(centres[-1][:, :1], stride))
    flat_sides, flat_lesions = (
        torch.cat([level.permute(0, 2, 3, 1).flatten(1, 2) for level in levels], 1)
        for levels in (sides, lesions)
    )
    flat_sides = flat_sides.reshape(flat_sides.shape[0], -1, 4, int(sides[0].shape[1]) // 4)
    return Prediction(flat_sides, flat_lesions, torch.cat(centres), torch.cat(steps), evidence)


def conv(
    inputs: int,
    outputs: int,
    kernel: int = 1,
    stride: int = 1,
    groups: int = 1,
    activation: type[nn.Module] = nn.SiLU,
) -> nn.Sequential:
    layer = nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2, groups=groups, bias=False)
    return nn.Sequential(layer, nn.BatchNorm2d(outputs, momentum=0.03), activation())


def score_layer(inputs: int, outputs: int, bias: float) -> nn.Conv2d:
    """A last layer that starts near `bias`, so that the many empty cells do not swamp the first steps."""
    layer = nn.Conv2d(inputs, outputs, 1)
    nn.init.normal_(layer.weight, std=0.01)
    nn.init.constant_(layer.bias, bias)
    return layer
