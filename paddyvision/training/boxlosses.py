"""Box losses. Each takes predicted and true boxes as x0, y0, x1, y1 and gives one loss a pair."""

import math
from collections.abc import Callable
from functools import partial

import torch
from torch import Tensor, nn

_TINY = 1e-7


def _size(boxes: Tensor) -> Tensor:
    return boxes[..., 2:] - boxes[..., :2]


def iou(first: Tensor, second: Tensor) -> Tensor:
    shared = torch.minimum(first[..., 2:], second[..., 2:]) - torch.maximum(first[..., :2], second[..., :2])
    overlap = _area(shared.clamp(min=0))
    return overlap / (_area(_size(first)) + _area(_size(second)) - overlap + _TINY)


def _area(size: Tensor) -> Tensor:
    return size[..., 0] * size[..., 1]


def _hull(first: Tensor, second: Tensor) -> Tensor:
    """Squared width and height of the smallest box around both."""
    size = torch.maximum(first[..., 2:], second[..., 2:]) - torch.minimum(first[..., :2], second[..., :2])
    return size**2 + _TINY


def _offset(first: Tensor, second: Tensor) -> Tensor:
    """Squared distance between the centres."""
    return (((first[..., :2] + first[..., 2:] - second[..., :2] - second[..., 2:]) / 2) ** 2).sum(-1)


def ciou(predicted: Tensor, true: Tensor) -> Tensor:
    miss = 1 - iou(predicted, true)
    angles = [torch.atan(size[..., 0] / (size[..., 1] + _TINY)) for size in (_size(predicted), _size(true))]
    shape = 4 / math.pi**2 * (angles[0] - angles[1]) ** 2
    weight = (shape / (miss + shape + _TINY)).detach()
    return miss + _offset(predicted, true) / _hull(predicted, true).sum(-1) + weight * shape


def eiou(predicted: Tensor, true: Tensor, alpha: float = 1) -> Tensor:
    """EIoU, and α-EIoU with each whole term raised to `alpha`, which keeps it free of scale."""
    hull = _hull(predicted, true)
    centre = _offset(predicted, true) / hull.sum(-1)
    sides = (_size(predicted) - _size(true)) ** 2 / hull
    return 1 - iou(predicted, true) ** alpha + centre**alpha + (sides**alpha).sum(-1)


class WiseIoU(nn.Module):
    """WIoU v3: boxes of middling quality, measured against the running mean, get the most gradient."""

    def __init__(self, alpha: float = 1.9, delta: float = 3, momentum: float = 0.01) -> None:
        super().__init__()
        self.alpha, self.delta, self.momentum = alpha, delta, momentum
        self.register_buffer("mean_miss", torch.tensor(1.0))

    def forward(self, predicted: Tensor, true: Tensor) -> Tensor:
        miss = 1 - iou(predicted, true)
        if self.training and miss.numel():
            self.mean_miss.lerp_(miss.detach().mean(), self.momentum)
        distance = torch.exp(_offset(predicted, true) / _hull(predicted, true).sum(-1).detach())
        outlier = miss.detach() / self.mean_miss
        return outlier / (self.delta * self.alpha ** (outlier - self.delta)) * distance * miss


def box_loss(name: str) -> Callable[[Tensor, Tensor], Tensor]:
    losses: dict[str, Callable] = {"ciou": ciou, "eiou": eiou, "alpha-eiou": partial(eiou, alpha=3)}
    return WiseIoU() if name == "wiou" else losses[name]
