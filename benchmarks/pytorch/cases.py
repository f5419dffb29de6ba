"""A call of each public function that has a stock CPU form, at the model sizes of `benchmarks/operators/families`.

Each case takes the `share` of that size that is wanted. Counts and the maps' areas shrink, and channels do not.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import torch
from mmcv import ops as mmcv
from mmcv.ops import multi_scale_deform_attn
from torch import Tensor, from_numpy
from torchvision import ops as vision

from benchmarks import scenes
from benchmarks.operators.families.boxes import corners_of
from benchmarks.operators.families.feature_maps import LEVELS, attention, filter_turns
from benchmarks.operators.families.regions import refined_anchors, turned
from benchmarks.scenes import normal, uniform


class Call(NamedTuple):
    size: str
    function: Callable[..., Any]
    leaves: tuple[Tensor, ...] = ()
    """The function's arguments: the tensors that have a gradient."""


class Case(NamedTuple):
    name: str
    model: str
    make: Callable[[float], Call]


CASES: list[Case] = []


def _case(model: str) -> Callable[[Callable[[float], Call]], None]:
    """Registers a function whose name is the library's, an underscore, and the public function's."""
    return lambda make: CASES.append(Case(make.__name__.replace("_", ".", 1), model, make))


def _count(full: int, share: float) -> int:
    return max(round(full * share), 1)


def _sides(height: int, width: int, share: float) -> tuple[int, int]:
    return max(round(height * share**0.5), 3), max(round(width * share**0.5), 3)


def _maps(*shape: int) -> Tensor:
    return from_numpy(normal(*shape))


def _by(*shape: int) -> str:
    return " x ".join(f"{extent:,}" for extent in shape)


# Boxes.


def _suppression(count: int, make: Callable[[int], np.ndarray], function: Callable[..., Any]) -> Call:
    boxes, scores = from_numpy(make(count)), from_numpy(scenes.distinct_scores(count))
    return Call(f"{count:,} boxes", partial(function, boxes, scores))


def _levels(count: int) -> Tensor:
    return torch.arange(count) * 5 // count


def _quadrilaterals(count: int) -> np.ndarray:
    return corners_of(scenes.rotated_boxes(count)).reshape(count, 8).numpy()


@_case("Faster R-CNN")
def torchvision_nms(share: float) -> Call:
    return _suppression(_count(6000, share), scenes.upright_boxes, lambda *given: vision.nms(*given, 0.7))


@_case("Faster R-CNN, 5 levels")
def torchvision_batched_nms(share: float) -> Call:
    levels = _levels(count := _count(6000, share))
    return _suppression(count, scenes.upright_boxes, lambda *given: vision.batched_nms(*given, levels, 0.7))


@_case("Faster R-CNN")
def mmcv_nms(share: float) -> Call:
    return _suppression(_count(6000, share), scenes.upright_boxes, lambda *given: mmcv.nms(*given, 0.7))


@_case("Faster R-CNN, 5 levels")
def mmcv_batched_nms(share: float) -> Call:
    levels, settings = _levels(count := _count(6000, share)), {"type": "nms", "iou_threshold": 0.7}
    return _suppression(
        count, scenes.upright_boxes, lambda *given: mmcv.batched_nms(*given, levels, settings)
    )


@_case("Oriented R-CNN")
def mmcv_nms_rotated(share: float) -> Call:
    return _suppression(
        _count(2000, share), scenes.rotated_boxes, lambda *given: mmcv.nms_rotated(*given, 0.1)
    )


@_case("RoI Transformer")
def mmcv_nms_quadri(share: float) -> Call:
    return _suppression(_count(2000, share), _quadrilaterals, lambda *given: mmcv.nms_quadri(*given, 0.1))


@_case("Oriented R-CNN")
def mmcv_box_iou_rotated(share: float) -> Call:
    counts = _count(2000, share**0.5), _count(200, share**0.5)
    boxes = [from_numpy(scenes.rotated_boxes(count, seed)) for seed, count in enumerate(counts)]
    return Call(f"{_by(*counts)} boxes", lambda: mmcv.box_iou_rotated(*boxes))


@_case("RetinaNet")
def mmcv_bbox_overlaps(share: float) -> Call:
    truths = from_numpy(scenes.upright_boxes(20, seed=1))
    anchors = from_numpy(scenes.upright_boxes(_count(200_000, share)))
    return Call(f"{_by(20, len(anchors))} boxes", lambda: mmcv.bbox_overlaps(truths, anchors))


# Regions.


def _pooling(
    shape: tuple[int, int, int, int],
    share: float,
    boxes: Callable[[Any], np.ndarray],
    function: Callable[..., Any],
) -> Call:
    """`shape` is that of the whole maps, channels last. `boxes` makes the regions for the shrunken shape."""
    batch, height, width, channels = shape
    height, width = _sides(height, width, share)
    rois, maps = from_numpy(boxes((batch, height, width, channels))), _maps(batch, channels, height, width)
    return Call(f"{len(rois)} regions of {_by(*maps.shape)}", lambda maps: function(maps, rois), (maps,))


def _on_pyramid(share: float, function: Callable[..., Any], turn: Callable[[Any], Any] = np.asarray) -> Call:
    count = _count(512, share)
    return _pooling(
        scenes.PYRAMID, share, lambda shape: turn(scenes.regions(count, shape, 8, (10, 32))), function
    )


