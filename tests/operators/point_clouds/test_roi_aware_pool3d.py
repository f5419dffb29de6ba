import numpy as np
import pytest

from mlupool import cnrt, mluop
from tests.operators.checks import assert_close, assert_status, faults
from tests.operators.point_clouds import clouds, references
from tests.support.c_style import download, handle_and_queue, ok, tensor, upload

NAN, INF = np.nan, np.inf
CUBE = [0, 0, 0, 2, 2, 2, 0]

both_methods = pytest.mark.parametrize("method", [0, 1], ids=["max", "average"])


def forward(pool, rois, points, features, grid=(1, 1, 1), length=4, method=0):
    sides = dict(zip(("out_x", "out_y", "out_z"), grid, strict=True))
    return pool.ops.roi_aware_pool3d_forward(
        rois, points, features, pool_method=method, max_pts_each_voxel=length, **sides
    )


def assert_as_reference(pool, *arguments, tolerance=1e-5):
    argmax, lists, pooled = forward(pool, *arguments)
    expected = references.roi_aware_pool3d(*arguments)
    np.testing.assert_array_equal(argmax, expected[0], strict=True)
    np.testing.assert_array_equal(lists, expected[1], strict=True)
    assert_close(pooled, expected[2], tolerance)


@both_methods
@clouds.every_kind
@pytest.mark.parametrize(
    ("count", "rois", "grid", "length"),
    [(200, 3, (1, 1, 1), 1), (200, 3, (2, 3, 4), 3), (1500, 40, (3, 2, 2), 9)],
)
def test_against_float64(pool, random, cloud, count, rois, grid, length, method):
    features = random.standard_normal((count, 11), np.float32) - 1
    assert_as_reference(
        pool, clouds.boxes(random, rois), cloud(random, count), features, grid, length, method
    )


@both_methods
def test_half(pool, random, method):
    inputs = clouds.boxes(random, 5), clouds.uniform(random, 500), random.standard_normal((500, 3))
    assert_as_reference(
        pool, *(array.astype(np.float16) for array in inputs), (2, 2, 2), 5, method, tolerance=1e-3
    )


def test_the_top_face_is_in_the_last_voxel(pool):
    result = forward(pool, [CUBE], [[0, 0, 2], [0, 0, 0], [1, 0, 1]], [[1], [2], [3]], grid=(1, 1, 3))
    assert result.pooled_features.ravel().tolist() == [2, 0, 1]


def test_a_maximum_takes_the_earliest_and_passes_over_nan(pool):
    result = forward(pool, [CUBE], [[0, 0, 1]] * 2, [[-3, NAN, -INF, 1], [-3, -5, NAN, INF]])
    assert result.pooled_features.ravel().tolist() == [-3, -5, -INF, INF]
    assert result.argmax.ravel().tolist() == [0, 1, 0, 1]


def test_the_real_library_passes_over_minus_infinity_too(pool):
    result = pool.ops.roi_aware_pool3d_forward([CUBE], [[0, 0, 1]], [[-INF, NAN]], out_x=1, vendor=True)
    assert (result.pooled_features.ravel().tolist(), result.argmax.ravel().tolist()) == ([0, 0], [-1, -1])


@both_methods
@pytest.mark.parametrize(("count", "rois"), [(0, 2), (3, 0)])
def test_nothing(pool, count, rois, method):
    points = np.zeros((count, 3), np.float32)
    assert_as_reference(pool, np.ones((rois, 7), np.float32), points, points, (2, 2, 2), 3, method)


def c_forward(method, argmax):
    """Pools two points into the first of two voxels, over outputs full of 9. Gives the status and pooled_features."""
    handle, queue = handle_and_queue()
    inputs = [tensor(np.float32(values)) for values in ([CUBE], [[0, 0, 0.5]] * 2, [[1], [4]])]
    size = ok(mluop.mluOpGetRoiAwarePool3dForwardWorkspaceSize(handle, None, None, inputs[2][0]))
    assert size == 2 * (3 + 1 + 3) * 4
    lists, pooled = (
        tensor(np.full((1, 1, 1, 2, 3), 9, np.int32)),
        tensor(np.full((1, 1, 1, 2, 1), 9, np.float32)),
    )
    arguments = *sum(inputs, ()), upload(np.zeros(size, np.uint8)), size, 3, 1, 1, 2, *argmax, *lists, *pooled
    status = mluop.mluOpRoiAwarePool3dForward(handle, method, 1, 2, 1, *arguments)
    ok(cnrt.cnrtQueueSync(queue))
    return status, download(pooled[1], 2).tolist()


