import numpy as np
import pytest
import torch

from paddyvision.labels import EVIDENCE, FINDINGS
from paddyvision.training.canvas import ABSENT, PRESENT, UNKNOWN
from paddyvision.training.losses import Batch
from paddyvision.training.opinion.exemplars import MIXED, Exemplars, kinds_of

HEALTHY = len(FINDINGS)


def test_only_a_picture_of_one_finding_or_of_sure_health_is_an_exemplar():
    labels = torch.full((4, 2, len(EVIDENCE)), ABSENT)
    labels[1, :, 2] = labels[2, 0, 0] = labels[2, 1, 3] = PRESENT
    labels[3, 1, 0] = UNKNOWN
    pictures = Batch(**dict.fromkeys(Batch._fields) | {"labels": labels})
    assert kinds_of(pictures).tolist() == [HEALTHY, 2, MIXED, MIXED]


def test_a_look_is_most_like_its_own_kind_and_not_at_all_like_one_with_no_pictures():
    torch.manual_seed(0)
    middles, kinds = 4 * torch.randn(HEALTHY + 1, 40), np.repeat([0, 3, HEALTHY], 60)
    exemplars = Exemplars(middles[kinds] + torch.randn(len(kinds), 40), kinds)
    likeness = exemplars(middles[[3, HEALTHY, 5]])
    assert likeness[:2].argmax(1).tolist() == [3, HEALTHY]
    assert likeness[2].max() < 0.5 < likeness[:2].max(1).values.min()
    assert likeness[:, 5].tolist() == pytest.approx([0, 0, 0])
