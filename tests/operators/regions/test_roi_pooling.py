import numpy as np
import pytest

import mlupool
from mlupool import mluop
from mlupool_proto.declare.contents import normal, regions
from mlupool_proto.types.layouts import ARRAY, NCHW, NHWC
from tests.operators.checks import assert_close, assert_status
from tests.operators.regions.references import distinct, finite_differences, pixels_of_bins, rounded
from tests.operators.regions.samples import extents
from tests.support.c_style import handle_and_queue, ok, tensor, upload
from tests.support.servers import Server

NAN, LOWEST = np.nan, np.finfo(np.float32).min


def reference(maps, roi, pooled_height, pooled_width, spatial_scale):
    _, height, width, channels = maps.shape
    x1, y1, x2, y2 = rounded(roi[1:] * spatial_scale)
    places = np.arange(height * width).reshape(height, width)
    output, argmax = np.zeros((2, pooled_height, pooled_width, channels))
    for i, rows in enumerate(pixels_of_bins(y1, max(y2 - y1 + 1, 1), pooled_height, height)):
        for j, columns in enumerate(pixels_of_bins(x1, max(x2 - x1 + 1, 1), pooled_width, width)):
            window = maps[int(roi[0]), rows, columns].reshape(-1, channels)
            output[i, j] = window.max(0) if len(window) else 0
            argmax[i, j] = places[rows, columns].flat[window.argmax(0)] if len(window) else -1
    return output, argmax


@pytest.mark.parametrize(
    ("shape", "bins"), [((1, 1, 1, 1), (2, 2)), ((2, 9, 11, 3), (4, 1)), ((3, 20, 30, 67), (2, 8))]
)
@pytest.mark.parametrize("scale", [0.5, 2])
def test_against_float64_with_ties_halves_and_inverted_regions(pool, random, shape, bins, scale):
    maps = normal(random, *shape).round()
    rois = regions(random, 60, maps.shape, scale).round()
    rois[:5] = rois[:5, [0, 3, 4, 1, 2]]
    settings = {"pooled_height": bins[0], "pooled_width": bins[1], "spatial_scale": scale}
    expected = np.stack([reference(maps, roi, **settings) for roi in rois], axis=1)
    np.testing.assert_array_equal(pool.ops.roi_pooling_forward(maps, rois, **settings), expected)


@pytest.mark.parametrize("side", [1e6, 1e12, 1e38])
def test_an_enormous_region_costs_no_more_than_the_map(pool, random, side):
    maps = distinct(random, 1, 8, 8, 1)
    result = pool.ops.roi_pooling_forward(maps, [[0, 0, 0, side, side]], pooled_height=1, pooled_width=2)
    assert np.ravel(result).tolist() == [63, 0, maps.argmax(), -1]