def _on_vgg(share: float, channels: int, function: Callable[..., Any]) -> Call:
    count = _count(300, share)
    return _pooling(
        (1, 38, 63, channels), share, lambda shape: scenes.regions(count, shape, 16, (2, 32)), function
    )


@_case("Faster R-CNN FPN")
def torchvision_roi_align(share: float) -> Call:
    return _on_pyramid(share, lambda *given: vision.roi_align(*given, 7, 1 / 8, 2, True))


@_case("Faster R-CNN VGG")
def torchvision_roi_pool(share: float) -> Call:
    return _on_vgg(share, 512, lambda *given: vision.roi_pool(*given, 7, 1 / 16))


@_case("R-FCN")
def torchvision_ps_roi_pool(share: float) -> Call:
    return _on_vgg(share, 49 * 21, lambda *given: vision.ps_roi_pool(*given, 7, 1 / 16))


@_case("Faster R-CNN FPN")
def mmcv_roi_align(share: float) -> Call:
    return _on_pyramid(share, lambda *given: mmcv.roi_align(*given, 7, 1 / 8, 2, "avg", True))


@_case("Oriented R-CNN")
def mmcv_roi_align_rotated(share: float) -> Call:
    return _on_pyramid(share, lambda *given: mmcv.roi_align_rotated(*given, 7, 1 / 8, 2, True, False), turned)


@_case("R3Det")
def mmcv_rotated_feature_align(share: float) -> Call:
    side, _ = _sides(64, 64, share)
    maps, boxes = _maps(1, 256, side, side), from_numpy(refined_anchors(side))
    return Call(_by(*maps.shape), lambda maps: mmcv.rotated_feature_align(maps, boxes, 1 / 16, 5), (maps,))


# Feature maps.


def _convolution(share: float, function: Callable[..., Any], *, masked: bool) -> Call:
    sides = _sides(38, 50, share)
    leaves = _maps(1, 256, *sides), 2 * _maps(1, 18, *sides), _maps(256, 256, 3, 3)
    mask = [from_numpy(uniform(0, 1, 1, 9, *sides))] * masked
    return Call(_by(*leaves[0].shape), function, (*leaves, *mask))


@_case("DCNv2 ResNet-50")
def torchvision_deform_conv2d(share: float) -> Call:
    return _convolution(
        share, lambda *given: vision.deform_conv2d(*given[:3], padding=1, mask=given[3]), masked=True
    )


@_case("DCN ResNet-50")
def mmcv_deform_conv2d(share: float) -> Call:
    return _convolution(share, lambda *given: mmcv.deform_conv2d(*given, 1, 1), masked=False)


@_case("DCNv2 ResNet-50")
def mmcv_modulated_deform_conv2d(share: float) -> Call:
    def convolve(maps: Tensor, offset: Tensor, weight: Tensor, mask: Tensor) -> Any:
        return mmcv.modulated_deform_conv2d(maps, offset, mask, weight, None, 1, 1)

    return _convolution(share, convolve, masked=True)


@_case("Deformable DETR encoder")
def mmcv_multi_scale_deformable_attn_pytorch(share: float) -> Call:
    inputs = attention([_sides(*level, share) for level in LEVELS[True]])[0]
    value, shapes, _, *rest = (from_numpy(np.ascontiguousarray(array)) for array in inputs.values())
    levels = shapes.long()

    def attend(value: Tensor, *rest: Tensor) -> Any:
        return multi_scale_deform_attn.multi_scale_deformable_attn_pytorch(value, levels, *rest)

    return Call(f"{value.shape[1]:,} queries", attend, (value, *rest))


@_case("PSANet")
def mmcv_PSAMask(share: float) -> Call:
    side, _ = _sides(30, 30, share**0.5)
    masks = _maps(2, (2 * side - 1) ** 2, side, side)
    return Call(_by(*masks.shape), mmcv.PSAMask("distribute", 2 * side - 1), (masks,))


@_case("S2ANet")
def mmcv_active_rotated_filter(share: float) -> Call:
    filters, turns = (
        _maps(_count(32, share**0.5), _count(256, share**0.5), 1, 3, 3),
        from_numpy(filter_turns()),
    )
    size = f"{_by(*filters.shape[:2])} filters"
    return Call(size, lambda filters: mmcv.active_rotated_filter(filters, turns), (filters,))


# Point clouds.


@_case("PointPillars")
def mmcv_voxelization(share: float) -> Call:
    count, grid = _count(120_000, share), ([0.16, 0.16, 4], [0, -39.68, -3, 69.12, 39.68, 1])
    points = from_numpy(np.hstack([scenes.sweep(count), uniform(0, 1, count, 1)]))
    return Call(f"{count:,} points", lambda: mmcv.voxelization(points, *grid, 32, _count(40_000, share)))


@_case("KITTI")
def mmcv_points_in_boxes_cpu(share: float) -> Call:
    points, boxes = from_numpy(scenes.sweep(_count(120_000, share))), from_numpy(scenes.cars(50))
    return Call(
        f"{len(points):,} points in 50 boxes", lambda: mmcv.points_in_boxes_cpu(points[None], boxes[None])
    )
