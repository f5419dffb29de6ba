"""The overlaps of upright, rotated and 3-D boxes."""

from importlib import import_module

import torch
from torch import Tensor

from mlupool.torch.device import Device, host_view
from mlupool.torch.mmcv.entry_points import entry_point

SEEN_FROM_ABOVE = [0, 1, 3, 4, 6]
"""The columns of a 3-D box that make a rotated box."""

_OVER_FIRST = 1


@entry_point
def bbox_overlaps(
    device: Device, bboxes1: Tensor, bboxes2: Tensor, ious: Tensor, mode: int, aligned: bool, offset: int
) -> None:
    if not (_suits_kernel(bboxes1) and _suits_kernel(bboxes2)):
        formula = import_module("mmcv.ops.bbox")._bbox_overlaps_cpu
        ious.copy_(formula(bboxes1, bboxes2, "iof" if mode else "iou", aligned, offset))
        return
    boxes = device.upload_float32(bboxes1), device.upload_float32(bboxes2)
    # With `vendor`, two boxes without area give NaN, as in mmcv.
    result = device.ops.bbox_overlaps(*boxes, mode=mode, aligned=aligned, offset=offset, vendor=True)
    device.fill((ious, result))


def _suits_kernel(boxes: Tensor) -> bool:
    """On a CPU, mmcv's overlaps are torch's arithmetic: they have gradients, and divide by negative areas too."""
    if not boxes.is_floating_point() or (boxes.requires_grad and torch.is_grad_enabled()):
        return False
    x1, y1, x2, y2 = host_view(boxes.float()).T
    return not ((x2 < x1).any() or (y2 < y1).any())


@entry_point
def box_iou_rotated(
    device: Device, boxes1: Tensor, boxes2: Tensor, ious: Tensor, mode_flag: int, aligned: bool
) -> None:
    """mmcv reads five columns, so the boxes may have their scores after them."""
    if ious.numel():
        boxes = device.upload_float32(boxes1[:, :5]), device.upload_float32(boxes2[:, :5])
        result = device.ops.box_iou_rotated(*boxes, mode=mode_flag, aligned=aligned)
        device.fill((ious.view(result.shape), result))


@entry_point
def iou3d_boxes_overlap_bev_forward(
    device: Device, boxes_a: Tensor, boxes_b: Tensor, ans_iou: Tensor
) -> None:
    """Gives the areas that the boxes share when seen from above."""
    if ans_iou.numel():
        first, second = (device.upload_float32(boxes[:, SEEN_FROM_ABOVE]) for boxes in (boxes_a, boxes_b))
        shares = device.ops.box_iou_rotated(first, second, mode=_OVER_FIRST, loose_corners=True)
        areas = (boxes_a[:, 3:4].float() * boxes_a[:, 4:5]).nan_to_num(0, 0, 0).abs()
        device.fill((ans_iou, shares * device.upload(areas)))


@entry_point
def diff_iou_rotated_sort_vertices_forward(
    device: Device, vertices: Tensor, mask: Tensor, num_valid: Tensor
) -> Tensor:
    if not num_valid.numel():
        return num_valid.new_zeros(*num_valid.shape, 9)
    polygons = device.upload_float32(vertices), device.upload(mask), device.upload(num_valid)
    return device.download(device.ops.diff_iou_rotated_sort_vertices_forward(*polygons, vendor=True))[0]