def test_edges_are_exact_for_any_side(pool):
    ramps = np.arange(200, dtype=np.float32).reshape(1, 1, -1, 1) * np.float32([1, -1])
    rois, sides = [[0, 0, 0, last, 0] for last in range(190)], np.arange(1, 191)[:, None]
    for bins in 7, 14:
        output = pool.ops.roi_pooling_forward(ramps, rois, pooled_height=1, pooled_width=bins).output[:, 0]
        np.testing.assert_array_equal(-output[..., 1], np.arange(bins) * sides // bins)
        np.testing.assert_array_equal(output[..., 0], (np.arange(1, bins + 1) * sides - 1) // bins)


def test_the_vendors_edges_are_rounded_from_float32_so_a_bin_can_pass_its_region(pool):
    ramp = np.arange(64, dtype=np.float32).reshape(1, 1, 64, 1)
    output = pool.ops.roi_pooling_forward(ramp, [[0, 0, 0, 55, 0], [0, 0, 0, 56, 0]], vendor=True).output
    assert output.max((1, 2, 3)).tolist() == [55, 57]


def maxima_among_nans(pool, vendor):
    maps = np.float32([[1, 2, 3, NAN], [1, NAN, 3, 4], [9, NAN, 4, 3], [NAN] * 4]).T.reshape(1, 2, 2, 4)
    return np.reshape(
        pool.ops.roi_pooling_forward(maps, [[0, 0, 0, 1, 1]], pooled_height=1, pooled_width=1, vendor=vendor),
        (2, 4),
    )


def test_nan_is_passed_over(pool):
    np.testing.assert_array_equal(maxima_among_nans(pool, False), [[3, 4, 9, NAN], [2, 3, 0, 3]])
    np.testing.assert_array_equal(maxima_among_nans(pool, True), [[3, 4, 9, LOWEST], [2, 3, 0, -1]])


@pytest.mark.parametrize("value", [-np.inf, LOWEST])
def test_the_lowest_values_are_maxima_too(pool, value):
    maps = np.full((1, 2, 2, 1), value, np.float32)
    result = pool.ops.roi_pooling_forward(maps, [[0, 1, 0, 1, 1]], pooled_height=1, pooled_width=1)
    assert np.ravel(result).tolist() == [value, 1]


def test_nan_restarts_the_vendors_search_on_an_mlu370():
    with Server("--model", "MLU370-X4") as server, mlupool.connect(server.address) as pool:
        np.testing.assert_array_equal(maxima_among_nans(pool, True), [[NAN, 4, 4, NAN], [3, 3, 2, 3]])
        np.testing.assert_array_equal(maxima_among_nans(pool, False), [[3, 4, 9, NAN], [2, 3, 0, 3]])


def test_the_gradient(pool, random):
    maps, grads = distinct(random, 2, 6, 7, 2), normal(random, 20, 7, 7, 2)
    rois = regions(random, 20, maps.shape)
    expected = finite_differences(
        lambda maps: pool.ops.roi_pooling_forward(maps, rois).output, maps, grads, 0.25
    )
    argmax = pool.ops.roi_pooling_forward(maps, rois).argmax
    assert_close(pool.ops.roi_pooling_backward(grads, rois, argmax, **extents(maps)), expected)


def test_backward_adds_many_channels_and_skips_places_outside_the_map(pool, random):
    grads, images = normal(random, 101, 2, 3, 300), random.integers(2, size=101)
    argmax = random.choice(np.int32([-(2**31), -2, -1, *range(14), 2**31 - 1]), grads.shape)
    r, i, j, c = np.nonzero((argmax >= 0) & (argmax < 12))
    expected = np.zeros((2, 12, 300))
    np.add.at(expected, (images[r], argmax[r, i, j, c], c), grads[r, i, j, c])
    rois = np.float32(images[:, None] * [1, 0, 0, 0, 0])
    gradient = pool.ops.roi_pooling_backward(grads, rois, argmax, batch=2, height=3, width=4)
    assert_close(gradient, expected.reshape(2, 3, 4, 300))


TENSORS = {"input": ("f4", NHWC, 1, 8, 8, 4), "rois": ("f4", ARRAY, 3, 5), "output": ("f4", NHWC, 3, 2, 2, 4)}


def launch(pooling_mode=mluop.MLUOP_POOLING_MAX, spatial_scale=1, **changes):
    maps, rois, output = (
        tensor(np.zeros(spec[2:], spec[0]), spec[1]) for spec in (TENSORS | changes).values()
    )
    handle, argmax = handle_and_queue()[0], upload(np.zeros(48, np.int32))
    return mluop.mluOpRoiPoolingForward(handle, pooling_mode, *maps, *rois, spatial_scale, *output, argmax)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("pooling_mode", mluop.MLUOP_POOLING_FIXED),
        *[("spatial_scale", scale) for scale in (0, 1.5, NAN)],
        *[(name, ("i4", *spec[1:])) for name, spec in TENSORS.items()],
        *[(name, (spec[0], NCHW, *spec[2:])) for name, spec in TENSORS.items()],
        *[(name, (*spec, 1)) for name, spec in TENSORS.items()],
        ("rois", ("f4", ARRAY, 3, 4)),
        ("output", ("f4", NHWC, 2, 2, 2, 4)),
        ("output", ("f4", NHWC, 3, 2, 2, 3)),
    ],
    ids=str,
)
def test_the_headers_rules(runtime, name, value):
    ok(launch())
    assert_status(launch(**{name: value}), "BAD_PARAM", name)
