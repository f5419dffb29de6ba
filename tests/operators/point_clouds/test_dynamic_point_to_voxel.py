import numpy as np
import pytest

import mlupool
from mlupool import cnrt, mluop
from tests.operators.checks import assert_close, faults, refused
from tests.support.c_style import download, handle_and_queue, ok, tensor, upload

NAN, INF = np.nan, np.inf


def reference(feats, coors, reduce):
    members = {}
    for point, cell in enumerate(map(tuple, coors.tolist())):
        if min(cell) >= 0:
            members.setdefault(cell, []).append(point)
    cells = sorted(members)
    voxel_of = np.full(len(coors), -1)
    for voxel, cell in enumerate(cells):
        voxel_of[members[cell]] = voxel
    reduced = [reduce(feats[members[cell]].astype(np.float64), 0) for cell in cells]
    return reduced, cells, voxel_of, [len(members[cell]) for cell in cells]


def backward(pool, grad, feats, forward, voxel_num=None, **settings):
    count = len(grad) if voxel_num is None else voxel_num
    return pool.ops.dynamic_point_to_voxel_backward(
        grad,
        feats,
        forward.voxel_feats,
        forward.point2voxel_map,
        forward.voxel_points_count,
        [count],
        **settings,
    )


@pytest.mark.parametrize(("reduce_type", "reduce"), [("dmax", np.max), ("dmean", np.mean), ("dsum", np.sum)])
@pytest.mark.parametrize(
    ("count", "values"),
    [
        (1, [0]),
        (300, [0, 1, 2, 3]),
        (300, [-5, -1, 0, 1, 2]),
        (300, [-1, 0, 7, 2**18 - 2]),
        (300, [-1, 0, 7, 2**18 - 1]),
        (300, [-(2**31), 0, 2**30, 2**31 - 1]),
        (3000, range(40)),
    ],
    ids=["one", "all valid", "some not", "keys of 63 bits", "wider keys", "extremes", "sparse"],
)
def test_against_float64(pool, random, count, values, reduce_type, reduce):
    feats = random.standard_normal((count, 19), np.float32) - 1
    coors = random.choice(np.int32(values), (count, 3))
    reduced, *numbers = pool.ops.dynamic_point_to_voxel_forward(feats, coors, reduce_type=reduce_type)
    expected, *expected_numbers = reference(feats, coors, reduce)
    assert_close(reduced, expected)
    for actual, wanted in zip(numbers, expected_numbers, strict=True):
        np.testing.assert_array_equal(actual, wanted)


def test_a_maximum_passes_over_nan(pool):
    feats = [[NAN, 1, NAN, -INF], [2, NAN, NAN, INF]]
    result = pool.ops.dynamic_point_to_voxel_forward(feats, [[0, 0, 0]] * 2)
    assert result.voxel_feats.tolist() == [[2, 1, -INF, INF]]


@pytest.mark.parametrize("count", [0, 3])
def test_no_voxel(pool, count):
    feats = np.ones((count, 2), np.float32)
    result = pool.ops.dynamic_point_to_voxel_forward(feats, np.full((count, 3), -1, np.int32))
    assert [array.shape for array in result] == [(0, 2), (0, 3), (count,), (0,)]
    assert (result.point2voxel_map == -1).all()
    np.testing.assert_array_equal(backward(pool, result.voxel_feats, feats, result), 0 * feats)


def test_the_real_library_refuses_a_sum(pool):
    with refused("reduce_type is 0"):
        pool.ops.dynamic_point_to_voxel_forward([[1]], [[0, 0, 0]], reduce_type="dsum", vendor=True)


def test_the_array_interfaces_leave_coors_alone(pool):
    coors = pool.to_device(np.int32([[1, -3, 2]]))
    pool.ops.dynamic_point_to_voxel_forward([[1]], coors)
    assert coors.numpy().tolist() == [[1, -3, 2]]


