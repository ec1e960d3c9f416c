import math

import pytest
import torch
from torchvision.ops import complete_box_iou_loss

from paddyvision.labels import EVIDENCE
from paddyvision.training.assignment import assign
from paddyvision.training.boxlosses import WiseIoU, box_loss
from paddyvision.training.canvas import ABSENT, PRESENT
from paddyvision.training.heads import gather
from paddyvision.training.losses import Batch, Loss, distribution_focal_loss, region_loss
from paddyvision.training.recipes import Recipe

# They share 2 of 14 square units. Their hull is 4 by 5, the centres are 2 apart, and both sides differ by 2.
PREDICTED, TRUE = torch.tensor([[0.0, 0, 4, 2]]), torch.tensor([[1.0, 1, 3, 5]])
SHAPE = 4 / math.pi**2 * math.atan(3 / 4) ** 2
ON_PAPER = {
    "ciou": 6 / 7 + 4 / 41 + SHAPE**2 / (6 / 7 + SHAPE),
    "eiou": 6 / 7 + 4 / 41 + 4 / 16 + 4 / 25,
    "alpha-eiou": 1 - 1 / 343 + (4 / 41) ** 3 + (4 / 16) ** 3 + (4 / 25) ** 3,
    "wiou": 1.06828,  # β = 6/7 against a mean of 1: β / (3 × 1.9^(β − 3)) × exp(4/41) × 6/7
}


def fresh(name):
    return WiseIoU().eval() if name == "wiou" else box_loss(name)


@pytest.mark.parametrize("name", ON_PAPER)
@pytest.mark.parametrize("scale", [1, 50])
def test_a_box_loss_has_its_worked_value_at_any_scale_and_is_zero_for_a_perfect_box(name, scale):
    assert fresh(name)(PREDICTED * scale, TRUE * scale).item() == pytest.approx(ON_PAPER[name], abs=1e-5)
    assert fresh(name)(TRUE * scale, TRUE * scale).item() == pytest.approx(0, abs=1e-5)


def test_ciou_agrees_with_torchvision():
    corners = torch.rand(2, 200, 2, 2, generator=torch.Generator().manual_seed(0)).cumsum(2).flatten(2) * 50
    assert torch.allclose(box_loss("ciou")(*corners), complete_box_iou_loss(*corners), atol=1e-4)


def test_wiou_measures_a_box_against_the_running_mean():
    loss = WiseIoU(momentum=1)
    expected = 1 / (3 * 1.9**-2) * math.exp(4 / 41) * 6 / 7  # the mean is now this box's own loss, so β = 1
    assert loss(PREDICTED, TRUE).item() == pytest.approx(expected, abs=1e-5)


def test_dfl_splits_a_distance_between_its_two_bins():
    logits = torch.tensor([0.1, 0.6, 0.2, 0.1]).log().expand(1, 4, 4)
    expected = -(0.75 * math.log(0.6) + 0.25 * math.log(0.2))
    assert distribution_focal_loss(logits, torch.full((1, 4), 1.25)).item() == pytest.approx(expected)


def flat_prediction(evidence=None):
    """A 64 px photo whose every cell predicts a box of 24 px around itself."""
    return gather([torch.zeros(1, 16, 8, 8)], [torch.zeros(1, 8, 8, 8, requires_grad=True)], evidence, (8,))


def test_a_box_goes_to_at_most_ten_cells_and_most_to_the_one_that_fits_it_best():
    prediction = flat_prediction()
    found = assign(prediction, torch.tensor([[0, 2, 8.0, 8, 32, 32], [0, 1, 23, 35, 63, 63]]))
    first = found.kind == 2
    assert first.sum() == 9
    assert prediction.centres[found.cell[first][found.quality[first].argmax()]].tolist() == [20, 20]
    assert found.quality[first].max().item() == pytest.approx(1)
    assert (~first).sum() == 10


def test_a_spot_that_covers_no_cell_centre_is_still_assigned():
    assert len(assign(flat_prediction(), torch.tensor([[0, 1, 14.0, 14, 18, 18]])).cell) > 0


def test_a_diseased_photo_without_boxes_raises_its_evidence_and_is_no_negative_for_its_disease():
    batch = unboxed_blast(torch.full((1, 4, 4), -1.0))
    prediction = flat_prediction(torch.zeros(1, len(EVIDENCE), 4, 4, requires_grad=True))
    total = sum(Loss(Recipe())(prediction, batch).values())
    lesions, evidence = torch.autograd.grad(total, [prediction.lesions, prediction.evidence])
    assert lesions.sum(1).sign().tolist() == [[0] + [1] * 7]
    assert evidence.sum((2, 3)).sign().tolist() == [[-1] + [1] * 8 + [-1, -1]]


def test_with_a_teachers_hints_evidence_rises_only_where_it_points():
    hints, evidence = torch.zeros(1, 4, 4), torch.zeros(1, len(EVIDENCE), 4, 4, requires_grad=True)
    hints[0, 0, 0] = 1
    [slope] = torch.autograd.grad(region_loss(evidence, unboxed_blast(hints)), [evidence])
    assert slope[0, 0].diagonal().sign().tolist() == [-1, 0, 1, 1]


def unboxed_blast(hints):
    labels = torch.tensor([[[PRESENT, *[ABSENT] * 8, PRESENT, PRESENT]]])
    return Batch(
        torch.zeros(1), torch.zeros(0, 6), torch.ones(1, 1, 8, 8), labels, torch.tensor([[False]]), hints
    )
