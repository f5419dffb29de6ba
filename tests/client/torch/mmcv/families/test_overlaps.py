from functools import partial

import numpy as np
import pytest
import torch
from mmcv import ops

from mlupool_proto.declare.contents import rotated_boxes, upright_boxes
from tests.operators.boxes.references import loose_area, rotated_ious
from tests.support.stock import assert_same

pytestmark = pytest.mark.usefixtures("installed")


@pytest.mark.parametrize("oddity", ["flat", "inverted", "NaN", "gradient", "integers"])
@pytest.mark.parametrize(
    ("mode", "aligned", "offset"), [("iou", False, 0), ("iof", False, 1), ("iou", True, 1)]
)
def test_upright_boxes(random, oddity, mode, aligned, offset):
    first, second = torch.from_numpy(upright_boxes(random, 2, 40))
    second[:20] = first[:20] + 3
    match oddity:
        case "flat":
            first[::3, 2], second[::2, 3] = first[::3, 0], second[::2, 1]
        case "inverted":
            first[::3] = first[::3, [2, 1, 0, 3]]
        case "NaN":
            first[0, 0] = second[1, 3] = torch.nan
        case "gradient":
            first.requires_grad_()
        case "integers":
            first, second = first.long(), second.long()
    assert_same(partial(ops.bbox_overlaps, mode=mode, aligned=aligned, offset=offset), first, second)


@pytest.mark.parametrize("dtype", [torch.half, torch.bfloat16])
@pytest.mark.parametrize("function", [ops.bbox_overlaps, ops.box_iou_rotated])
def test_narrow_floats_are_compared_in_float32(random, function, dtype):
    make = upright_boxes if function is ops.bbox_overlaps else rotated_boxes
    boxes = torch.from_numpy(make(random, 30)).to(dtype)
    assert_same(
        function, boxes, boxes.float(), reference=lambda a, b: function(a.float(), b).to(dtype), atol=4e-3
    )


@pytest.mark.parametrize("clockwise", [True, False])
@pytest.mark.parametrize(("mode", "aligned"), [("iou", False), ("iof", False), ("iou", True)])
def test_rotated_boxes(random, mode, aligned, clockwise):
    first = torch.from_numpy(rotated_boxes(random, 40))
    second = first + torch.from_numpy(random.random((40, 5), np.float32))
    first[0, 2], first[1, 3], second[2, 2:4] = 0, -5, -second[2, 2:4]
    assert_same(partial(ops.box_iou_rotated, mode=mode, aligned=aligned, clockwise=clockwise), first, second)


def test_rotated_boxes_that_carry_their_scores(random):
    boxes = torch.from_numpy(np.pad(rotated_boxes(random, 20), ((0, 0), (0, 1))))
    assert_same(ops.box_iou_rotated, boxes[:10], boxes[10:])


@pytest.mark.parametrize(("function", "columns"), [(ops.box_iou_rotated, 5), (ops.boxes_iou3d, 7)])
def test_no_boxes(function, columns):
    assert function(torch.ones(0, columns), torch.ones(3, columns)).shape == (0, 3)
    assert function(torch.ones(3, columns), torch.ones(0, columns)).shape == (3, 0)


def test_areas_seen_from_above(random):
    boxes = random.random((25, 7), np.float32) + np.float32(0.05)
    flat = boxes[:, [0, 1, 3, 4, 6]]
    expected = torch.tensor([[loose_area(one, other) for other in flat] for one in flat[:10]]).float()
    boxes = torch.from_numpy(boxes)
    torch.testing.assert_close(ops.boxes_overlap_bev(boxes[:10], boxes), expected)
    torch.testing.assert_close(ops.boxes_iou3d(boxes, boxes).diagonal(), torch.ones(25))


def test_the_differentiable_overlap_and_its_gradient(random):
    first, second = random.uniform([0, 0, 1, 1, -3], [2, 2, 3, 3, 3], (2, 50, 5))
    nudges = 1e-6 * np.eye(5)
    slopes = [
        (rotated_ious(first + one, second) - rotated_ious(first - one, second)) / 2e-6 for one in nudges
    ]
    boxes = torch.tensor(first[None]).float().requires_grad_()
    ious = ops.diff_iou_rotated_2d(boxes, torch.tensor(second[None]).float())
    ious.sum().backward()
    np.testing.assert_allclose(ious.detach()[0], rotated_ious(first, second), atol=1e-5)
    np.testing.assert_allclose(boxes.grad[0].T, slopes, atol=1e-3)


def test_the_differentiable_overlap_of_identical_and_of_distant_boxes():
    boxes = torch.tensor([[[1, 1, 1, 2, 3, 4, 0.3]] * 2])
    others = boxes + torch.tensor([[0] * 7, [9] + [0] * 6])
    assert ops.diff_iou_rotated_3d(boxes, others)[0].tolist() == pytest.approx([1, 0])
