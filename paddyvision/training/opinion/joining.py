"""Join the second opinion's backbone, head and exemplars into one ONNX file."""

import io
import warnings
from pathlib import Path

import onnx
import torch
from torch import Tensor, nn

from paddyvision.labels import CONDITIONS, FINDINGS
from paddyvision.training.deployed import photo_features
from paddyvision.training.opinion.backbone import GRID, WIDTH
from paddyvision.training.opinion.exemplars import Exemplars, suspect_look
from paddyvision.training.opinion.head import STEPS_A_UNIT, PatchHead

# Logits for a unit of likeness. More helps on the sources that were trained on, and hurts on one left out.
_VOTE = 10


class _Pooled(nn.Module):
    def __init__(self, head: PatchHead, exemplars: Exemplars) -> None:
        super().__init__()
        self.head, self.exemplars = head, exemplars

    def forward(self, patches: Tensor) -> tuple[Tensor, Tensor]:
        patches = patches.clamp(-127 / STEPS_A_UNIT, 127 / STEPS_A_UNIT)
        evidence, looks = self.head(patches)
        features, likeness = photo_features(evidence, looks), self.exemplars(suspect_look(evidence, patches))
        votes = _VOTE * (likeness[:, :-1] - likeness[:, -1:])
        parts = [
            features[:, : len(FINDINGS)] + votes,
            features[:, len(FINDINGS) :],
            likeness[:, : len(CONDITIONS)],
        ]
        return torch.cat(parts, 1), evidence


def to_onnx(backbone: Path, head: PatchHead, exemplars: Exemplars) -> bytes:
    file = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            _Pooled(head, exemplars).eval(),
            (torch.zeros(1, GRID * GRID, WIDTH),),
            file,
            input_names=["seen"],
            output_names=["features", "evidence"],
            opset_version=20,
            dynamo=False,
            do_constant_folding=False,  # or the exemplars would be stored at twice the size
        )
    top = onnx.compose.add_prefix(
        onnx.load_model_from_string(file.getvalue()), "head/", rename_inputs=False, rename_outputs=False
    )
    return onnx.compose.merge_models(onnx.load(backbone), top, [("patches", "seen")]).SerializeToString()
