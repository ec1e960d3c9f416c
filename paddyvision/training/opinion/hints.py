"""The second opinion as a teacher: where in a photo it sees the damage that the label names.

Only places are taught, and never a verdict, so the two models go on making different mistakes.
"""

import hashlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from tqdm import tqdm

from paddyvision.datasets import Example
from paddyvision.labels import FINDINGS
from paddyvision.opinion import PHOTO_LENGTH, SecondOpinion
from paddyvision.training.pools import decoded

_LEAST_PEAK = 2  # a logit; a teacher that sees less than this has nothing to teach


def needs_hints(example: Example) -> bool:
    return example.boxes is None and len(example.labels) == 1 and example.labels <= set(FINDINGS)


def hints_from(examples: Sequence[Example], evidence: NDArray) -> dict[Example, NDArray]:
    hints = {}
    for example, maps in zip(examples, evidence, strict=True):
        logits = maps[FINDINGS.index(min(example.labels))].astype(np.float32)
        if logits.max() >= _LEAST_PEAK:
            # Softened, since training picks out a few patches and the damage is wider than those.
            hints[example] = np.exp(4 * (logits - logits.max()) / (logits.max() - np.median(logits) + 1))
    return hints


def stored_hints(teacher: SecondOpinion, examples: Sequence[Example], file: Path) -> dict[Example, NDArray]:
    """They take minutes to make, so a resumed run reads them from `file`."""
    examples = list(filter(needs_hints, examples))
    basis = hashlib.sha256(
        repr([teacher.checksum, *(str(each.path) for each in examples)]).encode()
    ).hexdigest()
    if not file.exists() or np.load(file)["basis"] != basis:
        photos = tqdm(examples, "Asking the teacher", unit="photo", mininterval=2)
        evidence = [teacher.run("evidence", decoded(example, PHOTO_LENGTH)) for example in photos]
        file.parent.mkdir(parents=True, exist_ok=True)
        np.savez(file.with_suffix(".partial.npz"), basis=basis, evidence=np.array(evidence, np.float16))
        file.with_suffix(".partial.npz").replace(file)
    return hints_from(examples, np.load(file)["evidence"])