def c_forward(reduce_type, rows):
    """Gives the queue, and the pointers to coors and voxel_feats, for three points in two voxels."""
    handle, queue = handle_and_queue()
    feats, coors = tensor(np.float32([[1], [2], [3]])), tensor(np.int32([[4, 0, 0], [1, -3, 2], [0, 0, 1]]))
    voxel_feats = tensor(np.ones((rows, 1), np.float32))
    numbers = [part for shape in ((rows, 3), 3, rows, 1) for part in tensor(np.ones(shape, np.int32))]
    size = ok(mluop.mluOpGetDynamicPointToVoxelForwardWorkspaceSize(handle, feats[0], coors[0]))
    workspace = upload(np.zeros(size, np.uint8)), size
    ok(
        mluop.mluOpDynamicPointToVoxelForward(
            handle, reduce_type, *feats, *coors, *workspace, *voxel_feats, *numbers
        )
    )
    return queue, coors[1], voxel_feats[1]


@pytest.mark.parametrize(("mode", "unused"), [(mluop.MLUOP_REDUCE_DMAX, -INF), (mluop.MLUOP_REDUCE_DMEAN, 0)])
def test_c_masks_coors_and_fills_unused_rows(runtime, mode, unused):
    queue, coors, voxel_feats = c_forward(mode, rows=3)
    ok(cnrt.cnrtQueueSync(queue))
    assert download(coors, (3, 3), np.int32).tolist() == [[4, 0, 0], [-1, -1, -1], [0, 0, 1]]
    assert download(voxel_feats, 3).tolist() == [3, 1, unused]


def test_more_voxels_than_rows(runtime):
    queue, *_ = c_forward(mluop.MLUOP_REDUCE_DMAX, rows=1)
    assert cnrt.cnrtQueueSync(queue) != cnrt.cnrtSuccess
    assert "coors has 2 different voxels, but voxel_feats has only 1 rows" in mlupool.last_error()


@pytest.mark.parametrize("reduce_type", ["dmax", "dmean", "dsum"])
def test_backward_against_finite_differences(pool, random, reduce_type):
    """The features differ by at least 1, so that a step of 1/4 changes no winner."""
    feats = random.permutation(120).reshape(40, 3).astype(np.float32)
    coors = random.integers(-1, 2, (40, 3), np.int32)
    forward = pool.ops.dynamic_point_to_voxel_forward(feats, coors, reduce_type=reduce_type)
    grad = random.standard_normal(forward.voxel_feats.shape, np.float32)
    slopes = np.zeros(feats.shape)
    for place in np.ndindex(feats.shape):
        moved = feats.copy()
        moved[place] += 0.25
        after = pool.ops.dynamic_point_to_voxel_forward(moved, coors, reduce_type=reduce_type)
        change = after.voxel_feats - forward.voxel_feats
        slopes[place] = (grad * change).sum() / 0.25
    np.testing.assert_allclose(
        backward(pool, grad, feats, forward, reduce_type=reduce_type), slopes, atol=1e-4
    )


def test_only_the_real_library_limits_the_points_of_a_gradient(pool):
    feats = np.ones((200_000, 1), np.float32)
    forward = pool.ops.dynamic_point_to_voxel_forward(feats, np.zeros((len(feats), 3), np.int32))
    assert backward(pool, [[7]], feats, forward).sum() == 7
    with refused("the map must fit"):
        backward(pool, [[7]], feats, forward, vendor=True)


def test_the_earliest_maximum_takes_the_gradient(pool):
    feats = np.float32([[1, 5, INF], [2, 5, INF], [2, 5, 0]])
    forward = pool.ops.dynamic_point_to_voxel_forward(feats, [[0, 0, 0]] * 3)
    assert backward(pool, [[7, INF, 9]], feats, forward).tolist() == [[0, INF, 9], [7, 0, 0], [0, 0, 0]]
    assert not backward(pool, [[7, 8, 9]], feats, forward, voxel_num=0).any()


@pytest.mark.parametrize("voxel", [-2, 1, 2**31 - 1])
def test_a_voxel_that_does_not_exist(pool, voxel):
    with faults(f"point2voxel_map[1] is {voxel}, but must be from -1 to 0"):
        pool.ops.dynamic_point_to_voxel_backward([[1]], [[1], [2]], [[2]], [0, voxel], [2], [1])


def test_points_without_features_make_voxels_except_in_the_real_library(pool):
    inputs = np.ones((3, 0), np.float32), [[2, 0, 0], [1, 0, 0], [2, 0, 0]]
    assert pool.ops.dynamic_point_to_voxel_forward(*inputs).point2voxel_map.tolist() == [1, 0, 1]
    assert pool.ops.dynamic_point_to_voxel_forward(*inputs, vendor=True).point2voxel_map.tolist() == [-1] * 3
