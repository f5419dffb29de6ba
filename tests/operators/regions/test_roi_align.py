from functools import partial

import numpy as np
import pytest

from mlupool import cnrt, mluop
from mlupool_proto.declare.contents import normal, regions
from mlupool_proto.types.layouts import ARRAY, NCHW, NHWC
from tests.operators.checks import assert_close, assert_status, refused
from tests.operators.regions.references import finite_differences, sample_positions, tents
from tests.operators.regions.samples import extents
from tests.support.c_style import download, handle_and_queue, ok, tensor

NAN, INF = np.nan, np.inf


def sampler(start, length, bins, ratio, size):
    """The samples of each bin along one axis, and the matrices that take pixels to them: a tent each."""
    positions = sample_positions(start, length, bins, ratio)
    return positions, tents(positions, size)


def reference(maps, box, pooled_height, pooled_width, sampling_ratio, spatial_scale, aligned):
    """For one box: its average, its maximum, and that one's x and y."""
    start, end = box[1:].astype(np.float64).reshape(2, 2) * spatial_scale - 0.5 * aligned
    length = end - start if aligned else np.maximum(end - start, 1)
    xs, across = sampler(start[0], length[0], pooled_width, sampling_ratio, maps.shape[2])
    ys, down = sampler(start[1], length[1], pooled_height, sampling_ratio, maps.shape[1])
    values = np.einsum("imh,hwc,jnw->ijcmn", down, maps[int(box[0])], across, optimize=True)
    values = values.reshape(*values.shape[:3], -1)
    row, column = np.divmod(values.round(9).argmax(-1), xs.shape[1])
    i, j, _ = np.indices(row.shape)
    return values.mean(-1), values.max(-1), xs[j, column], ys[i, row]


@pytest.mark.parametrize("aligned", [True, False])
@pytest.mark.parametrize(
    ("shape", "count", "bins", "ratio"),
    [
        ((1, 1, 1, 1), 5, (2, 2), 0),
        ((2, 9, 11, 3), 30, (3, 2), 0),
        ((2, 9, 11, 3), 30, (1, 1), 9),
        ((2, 60, 50, 5), 30, (1, 2), -1),
        ((3, 20, 30, 67), 100, (7, 7), 2),
    ],
)
def test_against_float64(pool, random, shape, count, bins, ratio, aligned):
    maps = random.standard_normal(shape, np.float32)
    boxes = regions(random, count, maps.shape, 0.25)
    settings = {"pooled_height": bins[0], "pooled_width": bins[1], "sampling_ratio": ratio}
    settings |= {"spatial_scale": 0.25, "aligned": aligned}
    average, maximum, x, y = np.stack([reference(maps, box, **settings) for box in boxes], axis=1)
    assert_close(pool.ops.roi_align_forward(maps, boxes, **settings), average)
    result = pool.ops.roi_align_forward(maps, boxes, pool_mode=0, **settings)
    assert_close(result.output, maximum)
    # Where two samples nearly tie, float32 may pick the other.
    assert (np.hypot(result.argmax_x - x, result.argmax_y - y) < 1e-4).mean() > 0.98


def test_a_ramp_gives_the_centres_of_the_bins(pool):
    ramp = np.indices((20, 20), np.float32).transpose(1, 2, 0)[None]
    result = pool.ops.roi_align_forward(ramp, [[0, 2.5, 4.5, 14.5, 8.5]], pooled_height=2, pooled_width=3)
    assert_close(result[0], [[[y, x] for x in (4, 8, 12)] for y in (5, 7)])


@pytest.mark.parametrize("ratio", [0, 6])
@pytest.mark.parametrize("box", [[-40, -30, 50, 60], [2, 2, 90, 3], [3, -50, 4, 3], [20, 20, 40, 40]])
def test_the_first_sample_outside_beats_a_negative_map(pool, box, ratio):
    maps, boxes = -np.arange(1, 37, dtype=np.float32).reshape(1, 6, 6, 1), np.float32([[0, *box]])
    result = pool.ops.roi_align_forward(
        maps, boxes, pooled_height=1, pooled_width=2, pool_mode=0, sampling_ratio=ratio
    )
    assert_close(np.stack(result)[:, 0], reference(maps, boxes[0], 1, 2, ratio, 1, True)[1:])


@pytest.mark.parametrize("mode", [0, 1])
@pytest.mark.parametrize("aligned", [True, False])
@pytest.mark.parametrize("odd", [[NAN, 0, NAN, 1], [0, 0, 1, NAN], [0, 0, INF, 1], [-INF, -INF, INF, INF]])
def test_a_box_that_is_not_finite_harms_no_other(pool, random, odd, aligned, mode):
    maps = random.standard_normal((1, 9, 9, 3), np.float32)
    boxes = regions(random, 4, maps.shape)
    clean, mixed = (
        pool.ops.roi_align_forward(maps, rows, pool_mode=mode, aligned=aligned)
        for rows in (boxes, np.insert(boxes, 2, [0, *odd], axis=0))
    )
    np.testing.assert_array_equal(np.delete(mixed, 2, axis=-4), clean)
    documented = [0] if mode else [-1, 0]
    assert np.unique(np.take(mixed, 2, axis=-4)).tolist() == documented


