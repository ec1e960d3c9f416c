"""The model card's figures: a model at default settings on the test splits of ../shared/data."""

import io
import json
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import click
import numpy as np
from PIL import Image, ImageFilter

from benchmarks import lacking
from paddyrules.verdicts import Verdict
from paddyvision.boxes import overlaps
from paddyvision.datasets import Example, photos_under, read_split, read_unsplit
from paddyvision.decoding import Picture, decode
from paddyvision.detector import Detector
from paddyvision.evaluation.lesions import LesionScores
from paddyvision.evaluation.trials import Trial, run_trials, share
from paddyvision.evaluation.verdicts import verdict_scores
from paddyvision.labels import CONDITIONS, EVIDENCE
from paddyvision.learning.fitting import targets
from paddyvision.learning.lessons import Lesson, learn
from paddyvision.results import Result
from paddyvision.scenes import fingerprint, scene_numbers
from paddyvision.scoring import probabilities

DATA = Path(__file__).parents[2] / "shared" / "data"
SETS = ("lesions", "canopy", "leaves", "closeups")
UNSEEN = DATA / "extra" / "indonesia"  # kept out of all training, calibration and tuning
TAUGHT = 20
WIDE = (1920, 1080)
LESION_PIXELS = (8, 12, 16, 24, 32, 48, 64, 96, 128)
Figures = dict[str, Any]


def rate(outcomes: Iterable[bool]) -> Figures | None:
    listed = list(outcomes)
    estimate = share(listed)
    return estimate and {**estimate.as_json(), "of": len(listed)}


def summary(trials: Sequence[Trial]) -> Figures:
    return {name: value for name, value in verdict_scores(trials).items() if value and name != "confusion"}


