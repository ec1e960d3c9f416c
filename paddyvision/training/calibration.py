"""Choose each threshold on val photos."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from PIL import Image
from torch import nn

from paddyvision.datasets import DatasetError, Example
from paddyvision.decoding import PhotoError, decode
from paddyvision.detector import Detector
from paddyvision.evaluation.lesions import LesionScores
from paddyvision.evaluation.trials import run_trials
from paddyvision.labels import CONDITIONS, FINDINGS, NOT_CROP
from paddyvision.readers import overview_size
from paddyvision.training.cutouts import cut_out
from paddyvision.training.deployed import DETAIL, Calibration, Deployed
from paddyvision.training.exporting import to_onnx
from paddyvision.training.swaps import on_backgrounds, retaken, wide_view

HEALTHY_FLAGGED = 0.04  # of each source's healthy photos
PASTED_FLAGGED = 0.12  # of healthy leaves on other backgrounds
RICE_REFUSED = 0.005  # as not a crop
FEWEST_PHOTOS = 10  # of a label, for its threshold to move
_ODD_PHOTOS = 1.75  # may be flagged however small the set, or one wrong label would set a threshold
_RETAKES = 400
_WIDE_VIEWS = 20
_BLUR = 0.3  # logits; a photo this near to a threshold counts partly, so no one photo decides it
_CUTS = np.arange(-1, 3.01, 0.05)  # a few val photos cannot justify trusting the network at longer odds
_BOX_CUTS = (0.1, 0.15, 0.2, 0.25, 0.3, 0.35, 0.4, 0.45, 0.5)


class Logits(NamedTuple):
    findings: NDArray  # (photos, findings)
    crop: NDArray
    fine: NDArray  # (photos, conditions)


class Quiet(NamedTuple):
    logits: NDArray  # of healthy pictures
    allowed: float  # the share of them that may be flagged


def calibrate(network: nn.Module, sources: Sequence[Sequence[Example]], before: Calibration) -> Calibration:
    """Whatever the photos are too few to settle stays as it was `before`."""
    examples = [example for source in sources for example in source]
    if not examples:
        return before
    deployed = Deployed(network, Calibration(before.overview)).eval()
    logits = _logits(deployed, (_overview(_decoded(example), before.overview) for example in examples))
    rice = np.array([NOT_CROP not in example.labels for example in examples])
    truth = np.array([[name in example.labels for name in FINDINGS] for example in examples])
    healthy = [example for example in examples if not example.labels]
    quiet = [
        Quiet(_logits(deployed, (_overview(view, before.overview) for view in views)).findings, allowed)
        for views, allowed in _healthy_views(sources)
    ]
    chosen = thresholds(logits.findings[rice], truth[rice], quiet, before.findings)
    calibration = replace(before, findings=chosen)

    if min(rice.sum(), (~rice).sum()) >= FEWEST_PHOTOS:
        # Midway between nearly all rice and most other things, but never into the rice.
        lowest = np.quantile(logits.crop[rice], RICE_REFUSED)
        calibration = replace(
            calibration,
            crop=round(float(min(lowest, (lowest + np.quantile(logits.crop[~rice], 0.95)) / 2)), 2),
        )

    if len(healthy) >= FEWEST_PHOTOS:
        chance = np.random.default_rng(0)
        views = (wide_view(healthy, (DETAIL, 384), chance) for _ in range(_WIDE_VIEWS))
        fine = np.maximum(_logits(deployed, views).fine.max(0) + 0.25, 0)
        calibration = replace(calibration, fine=fine.round(2).tolist())
    boxed = [example for example in examples if example.boxes is not None]
    return replace(calibration, box_thresholds=_box_thresholds(network, calibration, boxed))


def _box_thresholds(network: nn.Module, calibration: Calibration, boxed: Sequence[Example]) -> list[float]:
    """The confidence with the best F1. It decides which boxes are drawn, and never a verdict."""
    chosen = dict(zip(CONDITIONS, calibration.box_thresholds, strict=True))
    if len(boxed) >= FEWEST_PHOTOS:
        trials = run_trials(Detector(to_onnx(network, "", calibration)), boxed)
        for name, ranking in LesionScores(trials).rankings.items():
            if np.count_nonzero(ranking.labelled) >= FEWEST_PHOTOS:
                chosen[name] = max(_BOX_CUTS, key=lambda cut: ranking.counts(cut).as_json()["f1"] or 0)
    return list(chosen.values())


def thresholds(logits: NDArray, truth: NDArray, quiet: Sequence[Quiet], before: list[float]) -> list[float]:
    """The best F-score, where a miss counts double; then raised until few healthy photos are flagged."""
    chosen = np.array(before)
    for kind in np.flatnonzero(np.minimum(truth.sum(0), (~truth).sum(0)) >= FEWEST_PHOTOS):
        said = _sigmoid((logits[:, kind, None] - _CUTS) / _BLUR)
        # Naming a damaged plant's trouble wrongly still sends someone to the right plot: it counts a third.
        costs = np.where(truth.any(1), 1 / 3, 1) * ~truth[:, kind]
        hits, false_alarms = truth[:, kind] @ said, costs @ said
        chosen[kind] = _CUTS[np.argmax(hits / (hits + false_alarms + 2 * truth[:, kind].sum()))]
    for kinds in (slice(len(CONDITIONS)), slice(len(CONDITIONS), None)):
        for healthy, allowed in quiet:
            while _sigmoid((healthy - chosen)[:, kinds].max(1) / (_BLUR / 3)).mean() > allowed:
                # The condition that raises the most false alarms gives way first.
                alarms = _sigmoid((healthy - chosen)[:, kinds] / _BLUR).sum(0)
                chosen[kinds][alarms.argmax()] += 0.05
    return chosen.round(2).tolist()


def _sigmoid(values: NDArray) -> NDArray:
    return (1 + np.tanh(values / 2)) / 2


def _healthy_views(sources: Sequence[Sequence[Example]]) -> Iterator[tuple[Iterable[Image.Image], float]]:
    """Sets of healthy pictures, each with the share of it that may be flagged."""
    chance = np.random.default_rng(0)
    for source in sources:
        healthy = [example for example in source if not example.labels]
        if len(healthy) >= FEWEST_PHOTOS:
            # Thresholds that just clear a few dozen photos would not clear a second shot of them.
            shots = healthy * math.ceil(_RETAKES / len(healthy))
            allowed = max(HEALTHY_FLAGGED, _ODD_PHOTOS / len(healthy))
            yield (retaken(_decoded(example), chance) for example in shots), allowed

    # Leaves from paper on other backgrounds are the nearest thing to a new source.
    examples = [example for source in sources for example in source]
    healthy = [example for example in examples if not example.labels]
    leaves = [example for example in healthy if cut_out(np.asarray(_overview(_decoded(example), 256)))]
    on_paper = set(leaves)
    fields = [example for example in healthy if example not in on_paper]
    diseased = [example for example in examples if example.boxes]
    for grounds, blur in ((fields, 1.5), (diseased, 6)):
        pasted = [image for _, image in on_backgrounds(leaves, grounds, blur)] if grounds else []
        if len(pasted) >= FEWEST_PHOTOS:
            yield pasted, max(PASTED_FLAGGED, _ODD_PHOTOS / len(pasted))


def _decoded(example: Example) -> Image.Image:
    try:
        return decode(example.path, DETAIL).image
    except PhotoError as error:
        raise DatasetError(f"{example.path}: {error}") from error


def _overview(image: Image.Image, side: int) -> Image.Image:
    return image.resize(overview_size(image.size, side), Image.Resampling.BILINEAR)


@torch.no_grad()
def _logits(deployed: Deployed, views: Iterable[Image.Image]) -> Logits:
    outputs = (deployed(torch.from_numpy(np.array(view))[None]) for view in views)
    scores = torch.cat(
        [torch.cat([out[1], 1 - out[2][:, -1:], out[4][:, : len(CONDITIONS)]], 1) for out in outputs]
    )
    logits = scores.double().logit(1e-7).numpy()
    return Logits(logits[:, : len(FINDINGS)], logits[:, len(FINDINGS)], logits[:, len(FINDINGS) + 1 :])
