import math
from functools import partial
from itertools import product

import pytest
import torch
from mmcv import ops

from mlupool_proto.declare.contents import normal
from tests.operators.regions.references import tents
from tests.support.stock import assert_same, results_and_gradients

pytestmark = pytest.mark.usefixtures("installed")


@pytest.fixture
def maps(random):
    return torch.from_numpy(normal(random, 2, 8, 9, 11)).requires_grad_()


@pytest.fixture
def rois(random):
    """At a scale of 0.5, some reach past the maps. One is flat, one is below a pixel, and one is far away."""
    rois = torch.from_numpy(random.uniform([0, -6, -6, 0, 0], [2, 20, 16, 15, 15], (20, 5))).float()
    rois[:, 0].floor_()
    rois[0, 3], rois[1, 3:], rois[2, 1] = 0, 0.3, 100
    rois[:, 3:] += rois[:, 1:3]
    return rois


@pytest.mark.parametrize("mode", ["avg", "max"])
@pytest.mark.parametrize(("scale", "ratio", "aligned"), [(0.5, 0, True), (0.5, 2, True), (1.5, -1, False)])
def test_roi_align(maps, rois, scale, ratio, aligned, mode):
    layer = ops.RoIAlign((3, 2), scale, ratio, mode, aligned)
    assert_same(layer, maps, rois)


@pytest.mark.parametrize("level", [-2e4, torch.nan])
def test_maxima_have_a_floor(maps, rois, level):
    inner = torch.tensor([[1, 2, 2, 7, 6.0]])
    assert_same(ops.RoIAlign(2, pool_mode="max"), maps + level, inner)


def test_a_maximum_one_pixel_above_the_map_has_no_gradient(maps):
    assert_same(ops.RoIAlign(1, 1, 1, "max"), maps, torch.tensor([[0, 1, -1, 3, 0.0]]))


def test_a_negative_side_gets_the_originals_error(maps, rois, fallbacks):
    rois[5, 3] = rois[5, 1] - 1
    with pytest.raises(RuntimeError, match="non-negative size"):
        ops.roi_align(maps, rois, 2)
    assert len(fallbacks()) == 1


LAYERS = [ops.RoIAlign(2), ops.RoIAlign(2, pool_mode="max"), ops.RoIPool(2), ops.DeformRoIPool(2)]


@pytest.mark.parametrize("layer", LAYERS, ids=str)
def test_no_regions(maps, rois, layer):
    (output,), (gradient, _) = results_and_gradients(layer, maps, rois[:0])
    assert output.shape == (0, 8, 2, 2)
    torch.testing.assert_close(gradient, torch.zeros_like(maps))


@pytest.mark.parametrize("dtype", [torch.half, torch.bfloat16])
@pytest.mark.parametrize("layer", LAYERS, ids=str)
def test_narrow_channels_last_maps_with_wide_regions(maps, rois, layer, dtype):
    narrow = maps.to(dtype, memory_format=torch.channels_last)
    found = results_and_gradients(layer, narrow, rois)
    expected = results_and_gradients(lambda maps, rois: layer(maps.float(), rois).to(dtype), narrow, rois)
    torch.testing.assert_close(found, expected, rtol=0.05, atol=0.15)


def plain_roi_pool(maps, rois, scale):
    """With 3 x 2 bins."""
    output = maps.new_zeros(len(rois), maps.shape[1], 3, 2)
    for (r, (image, x1, y1, x2, y2)), i, j in product(enumerate(rois.tolist()), range(3), range(2)):
        rows, columns = (
            slice(
                max(math.floor(scale * (low + (high + 1 - low) * k / count)), 0),
                max(math.ceil(scale * (low + (high + 1 - low) * (k + 1) / count)), 0),
            )
            for low, high, k, count in ((y1, y2, i, 3), (x1, x2, j, 2))
        )
        if (pixels := maps[int(image), :, rows, columns].flatten(1)).numel():
            output[r, :, i, j] = pixels.max(dim=1).values
    return output