@pytest.mark.parametrize("side", [1e6, 1e12, 1e38])
def test_an_enormous_box_costs_no_more_than_the_map(pool, side):
    maps, boxes = np.ones((1, 8, 8, 1), np.float32), [[0, 0, 0, side, side]]
    settings = {"pooled_height": 1, "pooled_width": 1}
    assert pool.ops.roi_align_forward(maps, boxes, **settings).item() == pytest.approx(
        81 / side**2, rel=1e-5, abs=1e-45
    )
    assert pool.ops.roi_align_forward(maps, boxes, pool_mode=0, **settings).output.item() == (side < 1e38)


def test_a_nan_pixel_reaches_only_the_bins_beside_it(pool):
    maps = np.ones((1, 16, 16, 2), np.float32)
    maps[0, 1, 1, 0] = NAN
    result = pool.ops.roi_align_forward(maps, [[0, 0, 0, 16, 16]], pooled_height=4, pooled_width=4)
    assert np.argwhere(np.isnan(result)).tolist() == [[0, 0, 0, 0]]


@pytest.mark.parametrize("ratio", [1, 3, 9])
def test_an_inverted_box_mirrors_its_bins(pool, random, ratio):
    maps = normal(random, 2, 9, 11, 3)
    boxes = regions(random, 30, maps.shape)
    upright, inverted = (
        pool.ops.roi_align_forward(maps, rows, sampling_ratio=ratio)
        for rows in (boxes, boxes[:, [0, 3, 4, 1, 2]])
    )
    assert_close(inverted, upright[:, ::-1, ::-1])


@pytest.mark.parametrize(("ratio", "aligned", "scale"), [(0, True, 0.5), (2, False, 0.5), (0, True, 2)])
def test_the_gradient_of_averages(pool, random, ratio, aligned, scale):
    maps, grads = normal(random, 2, 6, 7, 2), normal(random, 20, 7, 7, 2)
    call = {
        "boxes": regions(random, 20, maps.shape, scale),
        "spatial_scale": scale,
        "sampling_ratio": ratio,
        "aligned": aligned,
    }
    expected = finite_differences(lambda maps: pool.ops.roi_align_forward(maps, **call), maps, grads)
    assert_close(pool.ops.roi_align_backward(grads, **call, **extents(maps)), expected)


def test_the_gradient_of_maxima(pool, random):
    # Steep ramps keep each maximum in its place.
    maps = np.float32(np.indices((2, 6, 7)).sum(0)[..., None] * [8, -8] + normal(random, 2, 6, 7, 2))
    boxes, grads = (
        np.float32([[0, 1, 1, 5, 5], [1, 0.7, 1.2, 6.1, 4.4], [1, -9, 2, 5, 15]]),
        normal(random, 3, 2, 2, 2),
    )

    def forward(maps):
        return pool.ops.roi_align_forward(maps, boxes, pooled_height=2, pooled_width=2, pool_mode=0)

    expected = finite_differences(lambda maps: forward(maps).output, maps, grads, 1 / 16)
    assert_close(
        pool.ops.roi_align_backward(grads, boxes, *forward(maps)[1:], **extents(maps)), expected, 1e-3
    )


def test_the_maximum_of_no_samples(pool):
    forward = partial(pool.ops.roi_align_forward, np.ones((1, 4, 4, 1), "f4"), [[0, 2, 2, 2, 3]], pool_mode=0)
    assert [np.unique(one).item() for one in forward()] == [0, -1, -1]
    assert [np.unique(one).item() for one in forward(vendor=True)] == [np.finfo(np.float32).min, -1, -1]


def test_the_maximum_of_nans_is_nan(pool):
    maps = np.full((1, 4, 4, 1), NAN, "f4")
    assert np.isnan(pool.ops.roi_align_forward(maps, [[0, 1, 1, 3, 3]], pool_mode=0).output).all()


@pytest.mark.parametrize(("dtype", "top"), [("f4", -1), ("f2", -1), ("f2", -1 + 2**-11)])
def test_a_maximum_one_pixel_above_the_map_has_its_gradient(pool, dtype, top):
    maps, boxes = np.ones((1, 2, 2, 1), dtype), np.array([[0, 0, top, 1, -(2**-12) * (top > -1)]], dtype)
    for vendor, expected in (False, [1, 0, 0, 0]), (True, [0] * 4):
        value, *places = pool.ops.roi_align_forward(
            maps, boxes, pooled_height=1, pooled_width=1, pool_mode=0, vendor=vendor
        )
        assert (
            pool.ops.roi_align_backward(value, boxes, *places, **extents(maps)).ravel().tolist() == expected
        )


