"""Non-maximum suppression of upright, rotated and 3-D boxes."""

import numpy as np
import torch
from torch import Tensor

from mlupool.arrays.device_array import DeviceArray
from mlupool.torch import suppression
from mlupool.torch.device import Device
from mlupool.torch.mmcv.entry_points import entry_point
from mlupool.torch.mmcv.families.overlaps import SEEN_FROM_ABOVE
from mlupool_proto.types.errors import Refused

# How far float32 may put a rectangle's corner out of place, relative to the largest coordinate.
_ROUNDING = 2.0**-21


@entry_point
def nms(device: Device, boxes: Tensor, scores: Tensor, iou_threshold: float, offset: int) -> Tensor:
    """mmcv sorts the scores as this does. The sort is not stable, and which of equals wins depends on the CPU."""
    order = scores.detach().sort(0, descending=True).indices
    ranked, equal_scores = boxes.detach().index_select(0, order), scores.new_zeros(scores.shape)
    return order[suppression.kept(device, ranked, equal_scores, float(np.float32(iou_threshold)), offset)]


@entry_point
def nms_rotated(
    device: Device,
    dets: Tensor,
    scores: Tensor,
    order: Tensor,
    dets_sorted: Tensor,
    labels: Tensor,
    iou_threshold: float,
    multi_label: bool,
) -> Tensor:
    """mmcv ignores the labels, on a GPU too."""
    boxes = device.upload_float32(dets_sorted[:, :5])
    # With equal scores, the kernel takes the boxes in the order given.
    kept = device.ops.nms_rotated(
        boxes, device.pool.zeros(len(dets)), iou_threshold=_just_below(iou_threshold)
    )
    return order[_indices(device, kept)]


@entry_point
def nms_quadri(
    device: Device,
    dets: Tensor,
    scores: Tensor,
    order: Tensor,
    dets_sorted: Tensor,
    iou_threshold: float,
    multi_label: bool,
) -> Tensor:
    """As `nms_rotated`, for boxes that are given by their corners."""
    corners = dets_sorted[:, :8].detach()
    if not _are_rectangles(corners):
        raise Refused("it finds true overlaps, which are mmcv's only for rectangles")
    rows = device.upload_float32(torch.nn.functional.pad(corners, (0, 1)))
    return order[_indices(device, device.ops.poly_nms(rows, iou_threshold=_just_below(iou_threshold)))]


@entry_point
def iou3d_nms3d_forward(
    device: Device, boxes: Tensor, keep: Tensor, num_out: Tensor, nms_overlap_thresh: float
) -> None:
    """The boxes come best first."""
    if len(boxes):
        arrays = device.upload_float32(boxes[:, SEEN_FROM_ABOVE]), device.pool.zeros(len(boxes))
        kept = device.ops.nms_rotated(*arrays, iou_threshold=nms_overlap_thresh, loose_corners=True)
        _store(_indices(device, kept), keep, num_out)


@entry_point
def iou3d_nms3d_normal_forward(
    device: Device, boxes: Tensor, keep: Tensor, num_out: Tensor, nms_overlap_thresh: float
) -> None:
    """As `iou3d_nms3d_forward`, but as if no box were rotated."""
    if len(boxes):
        centres, halves = boxes[:, :2].float(), boxes[:, 3:5].float().clamp(min=0) / 2
        corners = device.upload(torch.cat([centres - halves, centres + halves], dim=1))
        kept = device.ops.nms(corners, device.pool.zeros(len(boxes)), iou_threshold=nms_overlap_thresh)
        _store(_indices(device, kept), keep, num_out)


def _just_below(threshold: float) -> float:
    """On a CPU, mmcv drops a rotated box whose IoU equals the threshold. The kernels drop only those above it."""
    return float(np.nextafter(np.float32(threshold), np.float32(-np.inf)))


def _are_rectangles(corners: Tensor) -> bool:
    """Whether each row's two diagonals have the same middle and the same length."""
    a, b, c, d = torch.view_as_complex(corners.double().reshape(-1, 4, 2).contiguous()).unbind(1)
    errors = (a + c - b - d).abs() + ((c - a).abs() - (d - b).abs()).abs()
    return bool((errors <= _ROUNDING * corners.float().abs().amax(1)).all())


def _indices(device: Device, kept: DeviceArray) -> Tensor:
    return device.download(kept)[0].long()


def _store(kept: Tensor, keep: Tensor, count: Tensor) -> None:
    keep[: len(kept)] = kept
    count.fill_(len(kept))
