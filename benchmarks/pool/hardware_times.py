"""Hardware times that the authors of MLU-OPS published, each with the call that it was measured on."""

from typing import Any, NamedTuple

from mlupool_proto.types.dtypes import FLOAT, HALF, INT32
from mlupool_proto.types.tensors import Shape


class Measured(NamedTuple):
    operator: str
    inputs: dict[str, tuple[int, Shape]]
    settings: dict[str, Any]
    microseconds: float


def _active_rotated_filter(dtype: int, planes: Shape, time: float) -> Measured:
    inputs = {"input": (dtype, (*planes, 3, 3)), "indices": (INT32, (planes[2], 3, 3, 8))}
    return Measured("active_rotated_filter_forward", inputs, {}, time)


def _border_align(dtype: int, channels: int, height: int, width: int, time: float) -> Measured:
    shape = (2, height * width, 4, channels)
    inputs = {"grad_output": (dtype, shape), "boxes": (dtype, shape[:3]), "argmax_idx": (INT32, shape)}
    return Measured("border_align_backward", inputs, {"height": height, "width": width}, time)


def _attention(
    batch: int, keys: int, queries: int, levels: int, points: int, *times: float
) -> list[Measured]:
    weights = (batch, queries, 8, levels, points)
    shared = {
        "value": (FLOAT, (batch, keys, 8, 32)),
        "spatial_shapes": (INT32, (levels, 2)),
        "level_start_index": (INT32, (levels,)),
        "sampling_loc": (FLOAT, (*weights, 2)),
        "attn_weight": (FLOAT, weights),
    }
    forward = {f"data_{name}": tensor for name, tensor in shared.items()}
    backward = {**shared, "grad_output": (FLOAT, (batch, queries, 8, 32))}
    return [
        Measured("ms_deform_attn_forward", forward, {}, times[0]),
        Measured("ms_deform_attn_backward", backward, {}, times[1]),
    ]


def _prior_box(side: int, ratios: int, time: float) -> Measured:
    lengths = {"min_sizes": 1, "aspect_ratios": ratios, "variances": 4, "max_sizes": 1}
    settings = {"height": side, "width": side, "im_height": 300, "im_width": 300}
    return Measured("prior_box", {name: (FLOAT, (n,)) for name, n in lengths.items()}, settings, time)


def _roi_aware(dtype: int, method: int, *times: float) -> list[Measured]:
    voxels = (128, 12, 12, 12)
    forward = {"rois": (dtype, (128, 7)), "pts": (dtype, (16000, 3)), "pts_feature": (dtype, (16000, 16))}
    backward = {
        "pts_idx_of_voxels": (INT32, (*voxels, 128)),
        "argmax": (INT32, (*voxels, 16)),
        "grad_out": (dtype, (*voxels, 16)),
    }
    return [
        Measured("roi_aware_pool3d_forward", forward, {"pool_method": method, "out_x": 12}, times[0]),
        Measured("roi_aware_pool3d_backward", backward, {"pool_method": method, "pts_num": 16000}, times[1]),
    ]


def _roi_point(batch: int, time: float) -> Measured:
    shapes = {"points": (16384, 3), "point_features": (16384, 128), "boxes3d": (128, 7)}
    inputs = {name: (FLOAT, (batch, *shape)) for name, shape in shapes.items()}
    return Measured("roi_point_pool3d", inputs, {}, time)


def _rotated_feature(dtype: int, shape: Shape, points: int, time: float) -> Measured:
    inputs = {"input": (dtype, shape), "bboxes": (dtype, (*shape[:3], 5))}
    return Measured("rotated_feature_align_forward", inputs, {"points": points}, time)


