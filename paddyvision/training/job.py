"""One training job from start to model: its stages, its folder and what it may resume."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import torch
from numpy.typing import NDArray
from torch import nn
from tqdm import tqdm

from paddyvision.datasets import DatasetError, Example, class_names, read_split
from paddyvision.labels import CONDITIONS
from paddyvision.modelfile import ModelError
from paddyvision.opinion import SECOND_MODEL, SecondOpinion
from paddyvision.training import networks
from paddyvision.training.batches import Batches
from paddyvision.training.calibration import Calibrator
from paddyvision.training.deployed import BOX_THRESHOLD, DETAIL, Calibration
from paddyvision.training.exporting import check_onnx, to_onnx
from paddyvision.training.loop import Run
from paddyvision.training.opinion.hints import stored_hints
from paddyvision.training.recipes import Recipe


@dataclass(frozen=True)
class Job:
    recipe: Recipe
    folder: Path
    start: Path | None = None  # first weights; None for ImageNet's, or random for the papers' networks
    transfer: tuple[Path, ...] = ()  # YOLO data sets of other subjects to learn first, in order
    device: str = "cpu"
    workers: int = 0
    transfer_steps: int = 0  # for each transfer stage; 0 for as long as the recipe's own
    opinion: Path = SECOND_MODEL  # the teacher, and what the result is fused with
    watch: Callable[[Run], None] | None = None  # called after each step of the last stage

    def run(self, train: Sequence[Example], val: Sequence[Sequence[Example]]) -> Path:
        """Train or resume, calibrate on `val` (one list a source), and return the model file."""
        torch.manual_seed(self.recipe.seed)
        network, calibration = self._first_weights()
        for number, root in enumerate(self.transfer, 1):
            examples = read_split(root, "train", any_lesion=True)
            if not examples:
                raise DatasetError(f"{root} holds no training photos with boxes.")
            recipe = self.recipe
            if self.transfer_steps:
                recipe = replace(recipe, steps=self.transfer_steps, epochs=0)
            network = self._stage(network, recipe, examples, f"transfer-{number}", max(class_names(root)) + 1)
        opinion = SecondOpinion(self.opinion) if self.recipe.taught or calibration.fusion else None
        hints = (
            stored_hints(opinion, train, self.folder / "hints.npz") if opinion and self.recipe.taught else {}
        )
        network = self._stage(network, self.recipe, train, "checkpoint", hints=hints)
        drawn = {CONDITIONS[box.kind] for example in train for box in example.boxes or ()}
        boxed = dict.fromkeys(sorted(drawn), BOX_THRESHOLD) | calibration.box_thresholds
        calibration = replace(calibration, overview=min(self.recipe.side, DETAIL), box_thresholds=boxed)
        calibrator = Calibrator(network, calibration, opinion)
        calibration = calibrator.calibration(val)
        if self.recipe.taught:
            reference = calibrator.reference(train, [example for source in val for example in source])
            reference.save(self.folder / "reference.npz")
        data = to_onnx(network, self.recipe.network, calibration)
        check_onnx(data, network, calibration)
        model = self.folder / "model.onnx"
        model.write_bytes(data)
        return model

    def _first_weights(self) -> tuple[nn.Module, Calibration]:
        if self.transfer and self.recipe.network == "paddynet":
            raise ModelError(
                "--transfer is for the papers' networks; this one starts from pretrained weights."
            )
        if self.start is None:
            resuming = (self.folder / "checkpoint.pt").exists()
            return networks.build(self.recipe.network, pretrained=not resuming), Calibration()
        name, network, calibration, _ = networks.load(self.start)
        if name != self.recipe.network:
            raise ModelError(
                f"{self.start} holds a {name} network, and the recipe trains {self.recipe.network}."
            )
        return network, calibration

    def _stage(
        self,
        before: nn.Module,
        recipe: Recipe,
        examples: Sequence[Example],
        name: str,
        classes: int = len(CONDITIONS),
        hints: Mapping[Example, NDArray] | None = None,
    ) -> nn.Module:
        if recipe.epochs:
            recipe = replace(recipe, steps=recipe.epochs * math.ceil(len(examples) / recipe.batch))
        network = networks.build(recipe.network, classes)
        networks.transfer(before, network)
        run = Run(network, recipe, self.folder / f"{name}.pt", self.device)
        if run.saved_recipe not in (None, asdict(recipe)):
            raise ModelError(
                f"{self.folder} holds a run with other settings or photos. Choose another --out."
            )
        if run.step < recipe.steps:
            title = "Training" if name == "checkpoint" else "Pre-training"
            with tqdm(desc=title, total=recipe.steps, initial=run.step, unit="step", mininterval=2) as bar:
                for losses in run.train(Batches(examples, recipe, hints or {}), self.workers):
                    bar.set_postfix({part: f"{loss:.2f}" for part, loss in losses.items()}, refresh=False)
                    bar.update()
                    if self.watch and name == "checkpoint":
                        self.watch(run)
        return run.average.cpu()


def choose_device(wanted: str | None, threads: int | None) -> tuple[str, int]:
    """The device to train on, and how many processes should prepare its batches."""
    if threads:
        torch.set_num_threads(threads)
    torch.set_flush_denormal(True)
    device = wanted or ("cuda" if torch.cuda.is_available() else "cpu")
    try:
        torch.zeros(1, device=device)
    except (RuntimeError, AssertionError) as error:
        raise ModelError(f"PyTorch cannot use the device {device!r}.") from error
    return device, 0 if device == "cpu" else min(torch.get_num_threads(), 8)
