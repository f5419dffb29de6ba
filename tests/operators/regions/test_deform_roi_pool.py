import numpy as np
import pytest

from mlupool_proto.declare.contents import normal, regions
from tests.operators.checks import assert_close
from tests.operators.regions.references import finite_differences, sample, sample_positions


def reference(maps, roi, offset, sampling_ratio, spatial_scale, gamma):
    start, end = np.float64(roi[1:]).reshape(2, 2) * spatial_scale - 0.5
    (width, height), (_, rows, columns) = end - start, offset.shape
    x = sample_positions(start[0], width, columns, sampling_ratio)[None, :, None, :]
    y = sample_positions(start[1], height, rows, sampling_ratio)[:, None, :, None]
    dx, dy = gamma * np.float64(offset)[..., None, None]
    return sample(maps[int(roi[0])], y + dy * height, x + dx * width).mean((2, 3))


@pytest.mark.parametrize(
    ("shape", "bins", "ratio"),
    [
        ((1, 1, 1, 1), (2, 2), 0),
        ((2, 9, 11, 3), (3, 2), -1),
        ((2, 9, 11, 3), (1, 2), 9),
        ((3, 20, 30, 67), (7, 7), 2),
    ],
)
def test_against_float64(pool, random, shape, bins, ratio):
    maps, offsets = normal(random, *shape), normal(random, 30, 2, *bins)
    rois = regions(random, 30, maps.shape, 0.25)
    settings = {"sampling_ratio": ratio, "spatial_scale": 0.25, "gamma": 0.25}
    expected = [reference(maps, *one, **settings) for one in zip(rois, offsets, strict=True)]
    assert_close(pool.ops.deform_roi_pool_forward(maps, rois, offsets, **settings), expected)


@pytest.mark.parametrize("offset", [None, np.zeros((20, 2, 7, 7), np.float32)], ids=["none", "zero"])
def test_without_offsets_it_is_roi_align(pool, random, offset):
    maps, grads = normal(random, 2, 9, 11, 3), normal(random, 20, 7, 7, 3)
    rois = regions(random, 20, maps.shape)
    assert_close(pool.ops.deform_roi_pool_forward(maps, rois, offset), pool.ops.roi_align_forward(maps, rois))
    result = pool.ops.deform_roi_pool_backward(grads, maps, rois, offset)
    assert_close(result.grad_input, pool.ops.roi_align_backward(grads, rois, batch=2, height=9, width=11))
    assert (result.grad_offset is None) == (offset is None)


@pytest.mark.parametrize("ratio", [0, 2])
def test_the_gradient_of_the_maps(pool, random, ratio):
    maps, grads = normal(random, 2, 6, 7, 2), normal(random, 20, 3, 2, 2)
    call = {
        "rois": regions(random, 20, maps.shape),
        "offset": normal(random, 20, 2, 3, 2),
        "sampling_ratio": ratio,
    }
    expected = finite_differences(lambda maps: pool.ops.deform_roi_pool_forward(maps, **call), maps, grads)
    assert_close(pool.ops.deform_roi_pool_backward(grads, maps, **call).grad_input, expected)


@pytest.mark.parametrize("ratio", [0, 2])
def test_the_gradient_of_the_offsets_inside_the_map(pool, random, ratio):
    maps, grads = normal(random, 2, 16, 18, 37), normal(random, 2, 3, 2, 37)
    rois, offset = (
        np.float32([[1, 3, 4, 14.5, 12], [0, 5.2, 6, 7.9, 7.7]]),
        normal(random, 2, 2, 3, 2).clip(-1, 1),
    )
    call = {"rois": rois, "sampling_ratio": ratio, "gamma": 0.15}
    expected = finite_differences(
        lambda offset: pool.ops.deform_roi_pool_forward(maps, offset=offset, **call), offset, grads, 2**-10
    )
    assert_close(
        pool.ops.deform_roi_pool_backward(grads, maps, offset=offset, **call).grad_offset, expected, 1e-3
    )


@pytest.mark.parametrize("ratio", [0, 2])
@pytest.mark.parametrize("size", [(1, 1), (1, 5), (4, 5)])
def test_the_gradient_of_the_offsets_across_the_edges(pool, random, size, ratio):
    """No sample is within the step of a whole coordinate, where the bins have kinks."""
    maps, grads = normal(random, 1, *size, 3), normal(random, 1, 8, 8, 3)
    offset = random.uniform(-0.1, 0.1, (1, 2, 8, 8)).astype(np.float32)
    roi, settings = np.float32([0, -1.5, -1.5, 6.5, 6.5]), {"sampling_ratio": ratio, "gamma": 0.125}
    expected = finite_differences(
        lambda moved: reference(maps, roi, moved[0], spatial_scale=1, **settings),
        np.float64(offset),
        grads,
        1e-6,
    )
    assert_close(
        pool.ops.deform_roi_pool_backward(grads, maps, [roi], offset, **settings).grad_offset, expected
    )


@pytest.mark.parametrize(
    ("y", "expected"), [(0.5, [3.5, 6.5]), (-0.5, [-1.5, 6.5]), (1.5, [0, 0]), (-1.5, [0, 0])]
)
def test_the_vendors_gradient_extrapolates_above_the_map_and_stops_below(pool, y, expected):
    maps, one = np.float32([[1, 2], [5, 11]]).reshape(1, 2, 2, 1), np.ones((1, 1, 1, 1), np.float32)
    rois, offset = [[0, 0.5, y, 1.5, y + 1]], np.zeros((1, 2, 1, 1), np.float32)
    result = pool.ops.deform_roi_pool_backward(one, maps, rois, offset, gamma=1, vendor=True)
    assert result.grad_offset.ravel().tolist() == expected


@pytest.mark.parametrize("value", [np.nan, np.inf, -3e38])
@pytest.mark.parametrize("plane", [0, 1])
def test_a_bin_that_moves_out_of_reach_is_zero(pool, plane, value):
    maps, offset = np.ones((1, 20, 20, 1), np.float32), np.zeros((1, 2, 1, 2), np.float32)
    offset[0, plane, 0, 0], rois = value, [[0, 1, 1, 19, 19]]
    bins = pool.ops.deform_roi_pool_forward(maps, rois, offset)
    assert_close(bins.ravel(), [0, 1])
    result = pool.ops.deform_roi_pool_backward(1 - bins.round(), maps, rois, offset)
    assert not any(gradient.any() for gradient in result)
