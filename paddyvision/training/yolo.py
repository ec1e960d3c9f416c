"""YOLOv8n, and the two changes that TLI-YOLO makes to it: a stride-4 level and the C2f_iRMB block."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from paddyvision.training.heads import Maps, Prediction, conv, gather, score_layer

BINS = 16
_WIDTHS = (32, 64, 128, 256)  # at strides 4, 8, 16 and 32


class InvertedResidualMobileBlock(nn.Module):
    """iRMB: attention in windows, with queries and keys from the unexpanded input, then a depthwise layer."""

    def __init__(self, width: int, window: int, expansion: int = 2) -> None:
        super().__init__()
        self.window, wide = window, width * expansion
        self.norm = nn.BatchNorm2d(width)
        self.query_key = nn.Conv2d(width, 2 * width, 1)
        self.value = nn.Sequential(nn.Conv2d(width, wide, 1), nn.GELU())
        self.local = conv(wide, wide, 3, groups=wide)
        self.shrink = nn.Conv2d(wide, width, 1)

    def forward(self, features: Tensor) -> Tensor:
        normal = self.norm(features)
        query, key = self._windows(self.query_key(normal)).chunk(2, -1)
        value = self.value(normal)
        mixed = (query @ key.transpose(1, 2) * query.shape[-1] ** -0.5).softmax(-1) @ self._windows(value)
        photos, width, rows, columns = value.shape
        mixed = mixed.reshape(
            photos, rows // self.window, columns // self.window, self.window, self.window, width
        )
        mixed = mixed.permute(0, 5, 1, 3, 2, 4).reshape(photos, width, rows, columns)
        return features + self.shrink(mixed + self.local(mixed))

    def _windows(self, features: Tensor) -> Tensor:
        photos, width, rows, columns = features.shape
        tiles = features.reshape(
            photos, width, rows // self.window, self.window, columns // self.window, self.window
        )
        return tiles.permute(0, 2, 4, 3, 5, 1).reshape(-1, self.window**2, width)


class Bottleneck(nn.Module):
    def __init__(self, width: int, shortcut: bool, irmb: bool) -> None:
        super().__init__()
        self.shortcut = shortcut
        self.layers = nn.Sequential(conv(width, width, 3), conv(width, width, 3))
        if irmb:
            # Windows of 32 pixels divide every picture. The stride here is a quarter of the width.
            self.layers.append(InvertedResidualMobileBlock(width, window=32 // (width // 4)))

    def forward(self, features: Tensor) -> Tensor:
        return features + self.layers(features) if self.shortcut else self.layers(features)


class C2f(nn.Module):
    """Half the channels pass through a chain of bottlenecks, and every link's output is kept."""

    def __init__(
        self, inputs: int, outputs: int, depth: int = 1, shortcut: bool = False, irmb: bool = False
    ) -> None:
        super().__init__()
        half = outputs // 2
        self.split = conv(inputs, outputs)
        self.chain = nn.ModuleList(Bottleneck(half, shortcut, irmb) for _ in range(depth))
        self.join = conv((2 + depth) * half, outputs)

    def forward(self, features: Tensor) -> Tensor:
        parts = list(self.split(features).chunk(2, 1))
        for link in self.chain:
            parts.append(link(parts[-1]))
        return self.join(torch.cat(parts, 1))


class SPPF(nn.Module):
    """Three 5 by 5 poolings in a row see as far as poolings of 5, 9 and 13."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.narrow, self.join = conv(width, width // 2), conv(2 * width, width)

    def forward(self, features: Tensor) -> Tensor:
        parts = [self.narrow(features)]
        for _ in range(3):
            parts.append(functional.max_pool2d(parts[-1], 5, 1, 2))
        return self.join(torch.cat(parts, 1))


def _branch(inputs: int, width: int, outputs: int, bias: float) -> nn.Sequential:
    return nn.Sequential(conv(inputs, width, 3), conv(width, width, 3), score_layer(width, outputs, bias))


class Yolo(nn.Module):
    """`irmb` changes the block that makes the finest level, which is where the paper puts it."""

    def __init__(self, classes: int, stride_4: bool = False, irmb: bool = False) -> None:
        super().__init__()
        self.stem = conv(3, 16, 3, 2)
        self.backbone = nn.ModuleList(
            nn.Sequential(conv(width // 2, width, 3, 2), C2f(width, width, depth, shortcut=True))
            for width, depth in zip(_WIDTHS, (1, 2, 2, 1), strict=True)
        )
        self.backbone[-1].append(SPPF(_WIDTHS[-1]))
        widths = _WIDTHS if stride_4 else _WIDTHS[1:]
        self.strides = tuple(width // 8 for width in widths)
        self.down = nn.ModuleList(
            C2f(3 * width, width, irmb=irmb and width == widths[0]) for width in widths[:-1]
        )
        self.shrink = nn.ModuleList(conv(width, width, 3, 2) for width in widths[:-1])
        self.up = nn.ModuleList(C2f(3 * width, 2 * width) for width in widths[:-1])
        self.sides = nn.ModuleList(_branch(width, 4 * BINS, 4 * BINS, 0) for width in widths)
        self.lesions = nn.ModuleList(_branch(width, max(widths[0], classes), classes, -6) for width in widths)

    def forward(self, photos: Tensor) -> Prediction:
        return gather(*self.maps(photos), self.strides)

    def maps(self, photos: Tensor) -> Maps:
        features, levels = self.stem(photos), []
        for stage in self.backbone:
            features = stage(features)
            levels.append(features)
        levels = levels[-len(self.strides) :]
        for number in reversed(range(len(self.down))):
            above = functional.interpolate(levels[number + 1], scale_factor=2.0)
            levels[number] = self.down[number](torch.cat([above, levels[number]], 1))
        for number, (shrink, block) in enumerate(zip(self.shrink, self.up, strict=True)):
            levels[number + 1] = block(torch.cat([shrink(levels[number]), levels[number + 1]], 1))
        sides = [head(level) for head, level in zip(self.sides, levels, strict=True)]
        lesions = [head(level) for head, level in zip(self.lesions, levels, strict=True)]
        return sides, lesions, None
