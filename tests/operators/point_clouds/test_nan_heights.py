"""A NaN in any part of the test of height keeps a point out of a box, except in the real library."""

import numpy as np
import pytest

NAN = np.nan


@pytest.mark.parametrize("vendor", [False, True])
@pytest.mark.parametrize(("z", "box_z", "height"), [(NAN, 0, 2), (1, NAN, 2), (1, 0, NAN)])
def test_a_nan_height(pool, z, box_z, height, vendor):
    points, boxes = [[0, 0, z]], [[0, 0, box_z, 2, 2, height, 0]]
    found = pool.ops.points_in_boxes([points], [boxes], vendor=vendor)
    sampled = pool.ops.roi_point_pool3d([points], [[[5]]], [boxes], vendor=vendor)
    pooled = pool.ops.roi_aware_pool3d_forward(boxes, points, [[5]], out_x=1, vendor=vendor)
    inside = found.item() == 0, sampled.pooled_empty_flag.item() == 0, pooled.pooled_features.item() == 5
    assert inside == (vendor,) * 3
