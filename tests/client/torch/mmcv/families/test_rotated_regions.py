import math

import pytest
import torch
from mmcv import ops

from mlupool_proto.declare.contents import normal, rotated_box_of_each_pixel
from tests.support.stock import assert_same

pytestmark = pytest.mark.usefixtures("installed")


@pytest.fixture
def maps(random):
    return torch.from_numpy(normal(random, 2, 8, 9, 11)).requires_grad_()


@pytest.fixture
def rois(random):
    """At a scale of 0.5, some reach past the maps. One is flat, and one is below a pixel."""
    rois = torch.from_numpy(random.uniform([0, -6, -6, 0, 0, -9], [2, 28, 24, 20, 20, 9], (30, 6))).float()
    rois[:, 0].floor_()
    rois[0, 3], rois[1, 3:5] = 0, 0.3
    return rois


@pytest.mark.parametrize(
    ("ratio", "aligned", "clockwise"), [(0, True, False), (2, True, True), (-1, False, True)]
)
def test_roi_align(maps, rois, ratio, aligned, clockwise):
    layer = ops.RoIAlignRotated((3, 2), 0.5, ratio, aligned, clockwise)
    assert_same(layer, maps, rois)
    assert_same(layer, maps, rois[:0])


@pytest.mark.parametrize("dtype", [torch.half, torch.bfloat16])
def test_narrow_maps_with_wide_regions(maps, rois, dtype):
    layer = ops.RoIAlignRotated(2, 0.5)
    assert_same(layer, maps.to(dtype), rois, reference=lambda m, r: layer(m.float(), r).to(dtype), rtol=0.01)


def test_a_negative_side_gets_the_originals_error(maps, rois, fallbacks):
    rois[5, 4] = -1
    with pytest.raises(RuntimeError, match="non-negative size"):
        ops.roi_align_rotated(maps, rois, 2, 0.5)
    assert len(fallbacks()) == 1


@pytest.mark.parametrize(("orientations", "clockwise"), [(4, False), (8, True)])
def test_orientations_turn_with_the_region(maps, rois, orientations, clockwise):
    def plainly(maps, rois):
        pooled, turned = ops.roi_align_rotated(maps, rois, 3, 0.5, 2, False, clockwise), []
        for runs, angle in zip(pooled.unflatten(1, (-1, orientations)), rois[:, 5].tolist(), strict=True):
            whole, rest = divmod(angle / (2 * math.pi) * orientations, 1)
            turned.append((1 - rest) * runs.roll(int(whole), 1) + rest * runs.roll(int(whole) - 1, 1))
        return torch.stack(turned).flatten(1, 2)

    layer = ops.RiRoIAlignRotated(3, 0.5, 2, orientations, clockwise)
    assert_same(layer, maps, rois, reference=plainly)
    assert layer(maps, rois[:0]).shape == (0, 8, 3, 3)


def test_channels_that_are_not_whole_circles(maps, rois, fallbacks):
    with pytest.raises(NotImplementedError, match="8 channels do not divide into runs of 3"):
        ops.riroi_align_rotated(maps, rois, 2, 0.5, 0, 3)
    assert len(fallbacks()) == 1


@pytest.mark.parametrize(("points", "shape"), [(1, (2, 9, 11, 5)), (5, (2, 9, 11, 5)), (5, (-1, 5))])
def test_feature_align(random, maps, points, shape):
    boxes = torch.from_numpy(rotated_box_of_each_pixel(random, (2, 9, 11, 5), 0.25).copy()).view(shape)
    assert_same(lambda *given: ops.rotated_feature_align(*given, 0.25, points), maps, boxes)


def test_feature_align_of_channels_last_maps(random, maps):
    boxes = torch.from_numpy(rotated_box_of_each_pixel(random, (2, 9, 11, 5), 1 / 8).copy())
    assert_same(
        lambda maps: ops.rotated_feature_align(maps.to(memory_format=torch.channels_last), boxes),
        maps,
        reference=lambda maps: ops.rotated_feature_align(maps, boxes),
    )