def _three_nn(batch: int, points: int, time: float) -> Measured:
    inputs = {"unknown": (HALF, (batch, points, 3)), "known": (HALF, (batch, points // 4, 3))}
    return Measured("three_nn_forward", inputs, {}, time)


def _yolo_box(side: int, time: float) -> Measured:
    inputs = {"x": (FLOAT, (8, 255, side, side)), "img_size": (INT32, (8, 2)), "anchors": (INT32, (6,))}
    return Measured("yolo_box", inputs, {}, time)


def _moe(gradient: str, samples: int, hidden: int, time: float) -> Measured:
    inputs = {
        "indices": (INT32, (samples,)),
        "locations": (INT32, (samples,)),
        "dispatch": (FLOAT, (samples * 5 // 4, hidden)),
        **({"gates": (FLOAT, (samples,))} if gradient == "data" else {"input": (FLOAT, (samples, hidden))}),
    }
    return Measured(f"moe_dispatch_backward_{gradient}", inputs, {"num_experts": 2}, time)


_FEW, _MANY = (2, 4, 4, 3), (2, 100, 125, 256)

ON_V100 = [
    _active_rotated_filter(FLOAT, (32, 256, 1), 8.789),
    _active_rotated_filter(FLOAT, (64, 512, 1), 22.58),
    _active_rotated_filter(FLOAT, (32, 128, 8), 23.62),
    _active_rotated_filter(HALF, (32, 256, 1), 7.947),
    _active_rotated_filter(HALF, (32, 128, 8), 15.67),
    _border_align(HALF, 256, 7, 10, 55.74),
    _border_align(FLOAT, 256, 7, 10, 18.91),
    _border_align(HALF, 256, 25, 38, 1500),
    _border_align(FLOAT, 256, 25, 38, 189.22),
    _border_align(HALF, 128, 7, 10, 46),
    _border_align(FLOAT, 128, 7, 10, 13.73),
    *_attention(2, 40000, 40000, 1, 4, 1743.355, 1010),
    *_attention(1, 40000, 900, 1, 4, 29.856, 29.44),
    *_attention(6, 30825, 9664, 4, 8, 2467.792, 1770),
    *(
        Measured("poly_nms", {"boxes": (FLOAT, (boxes, 9))}, {}, time)
        for boxes, time in {70: 9348.7, 119: 9319.0, 500: 9324.4, 1000: 10798.4, 2000: 41368.5}.items()
    ),
    _prior_box(1, 3, 11.776),
    _prior_box(3, 3, 11.576),
    _prior_box(38, 3, 12.512),
    _prior_box(5, 5, 10.845),
    _prior_box(10, 5, 12.064),
    _prior_box(19, 5, 11.739),
    *_roi_aware(FLOAT, 0, 47.33 + 7540 + 278.40, 74.46),
    *_roi_aware(FLOAT, 1, 47.33 + 7540 + 202.40, 157.86),
    *_roi_aware(HALF, 0, 69.73 + 7840 + 259.84, 110.40),
    *_roi_aware(HALF, 1, 69.73 + 7840 + 173.28, 238.53),
    _roi_point(16, 2947 + 6370 + 120_879),
    _roi_point(32, 7625 + 6444 + 251_652),
    _roi_point(64, 12_116 + 6579 + 499_772),
    _roi_point(128, 24_290 + 7030 + 984_112),
    _rotated_feature(FLOAT, _FEW, 1, 3.14),
    _rotated_feature(FLOAT, _MANY, 1, 408.2),
    _rotated_feature(FLOAT, _FEW, 5, 10.219),
    _rotated_feature(FLOAT, _MANY, 5, 481.748),
    _rotated_feature(HALF, _FEW, 1, 6.292),
    _rotated_feature(HALF, _MANY, 1, 179.15),
    _rotated_feature(HALF, _FEW, 5, 10.282),
    _rotated_feature(HALF, _MANY, 5, 644.622),
    _three_nn(2, 256, 25.641),
    _three_nn(2, 1024, 91.257),
    _three_nn(2, 4096, 333.672),
    _three_nn(2, 16384, 1295.166),
    _three_nn(3, 256, 25.660),
    _three_nn(3, 1024, 91.708),
    _three_nn(3, 4096, 334.969),
    _three_nn(3, 16384, 1359.350),
    Measured(
        "voxelization",
        {"points": (FLOAT, (253999, 5)), "voxel_size": (FLOAT, (3,)), "coors_range": (FLOAT, (6,))},
        {"max_points": 20, "max_voxels": 30000},
        19.6 + 64_612 + 78_915 + 34.4 + 10.2,
    ),
    _yolo_box(19, 70.947),
    _yolo_box(38, 316.387),
    _yolo_box(76, 3592.198),
]
"""From docs/design_docs at v1.4.2, which time the CUDA kernels that each operator was ported from.

An operator of several kernels has their sum. Left out as misprints: the table of RotatedFeatureAlignBackward and one
row of RoiPointPool3d, which mix units, and one row of ActiveRotatedFilter whose shapes disagree. BorderAlign's maps
are given only by their area.
"""

ON_MLU = {
    "MLU590": [_moe("data", 4608, 1024, 106), _moe("data", 18432, 512, 350)],
    "MLU370-X4": [_moe("gate", 4608, 1024, 130), _moe("gate", 18432, 512, 586)],
}
"""From the test reports of pull requests 524 and 517. The second's card is inferred from its compute efficiency."""
