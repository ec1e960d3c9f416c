import pytest
import torch

from paddyvision.training.networks import build
from paddyvision.training.yolo import InvertedResidualMobileBlock


def parameters(network):
    return sum(parameter.numel() for parameter in network.parameters())


def test_yolov8n_has_the_published_size():
    # Ultralytics counts 3,157,200 for 80 classes, 16 of them the fixed weights that decode a distribution.
    assert parameters(build("yolov8n", 80)) == 3_157_200 - 16


def test_tli_yolo_predicts_from_stride_4_and_is_near_the_papers_size():
    network = build("tli-yolo", 3)
    prediction = network(torch.rand(2, 3, 64, 96))
    assert prediction.strides.unique().tolist() == [4, 8, 16, 32]
    assert prediction.corners().shape == (2, 16 * 24 + 8 * 12 + 4 * 6 + 2 * 3, 4)
    assert parameters(network) == pytest.approx(2.98e6, rel=0.02)


def test_irmb_attends_across_a_window_and_not_beyond():
    torch.manual_seed(0)
    block = InvertedResidualMobileBlock(4, window=8).eval()
    features = torch.rand(1, 4, 16, 24, requires_grad=True)
    [reach] = torch.autograd.grad(block(features)[0, :, 11, 19].sum(), features)
    touched = reach[0].abs().sum(0) > 0
    assert touched[8:, 16:].all()
    assert touched.sum() == 64


def test_irmb_without_the_stride_4_level_reads_any_multiple_of_32():
    assert build("yolov8n-irmb").eval()(torch.rand(1, 3, 96, 160)).lesions.shape == (1, 315, 8)
