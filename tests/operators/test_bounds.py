"""A launch that `worst_flops` calls tiny runs in the device's own process, where it keeps every tenant waiting.

So the largest such launch must be brief, whatever its shapes, settings and data.
"""

import math
from functools import cache

import numpy as np
import pytest

from mlupool_devices.launching.signatures import Signature
from mlupool_proto.libraries import catalog
from mlupool_proto.types.errors import Refused
from tests.operators.extremes import Search, cpu_seconds, hostile_inputs
from tests.operators.table import checked, every_operator, inputs_of

# Of CPU time. The costliest launches that are known take about a third of this.
LIMIT = 0.005
# Some processors take a hundred cycles for each operation on a subnormal number.
SUBNORMAL_LIMIT = 0.05
KEYS = 1 << 20


def has_small_floats(inputs):
    return any(((a != 0) & (abs(a) < 1e-19)).any() for a in inputs.values() if a.dtype.kind not in "iub")


def assert_brief(kernel_module, call, every_inputs, label):
    for module in Signature(call).modules:
        kernel_module(module)
    for inputs in every_inputs:
        if (seconds := cpu_seconds(call, inputs, LIMIT)) > LIMIT:
            assert has_small_floats(inputs) and seconds <= SUBNORMAL_LIMIT, f"{seconds:.4f} s with {label}"


@every_operator
def test_it_has_a_bound(name):
    assert catalog.find(name).worst_flops


@every_operator
@pytest.mark.parametrize("turns", [4, pytest.param(40, marks=pytest.mark.acceptance)])
def test_the_largest_tiny_launches_are_brief(kernel_module, random, name, turns):
    searches = [Search(catalog.find(name), random) for _ in range(turns)]
    found = [search for turn, search in enumerate(searches) if search.grow(turn)]
    assert found, "no launch is tiny"
    for search in found:
        assert_brief(
            kernel_module, search.example.checked(), hostile_inputs(search.example, random), search.changed
        )


@cache
def colliding_keys():
    """The first few of these make one long run in a hash table of any size."""
    from mlupool_devices.kernels.algorithms.numbering import _GOLDEN

    return np.argsort(np.arange(KEYS, dtype=np.uint64) * _GOLDEN)


def colliding_points(n):
    points = np.zeros((n, 3), np.float32)
    points[:, 0] = colliding_keys()[:n]
    grid = {"voxel_size": np.ones(3, np.float32), "coors_range": np.float32([0, 0, 0, KEYS, 1, 1])}
    return {"points": points, **grid, "max_points": 1, "max_voxels": n}


def colliding_sites(n):
    sites = np.zeros((n, 4), np.int32)
    sites[:, 3] = colliding_keys()[:n]
    return {"indices": sites, "input_space": [1, 1, KEYS], "filter_space": 1}


def no_pairs(taps, channels, outputs):
    return {
        "features": np.ones((1, 1), np.float16),
        "filters": np.ones((1, 1, taps, 1, channels), np.float16),
        "indice_pairs": np.zeros((taps, 2, 1), np.int32),
        "indice_num": 0,
        "num_act_out": outputs,
    }


def parts(n):
    """Each has a shape of its own."""
    return [np.ones((1, 1, 1, 1, 1, 2, 1 + index), np.int8) for index in range(n)]


def packed(n):
    return {"srcs": [np.ones(1, np.int8)] * n, "offsets": (np.arange(2 * n, dtype=np.int32) + 1) // 2}


def vectors(shape):
    return [np.zeros(extent, np.int32) for extent in shape]


def ones(*shape):
    return np.ones(shape, np.int8)


def crossing_boxes(count):
    """Each pair shares an octagon."""
    return np.float32([[0, 0, 4, 4, angle] for angle in np.linspace(0, 1.5, count)])


# What no change of an example's sizes reaches. Each gives a call of some size n.
CRAFTED = {
    "box_iou_rotated": lambda n: (
        dict.fromkeys(["bbox1", "bbox2"], crossing_boxes(n)) | {"loose_corners": True}
    ),
    "nms_rotated": lambda n: {
        "boxes": crossing_boxes(n),
        "scores": np.ones(n, np.float32),
        "iou_threshold": 2,
        "loose_corners": True,
    },
    "voxelization": colliding_points,
    "get_indice_pairs": colliding_sites,
    "indice_convolution_forward/taps": lambda n: no_pairs(n, 1, 200_000),
    "indice_convolution_forward/channels": lambda n: no_pairs(1, n, 1),
    "kneron.roll": lambda n: {"x": np.ones((2,) * n, np.float32), "axes": range(n), "shifts": [1] * n},
    "cvimath.gemm": lambda n: {"lhs_gaddr": ones(1, n), "rhs_gaddr": ones(n, 1)},
    "megdnn.concat": lambda n: {"srcs": parts(n), "axis": 6},
    "megdnn.split": lambda n: {
        "src": ones(1, 1, 1, 1, 1, 2, n * (n + 1) // 2),
        "axis": 6,
        "sizes": range(1, n + 1),
    },
    "megdnn.param_pack_concat": packed,
    "megdnn.elemwise": lambda n: {"src": [np.full(n, 3e38, np.float32), np.float32([3e-37])], "mode": "mod"},
    "megdnn.indexing_multi_axis_vec": lambda n: {"src": ones(*[2] * 7), "index": vectors([n] + [1] * 6)},
    "megdnn.incr_mesh_indexing": lambda n: {
        "data": ones(*[1] * 7),
        "value": ones(n, *[2] * 6),
        "desc": vectors([n] + [2] * 6),
    },
}


def is_tiny(name, call):
    try:
        return Signature(checked(name, call)).tiny
    except Refused:
        return False


@pytest.mark.parametrize("case", CRAFTED)
def test_crafted_tiny_launches_are_brief(kernel_module, case):
    name, make, size = case.partition("/")[0], CRAFTED[case], 1
    assert is_tiny(name, make(size))
    for factor in (4, 1.3):
        while is_tiny(name, make(larger := math.ceil(size * factor))):
            size = larger
    call = make(size)
    assert_brief(kernel_module, checked(name, call), [inputs_of(name, call)], f"n = {size}")