def test_an_average_zeroes_an_argmax_of_any_shape(runtime):
    argmax = tensor(np.full(5, 9, np.int32))
    assert c_forward(1, argmax) == (mluop.MLUOP_STATUS_SUCCESS, [2.5, 0])
    assert not download(argmax[1], 5, np.int32).any()


def test_only_a_maximum_needs_argmax(runtime):
    assert c_forward(1, (None, None)) == (mluop.MLUOP_STATUS_SUCCESS, [2.5, 0])
    assert_status(c_forward(0, (None, None))[0], "BAD_PARAM", "argmax is NULL")


@both_methods
@pytest.mark.parametrize(("dtype", "tolerance"), [(np.float32, 1e-4), (np.float16, 1e-3)])
def test_backward_against_finite_differences(pool, random, method, dtype, tolerance):
    """The features differ by at least 1, so that a step of 1/2 changes no winner."""
    rois, points = clouds.boxes(random, 6), clouds.uniform(random, 40) / 2
    features = random.permutation(80).reshape(40, 2).astype(np.float32)

    def pooled(features):
        return forward(pool, rois, points, features, (2, 1, 2), 4, method)

    argmax, lists, start = pooled(features)
    grad = random.standard_normal(start.shape).astype(dtype)
    steps = np.eye(features.size, dtype=np.float32).reshape(-1, *features.shape) / 2
    slopes = [2 * (grad * (pooled(features + step).pooled_features - start)).sum() for step in steps]
    grad_in = pool.ops.roi_aware_pool3d_backward(lists, argmax, grad, pool_method=method, pts_num=40)
    assert grad_in.any()
    assert_close(grad_in.ravel(), slopes, tolerance)


@both_methods
def test_backward_of_many_voxels_with_few_points(pool, random, method):
    voxels, count, channels = (20, 10, 10, 10), 50, 11
    lists = random.integers(0, [3, count, count], (*voxels, 3), np.int32)
    argmax = random.integers(0, count, (*voxels, channels), np.int32)
    argmax[random.random(argmax.shape) < 0.9] = -1
    grad = random.standard_normal(argmax.shape, np.float32)
    expected = np.zeros((count + 1, channels))
    if method:
        for k in (1, 2):
            listed = lists[..., 0] >= k
            np.add.at(expected, lists[listed, k], grad[listed] / lists[listed, :1])
    else:
        np.add.at(expected, (argmax, np.arange(channels)), grad)
    grad_in = pool.ops.roi_aware_pool3d_backward(lists, argmax, grad, pool_method=method, pts_num=count)
    assert_close(grad_in, expected[:-1])


@pytest.mark.parametrize(
    ("method", "members", "winner", "reason"),
    [
        (0, [0, 0, 0], 5, "argmax[0, 0, 0, 0, 0] is 5, but grad_in has 5 points"),
        (0, [0, 0, 0], -2, "argmax[0, 0, 0, 0, 0] is -2"),
        (1, [2, 0, -1], 0, "pts_idx_of_voxels[0, 0, 0, 0, 2] is -1, but grad_in has 5 points"),
        (1, [3, 0, 0], 0, "pts_idx_of_voxels[0, 0, 0, 0, 0] is 3, but a list holds 2 points"),
    ],
)
def test_backward_from_a_point_that_does_not_exist(pool, method, members, winner, reason):
    inputs = (
        np.reshape(row, (1, 1, 1, 1, -1)) for row in (np.int32(members), np.int32(winner), np.float32(1))
    )
    with faults(reason):
        pool.ops.roi_aware_pool3d_backward(*inputs, pool_method=method, pts_num=5)
