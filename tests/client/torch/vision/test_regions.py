from functools import partial

import pytest
import torch
from torchvision import ops

import mlupool
from tests.support.stock import assert_same

pytestmark = pytest.mark.usefixtures("installed")

POOLS = {
    "roi_align": ops.roi_align,
    "roi_align aligned": partial(ops.roi_align, aligned=True),
    "roi_align 2 samples": partial(ops.roi_align, sampling_ratio=2),
    "roi_align aligned 3 samples": partial(ops.roi_align, sampling_ratio=3, aligned=True),
    "roi_pool": ops.roi_pool,
    "ps_roi_pool": ops.ps_roi_pool,
}
each_pool = pytest.mark.parametrize("function", POOLS.values(), ids=POOLS)


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def maps(channels=42):
    return torch.randn(2, channels, 19, 26, requires_grad=True)


def regions(count=40, scale=1.0):
    """Some reach outside the maps, and some are under a pixel wide."""
    corners, sides = 30 * torch.rand(count, 2) - 5, 30 * torch.rand(count, 2) ** 2
    return torch.cat([torch.randint(2, (count, 1)), corners / scale, (corners + sides) / scale], 1)


@each_pool
@pytest.mark.parametrize(("size", "scale"), [(1, 1), (7, 1 / 16), ((3, 7), 0.3), ((7, 1), 2.5)])
def test_values_and_gradients_are_stock(function, size, scale):
    rois = regions(scale=scale)
    assert_same(lambda x: function(x, rois, size, scale), maps(147))


@each_pool
@pytest.mark.parametrize("scale", [1, 0.5])
def test_edges_on_whole_and_half_pixels_round_as_stock(function, scale):
    rois = regions(1500, scale).round()
    assert_same(lambda x: function(x, rois, (7, 6), scale), maps(), atol=1e-3)


@pytest.mark.parametrize("name", [name for name in POOLS if name != "roi_align aligned"])
def test_inverted_regions_are_pooled_as_stock(name):
    rois = regions()[:, [0, 3, 2, 1, 4]]
    assert_same(lambda x: POOLS[name](x, rois, (2, 3)), maps())


@each_pool
@pytest.mark.parametrize(
    "view",
    [
        lambda x: x.contiguous(memory_format=torch.channels_last),
        lambda x: x.transpose(2, 3),
        lambda x: x[:, 6:, 1::2],
        lambda x: x[:1].expand(2, -1, -1, -1),
    ],
)
def test_any_layout_gives_the_stock_strides(function, view):
    rois = regions().T.contiguous().T
    assert_same(lambda x: function(view(x), rois, (2, 3)), maps())


@each_pool
def test_a_gradient_may_be_a_view(function):
    rois = regions()
    assert_same(lambda x: function(x, rois, (2, 3)).mean(), maps())
    assert_same(lambda x: function(x, rois, (2, 3)).transpose(0, 3).contiguous(), maps())


@each_pool
@pytest.mark.parametrize(("count", "channels"), [(0, 6), (3, 0)])
def test_empty_inputs_give_empty_results(function, count, channels):
    rois = regions(count)
    assert_same(lambda x: function(x, rois, (2, 3)), maps(channels))


@pytest.mark.parametrize("name", ["roi_pool", "ps_roi_pool"])
def test_halves_get_the_stock_bins(name):
    rois = regions(scale=0.3).half()
    assert_same(lambda x: POOLS[name](x, rois, (7, 6), 0.3), maps().half(), rtol=0.01, atol=0.02)


def test_roi_align_of_halves_is_that_of_their_floats():
    rois = regions().half()
    assert_same(
        lambda x: ops.roi_align(x, rois, 3),
        maps().half(),
        reference=lambda x: ops.roi_align(x.float(), rois.float(), 3).half(),
        rtol=2e-3,
        atol=2e-3,
    )


@pytest.mark.parametrize("dtype", [torch.float32, torch.float16])
def test_roi_pool_picks_the_stock_pixel_among_ties_and_nan(dtype):
    values = torch.tensor([0, -0.0, 1, torch.nan, torch.nan, -torch.inf, torch.finfo(dtype).min], dtype=dtype)
    x, rois = values[torch.randint(len(values), (2, 5, 19, 26))], regions().to(dtype)
    assert_same(lambda x: torch.ops.torchvision.roi_pool(x, rois, 1.0, 7, 7), x, rtol=0, atol=0)


def test_ps_roi_pool_gives_the_stock_channels():
    rois = regions()
    assert_same(lambda x: torch.ops.torchvision.ps_roi_pool(x, rois, 1.0, 2, 3), maps())


@pytest.mark.parametrize("name", ["roi_align 2 samples", "ps_roi_pool"])
def test_nan_reaches_the_stock_bins(name):
    x, rois = maps().detach(), regions()
    x[:, ::2, 7, 9], x[:, 1::2, 12, 3] = torch.nan, torch.inf
    assert_same(lambda x: POOLS[name](x, rois, (2, 3)), x)


def test_multi_scale_roi_align_with_a_level_that_gets_no_region():
    module = ops.MultiScaleRoIAlign(["a", "b", "c"], 5, 2)
    boxes = [8 * regions(10)[:, 1:], 8 * regions(20)[:, 1:]]
    levels = [torch.randn(2, 4, side, side, requires_grad=True) for side in (32, 16, 2)]
    assert_same(
        lambda *levels: module(dict(zip("abc", levels, strict=True)), boxes, [(256, 256)] * 2), *levels
    )


@each_pool
@pytest.mark.parametrize("image", [-1, 2])
def test_an_image_out_of_range_is_an_error_that_the_next_call_survives(function, image):
    rois = regions()
    with pytest.raises(mlupool.Fault, match="batch index"):
        function(maps(), torch.tensor([[image, 0.0, 0, 4, 4]]), (2, 3))
    assert_same(lambda x: function(x, rois, (2, 3)), maps())


@each_pool
def test_float64_goes_to_the_original(function, fallbacks):
    rois = regions().double()
    assert_same(lambda x: function(x, rois, (2, 3)), maps().double(), rtol=0, atol=0)
    assert ["float64" in reason for reason in fallbacks()] == [True, True]


@each_pool
def test_mixed_dtypes_get_torchvisions_error(function, fallbacks):
    with pytest.raises(RuntimeError, match="same type"):
        function(maps(), regions().half(), (2, 3))
    assert len(fallbacks()) == 1