class Bench:
    def __init__(self, detector: Detector, split: str, fused: bool) -> None:
        self.detector = detector.with_second_opinion() if fused else detector
        self.split, self.fused = split, fused
        self.sets = {name: read_split(DATA / name, split) for name in SETS}
        self.healthy_canopy = [example for example in self.sets["canopy"] if not example.labels]
        self.sample = [example for examples in self.sets.values() for example in examples][::6]

    def read(self, image: Image.Image, tiled: bool = False) -> Result:
        return self.detector.detect(Picture(image, image.size), tiled=tiled)

    def splits(self) -> Figures:
        trials = {name: run_trials(self.detector, examples) for name, examples in self.sets.items()}
        return {
            "boxes": LesionScores(trials["lesions"]).as_json(self.detector.box_thresholds),
            **{name: summary(each) for name, each in trials.items()},
            "rice_unusable": rate(
                not trial.result.verdict.usable for each in trials.values() for trial in each
            ),
        }

    def unseen(self) -> Figures:
        """Healthy photos of a source that no model has seen, before and after `learn` on twenty of them."""
        if self.split != "test":
            return {}
        examples = read_unsplit(UNSEEN)
        # photos.csv calls the whole source one scene, so they are told apart by likeness, as `learn` does it.
        scenes = scene_numbers([fingerprint(decode(example.path, 640).image) for example in examples])
        order = np.random.default_rng(0).permutation(len(examples))
        examples = [replace(each, scene=f"{order[n]:03}") for each, n in zip(examples, scenes, strict=True)]
        examples.sort(key=lambda example: str(example.scene))
        taught = examples[:TAUGHT]
        rest = [example for example in examples if example.scene not in {each.scene for each in taught}]
        both = Detector().with_second_opinion()
        outcome = learn(
            [Lesson(both.read(each.path)[1].features, each.labels, each.scene) for each in taught]
        )
        figures = {"all": summary(run_trials(self.detector, examples)), "finding": outcome.finding}
        if outcome.model:
            learnt = Detector(outcome.model)
            learnt = learnt.with_second_opinion() if self.fused else learnt
            figures["before"] = summary(run_trials(self.detector, rest))
            figures["after"] = summary(run_trials(learnt, rest))
            figures["elsewhere"] = {name: summary(run_trials(learnt, self.sets[name])) for name in SETS[1:]}
        return figures

    def likeness(self) -> Figures:
        """Each model's own first guess. If both made the same mistakes, agreement would mean nothing."""
        from paddyvision.training.deployed import FEATURES

        both, guesses = Detector().with_second_opinion(), []
        for example in (example for name in SETS[1:] for example in self.sets[name]):
            features = both.read(example.path)[1].features
            logits = [features[start : start + len(EVIDENCE)] for start in (0, FEATURES)]
            guesses.append(
                [*probabilities(np.array(logits)).argmax(1), targets([example.labels])[0, :-2].argmax()]
            )
        small, large, truth = np.transpose(guesses)
        named = (small == large) & (small < len(CONDITIONS))
        return {
            "small_right": rate(small == truth),
            "large_right": rate(large == truth),
            "agreed_names_right": rate((small == truth)[named]),
            "small_mistakes_repeated": rate((small == large)[small != truth]),
        }

    def swap(self) -> Figures:
        """The same leaves on fields. The diseased fields are blurred past telling, as behind a close-up."""
        from paddyvision.training.swaps import on_backgrounds

        diseased = [example for example in self.sets["lesions"] if example.labels]
        grounds = {"healthy_canopy": (self.healthy_canopy, 0), "blurred_diseased_photos": (diseased, 6)}
        figures = {}
        for name, (examples, blur) in grounds.items():
            pasted = on_backgrounds(self.sets["leaves"], examples, blur)
            figures[name] = summary([Trial(example, self.read(image)) for example, image in pasted])
        return figures

    def scale(self) -> Figures:
        pairs = []
        for example in self.sample:
            small, file = decode(example.path, 256).image, io.BytesIO()
            small.thumbnail((256, 256))
            size = [round(side * 1920 / max(small.size)) for side in small.size]
            small.resize((size[0], size[1])).save(file, "JPEG", quality=90)
            pairs.append((self.read(small), self.detector.detect(file.getvalue())))
        return {
            "same_verdict": rate(one.verdict == other.verdict for one, other in pairs),
            "same_conditions_too": rate(
                (one.verdict, set(one.conditions)) == (other.verdict, set(other.conditions))
                for one, other in pairs
            ),
        }

    def unusable(self) -> Figures:
        from paddyvision.training.clutter import distant_field

        photos = [decode(example.path, 256).image for example in self.sample[::3]]
        chance = np.random.default_rng(0)
        spoiled = {
            "a_fifth_of_the_light": (photo.point(lambda level: level // 5) for photo in photos),
            "blurred_by_2_percent": (p.filter(ImageFilter.GaussianBlur(max(p.size) / 50)) for p in photos),
            "made_distant": (
                Image.fromarray(distant_field(np.asarray(decode(example.path, 256).image), 480, chance))
                for example in self.healthy_canopy
            ),
            "not_crop": (
                decode(path, 640).image for path in photos_under(DATA / "transfer/coco128/images/val")
            ),
        }
        return {
            name: rate(not self.read(image).verdict.usable for image in images)
            for name, images in spoiled.items()
        }

    def smallest(self, trials: int = 12) -> Figures:
        """Close-ups shrunk until their largest lesion is so long, on a blurred field of 1920 by 1080."""
        from paddyvision.training.swaps import wide_view

        spotted = [
            example for example in self.sets["lesions"] if example.labels & {"leaf_blast", "brown_spot"}
        ]
        chance, figures = np.random.default_rng(0), {}
        for tiled in (False, True):
            shares = {}
            for pixels in LESION_PIXELS[: 6 if tiled else None]:
                chosen = spotted[:: max(len(spotted) // trials, 1)][:trials]
                shares[pixels] = round(
                    float(np.mean([self._finds(e, pixels, tiled, chance) for e in chosen])), 2
                )
            views = (wide_view(self.healthy_canopy, WIDE, chance) for _ in range(trials))
            flagged = rate(self.read(view, tiled).verdict is Verdict.SUSPECTED for view in views)
            figures["tiled" if tiled else "default"] = {
                "found": shares,
                "healthy_collages_suspected": flagged,
            }
        return figures

    def _finds(self, example: Example, pixels: int, tiled: bool, chance: np.random.Generator) -> bool:
        photo = decode(example.path, 640).image
        lesions = np.array([box[1:] for box in example.boxes or ()]) * (*photo.size, *photo.size)
        scale = pixels / (lesions[:, 2:] - lesions[:, :2]).max()
        photo = photo.resize((round(photo.width * scale), round(photo.height * scale)))
        ground = decode(self.healthy_canopy[chance.integers(len(self.healthy_canopy))].path, 256).image
        view = ground.resize(WIDE, Image.Resampling.BILINEAR)
        x, y = (int(chance.random() * (whole - part)) for whole, part in zip(WIDE, photo.size, strict=True))
        view.paste(photo, (x, y))
        placed = lesions * scale + (x, y, x, y)
        return any(overlaps(np.array(box.box), placed).max() >= 0.3 for box in self.read(view, tiled).boxes)


PARTS = ("splits", "unseen", "likeness", "swap", "scale", "unusable", "smallest")


@click.command()
@click.argument("parts", nargs=-1, type=click.Choice(PARTS))
@click.option("--model", type=click.Path(exists=True, path_type=Path))
@click.option("--split", type=click.Choice(["val", "test"]), default="test", help="Use val while tuning.")
@click.option("--quick", is_flag=True, help="The small model alone.")
def main(parts: tuple[str, ...], model: Path | None, split: str, quick: bool) -> None:
    lacking.say(*lacking.TRAINING, *lacking.data(*SETS, "extra/indonesia", "transfer/coco128"))
    bench = Bench(Detector(model), split, not quick)
    print(json.dumps({part: getattr(bench, part)() for part in parts or PARTS}))


if __name__ == "__main__":
    main()
