"""The training loop, which can stop at any step and carry on from its last checkpoint."""

import copy
import time
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path

import torch
from torch import Tensor, nn

from paddyvision.labels import CONDITIONS
from paddyvision.training.batches import Batches
from paddyvision.training.losses import Batch, Loss
from paddyvision.training.precision import half_precision
from paddyvision.training.recipes import Recipe

_SAVE_EVERY_SECONDS = 60
_AVERAGE_DECAY = 0.998


def as_input(photos: Tensor) -> Tensor:
    """Bytes in height, width, channel order as the networks take them; the memory stays channels-last."""
    return photos.permute(0, 3, 1, 2).float() / 255


def rate_share(recipe: Recipe, step: int) -> float:
    """Rise, hold, then fall in a line to a hundredth."""
    falling = (1 - step / recipe.steps) / (1 - recipe.hold)
    return min((step + 1) / recipe.warm_up, 1) * min(0.01 + 0.99 * falling, 1)


class Run:
    """`average` is a moving average of the weights, and is the model that comes out."""

    def __init__(self, network: nn.Module, recipe: Recipe, checkpoint: Path, device: str = "cpu") -> None:
        self.recipe, self.checkpoint, self.device = recipe, checkpoint, device
        self.network = network.to(device, memory_format=torch.channels_last)
        self.average = copy.deepcopy(self.network).eval().requires_grad_(False)
        self.loss = Loss(recipe).to(device)
        self.optimiser = _optimiser(self.network, recipe)
        self.step, self.saved_recipe = 0, None
        if checkpoint.exists():
            saved = torch.load(checkpoint, map_location=device)
            self.step, self.saved_recipe = saved["step"], saved["recipe"]
            if self.saved_recipe == asdict(recipe):
                for name, part in self._parts().items():
                    part.load_state_dict(saved[name])

    def train(self, batches: Batches, workers: int = 0) -> Iterator[dict[str, float]]:
        """Yield the losses after each step."""
        loader = torch.utils.data.DataLoader(
            batches,
            batch_size=None,
            sampler=range(self.step, self.recipe.steps),
            num_workers=workers,
            multiprocessing_context="fork" if workers else None,  # shares the decoded photos
        )
        self.network.train()
        saved_at = time.monotonic()
        for batch in loader:
            losses = self._learn(Batch(*(part.to(self.device) for part in batch)))
            if self.step == self.recipe.steps or time.monotonic() - saved_at > _SAVE_EVERY_SECONDS:
                self.save()
                saved_at = time.monotonic()
            yield losses

    def save(self) -> None:
        state = {name: part.state_dict() for name, part in self._parts().items()}
        self.checkpoint.parent.mkdir(parents=True, exist_ok=True)
        partial = self.checkpoint.with_suffix(".partial")
        torch.save(
            {**state, "step": self.step, "recipe": asdict(self.recipe), "conditions": CONDITIONS}, partial
        )
        partial.replace(self.checkpoint)

    def _parts(self) -> dict[str, nn.Module | torch.optim.Optimizer]:
        return {
            "network": self.network,
            "average": self.average,
            "loss": self.loss,
            "optimiser": self.optimiser,
        }

    def _learn(self, batch: Batch) -> dict[str, float]:
        torch.manual_seed(self.recipe.seed * 10**7 + self.step)  # for dropout
        for group in self.optimiser.param_groups:
            group["lr"] = self.recipe.rate * group["share"] * rate_share(self.recipe, self.step)
        with half_precision(self.recipe.network != "paddynet"):  # its depthwise layers gain nothing
            seen = self.network(as_input(batch.photos))
        losses = self.loss(seen._replace(sides=seen.sides.float(), lesions=seen.lesions.float()), batch)
        self.optimiser.zero_grad()
        torch.stack(list(losses.values())).sum().backward()
        nn.utils.clip_grad_norm_(
            self.network.parameters(), self.recipe.clip, error_if_nonfinite=True, foreach=True
        )
        self.optimiser.step()
        self.step += 1
        self._update_average()
        return {name: loss.item() for name, loss in losses.items()}

    @torch.no_grad()
    def _update_average(self) -> None:
        weight = max(1 - _AVERAGE_DECAY, 8 / (self.step + 7))
        pairs = zip(self.average.state_dict().values(), self.network.state_dict().values(), strict=True)
        for average, current in pairs:
            if average.is_floating_point():
                average.lerp_(current, weight)


def _optimiser(network: nn.Module, recipe: Recipe) -> torch.optim.Optimizer:
    groups: dict[tuple[bool, bool], list[Tensor]] = {}
    for name, parameter in network.named_parameters():
        if parameter.requires_grad:
            groups.setdefault((name.startswith("stages."), parameter.ndim > 1), []).append(parameter)
    settings = [
        {
            "params": parameters,
            "share": recipe.backbone_rate if pretrained else 1,
            "weight_decay": recipe.weight_decay if decays else 0,
        }
        for (pretrained, decays), parameters in groups.items()
    ]
    if recipe.optimiser == "sgd":
        return torch.optim.SGD(settings, recipe.rate, momentum=0.937, nesterov=True)
    return torch.optim.AdamW(settings, recipe.rate, betas=(0.9, 0.99), fused=True)
