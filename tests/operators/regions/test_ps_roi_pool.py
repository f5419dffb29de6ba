import numpy as np
import pytest

from mlupool import cnrt, mluop
from mlupool_proto.declare.contents import normal, regions
from mlupool_proto.types.layouts import NHWC
from tests.operators.checks import assert_close, faults, refused
from tests.operators.regions.references import finite_differences, pixels_of_bins, rounded
from tests.operators.regions.samples import extents
from tests.support.c_style import describe, download, handle_and_queue, ok, tensor


def reference(maps, roi, group_size, spatial_scale):
    _, height, width, _ = maps.shape
    x1, y1, x2, y2 = (rounded(roi[1:]) + np.array([0, 0, 1, 1])) * spatial_scale
    image = np.float64(maps[int(roi[0])]).reshape(height, width, -1, group_size, group_size)
    output = np.zeros((group_size, group_size, image.shape[2]))
    for i, rows in enumerate(pixels_of_bins(y1, max(y2 - y1, 0.1), group_size, height)):
        for j, columns in enumerate(pixels_of_bins(x1, max(x2 - x1, 0.1), group_size, width)):
            if (window := image[rows, columns, :, i, j]).size:
                output[i, j] = window.mean((0, 1))
    return output


@pytest.mark.parametrize(
    ("shape", "group", "depth"), [((1, 1, 1), 1, 1), ((2, 9, 11), 4, 3), ((3, 20, 30), 2, 37)]
)
def test_against_float64_with_halves_and_inverted_regions(pool, random, shape, group, depth):
    maps = normal(random, *shape, group * group * depth)
    rois = (2 * regions(random, 60, maps.shape, 0.25)).round() / 2
    rois[:5] = rois[:5, [0, 3, 4, 1, 2]]
    output, mapping = pool.ops.ps_roi_pool_forward(maps, rois, group_size=group, spatial_scale=0.25)
    assert_close(output, [reference(maps, roi, group, 0.25) for roi in rois])
    assert (mapping == np.arange(maps.shape[3]).reshape(depth, group, group).transpose(1, 2, 0)).all()


@pytest.mark.parametrize("side", [1e6, 1e12, 1e38])
def test_an_enormous_region_costs_no_more_than_the_map(pool, random, side):
    maps = normal(random, 1, 8, 8, 4)
    output = pool.ops.ps_roi_pool_forward(maps, [[0, 0, 0, side, side]], group_size=2).output
    assert_close(output.ravel(), [maps[..., 0].mean(), 0, 0, 0])


def test_a_map_without_pixels_needs_no_pointer_and_gives_empty_bins(runtime):
    maps, rois = (describe([1, 0, 3, 4], layout=NHWC), None), tensor(np.float32([[0, 0, 0, 2, 2]]))
    output, mapping = (tensor(np.ones((1, 2, 2, 1), dtype), NHWC) for dtype in ("f4", "i4"))
    ok(mluop.mluOpPsRoiPoolForward(handle_and_queue()[0], 2, 2, 1, 2, 1, *maps, *rois, *output, *mapping))
    ok(cnrt.cnrtSyncDevice())
    assert download(output[1], 4).tolist() == [0] * 4
    assert download(mapping[1], 4, np.int32).tolist() == [0, 1, 2, 3]


def test_no_maps_are_nothing_to_do(runtime, pool):
    maps, rois = (describe([0, 4, 4, 9], layout=NHWC), None), np.zeros((2, 5), np.float32)
    output, mapping = (tensor(np.ones((2, 3, 3, 1), dtype), NHWC) for dtype in ("f4", "i4"))
    ok(
        mluop.mluOpPsRoiPoolForward(
            handle_and_queue()[0], 3, 3, 1, 3, 1, *maps, *tensor(rois), *output, *mapping
        )
    )
    ok(cnrt.cnrtSyncDevice())
    assert download(output[1], 18).tolist() == [1] * 18
    bins = pool.ops.ps_roi_pool_forward(np.zeros((0, 4, 4, 9), np.float32), rois, group_size=3).output
    assert bins.shape == (2, 3, 3, 1) and not bins.any()


def test_only_the_vendors_bins_pass_their_region(pool):
    """57 pixels in 7 bins, whose last edge comes out above 57 in float32."""
    maps, rois = np.zeros((1, 1, 64, 49), np.float32), [[0, 0, 0, 56, 0]]
    maps[:, :, 57] = 1
    for vendor in False, True:
        output, mapping = pool.ops.ps_roi_pool_forward(maps, rois, vendor=vendor)
        gradient = pool.ops.ps_roi_pool_backward(output + 1, rois, mapping, **extents(maps), vendor=vendor)
        assert output.any() == gradient[:, :, 57].any() == vendor


def test_the_channels_must_divide_among_the_bins(pool):
    with refused("C (an extent of input) is 10"):
        pool.ops.ps_roi_pool_forward(np.ones((1, 3, 3, 10), "f4"), [[0, 0, 0, 2, 2]], group_size=2)


def test_the_gradient(pool, random):
    maps, grads = normal(random, 2, 3, 4, 18), normal(random, 20, 3, 3, 2)
    call = {"rois": regions(random, 20, maps.shape, 0.25), "spatial_scale": 0.25}

    def forward(maps):
        return pool.ops.ps_roi_pool_forward(maps, group_size=3, **call)

    expected = finite_differences(lambda maps: forward(maps).output, maps, grads)
    mapping = forward(maps).mapping_channel
    assert_close(
        pool.ops.ps_roi_pool_backward(grads, mapping_channel=mapping, **call, **extents(maps)), expected
    )


def backward_of_one_pixel(pool, mapping):
    grads = np.arange(1, 9, dtype=np.float32).reshape(1, 2, 2, 2)
    mapping = np.int32(mapping).reshape(grads.shape)
    return (
        pool.ops.ps_roi_pool_backward(grads, [[0, 0, 0, 0, 0]], mapping, height=1, width=1).ravel().tolist()
    )


def test_backward_follows_any_mapping(pool):
    assert backward_of_one_pixel(pool, [7, 7, 0, 1, 2, 3, 7, 5]) == [3, 4, 5, 6, 0, 8, 0, 1 + 2 + 7]


@pytest.mark.parametrize("channel", [-1, 8, 2**31 - 1])
def test_a_channel_out_of_range(pool, channel):
    with faults(f"mapping_channel[0, 1, 0, 1] is {channel}, but it must be from 0 to 7"):
        backward_of_one_pixel(pool, [0, 0, 0, 0, 0, channel, 0, 0])