@pytest.mark.parametrize("scale", [0.5, 1.5])
def test_roi_pool_rounds_only_its_bins_and_takes_the_first_maximum(maps, rois, scale):
    assert_same(
        ops.RoIPool((3, 2), scale), maps.round(), rois, reference=partial(plain_roi_pool, scale=scale)
    )


def test_roi_pool_gives_the_first_pixel_the_gradient_of_an_inverted_region(maps):
    output = ops.roi_pool(maps, torch.tensor([[1, 5.5, 2, 4.2, 6]]), 2)
    output.sum().backward()
    assert not output.any()
    assert maps.grad[1, :, 0, 0].tolist() == [4] * 8 and maps.grad.count_nonzero() == 8


@pytest.mark.parametrize("ratio", [0, 2])
def test_deformed_bins_are_those_of_moved_regions(random, maps, rois, ratio):
    offset = torch.from_numpy(normal(random, 20, 2, 3, 2))

    def plainly(maps, rois):
        output = maps.new_zeros(20, 8, 3, 2)
        for i, j in product(range(3), range(2)):
            moves = 0.2 * (rois[:, 3:] - rois[:, 1:3]) * offset[:, :, i, j]
            moved = rois + torch.cat([torch.zeros(20, 1), moves, moves], dim=1)
            output[:, :, i, j] = ops.roi_align(maps, moved, (3, 2), 0.5, ratio)[:, :, i, j]
        return output

    layer = ops.DeformRoIPool((3, 2), 0.5, ratio, 0.2)
    assert_same(partial(layer, offset=offset), maps, rois, reference=plainly)
    assert_same(layer, maps, rois, reference=ops.RoIAlign((3, 2), 0.5, ratio))


# The one sample is at (x, 1). Before the first pixel the map is flat, but mmcv still gives its slope.
@pytest.mark.parametrize(("x", "slope"), [(1.5, 3), (-0.5, 3), (3.5, 0)])
def test_the_gradient_of_an_offset(x, slope):
    ramp, offset = 3 * torch.arange(4.0).expand(1, 1, 4, 4), torch.zeros(1, 2, 1, 1, requires_grad=True)
    ops.deform_roi_pool(ramp, torch.tensor([[0, x, 1, x + 1, 2]]), offset, 1, 1, 1, 0.5).sum().backward()
    assert offset.grad.flatten().tolist() == pytest.approx([0.5 * slope, 0])


@pytest.mark.parametrize("pack", [ops.DeformRoIPoolPack, ops.ModulatedDeformRoIPoolPack])
def test_a_layer_learns_its_offsets(maps, rois, pack):
    layer = pack(2, 8, 16, 0.5)
    layer(maps, rois).square().sum().backward()
    assert layer.offset_fc[-1].weight.grad.any() and maps.grad.any()


@pytest.mark.parametrize("count", [7, 9 * 11, 120])
def test_border_align(random, maps, count):
    boxes = torch.from_numpy(random.uniform(-3, 13, (2, count, 4))).float()

    def plainly(maps, boxes):
        x1, y1, x2, y2 = boxes.double()[..., None].unbind(2)
        steps, borders = torch.linspace(0, 1, 4), []
        ends = (x1, y1, x2, y1), (x1, y1, x1, y2), (x2, y2, x1, y2), (x2, y2, x2, y1)
        for quarter, (x, y, last_x, last_y) in zip(maps.chunk(4, dim=1), ends, strict=True):
            rows, columns = (
                torch.from_numpy(tents((start + steps * (end - start)).numpy(), size)).float()
                for start, end, size in ((y, last_y, 9), (x, last_x, 11))
            )
            borders.append(torch.einsum("nchw,nksh,nksw->ncks", quarter, rows, columns).max(dim=3).values)
        return torch.stack(borders, dim=3)

    assert_same(ops.BorderAlign(3), maps, boxes, reference=plainly)
