"""Named ways to train. Needs no PyTorch, so that the command can list them."""

from dataclasses import dataclass, field, replace

# Shares of each batch, by the method of `staging.Stage` that paints them.
_PADDYNET_MIX = {
    "boxed": 16,
    "mosaic": 24,
    "lesion_free": 2,
    "healed": 3,
    "field": 17,
    "halves": 13,
    "healthy": 4,
    "paper": 6,
    "pasted": 11,
    "not_crop": 2.5,
    "sketch": 1.5,
    "far": 2,
}
# With a teacher's hints, photos that have no boxes can be cut and pasted too.
_TAUGHT_MIX = _PADDYNET_MIX | {
    "boxed": 10,
    "mosaic": 15,
    "healed": 2,
    "field": 18,
    "halves": 0,
    "quarters": 17,
    "grafted": 9,
    "ground": 5,
    "paper": 4,
    "pasted": 8,
}
# A frozen backbone draws no boxes, and knows less of what is not rice than it needs to.
_OPINION_MIX = _TAUGHT_MIX | {
    "boxed": 5,
    "mosaic": 0,
    "field": 32,
    "quarters": 10,
    "grafted": 8,
    "ground": 10,
    "healthy": 10,
    "paper": 5,
    "not_crop": 3,
    "sketch": 2.5,
    "far": 2.5,
}
OPINION = "second-opinion"


@dataclass(frozen=True)
class Recipe:
    network: str = "paddynet"
    box_loss: str = "ciou"
    side: int = 320
    batch: int = 16
    steps: int = 0
    epochs: int = 0  # where set, it decides the steps
    optimiser: str = "adamw"
    rate: float = 1.5e-3
    backbone_rate: float = 0.4  # for pretrained layers, as a share of `rate`
    weight_decay: float = 0.05
    clip: float = 10  # the longest gradient
    warm_up: int = 100  # steps
    hold: float = 0.3  # the share of the run at the full rate, before it falls
    box_gain: float = 5
    class_gain: float = 1
    photo_gain: float = 2
    mix: dict[str, float] = field(default_factory=lambda: dict(_PADDYNET_MIX))
    closing: float = 0.2  # the last share of the run, in which whole photos replace mosaics
    evenness: float = 0.8  # 0 draws photos evenly, 1 draws labels evenly
    colour: tuple[float, float, float] = (0.015, 0.35, 0.25)  # hue, saturation, brightness
    damage: bool = True  # glare, blur and JPEG blocks
    taught: bool = False  # by the second opinion, which shows where the damage is
    seed: int = 0


# The α-EIoU paper's tables 2 and 3. YOLOv8 sums its loss over a batch and ours is a mean, so for the same
# updates the paper's rate of 0.01 is multiplied by the batch size, and its decay and clipping divided by it.
_YOLOV8N = Recipe(
    network="yolov8n",
    side=640,
    epochs=300,
    optimiser="sgd",
    rate=0.01 * 16,
    weight_decay=5e-4 / 16,
    clip=10 / 16,
    hold=0,
    box_gain=7.5,
    class_gain=0.5,
    mix={"yolo_mosaic": 1},
    closing=10 / 300,  # YOLOv8 ends with ten epochs of whole photos
    evenness=0,
    colour=(0.015, 0.7, 0.4),
    damage=False,
)

RECIPES = {
    "fine-tune": Recipe(epochs=30, rate=3e-4, backbone_rate=0.25, warm_up=20, hold=0.2),
    "pretrain": Recipe(steps=8250, side=256),
    "shipped": Recipe(steps=11000, rate=1.2e-3, mix=_TAUGHT_MIX, closing=0.15, taught=True),
    OPINION: Recipe(network=OPINION, steps=3600, mix=_OPINION_MIX, closing=0, evenness=0.6),
    "yolov8n": _YOLOV8N,
    "alpha-eiou": replace(_YOLOV8N, box_loss="alpha-eiou"),
    "tli-yolo": replace(
        _YOLOV8N,
        network="tli-yolo",
        box_loss="wiou",
        epochs=200,
        closing=10 / 200,
        batch=4,
        rate=0.01 * 4,
        weight_decay=5e-4 / 4,
        clip=10 / 4,
    ),
}