def test_only_a_y_of_minus_one_marks_a_missing_maximum(pool):
    x, y = np.float32([[0, -1, 0, NAN, 0], [-1, 0, -0.5, 0, 2.5]]).reshape(2, 1, 1, 1, 5)
    gradient = pool.ops.roi_align_backward(np.ones_like(x), [[0, 0, 0, 1, 1]], x, y, height=2, width=2)
    assert gradient.sum((0, 1, 2)).tolist() == [0, 1, 1, 0, 0]


def test_the_headers_example_of_the_first_backward_function(runtime):
    (handle, _), (desc, gradient) = handle_and_queue(), tensor(np.full((1, 2, 2, 1), NAN, "f4"), NHWC)
    inputs = *tensor(np.ones((1, 1, 1, 1), "f4"), NHWC), *tensor(np.float32([[0, 0, 0, 1, 1]]))
    ok(mluop.mluOpRoiAlignBackward(handle, 1, 2, False, *inputs, desc, gradient))
    ok(cnrt.cnrtSyncDevice())
    assert download(gradient, 4).tolist() == [0.25] * 4


@pytest.mark.parametrize("scale", [0, 1.5, NAN])
def test_the_vendors_backward_keeps_the_headers_limit_on_the_scale(pool, scale):
    with refused("the rule is 0 < spatial_scale <= 1"):
        grads = np.ones((1, 1, 1, 1), "f4")
        pool.ops.roi_align_backward(
            grads, [[0, 0, 0, 1, 1]], height=2, width=2, spatial_scale=scale, vendor=True
        )


def test_nothing(pool):
    maps, none = np.ones((1, 4, 4, 2), np.float32), np.empty((0, 5), np.float32)
    assert pool.ops.roi_align_forward(maps, none).shape == (0, 7, 7, 2)
    assert [one.shape for one in pool.ops.roi_align_forward(maps[:0], none, pool_mode=0)] == [
        (0, 7, 7, 2)
    ] * 3
    with refused("a box needs an image"):
        pool.ops.roi_align_forward(maps[:0], [[0, 0, 0, 1, 1]])


BINS = ("f4", NHWC, 3, 2, 2, 4)
TENSORS = {
    "input": ("f4", NHWC, 1, 8, 8, 4),
    "boxes": ("f4", ARRAY, 3, 5),
    **dict.fromkeys(["output", "argmax_x", "argmax_y"], BINS),
}


@pytest.mark.parametrize(("name", "value"), [("pooled_height", 0), ("pooled_width", -1), ("pool_mode", 2)])
def test_the_headers_limits_on_settings(name, value):
    settings = {"pooled_height": 2, "pooled_width": 2, "pool_mode": 1, name: value}
    desc = ok(mluop.mluOpCreateRoiAlignForwardDescriptor())
    status = mluop.mluOpSetRoiAlignForwardDescriptor_v2(
        desc, sampling_ratio=0, spatial_scale=1, aligned=True, **settings
    )
    assert_status(status, "BAD_PARAM", f"{name} is {value}")


def launch(pool_mode=0, **changes):
    (handle, _), desc = handle_and_queue(), ok(mluop.mluOpCreateRoiAlignForwardDescriptor())
    ok(mluop.mluOpSetRoiAlignForwardDescriptor_v2(desc, 2, 2, 0, 1, pool_mode, True))
    arguments = []
    for spec in (TENSORS | changes).values():
        arguments += tensor(np.zeros(spec[2:], spec[0]), spec[1]) if spec else (None, None)
    return mluop.mluOpRoiAlignForward_v2(handle, desc, *arguments)


def test_what_the_header_allows(runtime):
    ok(launch())
    ok(launch(pool_mode=1, argmax_x=None, argmax_y=None))
    ok(launch(**{name: ("f2", *spec[1:]) for name, spec in TENSORS.items()}))
    ok(cnrt.cnrtSyncDevice())


@pytest.mark.parametrize(
    ("name", "spec"),
    [
        *[(name, None) for name in TENSORS],
        *[(name, ("i4" if name == "input" else "f2", *spec[1:])) for name, spec in TENSORS.items()],
        *[(name, (spec[0], NCHW, *spec[2:])) for name, spec in TENSORS.items()],
        *[(name, (*spec, 1)) for name, spec in TENSORS.items()],
        *[(name, (*spec[:-1], 6)) for name, spec in TENSORS.items() if name != "input"],
        *[(name, ("f4", NHWC, 2, 2, 2, 4)) for name in ("output", "argmax_x", "argmax_y")],
        ("output", ("f4", NHWC, 3, 2, 3, 4)),
    ],
    ids=str,
)
def test_the_headers_rules(runtime, name, spec):
    assert_status(launch(**{name: spec}), "BAD_PARAM", name)
