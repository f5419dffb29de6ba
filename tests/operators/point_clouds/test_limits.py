"""The sizes at which the library starts to refuse, on each model."""

import pytest

from mlupool_proto.types import dtypes
from mlupool_proto.types.models import MLU370_X4, MLU590
from tests.operators.checks import refused
from tests.operators.table import form_of


def floats(*shape):
    return dtypes.FLOAT, shape


def ints(*shape):
    return dtypes.INT32, shape


def points_to_trace(count):
    voxels = {"grad_voxel_feats": floats(1, 1), "voxel_feats": floats(1, 1), "voxel_points_count": ints(1)}
    points = {"feats": floats(count, 1), "point2voxel_map": ints(count)}
    return "dynamic_point_to_voxel_backward", {**voxels, **points, "voxel_num": ints(1)}, {"vendor": True}


def boxes_to_search(count):
    return "points_in_boxes", {"points": floats(1, 1, 3), "boxes": floats(1, count, 7)}, {}


def points_to_search(count):
    return "ball_query", {"new_xyz": floats(1, 1, 3), "xyz": floats(1, count, 3)}, {"max_radius": 1}


def voxel_list(length, dtype=dtypes.FLOAT):
    shapes = {"rois": (1, 7), "pts": (1, 3), "pts_feature": (1, 1)}
    inputs = {name: (dtype, shape) for name, shape in shapes.items()}
    return "roi_aware_pool3d_forward", inputs, {"max_pts_each_voxel": length}


def half_voxel_list(length):
    return voxel_list(length, dtypes.HALF)


@pytest.mark.parametrize(
    ("call", "model", "most", "status"),
    [
        (points_to_trace, MLU590, 78_638, "BAD_PARAM"),
        (points_to_trace, MLU370_X4, 131_067, "BAD_PARAM"),
        (boxes_to_search, MLU590, 14_042, "BAD_PARAM"),
        (boxes_to_search, MLU370_X4, 23_404, "BAD_PARAM"),
        (points_to_search, MLU590, 2**31 // 3, "NOT_SUPPORTED"),
        (points_to_search, MLU370_X4, 178_965_120, "NOT_SUPPORTED"),
        (voxel_list, MLU590, 2976, "NOT_SUPPORTED"),
        (half_voxel_list, MLU590, 2944, "NOT_SUPPORTED"),
    ],
)
def test_limit(call, model, most, status):
    def check(size):
        name, inputs, settings = call(size)
        return form_of(name).deduce(inputs, settings, model)

    assert not check(most).idle
    with refused("but") as caught:
        check(most + 1)
    assert caught.value.status.name == f"MLUOP_STATUS_{status}"
