"""Named ways to train."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Recipe:
    network: str = "paddynet"
    box_loss: str = "ciou"
    side: int = 256
    batch: int = 16
    steps: int = 12000
    optimiser: str = "adamw"
    rate: float = 1.5e-3
    backbone_rate: float = 0.4
    weight_decay: float = 0.05
    warm_up: int = 100
    hold: float = 0.5
    box_gain: float = 5
    class_gain: float = 1
    photo_gain: float = 2
    mix: dict[str, float] = field(
        default_factory=lambda: {
            "boxed": 17,
            "mosaic": 14,
            "lesion_free": 3,
            "healed": 4,
            "field": 34,
            "healthy": 3,
            "paper": 6,
            "pasted": 16,
            "not_crop": 2,
            "sketch": 2,
        }
    )
    evenness: float = 0.6
    colour: tuple[float, float, float] = (0.015, 0.35, 0.25)
    damage: bool = True
    clip: float = 10
    seed: int = 0
