from functools import partial

import numpy as np
import pytest
import torch
from mmcv import ops

from mlupool_proto.declare.contents import quadrilaterals, rotated_boxes, upright_boxes
from tests.operators.boxes.references import loose_ious, rotated_corners, suppress, upright_ious
from tests.support.stock import assert_same

pytestmark = pytest.mark.usefixtures("installed")


def scored(random, boxes):
    """Many of the scores are equal, half are negative, and a few are not finite."""
    scores = random.integers(-20, 20, len(boxes)).astype(np.float32)
    scores[3:7] = np.nan, np.inf, -np.inf, np.nan
    return torch.from_numpy(boxes), torch.from_numpy(scores)


@pytest.mark.parametrize("settings", [{}, {"offset": 1}, {"score_threshold": 5, "max_num": 20}])
@pytest.mark.parametrize("threshold", [0, 0.3, 1])
def test_upright_boxes(random, threshold, settings):
    boxes, scores = scored(random, upright_boxes(random, 600))
    boxes[10:20], boxes[20:30, 2], boxes[30, 1] = boxes[10:20, [2, 1, 0, 3]], boxes[20:30, 0], torch.nan
    assert_same(partial(ops.nms, iou_threshold=threshold, **settings), boxes, scores)


@pytest.mark.parametrize("threshold", [0.1, 0.5, 0.7])
def test_an_overlap_that_equals_the_threshold(threshold):
    boxes, scores = torch.tensor([[0, 0, 10, 10], [0, 0, 10, 10 * threshold]]), torch.tensor([2.0, 1])
    assert_same(partial(ops.nms, iou_threshold=threshold), boxes, scores)
    rotated = torch.nn.functional.pad(boxes, (0, 1))
    assert_same(partial(ops.nms_rotated, iou_threshold=threshold), rotated, scores)


@pytest.mark.parametrize("split", [10, 10_000])
@pytest.mark.parametrize(("kind", "make"), [("nms", upright_boxes), ("nms_rotated", rotated_boxes)])
def test_by_class(random, kind, make, split):
    settings = {"type": kind, "iou_threshold": 0.2, "split_thr": split}
    labels = torch.from_numpy(random.integers(4, size=300))
    assert_same(partial(ops.batched_nms, nms_cfg=settings), *scored(random, make(random, 300)), labels)


@pytest.mark.parametrize("settings", [{}, {"max_num": 30}, {"class_agnostic": True}, {"offset": 1}])
def test_many_classes_and_the_gradients_of_what_they_keep(random, settings):
    boxes, scores = (one.requires_grad_() for one in scored(random, upright_boxes(random, 900) - 150))
    labels = torch.from_numpy(random.geometric(0.2, 900))
    nms = partial(ops.batched_nms, nms_cfg={"iou_threshold": 0.1, "split_thr": -1, **settings})
    assert_same(nms, boxes, scores, labels)


def test_all_classes_are_served_in_one_call(random, monkeypatch):
    monkeypatch.delattr("mmcv._ext.nms")
    boxes = torch.from_numpy(upright_boxes(random, 1)).expand(10_000, 4)
    _, kept = ops.batched_nms(
        boxes, -torch.arange(10_000.0), torch.arange(10_000) % 80, {"iou_threshold": 0.5}
    )
    assert kept.tolist() == list(range(80))


def test_arrays_and_no_boxes(random):
    boxes = upright_boxes(random, 50)
    assert_same(lambda: ops.nms(boxes, boxes[:, 0], 0.1))
    assert_same(partial(ops.nms, iou_threshold=0.5), torch.ones(0, 4), torch.ones(0))
    for function in (ops.nms3d, ops.nms3d_normal):
        torch.testing.assert_close(function(torch.ones(0, 7), torch.ones(0), 0.5), torch.arange(0))


@pytest.mark.parametrize("labelled", [False, True])
@pytest.mark.parametrize(("threshold", "clockwise"), [(0, True), (0.1, True), (0.4, False)])
def test_rotated_boxes(random, threshold, clockwise, labelled):
    labels = torch.arange(300) % 3 if labelled else None
    nms = partial(ops.nms_rotated, iou_threshold=threshold, labels=labels, clockwise=clockwise)
    assert_same(nms, *scored(random, rotated_boxes(random, 300)))


def test_rectangles_that_are_given_by_their_corners(random):
    corners = np.ascontiguousarray(rotated_corners(rotated_boxes(random, 300).astype(float))).view(float)
    assert_same(partial(ops.nms_quadri, iou_threshold=0.2), *scored(random, np.float32(corners)))


def test_other_quadrilaterals_go_to_the_original(random, fallbacks):
    assert_same(
        partial(ops.nms_quadri, iou_threshold=0.2), *scored(random, quadrilaterals(random, 50)[:, :8])
    )
    (reason,) = fallbacks()
    assert "only for rectangles" in reason


@pytest.mark.parametrize("threshold", [0, 0.3])
def test_boxes_in_three_dimensions(random, threshold):
    boxes, scores = random.random((70, 7), np.float32), torch.from_numpy(random.random(70))
    order, given = scores.argsort(descending=True).numpy(), (torch.from_numpy(boxes), scores, threshold)
    assert ops.nms3d(*given).tolist() == suppress(boxes[:, [0, 1, 3, 4, 6]], order, loose_ious, threshold)
    upright = np.hstack([boxes[:, :2] - boxes[:, 3:5] / 2, boxes[:, :2] + boxes[:, 3:5] / 2])
    assert ops.nms3d_normal(*given).tolist() == suppress(upright, order, upright_ious, threshold)
